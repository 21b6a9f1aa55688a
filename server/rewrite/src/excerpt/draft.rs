//! A choice of statements, with edits to them. It prints one statement on each line, without comments.

use std::ops::Range;

use analysis::{NodeId, Tree};
use rules::Span;
use rustc_hash::FxHashMap;
use syntax::StatementKind;

use super::needs;
use super::trimming::Resources;

#[derive(Clone, Copy)]
pub enum Weights<'t> {
    Elided,
    /// They come from the text of the file.
    Kept(&'t str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Locations {
    Kept,
    Dropped,
}

pub struct Draft<'t> {
    pub tree: &'t Tree<'t>,
    pub weights: Weights<'t>,
    pub locations: Locations,
    pub(super) shown: Vec<bool>,
    pub(super) resources: Resources<'t>,
    replaced: FxHashMap<usize, String>,
    edits: FxHashMap<usize, Vec<(Span, String)>>,
}

impl<'t> Draft<'t> {
    pub fn empty(tree: &'t Tree<'t>, weights: Weights<'t>) -> Self {
        Draft {
            tree,
            weights,
            locations: Locations::Kept,
            shown: vec![false; tree.statements.len()],
            resources: Resources::of(tree),
            replaced: FxHashMap::default(),
            edits: FxHashMap::default(),
        }
    }

    /// All the ops. Aliases and resources come only where they are used.
    pub fn whole(tree: &'t Tree<'t>, weights: Weights<'t>) -> Self {
        let mut draft = Draft::empty(tree, weights);
        tree.children(None).for_each(|node| draft.show(node));
        draft
    }

    pub fn show(&mut self, node: NodeId) {
        self.shown[self.tree.nodes[node].statements.clone()].fill(true);
    }

    pub fn hide(&mut self, node: NodeId) {
        self.shown[self.tree.nodes[node].statements.clone()].fill(false);
    }

    /// Shows the head and the end of an op and of those around it.
    pub fn show_frames(&mut self, node: NodeId) {
        for node in self.tree.outward(node) {
            let Range { start, end } = self.tree.nodes[node].statements;
            (self.shown[start], self.shown[end - 1]) = (true, true);
        }
    }

    pub fn replace(&mut self, statement: usize, text: String) {
        self.replaced.insert(statement, text);
    }

    /// Of edits that overlap, the one that starts first counts.
    pub fn edit(&mut self, span: Span, text: impl Into<String>) {
        if let Some(statement) = self.tree.statement_of(span) {
            self.edits.entry(statement).or_default().push((span, text.into()));
        }
    }

    pub(super) fn verbatim(&self, span: Span) -> &'t str {
        match self.weights {
            Weights::Kept(text) => &text[self.tree.analysis.range(span)],
            Weights::Elided => self.tree.analysis.document().text(span),
        }
    }

    /// A part of a statement, with the edits that lie in it.
    pub(super) fn text(&self, statement: usize, span: Span) -> String {
        let mut edits = self.trimmings(statement, span);
        edits.extend(self.edits.get(&statement).into_iter().flatten().filter(|(own, _)| span.contains(*own)).cloned());
        edits.sort_by_key(|(own, _)| *own);
        let (mut text, mut rest) = (String::new(), span);
        for (own, new) in edits {
            if own.start >= rest.start {
                text.extend([self.verbatim(Span { end: own.start, ..rest }), &new]);
                rest.start = own.end;
            }
        }
        text + self.verbatim(rest)
    }

    pub(super) fn line(&self, statement: usize) -> String {
        let replaced = self.replaced.get(&statement).cloned();
        replaced.unwrap_or_else(|| self.text(statement, self.tree.statements[statement].span()))
    }

    /// The shown statements, and all that they name.
    pub fn print(mut self) -> String {
        let (mut text, mut depth) = (String::new(), 0usize);
        for (index, line) in needs::lines(&mut self) {
            let statement = self.tree.statements[index];
            depth = depth.saturating_sub(usize::from(statement.is_tail()));
            let indent = "  ".repeat(depth.saturating_sub(usize::from(statement.kind == StatementKind::Label)));
            // A statement that was made here may be several lines.
            let is_made = self.replaced.contains_key(&index);
            for (place, line) in line.trim_end().lines().enumerate() {
                text.extend([if place == 0 || is_made { indent.as_str() } else { "" }, line, "\n"]);
            }
            depth += usize::from(statement.opens_region);
        }
        text
    }
}
