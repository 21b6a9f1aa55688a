use std::ops::Range;

use rules::{Finding, Span, codes, limits};

use crate::File;

const COLOUR_CODE: &str = "this is a terminal's colour code, not MLIR: save the text without colours";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// An `expected-error` comment foresees it.
    Hint,
    Warning,
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub range: Range<usize>,
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    /// Other places that bear on it.
    pub links: Vec<(Range<usize>, String)>,
}

impl File {
    /// In the order of the text.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let document = self.analysis.document();
        if let Some(refusal) = self.refusal() {
            return vec![refusal];
        }
        let mut findings: Vec<&Finding> = self.findings().collect();
        findings.sort_by_key(|finding| {
            (document.position(finding.span.window), finding.span, finding.code, &finding.message)
        });
        findings.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        self.listed(findings)
    }

    /// Up to the limit for a file.
    pub(crate) fn listed(&self, findings: Vec<&Finding>) -> Vec<Diagnostic> {
        let total = findings.len();
        let mut diagnostics: Vec<_> =
            findings.iter().take(limits::DIAGNOSTICS).map(|finding| self.diagnostic(finding)).collect();
        if let Some(last) = diagnostics.last_mut().filter(|_| total > limits::DIAGNOSTICS) {
            let message = format!(
                "{} more diagnostics start here: the limit for a file is {}",
                total - limits::DIAGNOSTICS + 1,
                limits::DIAGNOSTICS
            );
            *last = Diagnostic {
                range: last.range.clone(),
                severity: findings[limits::DIAGNOSTICS..].iter().fold(last.severity, |worst, left_out| {
                    if worst == Severity::Error { worst } else { worst.max(self.severity(left_out)) }
                }),
                code: codes::LIMIT.code,
                message,
                links: Vec::new(),
            };
        }
        diagnostics
    }

    /// The one diagnostic of a file that is not checked at all.
    fn refusal(&self) -> Option<Diagnostic> {
        let (constraint, range, message) = if self.length > limits::FILE_BYTES {
            (codes::LIMIT, 0..0, format!("the file has {} bytes: the limit is {}", self.length, limits::FILE_BYTES))
        } else if let Some(format) = crate::binary_format("", self.analysis.document().windows()[0].text.as_bytes()) {
            (codes::SYNTAX, 0..if format.is_bytecode() { 2 } else { 0 }, format!("this is {format}"))
        } else {
            return None;
        };
        Some(Diagnostic { range, severity: Severity::Error, code: constraint.code, message, links: Vec::new() })
    }

    pub(crate) fn severity(&self, finding: &Finding) -> Severity {
        // The compiler reports a missing terminator on the last op, to which ours links.
        let last_op = finding.links.first().filter(|_| finding.code == codes::TERMINATOR.code).map(|(span, _)| *span);
        let is_expected = || last_op.into_iter().chain([finding.span]).any(|span| self.is_expected(span));
        self.settings.severity(finding).filter(|_| !is_expected()).unwrap_or(Severity::Hint)
    }

    pub(crate) fn diagnostic(&self, finding: &Finding) -> Diagnostic {
        let document = self.analysis.document();
        let is_colour = finding.code == codes::SYNTAX.code && document.text(finding.span).starts_with('\u{1b}');
        let links = self.links(finding).into_iter().map(|(span, label)| (document.file_range(span), label)).collect();
        Diagnostic {
            range: document.file_range(self.underlined(finding)),
            severity: self.severity(finding),
            code: finding.code,
            message: if is_colour { COLOUR_CODE } else { &finding.message }.to_owned(),
            links,
        }
    }

    fn underlined(&self, finding: &Finding) -> Span {
        let (span, document) = (finding.span, self.analysis.document());
        if span.is_empty() {
            let before = document.window(span.window).text[..span.start as usize].chars().next_back();
            return Span {
                start: span.start - before.filter(|c| !c.is_whitespace()).map_or(0, char::len_utf8) as u32,
                ..span
            };
        }
        let size = finding.axis.and_then(|axis| written_sizes(document.text(span))?.into_iter().nth(axis));
        size.map_or(span, |size| Span {
            start: span.start + size.start as u32,
            end: span.start + size.end as u32,
            ..span
        })
    }
}

/// Where each size stands in the text of a ranked tensor or memref type.
pub(crate) fn written_sizes(ty: &str) -> Option<Vec<Range<usize>>> {
    let mut start = ["tensor<", "memref<"].into_iter().find(|lead| ty.starts_with(lead))?.len();
    let mut sizes = Vec::new();
    while let length @ 1.. = ty[start..].bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'?').count() {
        sizes.push(start..start + length);
        start += length + ty[start + length..].starts_with('x').then_some(1)?;
    }
    Some(sizes)
}
