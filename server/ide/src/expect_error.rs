//! The action that marks an error as expected, for MLIR's test files.

use std::ops::Range;

use itertools::Itertools;
use rules::codes;

use crate::fixes::MOST_IN_A_MENU;
use crate::{Diagnostic, File, Severity, TextEdit};

/// The empty braces match any message: the compiler's words are not ours.
const COMMENT: &str = "// expected-error@+1 {{}}";

impl File {
    /// For each line with an error that touches a range: the error, and the edit that adds the comment.
    pub fn expect_error_edits(&self, range: Range<usize>) -> Vec<(Diagnostic, TextEdit)> {
        let touched = self.findings_at(range).take(MOST_IN_A_MENU).map(|own| self.diagnostic(own));
        let errors = touched.filter(|found| found.severity == Severity::Error && found.code != codes::LIMIT.code);
        let edits = errors.sorted_by_key(|error| error.range.start).map(|error| {
            let edit = self.comment_above(&error);
            (error, edit)
        });
        edits.unique_by(|(_, edit)| edit.range.start).collect()
    }

    /// The compiler's parser reports at the token, and its verifier at the start of the op.
    fn comment_above(&self, error: &Diagnostic) -> TextEdit {
        let document = self.analysis.document();
        let at = document.locate(error.range.start);
        let is_parser_fault = [codes::SYNTAX, codes::UNDEFINED_VALUE].iter().any(|own| own.code == error.code);
        let head =
            self.analysis.statement_at(at).filter(|_| !is_parser_fault).and_then(|own| self.analysis.head_of(own));
        let at = head.map(|head| head.span().at_start()).unwrap_or(at);
        let window = document.window(at.window);
        let line = window.text[..at.start as usize].rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or("");
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let start = at.start as usize - line.len();
        let line_end = if window.text.contains("\r\n") { "\r\n" } else { "\n" };
        TextEdit { range: self.analysis.range(window.span(start..start)), text: format!("{indent}{COMMENT}{line_end}") }
    }
}
