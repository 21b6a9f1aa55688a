//! Shows tree-sitter a run of bytes as one character, where the scanner would learn nothing from the rest of the run.
//!
//! tree-sitter takes over a hundred instructions for each character, and most of a model's text is types and names.

use std::cell::Cell;

use crate::is_word_byte;
use crate::plain_line::{SPELT_OUT, group, plain_line};

/// Looking ahead no further keeps unclosed brackets linear.
const LONGEST_GROUP: usize = 512;

pub(crate) struct Coarse;

impl tree_sitter::Decode for Coarse {
    fn decode(bytes: &[u8]) -> (i32, u32) {
        let length = match bytes[0] {
            b'\n' => return line(bytes),
            b' ' => run(bytes, |byte| byte == b' '),
            b'%' => run(bytes, is_word_byte),
            b'0'..=b'9' => run(bytes, |byte| byte.is_ascii_digit()),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => return word(bytes),
            b'(' | b'[' | b'<' => up_to_closer(bytes).unwrap_or(1),
            b'{' if bytes[run(bytes, is_word_byte)..].starts_with(b" = ") => up_to_closer(bytes).unwrap_or(1),
            0xEF if bytes.starts_with("\u{feff}".as_bytes()) => return (0xFEFF, 3),
            0x80.. => run(bytes, |byte| byte & 0xC0 == 0x80),
            _ => 1,
        };
        (bytes[0].into(), length as u32)
    }
}

thread_local! {
    /// tree-sitter decodes the character behind a token twice. This is the last line end, by how much text follows it.
    static LAST_LINE: Cell<(usize, (i32, u32))> = const { Cell::new((0, (0, 0))) };
}

impl Coarse {
    pub fn start_text() {
        LAST_LINE.take();
    }
}

fn line(bytes: &[u8]) -> (i32, u32) {
    if LAST_LINE.get().0 != bytes.len() {
        let decoded = plain_line(bytes).and_then(|line| Some((line.character?, line.end as u32)));
        LAST_LINE.set((bytes.len(), decoded.unwrap_or((b'\n'.into(), 1))));
    }
    LAST_LINE.get().1
}

/// The length of the first byte and those behind it that belong.
fn run(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> usize {
    1 + bytes[1..].iter().take_while(|&&byte| belongs(byte)).count()
}

/// A word up to its first dot is one letter that is in no keyword, unless it may be the rest of a keyword.
fn word(bytes: &[u8]) -> (i32, u32) {
    let word = &bytes[..run(bytes, is_word_byte)];
    match SPELT_OUT.iter().any(|keyword| keyword.last() == word.last() && keyword.ends_with(word)) {
        true => (bytes[0].into(), 1),
        false => (b'X'.into(), run(word, |byte| byte != b'.') as u32),
    }
}

/// Where the bracket closes on its line, if no value, string or location comes before.
fn up_to_closer(bytes: &[u8]) -> Option<usize> {
    let closer = group(&bytes[..bytes.len().min(LONGEST_GROUP)], 0)? - 1;
    // The scanner tells the operands of an op from a location by what follows the parenthesis.
    let may_be_location =
        bytes[0] == b'(' && (bytes[1] == b'#' || bytes[closer - 1].is_ascii_digit() && bytes[..closer].contains(&b':'));
    (!may_be_location && memchr::memchr2(b'%', b'"', &bytes[..closer]).is_none()).then_some(closer)
}
