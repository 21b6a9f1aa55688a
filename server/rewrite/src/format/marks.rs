//! What in a statement may need formatting. It depends on no other statement, so all cores can look for it.

use analysis::Stmt;
use syntax::{Cursor, Span, StatementKind};

use super::spacing::{Enclosure, Gap, Spacing};

/// The `<...>` of any other word holds weights, or what only a dialect can read.
const OPEN_BODIES: [&str; 9] =
    ["tensor", "memref", "vector", "complex", "tuple", "array", "strided", "affine_map", "affine_set"];

pub(super) enum Mark {
    /// Between two tokens: anything but the spacing that is due.
    Gap(Span, Spacing, Next),
    /// The `{` that ends the statement.
    Region,
    /// A bracket or a quote, with what to say of it.
    Unclosed(Span, &'static str),
}

/// What the token behind a gap starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Op,
    /// Such as `else {`.
    PartOfOp,
    Other,
}

/// A body that must stay as it is counts as a part of the token before it.
fn tokens<'a>(statement: &Stmt<'a>) -> Vec<(Span, &'a str)> {
    let (mut cursor, mut tokens) = (Cursor::new(&statement.window.text, statement.span()), Vec::new());
    while !cursor.at_end() {
        let (start, mut ahead) = (cursor.here(), cursor);
        let is_led = tokens.last().is_some_and(|(_, last)| OPEN_BODIES.contains(last));
        let is_properties = ahead.eat("<") && ahead.at("{");
        if cursor.peek() != b'<'
            || is_led
            || is_properties
            || cursor.rest().starts_with("<=")
            || cursor.group().is_none()
        {
            let is_named = cursor.token().starts_with(['!', '#']);
            if is_named && cursor.peek() == b'<' && cursor.is_adjacent() {
                cursor.dialect_body();
            }
        }
        tokens.push((cursor.since(start), cursor.text_since(start)));
    }
    tokens
}

/// In the order of the text. `op_starts` are sorted, and some lie within statements.
pub(super) fn marks(statement: &Stmt<'_>, op_starts: &[u32]) -> Vec<Mark> {
    if statement.kind == StatementKind::Metadata {
        return Vec::new();
    }
    let (tokens, mut open, mut marks) = (tokens(statement), Vec::<(Span, Enclosure)>::new(), Vec::new());
    let text = |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", |(_, text)| *text);
    let is_function = statement.is_head() && statement.op_name().text.ends_with("func");
    let is_sign = |at: usize| {
        tokens[at].1 == "="
            && (tokens[at].0.end == statement.name_start || statement.kind == StatementKind::Alias && at == 1)
    };
    for (index, &(span, token)) in tokens.iter().enumerate() {
        let before = [text(index.checked_sub(2)), text(index.checked_sub(1))];
        let opens_region = statement.opens_region && index + 1 == tokens.len();
        if index > 0 {
            let enclosure = open.last().map_or(Enclosure::Statement, |(_, enclosure)| *enclosure);
            let gap = Span { start: tokens[index - 1].0.end, end: span.start, ..span };
            let spacing = match () {
                () if is_sign(index) || is_sign(index - 1) => Spacing::One,
                () if opens_region && !["(", "[", "=", "<"].contains(&before[1]) => Spacing::One,
                () if statement.kind == StatementKind::Label && open.is_empty() && token == ":" => Spacing::None,
                () => Gap { before, after: [token, text(Some(index + 1))], enclosure }.spacing(),
            };
            let written = &statement.window.text[gap.range()];
            if written != spacing.applied_to(written) {
                let heads_region = open.is_empty()
                    && token.starts_with(char::is_alphabetic)
                    && tokens[index + 1..].iter().take(2).any(|(_, next)| *next == "{")
                    && tokens.len() - index <= 4;
                let next = match () {
                    () if op_starts.binary_search(&span.start).is_ok() => Next::Op,
                    () if heads_region || before[1] == "{" && token == "}" => Next::PartOfOp,
                    () => Next::Other,
                };
                marks.push(Mark::Gap(gap, spacing, next));
            }
        }
        match token {
            "{" if opens_region => marks.push(Mark::Region),
            "(" if open.is_empty()
                && (before[1].starts_with('^') && index == 1 || is_function && before[1].starts_with('@')) =>
            {
                open.push((span, Enclosure::Arguments));
            }
            "{" => open.push((span, Enclosure::Dictionary)),
            "(" | "[" => open.push((span, Enclosure::Other)),
            "<" if OPEN_BODIES.contains(&before[1]) && !before[1].starts_with("affine_set") => {
                open.push((span, Enclosure::Other))
            }
            ">" => drop(open.pop_if(|(opener, _)| statement.window.text[opener.range()] == *"<")),
            ")" | "]" | "}" => drop(open.pop()),
            _ if token.starts_with('"') && Cursor::new(&statement.window.text, span).string().is_none() => {
                marks.push(Mark::Unclosed(span, "the string is not closed on its line"));
            }
            _ => {}
        }
    }
    let opener = open.first().filter(|_| !statement.opens_region);
    marks.extend(opener.map(|(opener, _)| Mark::Unclosed(*opener, "this bracket is never closed")));
    marks
}
