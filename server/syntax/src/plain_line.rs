//! Finds the lines that are all of a statement, with nothing in them at which the scanner would stop.
//!
//! Most lines of a model are such. tree-sitter is shown a head or a label as one character, which `outline.h` decodes.

use crate::cursor::string_length;
use crate::{StatementKind, is_name_byte, is_word_byte};

/// The words that the scanner compares by their letters.
pub(crate) const SPELT_OUT: [&[u8]; 6] =
    [b"return", b"call", b"module", b"func.func", b"call_indirect", b"unrealized_conversion_cast"];

/// Beyond Unicode. The bits below say what the scanner would have seen.
const OP: i32 = 0x20_0000;
const LABEL: i32 = OP + 16;
const HAS_RESULTS: i32 = 1;
const IS_COMPLETE: i32 = 2;
const ENDS_IN_CLOSER: i32 = 4;
const ENDS_IN_KEYWORD: i32 = 8;

fn skip(text: &[u8], from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    from + text[from..].iter().take_while(|&&byte| belongs(byte)).count()
}

fn ends_line(text: &[u8], at: usize) -> bool {
    matches!(text.get(at), Some(b'\n' | b'\r'))
}

/// Offsets count from the line end before it.
#[derive(Clone, Copy)]
pub(crate) struct PlainLine {
    pub kind: StatementKind,
    /// What stands for it. A tail has nothing.
    pub character: Option<i32>,
    pub start: usize,
    /// Behind the `=` of its results.
    pub name_start: usize,
    /// Before the `{` of a region.
    pub end: usize,
}

/// For text that starts with a line end: the line behind that.
pub(crate) fn plain_line(text: &[u8]) -> Option<PlainLine> {
    let start = skip(text, 1, |byte| byte == b' ');
    let line = |kind, character, end| PlainLine { kind, character, start, name_start: start, end };
    match *text.get(start)? {
        b'^' => {
            let end = group(text, skip(text, start + 1, is_name_byte))?;
            let is_whole = text[end - 1..].starts_with(b"):") && ends_line(text, end + 1);
            is_whole.then_some(line(StatementKind::Label, Some(LABEL), end + 1))
        }
        b'}' if ends_line(text, start + 1) => Some(line(StatementKind::Tail, None, start + 1)),
        b'}' if text[start + 1..].starts_with(b" -> ") => {
            Some(line(StatementKind::Tail, None, body(text, start + 1)?.1))
        }
        _ => head(text, start),
    }
}

fn head(text: &[u8], first: usize) -> Option<PlainLine> {
    let (mut at, has_results) = (first, text[first] == b'%');
    if has_results {
        at = skip(text, at + 1, is_name_byte);
        if text[at..].starts_with(b":") {
            at = Some(skip(text, at + 1, |byte| byte.is_ascii_digit())).filter(|end| *end > at + 1)?;
        }
        at += text[at..].starts_with(b" = ").then_some(3).filter(|_| text[at - 1].is_ascii_alphanumeric())?;
    }
    let is_generic = has_results && text.get(at) == Some(&b'"');
    let (start, end) = (at + usize::from(is_generic), skip(text, at + usize::from(is_generic), is_word_byte));
    let is_firm = match (is_generic, &text[end..]) {
        (true, rest) => rest.starts_with(b"\"("),
        (false, rest) => has_results || rest.starts_with(b" %") || rest.starts_with(b" @"),
    };
    (is_firm && text[start..end].contains(&b'.') && text[start].is_ascii_alphabetic()).then_some(())?;
    let (flags, end) = body(text, end + usize::from(is_generic))?;
    let character = Some(OP + flags + if has_results { HAS_RESULTS } else { 0 });
    Some(PlainLine {
        kind: StatementKind::Head,
        character,
        start: first,
        name_start: at - usize::from(has_results),
        end,
    })
}

/// To the end of the line, or to a `{` that ends it.
fn body(text: &[u8], mut at: usize) -> Option<(i32, usize)> {
    let (mut complete, mut last) = (0, None);
    loop {
        let next = at + usize::from(*text.get(at)? == b' ');
        let rest = &text[next..];
        (last, at) = match *rest.first()? {
            b'\n' | b'\r' => return (next == at && complete != 0).then_some((complete + last?, at)),
            b'{' if ends_line(text, next + 1) => return Some((complete + last?, at)),
            b'(' | b'[' | b'<' | b'{' => (Some(ENDS_IN_CLOSER), group(text, next)?),
            // Behind a type, it may start the next op.
            b'%' if complete != 0 => return None,
            b'%' | b'@' | b'#' | b'!' => (Some(0), skip(text, next + 1, is_word_byte)),
            b'0'..=b'9' => (Some(0), skip(text, next, is_word_byte)),
            b',' => (None, next + 1),
            b'=' if last == Some(ENDS_IN_KEYWORD) => (None, next + 1),
            sign @ (b':' | b'-') if sign == b':' || rest.starts_with(b"->") => {
                complete = IS_COMPLETE;
                (None, next + if sign == b':' { 1 } else { 2 })
            }
            first if first.is_ascii_alphabetic() => {
                let end = skip(text, next, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
                (!SPELT_OUT.contains(&&text[next..end])).then_some((Some(ENDS_IN_KEYWORD), end))?
            }
            _ => return None,
        };
    }
}

/// Behind the bracket that closes the one here, if that is on this line and no comment or region comes before.
pub(crate) fn group(text: &[u8], mut at: usize) -> Option<usize> {
    static IS_PLAIN: [bool; 256] = {
        let (mut table, marks, mut at) = ([true; 256], b"()[]<>{}\"/\n\r", 0);
        while at < marks.len() {
            table[marks[at] as usize] = false;
            at += 1;
        }
        table
    };
    // A byte for each closer that is awaited.
    let mut closers = 0u64;
    loop {
        match *text.get(at)? {
            b'{' if !text[skip(text, at + 1, is_word_byte)..].starts_with(b" = ") => return None,
            opener @ (b'(' | b'[' | b'<' | b'{') if closers >> 56 == 0 => {
                closers = closers << 8 | u64::from(opener + if opener == b'(' { 1 } else { 2 });
            }
            _ if closers == 0 => return None,
            b'"' => at += Some(string_length(&text[at..])).filter(|(_, is_closed)| *is_closed)?.0 - 1,
            b'>' if text[at - 1] == b'-' => {}
            closer if closers == u64::from(closer) => return Some(at + 1),
            closer if closers as u8 == closer => closers >>= 8,
            _ => return None,
        }
        at = skip(text, at + 1, |byte| IS_PLAIN[usize::from(byte)]);
    }
}
