//! Which tokens are names.

use syntax::{Span, StatementKind};

use crate::Analysis;
use crate::view::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameKind {
    Value,
    Block,
    Symbol,
    AttrAlias,
    TypeAlias,
}

impl NameKind {
    pub fn sigil(self) -> char {
        match self {
            NameKind::Value => '%',
            NameKind::Block => '^',
            NameKind::Symbol => '@',
            NameKind::AttrAlias => '#',
            NameKind::TypeAlias => '!',
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name<'a> {
    pub kind: NameKind,
    /// Without sigil and quotes.
    pub text: &'a str,
}

impl<'a> Name<'a> {
    pub fn of(tokens: &[Token<'a>], index: usize) -> Option<Name<'a>> {
        let token = tokens[index];
        let before = |count: usize| index.checked_sub(count).map_or("", |at| tokens[at].text);
        let rest = token.text.get(1..).filter(|rest| !rest.is_empty())?;
        let has_body = tokens.get(index + 1).is_some_and(|next| next.text == "<" && token.touches(next));
        let is_alias = !rest.contains('.') && !has_body;
        let kind = match token.text.as_bytes()[0] {
            b'%' => NameKind::Value,
            b'^' => NameKind::Block,
            b'@' => NameKind::Symbol,
            b'"' if (before(2), before(1)) == ("sym_name", "=") => NameKind::Symbol,
            b'#' if is_alias && !is_result_number(tokens, index) => NameKind::AttrAlias,
            b'!' if is_alias => NameKind::TypeAlias,
            _ => return None,
        };
        let text = rest.strip_suffix('"').map_or(rest, |quoted| quoted.strip_prefix('"').unwrap_or(quoted));
        (!text.is_empty()).then_some(Name { kind, text })
    }

    /// Whether the text between another symbol's quotes spells this one.
    pub(crate) fn is_same_symbol(&self, other: &str) -> bool {
        self.text == other || syntax::unescaped(self.text).is_ok_and(|own| Ok(own) == syntax::unescaped(other))
    }
}

/// The `#1` of `%0#1`.
fn is_result_number(tokens: &[Token<'_>], index: usize) -> bool {
    let number = tokens[index].text.strip_prefix('#');
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
        && index > 0
        && tokens[index - 1].is_name('%')
}

impl Analysis {
    /// The name that a place touches.
    pub fn name_at(&self, at: Span) -> Option<(Name<'_>, Span)> {
        let tokens = self.statement_at(at).filter(|statement| statement.kind != StatementKind::Metadata)?.tokens();
        let touched = (0..tokens.len()).rev().filter(|&index| tokens[index].span.contains(at));
        let mut meant = touched.map(|index| index - usize::from(is_result_number(&tokens, index)));
        meant.find_map(|index| Some((Name::of(&tokens, index)?, tokens[index].span)))
    }
}
