//! Shows tree-sitter a run of bytes as one character, where the scanner would learn nothing from the rest of the run.
//!
//! tree-sitter takes over a hundred instructions for each character, and most of a model's text is types and names.

use crate::is_word_byte;

/// The words that the scanner compares by their letters.
const SPELT_OUT: [&[u8]; 6] =
    [b"return", b"call", b"module", b"func.func", b"call_indirect", b"unrealized_conversion_cast"];
/// Looking ahead no further keeps unclosed brackets linear.
const LONGEST_GROUP: usize = 512;

pub(crate) struct Coarse;

impl tree_sitter::Decode for Coarse {
    fn decode(bytes: &[u8]) -> (i32, u32) {
        let length = match bytes[0] {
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

/// Where the bracket closes on its line, if no value, string, comment or region comes before.
fn up_to_closer(bytes: &[u8]) -> Option<usize> {
    static IS_PLAIN: [bool; 256] = {
        let (mut table, marks, mut at) = ([true; 256], b"()[]<>{}%\"/:\n\r", 0);
        while at < marks.len() {
            table[marks[at] as usize] = false;
            at += 1;
        }
        table
    };
    // The scanner tells the operands of an op from a location by what follows the parenthesis.
    if bytes.starts_with(b"(#") {
        return None;
    }
    // A byte for each closer that is awaited.
    let (bytes, mut closers) = (&bytes[..bytes.len().min(LONGEST_GROUP)], 0u64);
    for (at, &byte) in bytes.iter().enumerate().filter(|(_, byte)| !IS_PLAIN[usize::from(**byte)]) {
        match byte {
            b'>' if bytes[at - 1] == b'-' => {}
            b':' if closers != u64::from(b')') => {}
            b'(' | b'[' | b'<' | b'{' if closers >> 56 == 0 && (byte != b'{' || at == 0) => {
                closers = closers << 8 | u64::from(byte + if byte == b'(' { 1 } else { 2 });
            }
            _ if closers == u64::from(byte) => return Some(at),
            _ if closers as u8 == byte => closers >>= 8,
            _ => return None,
        }
    }
    None
}
