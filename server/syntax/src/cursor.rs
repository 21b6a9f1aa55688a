//! The lexer: reads the tokens of one statement.

use std::borrow::Cow;

use crate::{Span, WindowId};

/// A byte of a keyword or a bare name, after its first.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// A byte of the name behind `%`, `^`, `#` or `!`.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    is_word_byte(byte) || byte == b'-'
}

/// The length of the string that starts `text`, and whether it is closed before its line ends.
pub(crate) fn string_length(text: &[u8]) -> (usize, bool) {
    let mut at = 1;
    loop {
        match text.get(at) {
            Some(b'"') => return (at + 1, true),
            Some(b'\\') if matches!(text.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            None | Some(b'\n' | b'\r') => return (at, false),
            _ => at += 1,
        }
    }
}

/// What the text between a string's quotes stands for, or the place of its first escape that MLIR does not know.
pub fn unescaped(written: &str) -> Result<Cow<'_, str>, usize> {
    if !written.contains('\\') {
        return Ok(written.into());
    }
    let (bytes, mut text, mut at) = (written.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let hex = || written.get(at + 1..at + 3).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let (byte, length) = match (bytes[at], bytes.get(at + 1)) {
            (b'\\', Some(b'n')) => (b'\n', 2),
            (b'\\', Some(b't')) => (b'\t', 2),
            (b'\\', Some(&quoted @ (b'"' | b'\\'))) => (quoted, 2),
            (b'\\', _) => (hex().and_then(|digits| u8::from_str_radix(digits, 16).ok()).ok_or(at)?, 3),
            (byte, _) => (byte, 1),
        };
        text.push(byte);
        at += length;
    }
    // Bytes that are no UTF-8 stay apart as they are written.
    Ok(String::from_utf8(text).map_or(written.into(), Cow::from))
}

/// Always rests on the first byte of a token, or at the end. Copy it to look ahead.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    text: &'a str,
    window: WindowId,
    position: usize,
    previous_end: usize,
}

impl<'a> Cursor<'a> {
    /// A cursor over `span`, which lies in a window that has this `text`.
    #[inline]
    pub fn new(text: &'a str, span: Span) -> Self {
        let start = span.start as usize;
        let mut cursor =
            Cursor { text: &text[..span.end as usize], window: span.window, position: start, previous_end: start };
        cursor.skip(0);
        cursor
    }

    #[inline]
    pub fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    #[inline]
    pub fn at_end(&self) -> bool {
        self.position == self.text.len()
    }

    /// The first byte of the next token; 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.position).copied().unwrap_or(0)
    }

    /// Whether nothing stands between the last token and the next.
    pub fn is_adjacent(&self) -> bool {
        self.position == self.previous_end
    }

    /// Whether a line ends between the last token and the next.
    pub fn starts_line(&self) -> bool {
        self.text[self.previous_end..self.position].contains(['\n', '\r'])
    }

    /// The empty span before the next token.
    #[inline]
    pub fn here(&self) -> Span {
        Span { window: self.window, start: self.position as u32, end: self.position as u32 }
    }

    /// The empty span behind the last token.
    #[inline]
    pub fn behind(&self) -> Span {
        Span { window: self.window, start: self.previous_end as u32, end: self.previous_end as u32 }
    }

    /// What has been read since `start`.
    #[inline]
    pub fn since(&self, start: Span) -> Span {
        start.to(self.behind())
    }

    pub fn text_since(&self, start: Span) -> &'a str {
        &self.text[self.since(start).range()]
    }

    /// Takes `length` bytes, and the white space and comments behind them.
    #[inline]
    pub fn advance(&mut self, length: usize) -> &'a str {
        let taken = &self.text[self.position..self.position + length];
        self.skip(length);
        taken
    }

    #[inline]
    fn skip(&mut self, length: usize) {
        let (bytes, end) = (self.text.as_bytes(), self.position + length);
        (self.previous_end, self.position) = (end, end + usize::from(bytes.get(end) == Some(&b' ')));
        if bytes.get(self.position).is_some_and(|&next| next <= b' ' || next == b'/' || next == 0xEF) {
            self.skip_gap();
        }
    }

    fn skip_gap(&mut self) {
        let (bytes, mut at) = (self.text.as_bytes(), self.position);
        loop {
            match bytes.get(at) {
                Some(b' ' | b'\t' | b'\n' | b'\r') => at += 1,
                Some(b'/') if bytes.get(at + 1) == Some(&b'/') => {
                    at = memchr::memchr2(b'\n', b'\r', &bytes[at..]).map_or(bytes.len(), |length| at + length);
                }
                Some(0xEF) if bytes[at..].starts_with("\u{feff}".as_bytes()) => at += 3,
                _ => break,
            }
        }
        self.position = at;
    }

    /// Whether the next token is this punctuation or keyword.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        let (rest, token) = (&self.text.as_bytes()[self.position..], token.as_bytes());
        let continues =
            |last: u8, next: u8| if last == b'-' { next == b'>' } else { is_word_byte(last) && is_word_byte(next) };
        (token.is_empty() || rest.first() == token.first())
            && rest.starts_with(token)
            && !token.last().zip(rest.get(token.len())).is_some_and(|(&last, &next)| continues(last, next))
    }

    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.skip(token.len());
        }
        found
    }

    fn run_length(&self, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
        from + self.text.as_bytes()[self.position + from..].iter().take_while(|&&byte| belongs(byte)).count()
    }

    #[inline]
    pub fn peek_word(&self) -> Option<&'a str> {
        let first = self.peek();
        (first.is_ascii_alphabetic() || first == b'_').then(|| &self.rest()[..self.run_length(1, is_word_byte)])
    }

    /// A keyword or a bare name.
    pub fn word(&mut self) -> Option<&'a str> {
        self.peek_word().map(|word| self.advance(word.len()))
    }

    /// A name with its sigil, such as `%0` or `^bb1`.
    pub fn name(&mut self, sigil: u8) -> Option<&'a str> {
        let length = if self.peek() == sigil { self.run_length(1, is_name_byte) } else { 0 };
        // `%a->` and `!t->` end before the arrow.
        let length = length - usize::from(length > 0 && self.rest().as_bytes()[length - 1..].starts_with(b"->"));
        (length > 1).then(|| self.advance(length))
    }

    pub fn digits(&mut self) -> Option<&'a str> {
        self.peek().is_ascii_digit().then(|| self.advance(self.run_length(1, |byte| byte.is_ascii_digit())))
    }

    /// An unsigned integer, in decimal or hexadecimal, or a float.
    pub fn number(&mut self) -> Option<&'a str> {
        let rest = self.rest().as_bytes();
        let digits = |from| self.run_length(from, |byte| byte.is_ascii_digit());
        if rest.starts_with(b"0x") && rest.get(2).is_some_and(u8::is_ascii_hexdigit) {
            return Some(self.advance(self.run_length(2, |byte| byte.is_ascii_hexdigit())));
        }
        let mut length = digits(0);
        if length > 0 && rest.get(length) == Some(&b'.') {
            length = digits(length + 1);
            if let Some(b'e' | b'E') = rest.get(length) {
                let first = length + 1 + usize::from(matches!(rest.get(length + 1), Some(b'+' | b'-')));
                length = if digits(first) > first { digits(first) } else { length };
            }
        }
        (length > 0).then(|| self.advance(length))
    }

    fn string_length(&self) -> (usize, bool) {
        string_length(self.rest().as_bytes())
    }

    /// The text between the quotes of a closed string, with its escapes as written.
    pub fn string(&mut self) -> Option<&'a str> {
        let (length, closed) = (self.peek() == b'"').then(|| self.string_length())?;
        closed.then(|| &self.advance(length)[1..length - 1])
    }

    /// Any one token; empty at the end.
    pub fn token(&mut self) -> &'a str {
        let length = match self.peek() {
            b'"' => self.string_length().0,
            sigil @ (b'%' | b'^' | b'#' | b'!' | b'@') => return self.name(sigil).unwrap_or_else(|| self.advance(1)),
            b'0'..=b'9' => return self.number().unwrap_or_default(),
            _ if self.at("->") => 2,
            byte if is_word_byte(byte) => self.run_length(1, is_word_byte),
            _ => self.rest().chars().next().map_or(0, char::len_utf8),
        };
        self.advance(length)
    }

    /// The span of the next token.
    pub fn next_span(&self) -> Span {
        let mut ahead = *self;
        ahead.token();
        ahead.since(self.here())
    }

    /// This cursor, with nothing behind `end`.
    pub fn up_to(self, end: Span) -> Self {
        let text = &self.text[..(end.start as usize).max(self.position)];
        Cursor { text, ..self }
    }

    pub fn skip_rest(&mut self) {
        self.advance(self.rest().len());
    }

    /// Takes the `<...>` of a dialect's type or attribute, and returns what it holds. MLIR matches brackets and quotes
    /// there, and knows no comments.
    pub fn dialect_body(&mut self) -> Option<&'a str> {
        let (rest, mut closers, mut at) = (self.rest().as_bytes(), Vec::new(), 0);
        loop {
            match *rest.get(at)? {
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if rest.get(at + 1) == Some(&b'>') => at += 1,
                b'"' => at += Cursor { position: self.position + at, ..*self }.string_length().0 - 1,
                // An integer set in the body has `>=`.
                closer @ (b'>' | b')' | b']' | b'}') if closers.pop() != Some(closer) => return self.group(),
                _ => {}
            }
            at += 1;
            if closers.is_empty() {
                return (at > 1).then(|| &self.advance(at)[1..at - 1]);
            }
        }
    }

    /// Takes the brackets that open here with all that they hold, and returns what they hold.
    /// Where they never close, it stays in place.
    pub fn group(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let mut closers = Vec::new();
        loop {
            match ahead.peek() {
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'<' if closers.is_empty() || !ahead.rest().starts_with("<=") => closers.push(b'>'),
                b'>' if closers.last() != Some(&b'>') || ahead.rest().starts_with(">= ") => {}
                closer @ (b')' | b']' | b'}' | b'>') => {
                    closers.pop().filter(|&expected| expected == closer).map(drop)?
                }
                _ if ahead.at_end() || closers.is_empty() => return None,
                _ => {}
            }
            if ahead.token().is_empty() || ahead.previous_end - self.position < 2 && closers.is_empty() {
                return None;
            }
            if closers.is_empty() {
                let inside = &self.text[self.position + 1..ahead.previous_end - 1];
                *self = ahead;
                return Some(inside);
            }
        }
    }
}
