//! Guesses where statements start, so that a section can be parsed in windows.
//!
//! A guess holds only if the scanner, coming from the window before, starts a statement exactly there.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::{is_name_byte, is_word_byte};

/// The length in bytes that windows are cut to. One is cut again once edits have doubled it.
#[derive(Clone, Copy, Debug)]
pub struct WindowSize(pub usize);

impl Default for WindowSize {
    fn default() -> Self {
        WindowSize(8 * 1024)
    }
}

/// A line is cut only once it is longer than this, or than four windows.
const LONGEST_LINE: usize = 32 * 1024;

const MODULE_HEADS: [&str; 3] = ["module @", "module {", "module attributes"];

/// If `text` looks like the start of a statement: as much of it as shows that to the scanner.
pub(crate) fn lead(text: &str) -> Option<&str> {
    let line = skip(text.as_bytes(), |byte| byte == b' ' || byte == b'\t');
    let rest = match line.first()? {
        b'%' => {
            let rest = skip(&line[1..], is_name_byte);
            let rest = rest.strip_prefix(b":").map_or(rest, |count| skip(count, |byte| byte.is_ascii_digit()));
            after_op_name(rest.strip_prefix(b" = ")?)?
        }
        b'#' | b'!' => skip(&line[1..], is_name_byte).strip_prefix(b" = ")?,
        b'"' => after_op_name(line)?,
        _ if line.starts_with(b"func.func ") => &line["func.func ".len()..],
        _ if line.starts_with(b"module ") => MODULE_HEADS.iter().find_map(|head| line.strip_prefix(head.as_bytes()))?,
        _ => {
            // Only what follows the name shows that it is no key.
            let rest = after_op_name(line)?.strip_prefix(b" ")?;
            rest.split_first().filter(|(next, _)| next.is_ascii_alphabetic() || b"%@\"^".contains(next))?.1
        }
    };
    Some(&text[..text.len() - rest.len()])
}

/// Whether a window may end with the statement `before` if `text` follows. The reader may take an op without results for
/// the rest of one that is not complete, and needs both in one window then.
pub fn may_cut(before: &str, text: &str) -> bool {
    let is_firm = |lead: &str| {
        lead.ends_with(['%', '@', ' ']) && !lead.trim_start().starts_with('"') && !is_module(lead)
            || lead.contains(" = ")
    };
    lead(text).is_some_and(|lead| is_firm(lead) || has_types(before) || before.ends_with(['}', '>']))
}

fn is_module(lead: &str) -> bool {
    MODULE_HEADS.contains(&lead.trim_start())
}

/// Whether it has a `:` outside brackets.
fn has_types(statement: &str) -> bool {
    let mut depth = 0;
    statement.bytes().any(|byte| {
        depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
        byte == b':' && depth <= 0
    })
}

fn skip(text: &[u8], belongs: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|&&byte| belongs(byte)).count()..]
}

/// A generic op's name takes the start of its operands along.
fn after_op_name(text: &[u8]) -> Option<&[u8]> {
    let name = text.strip_prefix(b"\"").unwrap_or(text);
    let rest = skip(name, is_word_byte);
    (name.first()?.is_ascii_alphabetic() && name[..name.len() - rest.len()].contains(&b'.')).then_some(())?;
    if name.len() == text.len() { Some(rest) } else { rest.strip_prefix(b"\"(%").or(rest.strip_prefix(b"\"()")) }
}

/// Cuts after about `size` bytes.
pub(crate) fn cut(text: &str, size: usize) -> Vec<Range<usize>> {
    let (mut windows, mut start) = (Vec::new(), 0usize);
    while let Some(next) = next_cut(text, start.saturating_add(size.max(1)), size) {
        let next = first_function(text, start + size.div_ceil(8)..next).unwrap_or(next);
        windows.push(start..next);
        start = next;
    }
    windows.push(start..text.len());
    windows
}

/// Functions that start their windows can be checked side by side, and a carry through calls checks few others again.
/// The first of a module takes the module's head along.
fn first_function(text: &str, range: Range<usize>) -> Option<usize> {
    static FUNCTION: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(".func "));
    let bytes = text.as_bytes().get(range.clone())?;
    let line = range.start + FUNCTION.find_iter(bytes).take(2).find_map(|at| memchr::memrchr(b'\n', &bytes[..at]))? + 1;
    lead(&text[line..]).filter(|lead| lead.contains(".func "))?;
    let before = memchr::memrchr(b'\n', &bytes[..line - range.start - 1]).map(|end| range.start + end + 1);
    Some(before.filter(|before| lead(&text[*before..]).is_some_and(is_module)).unwrap_or(line))
}

fn next_cut(text: &str, mut from: usize, size: usize) -> Option<usize> {
    let (bytes, longest) = (text.as_bytes(), LONGEST_LINE.max(size.saturating_mul(4)));
    while from < text.len() {
        let ahead = &bytes[from - 1..bytes.len().min(from + longest)];
        match memchr::memchr2(b'\n', b'\r', ahead) {
            Some(end) if lead(&text[from + end..]).is_some() => return Some(from + end),
            Some(end) => from += end + 1,
            None if ahead.len() < longest => return None,
            None => {
                let mut spaces = memchr::memchr_iter(b' ', ahead).map(|at| from - 1 + at);
                let starts_op = |at: &usize| {
                    let continues = [&b"="[..], b","].iter().any(|sign| bytes[..*at].ends_with(sign));
                    !continues && bytes.get(at + 1) != Some(&b' ') && lead(&text[at + 1..]).is_some()
                };
                match spaces.find(starts_op) {
                    Some(at) => return Some(at + 1),
                    None => from += longest,
                }
            }
        }
    }
    None
}
