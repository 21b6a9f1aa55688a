//! Chooses the lines at which text is cut into windows.

use std::ops::Range;

use crate::{is_name_byte, is_word_byte};

/// The length in bytes that windows are cut to. One is cut again once edits have doubled it.
#[derive(Clone, Copy, Debug)]
pub struct WindowSize(pub usize);

impl Default for WindowSize {
    fn default() -> Self {
        WindowSize(8 * 1024)
    }
}

const SECTION_MARKER: &str = "// -----";

/// Whether `text` starts with a line that separates tests (`// -----`) or pass dumps (`// -----// IR Dump`).
pub fn is_section_marker(text: &str) -> bool {
    let line = text.trim_start_matches([' ', '\t', '\u{feff}']);
    line.starts_with(SECTION_MARKER) || line.starts_with("// *** IR Dump")
}

/// Whether `text` starts with the heading of a pass dump.
pub(crate) fn is_dump_marker(text: &str) -> bool {
    is_section_marker(text) && text.split(['\n', '\r']).next().is_some_and(|line| line.contains("IR Dump"))
}

/// Where the first line starts that is a compiler's message, such as `model.mlir:3:7: error: ...`.
pub(crate) fn first_compiler_message(text: &str) -> Option<usize> {
    let leads = [": error: ", ": warning: ", ": remark: "].into_iter();
    let places = leads.filter_map(|lead| {
        memchr::memmem::find_iter(text.as_bytes(), lead).find_map(|at| {
            let place = text[..at].trim_end_matches(|c: char| !c.is_whitespace());
            (text[..at].ends_with(|c: char| c.is_ascii_digit()) && (place.is_empty() || place.ends_with(['\n', '\r'])))
                .then_some(place.len())
        })
    });
    places.min()
}

/// Whether a window may start with `text`. The scanner takes each such line for the start of a statement,
/// whatever comes before it.
pub(crate) fn may_start_window(text: &str) -> bool {
    let line = text.trim_start_matches([' ', '\t']).as_bytes();
    match line.first() {
        Some(b'%') => {
            let rest = skip(&line[1..], is_name_byte);
            let counted = rest.strip_prefix(b":").filter(|count| count.first().is_some_and(u8::is_ascii_digit));
            let rest = counted.map_or(rest, |count| skip(count, |byte| byte.is_ascii_digit()));
            rest.strip_prefix(b" = ").and_then(|op| after_dotted_name(op.strip_prefix(b"\"").unwrap_or(op))).is_some()
        }
        Some(b'#' | b'!') => skip(&line[1..], is_name_byte).starts_with(b" ="),
        Some(b'/') => is_section_marker(text),
        _ => line.starts_with(b"func.func @") || line.starts_with(b"func.func p"),
    }
}

fn skip(text: &[u8], belongs: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.iter().take_while(|&&byte| belongs(byte)).count()..]
}

fn after_dotted_name(text: &[u8]) -> Option<&[u8]> {
    let rest = skip(text, is_word_byte);
    (text.first()?.is_ascii_alphabetic() && text[..text.len() - rest.len()].contains(&b'.')).then_some(rest)
}

/// Cuts at every section, and after about `size` bytes.
pub(crate) fn cut(text: &str, size: usize) -> Vec<Range<usize>> {
    let (mut windows, mut start) = (Vec::new(), 0);
    for line in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()).map(|end| end + 1) {
        let rest = &text[line..];
        if if line - start >= size { may_start_window(rest) } else { is_section_marker(rest) } {
            windows.push(start..line);
            start = line;
        }
    }
    windows.push(start..text.len());
    windows
}
