//! Replaces weights by short stubs, so that nothing downstream copies or scans them.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

/// Shorter literals stay as they are, and are checked element by element.
const LEAST_HIDDEN_BYTES: usize = 16 * 1024;
const STUB_MARK: char = '…';

#[derive(Clone, Debug)]
pub(crate) struct Elision {
    pub stub: Range<usize>,
    pub hidden: usize,
}

/// Where `text` starts with a stub: how many bytes that stands for, and its own length.
pub fn hidden_length(text: &str) -> Option<(usize, usize)> {
    let digits = text.strip_prefix(STUB_MARK)?;
    let count = digits.bytes().take_while(u8::is_ascii_digit).count();
    digits[count..].starts_with(STUB_MARK).then_some((digits[..count].parse().ok()?, count + 2 * STUB_MARK.len_utf8()))
}

pub(crate) fn elide(text: &str) -> (Cow<'_, str>, Vec<Elision>) {
    let runs = if text.len() < LEAST_HIDDEN_BYTES { Vec::new() } else { weight_runs(text.as_bytes()) };
    if runs.is_empty() {
        return (text.into(), Vec::new());
    }
    let (mut short, mut elisions, mut copied) = (String::new(), Vec::new(), 0);
    for run in runs {
        short.push_str(&text[copied..run.start]);
        let start = short.len();
        short.push_str(&format!("{STUB_MARK}{}{STUB_MARK}", run.len()));
        elisions.push(Elision { stub: start..short.len(), hidden: run.len() });
        copied = run.end;
    }
    short.push_str(&text[copied..]);
    (short.into(), elisions)
}

/// The digits of `"0x..."` and the list in `dense<[...]>`, where they are long.
fn weight_runs(text: &[u8]) -> Vec<Range<usize>> {
    let hex = memmem::find_iter(text, b"\"0x").map(|at| run(text, at + 3, b'"', |byte| byte.is_ascii_hexdigit()));
    let is_listed = |byte: u8| {
        byte.is_ascii_hexdigit()
            | matches!(byte, b'[' | b']' | b'(' | b')' | b',' | b' ' | b'.' | b'+' | b'-' | b'x' | b'r'..=b'u' | b'l')
    };
    let lists = memmem::find_iter(text, b"dense<[").map(|at| run(text, at + 6, b'>', is_listed));
    let mut runs: Vec<_> = hex.chain(lists).flatten().collect();
    runs.sort_by_key(|run| run.start);
    runs
}

fn run(text: &[u8], start: usize, closer: u8, belongs: impl Fn(u8) -> bool) -> Option<Range<usize>> {
    // Whole blocks without an early exit, which the compiler turns into vector code.
    let blocks = text[start..].chunks_exact(64).take_while(|block| block.iter().fold(true, |all, &b| all & belongs(b)));
    let mut end = start + 64 * blocks.count();
    end += text[end..].iter().take_while(|&&byte| belongs(byte)).count();
    (end - start >= LEAST_HIDDEN_BYTES && text.get(end) == Some(&closer)).then_some(start..end)
}
