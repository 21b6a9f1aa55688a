//! Quoted names that a symbol defines, as a mesh does its axes. The dialect of the symbol's op says where they stand.

use analysis::{Name, NameKind, Token, lex};
use itertools::Itertools;
use reader::Members;
use rules::Span;

use crate::File;
use crate::caret::Caret;

/// A statement that names more symbols is no place for members of the last ones.
const MOST_OWNERS: usize = 16;

/// A symbol that has members, by one of its mentions.
#[derive(Clone, Copy)]
pub(crate) struct Owner<'a> {
    name: Name<'a>,
    span: Span,
    find: Members,
}

#[derive(Clone, Copy)]
pub(crate) struct MemberMention<'a> {
    pub name: &'a str,
    /// With its quotes.
    pub span: Span,
    pub is_definition: bool,
}

fn texts<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    tokens.iter().map(|token| token.text).collect()
}

impl File {
    /// The member at a place, and its symbol.
    pub(crate) fn member_at(&self, at: Span) -> Option<(Token<'_>, Owner<'_>)> {
        let tokens = self.analysis.statement_at(at)?.tokens();
        let index = tokens.iter().position(|token| token.span.contains(at) && token.string().is_some())?;
        Some((tokens[index], self.owner_of(&tokens, index)?))
    }

    fn owner_of<'a>(&self, tokens: &[Token<'a>], member: usize) -> Option<Owner<'a>> {
        let symbol = |index: usize| Some((Name::of(tokens, index).filter(|own| own.kind == NameKind::Symbol)?, index));
        let symbols = (0..tokens.len()).filter_map(symbol).unique_by(|(name, _)| name.text).take(MOST_OWNERS);
        symbols.into_iter().find_map(|(name, index)| {
            let definer = self.analysis.statement_at(self.analysis.definition_of(name, tokens[index].span)?)?;
            let find = self.analysis.registry().dialect_of(&self.analysis.def_of(definer)?.name)?.syntax.members?;
            let owner = find(&texts(tokens)).into_iter().find(|own| own.token == member)?.owner;
            Some(Owner { name: symbol(owner)?.0, span: tokens[owner].span, find })
        })
    }

    /// The mentions of all members of a symbol, in the order of the text.
    pub(crate) fn members_of(&self, owner: Owner<'_>) -> Vec<MemberMention<'_>> {
        let statements = self.analysis.mentions(owner.name, owner.span, None).into_iter();
        let statements = statements.filter_map(|mention| self.analysis.statement_at(mention.span));
        let mut found = Vec::new();
        for statement in statements.dedup_by(|a, b| a.span() == b.span()) {
            let tokens = statement.tokens();
            let members = (owner.find)(&texts(&tokens)).into_iter();
            found.extend(members.filter(|own| Name::of(&tokens, own.owner) == Some(owner.name)).map(|own| {
                let Token { text, span, .. } = tokens[own.token];
                MemberMention { name: text.trim_matches('"'), span, is_definition: own.is_definition }
            }));
        }
        found
    }

    /// The mentions of the member at a place.
    pub(crate) fn member_mentions(&self, at: Span) -> Option<Vec<MemberMention<'_>>> {
        let (token, owner) = self.member_at(at)?;
        Some(self.members_of(owner).into_iter().filter(|own| Some(own.name) == token.string()).collect())
    }

    /// The names that the string at the cursor may have, each with the name of its symbol.
    pub(crate) fn members_to_type<'a>(&'a self, caret: &Caret<'a>) -> Option<(Vec<&'a str>, &'a str)> {
        let after = caret.line_after();
        let rest = after.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let skipped = after.len() - rest.strip_prefix('"').unwrap_or(rest).len();
        let start = caret.word.end as usize;
        let later = lex(caret.window, caret.window.span(start + skipped..start + after.len()));
        let owner = self.owner_of(&[caret.tokens.clone(), later].concat(), caret.tokens.len().checked_sub(1)?)?;
        let definer = self.analysis.statement_at(self.analysis.definition_of(owner.name, owner.span)?)?;
        let tokens = definer.tokens();
        let defined = (owner.find)(&texts(&tokens)).into_iter().filter(|own| own.is_definition);
        let others = defined.map(|own| tokens[own.token]).filter(|token| !token.span.contains(caret.word));
        Some((others.map(|token| token.text.trim_matches('"')).collect(), owner.name.text))
    }
}
