//! Splits a signature into words, numbers, strings and signs.

use std::ops::Range;

use crate::Fault;

const LONG_SIGNS: [&str; 4] = ["...", "->", "==", "::"];

pub(crate) fn is_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

pub(crate) fn split(text: &str) -> Result<Vec<Range<usize>>, Fault> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let length = match first {
            '"' | '\'' => match rest[1..].find(first) {
                Some(inside) => inside + 2,
                None => return Fault::at(&(start..text.len()), "this string is never closed"),
            },
            _ if first.is_alphanumeric() || first == '_' => {
                rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())
            }
            _ => LONG_SIGNS.iter().find(|sign| rest.starts_with(**sign)).map_or(first.len_utf8(), |sign| sign.len()),
        };
        tokens.push(start..start + length);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}
