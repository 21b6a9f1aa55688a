//! Places what a compiler says among the diagnostics of a file.

use std::ops::Range;

use analysis::Stmt;

use crate::{Diagnostic, File, Severity};

impl File {
    /// The token at a place. Where that starts an op, its name.
    pub fn token_range(&self, offset: usize) -> Range<usize> {
        let at = self.analysis.document().locate(offset);
        let token = self.analysis.statement_at(at).and_then(|statement| {
            let name = statement.op_name().span;
            if statement.is_head() && at.start <= name.start {
                return Some(name);
            }
            statement.tokens().into_iter().map(|token| token.span).find(|span| span.end > at.start)
        });
        token.map_or(offset..offset, |span| self.analysis.range(span))
    }

    /// A compiler reports an op that has a location at its source line. This finds the first such op of which
    /// `is_meant` accepts the name.
    pub fn op_from(&self, path: &str, line: u32, column: u32, is_meant: impl Fn(&str) -> bool) -> Option<Range<usize>> {
        let is_there = |last: &Stmt<'_>| {
            let frame = self.location(*last).frames.into_iter().next();
            frame.is_some_and(|own| (&*own.link.path, own.link.line, own.link.column) == (path, line, column.max(1)))
        };
        let statements = self.analysis.walk(self.analysis.document().windows(), |window| window.text.contains("loc"));
        let ends = statements.filter(|own| !own.opens_region && (own.is_tail() || own.is_head()));
        let ends = ends.filter(|own| own.is_tail() || is_meant(own.op_name().text)).filter(is_there);
        let mut names = ends.filter_map(|last| self.analysis.head_of(last)).map(|head| head.op_name());
        names.find(|name| is_meant(name.text)).map(|name| self.analysis.range(name.span))
    }

    /// A compiler's diagnostics, without those on an op where we say as much. What the file expects is a hint.
    pub fn news_of(&self, said: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let op_of = |range: &Range<usize>| {
            let statement = self.analysis.statement_from(self.analysis.document().locate(range.start))?;
            Some(self.analysis.head_of(statement).unwrap_or(statement).span())
        };
        let ours: Vec<_> = self.diagnostics().iter().map(|own| (op_of(&own.range), own.severity)).collect();
        let news = said.into_iter().filter_map(|mut diagnostic| {
            // What has no place concerns the whole run.
            let op = op_of(&diagnostic.range).filter(|_| diagnostic.range != (0..0));
            if op.is_some() && self.is_expected(self.analysis.document().locate(diagnostic.range.start)) {
                diagnostic.severity = Severity::Hint;
            }
            let is_known =
                op.is_some() && ours.iter().any(|(own, severity)| *own == op && *severity >= diagnostic.severity);
            (!is_known).then_some(diagnostic)
        });
        news.collect()
    }
}
