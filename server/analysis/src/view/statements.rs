//! Walks the statements of a section in either direction, with the braces of regions balanced.

use std::ops::{Deref, Range};
use std::sync::Arc;

use rules::Span;
use syntax::{Statement, StatementKind, Step, Window, WindowId};

use super::{Token, lex};
use crate::Analysis;

/// A statement in its window. A missing `}` is an empty tail, and one too many is a stray.
#[derive(Clone, Copy)]
pub struct Stmt<'a> {
    pub window: &'a Window,
    statement: Statement,
}

impl Deref for Stmt<'_> {
    type Target = Statement;
    fn deref(&self) -> &Statement {
        &self.statement
    }
}

impl<'a> Stmt<'a> {
    pub fn span(&self) -> Span {
        self.window.span_of(self)
    }

    pub fn text(&self) -> &'a str {
        &self.window.text[self.span().range()]
    }

    pub fn tokens(&self) -> Vec<Token<'a>> {
        lex(self.window, self.span())
    }

    pub fn is_head(&self) -> bool {
        self.kind == StatementKind::Head
    }

    pub fn is_tail(&self) -> bool {
        self.kind == StatementKind::Tail
    }

    /// An empty region reads as an empty dictionary.
    pub fn may_have_region(&self) -> bool {
        let has_empty_braces = || matches!(self.tokens()[..], [.., open, _] if open.text == "{");
        self.opens_region || self.text().ends_with('}') && has_empty_braces()
    }

    fn precedes(&self, offset: u32) -> bool {
        // A region that is never closed still holds the very end of the text.
        self.start < offset || self.end == offset && (offset as usize) < self.window.text.len()
    }
}

/// The first of some windows, as many as can be inspected after each key. Editors ask for what is on the screen, so
/// only a request for all of a long file is cut short.
pub fn affordable(windows: &[Arc<Window>]) -> &[Arc<Window>] {
    const MOST_BYTES: usize = 256 * 1024;
    let starts = windows.iter().scan(0, |end, window| Some(std::mem::replace(end, *end + window.text.len())));
    &windows[..starts.take_while(|start| *start < MOST_BYTES).count()]
}

impl Analysis {
    pub fn statements<'a>(&self, window: &'a Window) -> Vec<Stmt<'a>> {
        let steps = self.nesting().layout(window.id).steps(window);
        let mut written = window.statements.iter().peekable();
        let mut statement = |step| match step {
            Step::Take(_) => written.next().copied(),
            Step::MissingOpen(_) => written.next().map(|own| Statement { opens_region: true, ..*own }),
            Step::StrayClose(_) => {
                written.next().map(|tail| Statement { kind: StatementKind::Stray, opens_region: false, ..*tail })
            }
            Step::MissingClose => {
                let start = written.peek().map_or(window.text.len() as u32, |next| next.start);
                Some(Statement { kind: StatementKind::Tail, opens_region: false, start, end: start, name_start: start })
            }
        };
        steps.into_iter().filter_map(|step| Some(Stmt { window, statement: statement(step)? })).collect()
    }

    /// The statements of the windows that are wanted, and of those that a region enters or leaves.
    pub fn walk<'a>(
        &'a self,
        windows: &'a [Arc<Window>],
        is_wanted: impl Fn(&Window) -> bool + 'a,
    ) -> impl DoubleEndedIterator<Item = Stmt<'a>> {
        let has_edge = |window: &Window| !self.nesting().layout(window.id).shared_ops.is_empty();
        let visited = windows.iter().filter(move |window| has_edge(window) || is_wanted(window));
        visited.flat_map(|window| self.statements(window))
    }

    pub fn sections(&self) -> impl Iterator<Item = &[Arc<Window>]> {
        self.document().windows().chunk_by(|_, next| !next.starts_section)
    }

    /// The section that holds a window, and the window's place in it.
    pub fn section(&self, window: WindowId) -> (&[Arc<Window>], usize) {
        let document = self.document();
        let (windows, position) = (document.windows(), document.position(window));
        let first = (0..=position).rev().find(|&at| windows[at].starts_section).unwrap_or(0);
        let end = (position + 1..windows.len()).find(|&at| windows[at].starts_section).unwrap_or(windows.len());
        (&windows[first..end], position - first)
    }

    /// The windows that overlap a range of the file.
    pub fn windows_in(&self, range: &Range<usize>) -> &[Arc<Window>] {
        let document = self.document();
        let [first, last] = [range.start, range.end].map(|offset| document.position(document.locate(offset).window));
        &document.windows()[first..=last.max(first)]
    }

    /// The last statement of the window that starts at or before a place.
    pub fn statement_from(&self, at: Span) -> Option<Stmt<'_>> {
        let statements = self.statements(self.document().window(at.window));
        statements.into_iter().rfind(|statement| statement.start <= at.start && statement.start < statement.end)
    }

    pub fn statement_at(&self, at: Span) -> Option<Stmt<'_>> {
        self.statement_from(at).filter(|statement| statement.span().contains(at))
    }

    /// The statements that start before a place and lie in no region closed by then, nearest first.
    /// Each says whether it belongs to an op around the place.
    pub fn outward<'a>(
        &'a self,
        at: Span,
        is_wanted: impl Fn(&Window) -> bool + 'a,
    ) -> impl Iterator<Item = (Stmt<'a>, bool)> {
        let (section, own) = self.section(at.window);
        let earlier = self.walk(&section[..=own], move |window| window.id == at.window || is_wanted(window));
        let (mut depth, mut encloses) = (0usize, false);
        earlier.rev().filter(move |other| other.window.id != at.window || other.precedes(at.start)).filter_map(
            move |other| {
                encloses |= other.opens_region && depth == 0;
                depth = depth.saturating_sub(usize::from(other.opens_region));
                let met = (depth == 0).then_some((other, encloses));
                encloses &= !(depth == 0 && other.is_head());
                depth += usize::from(other.is_tail());
                met
            },
        )
    }

    /// The heads of the ops around a place, innermost first.
    pub fn enclosing_heads(&self, at: Span) -> impl Iterator<Item = Stmt<'_>> {
        self.outward(at, |_| false).filter(|(other, encloses)| *encloses && other.is_head()).map(|(head, _)| head)
    }

    /// The head of the op that a statement is part of.
    pub fn head_of<'a>(&'a self, statement: Stmt<'a>) -> Option<Stmt<'a>> {
        match statement.kind {
            StatementKind::Head => Some(statement),
            StatementKind::Tail => self.enclosing_heads(statement.span().at_start()).next(),
            _ => None,
        }
    }

    /// The statements directly in the region that `opener` opens, and last the tail that closes it.
    pub fn region_of<'a>(
        &'a self,
        opener: Stmt<'a>,
        is_wanted: impl Fn(&Window) -> bool + 'a,
    ) -> impl Iterator<Item = Stmt<'a>> {
        let (section, own) = self.section(opener.window.id);
        let later = self.walk(&section[own..], move |window| window.id == opener.window.id || is_wanted(window));
        let later = later.filter(move |other| other.window.id != opener.window.id || other.start >= opener.end);
        let direct = later.scan(1, |depth: &mut usize, other| {
            let level = (*depth > 0).then(|| *depth - usize::from(other.is_tail()))?;
            *depth = if level == 0 { 0 } else { level + usize::from(other.opens_region) };
            Some((level <= 1).then_some(other))
        });
        direct.flatten()
    }

    /// An op's head, and the tail behind each of its regions.
    pub fn pieces<'a>(&'a self, head: Stmt<'a>) -> Vec<Stmt<'a>> {
        let next = |piece: &Stmt<'a>| piece.opens_region.then(|| self.region_of(*piece, |_| false).last())?;
        std::iter::successors(Some(head), next).collect()
    }

    pub fn range(&self, span: Span) -> Range<usize> {
        self.document().file_range(span)
    }

    /// Where the text before a place ends, white space aside.
    pub fn end_before(&self, at: Span) -> usize {
        let document = self.document();
        let mut earlier = document.windows()[..=document.position(at.window)].iter().rev();
        let end = earlier.find_map(|window| {
            let text = if window.id == at.window { &window.text[..at.start as usize] } else { &window.text };
            Some(window.span(0..text.trim_end().len())).filter(|span| !span.is_empty())
        });
        end.map_or(0, |span| self.range(span).end)
    }

    /// From the start of one statement to the end of another.
    pub fn range_over(&self, first: Stmt<'_>, last: Stmt<'_>) -> Range<usize> {
        self.range(first.span()).start..self.end_before(last.span().at_end())
    }
}
