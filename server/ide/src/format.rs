use std::ops::Range;

use crate::{Diagnostic, File, Severity, TextEdit};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Formatted {
    /// Of white space alone, in the order of the text.
    pub edits: Vec<TextEdit>,
    /// For each section that is left as it is: its first error of syntax.
    pub refusals: Vec<Diagnostic>,
}

impl File {
    /// The file need not be checked.
    pub fn format(&self) -> Formatted {
        let rewrite::Formatting { gaps, refusals } = rewrite::format(&self.analysis);
        let edit = |(span, count): (_, usize)| TextEdit { range: self.analysis.range(span), text: " ".repeat(count) };
        let refusal = |fault: rules::Finding| Diagnostic {
            range: self.analysis.range(fault.span),
            severity: Severity::Error,
            code: fault.code,
            message: fault.message,
            links: Vec::new(),
        };
        Formatted { edits: gaps.into_iter().map(edit).collect(), refusals: refusals.into_iter().map(refusal).collect() }
    }

    /// The edits of [`File::format`] that touch a range.
    pub fn format_range(&self, range: Range<usize>) -> Vec<TextEdit> {
        let mut edits = self.format().edits;
        edits.retain(|edit| range.start <= edit.range.end && edit.range.start < range.end);
        edits
    }

    /// For the op whose region the `}` before this offset closes.
    pub fn format_closed_op(&self, offset: usize) -> Vec<TextEdit> {
        let brace = self.analysis.document().locate(offset.saturating_sub(1));
        let tail = self.analysis.statement_at(brace).filter(|own| own.is_tail() && own.start == brace.start);
        let head = tail.and_then(|tail| self.analysis.head_of(tail));
        head.map_or_else(Vec::new, |head| self.format_range(self.analysis.range(head.span()).start..offset))
    }
}
