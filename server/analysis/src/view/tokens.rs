use rules::Span;
use syntax::{Cursor, Window};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
    /// The index of the bracket that holds it. A pair of brackets does not hold itself.
    pub bracket: Option<usize>,
}

impl Token<'_> {
    /// Whether it is a name with this sigil.
    pub fn is_name(&self, sigil: char) -> bool {
        self.text.len() > 1 && self.text.starts_with(sigil)
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
    }

    pub fn opens(&self) -> bool {
        matches!(self.text, "(" | "[" | "{" | "<")
    }

    pub fn touches(&self, next: &Token<'_>) -> bool {
        self.span.end == next.span.start
    }

    /// The contents of a closed string.
    pub fn string(&self) -> Option<&str> {
        self.text.strip_prefix('"')?.strip_suffix('"')
    }
}

/// `@"a name"` is one token.
pub fn lex(window: &Window, span: Span) -> Vec<Token<'_>> {
    let mut cursor = Cursor::new(&window.text, span);
    let (mut tokens, mut open) = (Vec::<Token<'_>>::new(), Vec::<usize>::new());
    while !cursor.at_end() {
        let start = cursor.here();
        if cursor.token() == "@" && cursor.is_adjacent() && cursor.peek() == b'"' {
            cursor.token();
        }
        let text = cursor.text_since(start);
        if matches!(text, ")" | "]" | "}") {
            // A `<` that is still open was a comparison.
            while open.pop().is_some_and(|opener| tokens[opener].text == "<") {}
        } else if text == ">" {
            open.pop_if(|opener| tokens[*opener].text == "<");
        }
        let token = Token { text, span: cursor.since(start), bracket: open.last().copied() };
        open.extend(token.opens().then_some(tokens.len()));
        tokens.push(token);
    }
    tokens
}

/// The token before the bracket that holds a token: `ins`, for the `%a` of `ins(%a)`.
pub fn bracket_lead<'a>(tokens: &[Token<'a>], index: usize) -> Option<Token<'a>> {
    Some(tokens[tokens[index].bracket?.checked_sub(1)?])
}
