//! What the head of an op says of it: by its definition, or by its looks where the dialect is unknown.

use ods::{OpDef, Trait};
use rules::Span;
use syntax::Cursor;

use super::{Stmt, Token};
use crate::Analysis;

pub struct OpName<'a> {
    pub text: &'a str,
    /// Without quotes.
    pub span: Span,
    pub is_generic: bool,
}

impl<'a> Stmt<'a> {
    /// Empty while it is not typed yet.
    pub fn op_name(&self) -> OpName<'a> {
        let mut cursor = Cursor::new(&self.window.text, Span { start: self.name_start, ..self.span() });
        let (start, is_generic) = (cursor.here().start as usize, cursor.peek() == b'"');
        let text = if is_generic { cursor.token()[1..].trim_end_matches('"') } else { cursor.word().unwrap_or("") };
        let start = start + usize::from(is_generic);
        OpName { text, span: self.window.span(start..start + text.len()), is_generic }
    }
}

/// The string behind `sym_name =`, which names an op in generic form.
fn generic_symbol(tokens: &[Token<'_>]) -> Option<usize> {
    let is_entry = |entry: &[Token<'_>]| entry[0].text == "sym_name" && entry[1].text == "=";
    tokens.windows(3).position(|entry| is_entry(entry) && entry[2].string().is_some()).map(|key| key + 2)
}

impl Analysis {
    pub fn def_of(&self, head: Stmt<'_>) -> Option<&OpDef> {
        Some(&self.registry().op(head.op_name().text)?.forms[0].def)
    }

    /// Which of a statement's tokens names the symbol that its op defines.
    pub fn defined_symbol(&self, statement: Stmt<'_>, tokens: &[Token<'_>], is_in_table: bool) -> Option<usize> {
        let written = || {
            let index = tokens.iter().position(|token| token.is_name('@') && token.bracket.is_none())?;
            let is_defined = match self.def_of(statement) {
                Some(def) => def.attribute("sym_name").is_some(),
                None => {
                    let follows =
                        |index: usize, text: &str| tokens.get(index + 1).is_some_and(|next| next.text == text);
                    let passes_values = (0..tokens.len()).any(|at| tokens[at].is_name('%') && !follows(at, ":"));
                    let is_nested = follows(index, ":") && follows(index + 1, ":");
                    tokens[..index].iter().all(|lead| lead.is_word() || lead.string().is_some())
                        && !is_nested
                        && (is_in_table || statement.may_have_region() && !passes_values)
                }
            };
            is_defined.then_some(index)
        };
        statement.is_head().then(written).flatten().or_else(|| generic_symbol(tokens))
    }

    /// Whether the symbols in an op's regions are named from within it.
    pub fn is_symbol_table(&self, head: Stmt<'_>) -> bool {
        if let Some(def) = self.def_of(head) {
            return def.has(Trait::SymbolTable);
        }
        let tokens = head.tokens();
        match self.defined_symbol(head, &tokens, true).filter(|&index| tokens[index].is_name('@')) {
            Some(index) => tokens.get(index + 1).is_none_or(|next| !matches!(next.text, "(" | "<")),
            None => head.op_name().text.ends_with("module"),
        }
    }

    /// Whether values from outside are out of reach in an op's regions.
    pub fn is_isolated(&self, head: Stmt<'_>) -> bool {
        match self.def_of(head) {
            Some(def) => def.has(Trait::IsIsolatedFromAbove),
            None => head.text().contains('@') && self.defined_symbol(head, &head.tokens(), false).is_some(),
        }
    }
}
