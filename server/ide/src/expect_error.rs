//! The action that marks an error as expected, for MLIR's test files.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::Itertools;
use ods::Trait;
use regex_lite::Regex;
use rules::{Constraint, Finding, Span, codes};
use syntax::StatementKind;

use crate::fixes::MOST_IN_A_MENU;
use crate::{Diagnostic, File, Severity, TextEdit};

const FLAG: &str = "-verify-diagnostics";
static RUN_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*\bRUN:").expect("the pattern is valid"));

/// Terminators that have a verifier of their own for what they pass on.
const CHECKED_BY_THE_YIELD: [&str; 2] = ["linalg.yield", "affine.yield"];
/// Faults that the compiler finds along the edges between regions, with a note where the edge starts.
const NOTED_AT_THE_YIELD: [&str; 2] = ["scf/branch-results", "scf.while/carried"];

/// Where the compiler reports a fault, and where it adds notes.
struct Report {
    error: Span,
    notes: Vec<Span>,
}

fn is(finding: &Finding, constraint: Constraint) -> bool {
    finding.code == constraint.code
}

impl File {
    /// For each line with an error that touches a range: the error, and the edit that adds the comments. There are
    /// none unless a RUN line has the compiler verify its diagnostics.
    pub fn expect_error_edits(&self, range: Range<usize>) -> Vec<(Diagnostic, TextEdit)> {
        let is_error = |own: &&Finding| self.severity(own) == Severity::Error && !is(own, codes::LIMIT);
        let errors = self.findings_at(range).take(MOST_IN_A_MENU).filter(is_error).collect_vec();
        if errors.is_empty() || !self.verifies_diagnostics() {
            return Vec::new();
        }
        let edits = errors.into_iter().map(|error| (self.diagnostic(error), self.comments(&self.report(error))));
        edits.unique_by(|(_, edit)| edit.range.start).collect()
    }

    fn verifies_diagnostics(&self) -> bool {
        let texts = self.analysis.document().windows().iter().map(|window| &window.text);
        let mut lines = texts.filter(|text| text.contains(FLAG)).flat_map(|text| text.split(['\n', '\r']));
        lines.any(|line| RUN_LINE.find(line).is_some_and(|run| line[run.end()..].contains(FLAG)))
    }

    /// The compiler's parser reports at the token, and its verifier at the name of the op.
    fn report(&self, finding: &Finding) -> Report {
        let (at, link) = (finding.span, finding.links.first().map(|(span, _)| *span));
        let sigil = self.analysis.document().text(at).chars().next();
        let (error, notes) = match () {
            _ if is(finding, codes::USE_TYPE) => (self.operand_typed_at(finding).unwrap_or(at), link),
            _ if is(finding, codes::REDEFINITION) && sigil == Some('%') => (at, link),
            _ if is(finding, codes::REDEFINITION) && matches!(sigil, Some('^' | '!' | '#')) => (at, None),
            _ if is(finding, codes::REDEFINITION) => (self.op_at(at), link.map(|first| self.op_at(first))),
            _ if is(finding, codes::DOMINANCE) => (self.op_at(at), self.definition_used_at(at)),
            // It suggests the decimal point too.
            _ if is(finding, codes::LITERAL) && !finding.fixes.is_empty() => (at, Some(at)),
            _ if is(finding, codes::TERMINATOR) && link.is_some() => (link.unwrap_or(at), None),
            _ if [codes::SYNTAX, codes::UNDEFINED_VALUE, codes::LITERAL, codes::ALIAS]
                .iter()
                .any(|own| is(finding, *own)) =>
            {
                (at, None)
            }
            _ => return self.verifier_report(finding),
        };
        Report { error, notes: notes.into_iter().collect() }
    }

    /// What a region takes and yields is checked by the op around it.
    fn verifier_report(&self, finding: &Finding) -> Report {
        let (own, statement) = (self.op_at(finding.span), self.analysis.statement_at(finding.span.at_start()));
        let is_in_label = statement.is_some_and(|statement| statement.kind == StatementKind::Label);
        let def = statement.filter(|statement| statement.is_head()).and_then(|head| self.analysis.def_of(head));
        let is_in_terminator = def.is_some_and(|def| {
            let is_own_rule = finding.code.starts_with(def.name.as_str()) || !finding.code.contains('/');
            def.has(Trait::IsTerminator) && !is_own_rule && !CHECKED_BY_THE_YIELD.contains(&def.name.as_str())
        });
        let parent = self.analysis.enclosing_heads(finding.span.at_start()).next().map(|head| head.op_name().span);
        let parent = parent.filter(|_| is_in_label || is_in_terminator);
        let has_note = match finding.code {
            code if NOTED_AT_THE_YIELD.contains(&code) => is_in_terminator,
            // The compiler lists the types that the call and the callee give.
            "func.call/signature" => self.is_result_type(finding.span),
            _ => false,
        };
        Report { error: parent.unwrap_or(own), notes: has_note.then_some(own).into_iter().collect() }
    }

    fn is_result_type(&self, span: Span) -> bool {
        self.analysis.inspect(span.window).ops.iter().flat_map(|op| &op.results).any(|result| result.at() == span)
    }

    /// The name of the op that a span is part of.
    fn op_at(&self, at: Span) -> Span {
        let head = self.analysis.statement_at(at.at_start()).and_then(|own| self.analysis.head_of(own));
        head.map_or(at, |head| head.op_name().span)
    }

    fn operand_typed_at(&self, stale: &Finding) -> Option<Span> {
        let inspection = self.analysis.inspect(stale.span.window);
        let mut operands = inspection.ops.iter().flat_map(|op| &op.operands);
        let is_stale = |operand: &&rules::Value| {
            operand.at() == stale.span && operand.definition.as_ref().map(|own| own.span) == stale.stale_value()
        };
        operands.find(is_stale).map(|operand| operand.span)
    }

    fn definition_used_at(&self, at: Span) -> Option<Span> {
        let (name, span) = self.analysis.name_at(at.at_start())?;
        self.analysis.definition_of(name, span)
    }

    /// How many lines `to` stands below `from`.
    fn lines_from(&self, from: Span, to: Span) -> isize {
        let (start, end) = (self.analysis.range(from).start, self.analysis.range(to).start);
        if end < start {
            return -self.lines_from(to, from);
        }
        let texts = self.analysis.windows_in(&(start..end)).iter().map(|window| {
            let end = if window.id == to.window { to.start as usize } else { window.text.len() };
            &window.text[if window.id == from.window { from.start as usize } else { 0 }..end]
        });
        texts.flat_map(|text| text.matches('\n')).count() as isize
    }

    /// All stand above the error's line. Their empty braces match any message: the compiler's words are not ours.
    fn comments(&self, Report { error, notes }: &Report) -> TextEdit {
        let window = self.analysis.document().window(error.window);
        let line = window.text[..error.start as usize].rsplit(['\n', '\r', '\u{feff}']).next().unwrap_or("");
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        let line_end = if window.text.contains("\r\n") { "\r\n" } else { "\n" };
        let notes = notes.iter().map(|note| ("note", self.lines_from(*error, *note))).unique();
        let expected = notes.chain([("error", 0)]).collect_vec();
        let comment = |(index, (kind, below)): (isize, &(&str, isize))| {
            let offset = if *below < 0 { below - index } else { below + expected.len() as isize - index };
            format!("{indent}// expected-{kind}@{offset:+} {{{{}}}}{line_end}")
        };
        let start = error.start as usize - line.len();
        TextEdit {
            range: self.analysis.range(window.span(start..start)),
            text: (0..).zip(&expected).map(comment).collect(),
        }
    }
}
