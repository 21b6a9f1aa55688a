//! The source files that locations name.

use std::ops::Range;

use crate::File;
use analysis::Token;

const MOST_LINKS: usize = 10_000;

/// The `"model.py":12:4` of a `loc(...)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLink {
    pub range: Range<usize>,
    /// As written, so perhaps relative.
    pub path: String,
    /// Both from 1.
    pub line: u32,
    pub column: u32,
}

impl File {
    pub fn source_links(&self) -> Vec<SourceLink> {
        let may_link = |text: &str| memchr::memmem::find(text.as_bytes(), b"\":").is_some() && text.contains("loc");
        let windows = self.analysis.document().windows().iter().filter(|window| may_link(&window.text));
        let statements = windows.flat_map(|window| self.analysis.statements(window)).filter(|own| may_link(own.text()));
        let links = statements.flat_map(|statement| {
            let tokens = statement.tokens();
            (0..tokens.len()).filter_map(move |index| self.link(&tokens, index))
        });
        links.take(MOST_LINKS).collect()
    }

    pub(crate) fn link(&self, tokens: &[Token<'_>], index: usize) -> Option<SourceLink> {
        // `-` and `<stdin>` name no file.
        let path = tokens[index].string().filter(|path| !["", "-"].contains(path) && !path.starts_with('<'))?;
        let number = |colon: usize| {
            tokens.get(colon).filter(|colon| colon.text == ":")?;
            tokens.get(colon + 1)?.text.parse::<u32>().ok()
        };
        let (line, column) = (number(index + 1)?, number(index + 3));
        let mut brackets = std::iter::successors(tokens[index].bracket, |&open| tokens[open].bracket);
        brackets.any(|open| open > 0 && tokens[open - 1].text == "loc").then(|| SourceLink {
            range: self
                .analysis
                .range(tokens[index].span.to(tokens[index + if column.is_some() { 4 } else { 2 }].span)),
            path: unescaped(path),
            line: line.max(1),
            column: column.unwrap_or(1).max(1),
        })
    }
}

/// MLIR prints each byte outside ASCII as `\` and two hex digits.
pub(crate) fn unescaped(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let coded = escape.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        let literal = escape.bytes().next().filter(|byte| b"\\\"".contains(byte));
        bytes.push(coded.or(literal).unwrap_or(b'\\'));
        rest = &escape[if coded.is_some() { 2 } else { usize::from(literal.is_some()) }..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
