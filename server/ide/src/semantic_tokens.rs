//! What each name is. Numbers, strings and comments are left to the editor's grammar.

use std::ops::Range;

use ir::Type;
use rayon::prelude::*;
use rules::{Span, Value};
use rustc_hash::FxHashMap;
use syntax::{StatementKind, Window};

use crate::File;
use analysis::{Name, NameKind};
use analysis::{Stmt, Token, affordable};

const TYPE_WORDS: [&str; 5] = ["tensor", "memref", "vector", "complex", "tuple"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Op,
    Value,
    /// Of a function or a block.
    Argument,
    Constant,
    Block,
    Symbol,
    Type,
    /// An alias, or an attribute of a dialect.
    Attribute,
    AttributeName,
    EnumCase,
}

/// Within one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SemanticToken {
    pub range: Range<usize>,
    pub kind: TokenKind,
    pub is_definition: bool,
}

impl File {
    /// Whether [`File::semantic_tokens`] gives only the first ones, if it is asked for all.
    pub fn has_too_many_tokens(&self) -> bool {
        let windows = self.analysis.document().windows();
        affordable(windows).len() < windows.len()
    }

    /// Those that overlap a range, in the order of the text.
    pub fn semantic_tokens(&self, range: Range<usize>) -> Vec<SemanticToken> {
        let all =
            affordable(self.analysis.windows_in(&range)).par_iter().flat_map_iter(|window| self.window_tokens(window));
        let variables = self.checks().variables.par_iter().map(|own| SemanticToken {
            range: self.analysis.range(own.span),
            kind: TokenKind::Value,
            is_definition: own.is_definition,
        });
        let mut tokens: Vec<_> = all
            .chain(variables)
            .filter(|token| token.range.start < range.end && range.start < token.range.end)
            .collect();
        tokens.sort_by_key(|token| token.range.start);
        tokens
    }

    fn window_tokens(&self, window: &Window) -> Vec<SemanticToken> {
        let inspection = self.analysis.inspect(window.id);
        let of_ops = inspection.ops.iter().flat_map(|op| op.operands.iter().chain(&op.results));
        let values: FxHashMap<Span, &Value> =
            of_ops.chain(&inspection.arguments).map(|value| (value.span.at_start(), value)).collect();
        let mut found = Vec::new();
        for statement in self.analysis.statements(window).into_iter().filter(|own| own.kind != StatementKind::Metadata)
        {
            let tokens = statement.tokens();
            let symbol = self.analysis.defined_symbol(statement, &tokens, false);
            let op_name = statement.is_head().then(|| statement.op_name().span).filter(|span| !span.is_empty());
            for (index, token) in tokens.iter().enumerate() {
                let value = values.get(&token.span.at_start());
                let class = match Name::of(&tokens, index).map(|name| name.kind) {
                    _ if op_name.is_some_and(|name| token.span.contains(name)) => op_name.zip(Some(TokenKind::Op)),
                    Some(NameKind::Value) => Some((token.span, value.map_or(TokenKind::Value, |own| value_kind(own)))),
                    Some(NameKind::Block) => Some((token.span, TokenKind::Block)),
                    Some(NameKind::Symbol) => Some((token.span, TokenKind::Symbol)),
                    Some(NameKind::AttrAlias) => Some((token.span, TokenKind::Attribute)),
                    _ => self.word_class(statement, &tokens, index),
                };
                let is_definition = symbol == Some(index)
                    || index == 0 && matches!(statement.kind, StatementKind::Label | StatementKind::Alias)
                    || value.and_then(|own| own.definition.as_ref()).is_some_and(|own| own.span == token.span)
                    || token.span.start < statement.name_start;
                found.extend(class.map(|(span, kind)| SemanticToken {
                    range: self.analysis.range(span),
                    kind,
                    is_definition,
                }));
            }
        }
        found
    }

    fn word_class(&self, statement: Stmt<'_>, tokens: &[Token<'_>], index: usize) -> Option<(Span, TokenKind)> {
        let Token { text, span, bracket } = tokens[index];
        let (opener, next) =
            (bracket.map_or("", |open| tokens[open].text), tokens.get(index + 1).map_or("", |own| own.text));
        // The lexer takes `x3xf32` for one word.
        let element = text.trim_start_matches(|c: char| opener == "<" && (c == 'x' || c.is_ascii_digit()));
        let is_case = || {
            let attributes =
                statement.is_head().then(|| self.analysis.def_of(statement)).flatten().map(|def| &def.attributes);
            attributes.into_iter().flatten().flat_map(|attribute| &attribute.cases).any(|(case, _)| case == text)
        };
        let kind = match () {
            () if tokens[index].is_name('!') => TokenKind::Type,
            () if tokens[index].is_name('#') && !tokens[index.saturating_sub(1)].is_name('%') => TokenKind::Attribute,
            () if !tokens[index].is_word() => return None,
            () if next == "=" || opener == "{" && matches!(tokens[index - 1].text, "{" | ",") => {
                TokenKind::AttributeName
            }
            () if is_case() => TokenKind::EnumCase,
            () if next == "<" && TYPE_WORDS.contains(&element) || Type::named(element).is_some() => {
                return Some((Span { start: span.end - element.len() as u32, ..span }, TokenKind::Type));
            }
            () => return None,
        };
        Some((span, kind))
    }
}

fn value_kind(value: &Value) -> TokenKind {
    match value.producer() {
        Some("") => TokenKind::Argument,
        _ if value.constant().is_some() => TokenKind::Constant,
        _ => TokenKind::Value,
    }
}
