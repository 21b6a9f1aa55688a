//! Finds the mentions of one name and sorts them by what they mean.
//!
//! Only statements that hold the name are read, so the cost is that of a text search.

mod tables;
mod values;

use std::sync::Arc;

use itertools::Itertools;
use memchr::memmem::Finder;
use rules::Span;
use syntax::{StatementKind, Window, WindowId, is_name_byte};

use crate::Analysis;
use crate::view::{Stmt, Token};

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
}

/// The `#1` of `%0#1`.
fn is_result_number(tokens: &[Token<'_>], index: usize) -> bool {
    let number = tokens[index].text.strip_prefix('#');
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
        && index > 0
        && tokens[index - 1].is_name('%')
}

#[derive(Clone, Copy, Debug)]
pub struct Mention {
    /// With sigil and quotes.
    pub span: Span,
    pub is_definition: bool,
    /// Mentions of one thing share this: the index of its definition, or of a use where it has none.
    pub group: usize,
    /// For a definition: another that is in scope where it stands.
    pub rival: Option<usize>,
}

/// The tokens to resolve, all as if they had one name.
struct Search<'a> {
    pub name: Name<'a>,
    finder: Finder<'static>,
    /// Mentions of another name that count too, sorted.
    renamed: &'a [Span],
    /// Outside these windows, sorted, uses may be left out.
    focus: Option<Vec<WindowId>>,
}

impl<'a> Search<'a> {
    pub fn new(name: Name<'a>, renamed: &'a [Span]) -> Self {
        let sigil = Some(name.kind.sigil()).filter(|_| name.kind != NameKind::Symbol);
        let needle: String = sigil.into_iter().chain(name.text.chars()).collect();
        Search { name, finder: Finder::new(&needle).into_owned(), renamed, focus: None }
    }

    fn may_be_in(&self, window: &Window, span: Span) -> bool {
        let text = &window.text.as_bytes()[span.range()];
        let is_whole = |end: usize| text.get(end).is_none_or(|&next| next == b'-' || !is_name_byte(next));
        let next_renamed = self.renamed.get(self.renamed.partition_point(|other| *other < span.at_start()));
        next_renamed.is_some_and(|other| span.contains(*other))
            || self.finder.find_iter(text).any(|start| is_whole(start + self.finder.needle().len()))
    }

    fn wants(&self, window: &Window) -> bool {
        self.may_be_in(window, window.span(0..window.text.len()))
    }

    /// It spares reading the many ops that merely use a name.
    fn may_define(&self, statement: Stmt<'_>) -> bool {
        match self.name.kind {
            _ if !statement.is_head() || statement.may_have_region() => true,
            NameKind::Value => {
                let results = Span { end: statement.name_start, ..statement.span() };
                self.may_be_in(statement.window, results) || statement.text().contains('@')
            }
            kind => kind == NameKind::Symbol,
        }
    }

    /// The tokens of a statement, and which of them are sought.
    fn hits<'t>(&self, statement: Stmt<'t>) -> (Vec<Token<'t>>, Vec<usize>) {
        let is_in_focus = || self.focus.as_ref().is_none_or(|focus| focus.binary_search(&statement.window.id).is_ok());
        let is_read = statement.kind != StatementKind::Metadata
            && self.may_be_in(statement.window, statement.span())
            && (is_in_focus() || self.may_define(statement));
        let tokens = if is_read { statement.tokens() } else { Vec::new() };
        let is_hit = |index: &usize| {
            Name::of(&tokens, *index).is_some_and(|name| {
                name.kind == self.name.kind
                    && (name.text == self.name.text || self.renamed.binary_search(&tokens[*index].span).is_ok())
            })
        };
        let hits = (0..tokens.len()).filter(is_hit).collect();
        (tokens, hits)
    }
}

impl Analysis {
    /// The name that a place touches.
    pub fn name_at(&self, at: Span) -> Option<(Name<'_>, Span)> {
        let tokens = self.statement_at(at).filter(|statement| statement.kind != StatementKind::Metadata)?.tokens();
        let touched = (0..tokens.len()).rev().filter(|&index| tokens[index].span.contains(at));
        let mut meant = touched.map(|index| index - usize::from(is_result_number(&tokens, index)));
        meant.find_map(|index| Some((Name::of(&tokens, index)?, tokens[index].span)))
    }

    /// In the order of the text.
    fn resolve(&self, section: &[Arc<Window>], search: &Search<'_>) -> Vec<Mention> {
        let statements = self.walk(section, |window| search.wants(window));
        match search.name.kind {
            NameKind::Value => values::resolve(self, statements, search),
            _ => tables::resolve(self, statements, search),
        }
    }

    /// The mentions of what the name at `span` stands for, in the order of the text. With a `reach`, uses may be left
    /// out that are more windows away.
    pub fn mentions(&self, name: Name<'_>, span: Span, reach: Option<usize>) -> Vec<Mention> {
        let (section, own) = self.section(span.window);
        let near = |reach: usize| section[own.saturating_sub(reach)..section.len().min(own + reach + 1)].iter();
        let focus = reach.map(|reach| near(reach).map(|window| window.id).sorted().collect());
        let mut all = self.resolve(section, &Search { focus, ..Search::new(name, &[]) });
        let group = all.iter().find(|mention| mention.span == span).map(|mention| mention.group);
        all.retain(|mention| Some(mention.group) == group);
        all
    }

    /// Resolves the new name as if the mentions had it already: they must still mean one thing, and be all that mean it.
    pub fn would_clash(&self, new: Name<'_>, spans: &[Span]) -> bool {
        let Some(first) = spans.first() else { return false };
        let renamed = spans.iter().copied().sorted().collect_vec();
        let mentions = self.resolve(self.section(first.window).0, &Search::new(new, &renamed));
        let is_renamed = |index: usize| renamed.binary_search(&mentions[index].span).is_ok();
        mentions.iter().enumerate().any(|(index, mention)| {
            mention.rival.into_iter().chain([mention.group]).any(|other| is_renamed(other) != is_renamed(index))
        })
    }

    pub fn definition_of(&self, name: Name<'_>, span: Span) -> Option<Span> {
        self.mentions(name, span, Some(0)).into_iter().find(|mention| mention.is_definition).map(|mention| mention.span)
    }
}
