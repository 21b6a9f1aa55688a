//! Turns the fixes of findings into text edits.

use std::ops::Range;

use ir::Type;
use itertools::Itertools;
use sema::{Finding, Fix, Safety, Span};

use crate::diagnostics::written_sizes;
use crate::{Diagnostic, File};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

/// A fix that is on offer. Its edits are computed on request, as they may reach through the whole file.
#[derive(Clone, Debug)]
pub struct Action {
    pub title: String,
    pub safety: Safety,
    pub is_preferred: bool,
    pub diagnostic: Diagnostic,
    fix: Fix,
}

/// `edits` are in the order of the text and do not overlap.
pub fn apply_edits(text: &str, edits: &[TextEdit]) -> String {
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        edited.extend([&text[copied..edit.range.start], &edit.text]);
        copied = edit.range.end;
    }
    edited + &text[copied..]
}

impl File {
    /// The fixes of the diagnostics that touch a range.
    pub fn quick_fixes(&self, range: Range<usize>) -> Vec<Action> {
        let document = self.analysis.document();
        let touches = |finding: &&Finding| {
            let own = document.file_range(finding.span);
            own.start <= range.end && range.start <= own.end
        };
        let findings =
            self.analysis.findings().filter(touches).sorted_by_key(|finding| document.file_range(finding.span).start);
        let actions = findings.flat_map(|finding| {
            finding.fixes.iter().enumerate().map(|(index, fix)| Action {
                title: fix.title.clone(),
                safety: fix.safety,
                is_preferred: index == 0,
                diagnostic: self.diagnostic(finding),
                fix: fix.clone(),
            })
        });
        actions.collect()
    }

    /// In the order of the text.
    pub fn edits(&self, action: &Action) -> Vec<TextEdit> {
        let Fix { edits, retypes, .. } = &action.fix;
        let carried = if retypes.is_empty() { Vec::new() } else { self.analysis.carry(retypes).retypes };
        let spelt = carried.iter().map(|(span, ty)| self.respell(*span, ty));
        let edits = edits
            .iter()
            .map(|(span, text)| (*span, self.with_own_line_ends(*span, &self.with_new_names(text))))
            .chain(spelt);
        let changes = edits.filter(|(span, text)| self.analysis.document().text(*span) != text);
        let edits = changes.map(|(span, text)| TextEdit { range: self.analysis.document().file_range(span), text });
        // A type within one that is replaced is replaced with it.
        let sorted =
            edits.sorted_by_key(|edit| (edit.range.start, !edit.range.is_empty(), usize::MAX - edit.range.end));
        sorted.coalesce(|a, b| if b.range.start < a.range.end { Ok(a) } else { Err((a, b)) }).collect()
    }

    /// Replaces each `%{hint}` by a name that the file does not have.
    fn with_new_names(&self, text: &str) -> String {
        let Some((before, (hint, after))) =
            text.split_once("%{").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        else {
            return text.to_owned();
        };
        let is_taken = |name: &String| {
            let is_whole = |rest: &str| !rest.bytes().next().is_some_and(syntax::is_name_byte);
            let mut texts = self.analysis.document().windows().iter().map(|window| &window.text);
            texts.any(|text| text.match_indices(name.as_str()).any(|(at, _)| is_whole(&text[at + name.len()..])))
        };
        let mut names = (0..).map(|number| if number == 0 { format!("%{hint}") } else { format!("%{hint}_{number}") });
        format!("{before}{}{}", names.find(|name| !is_taken(name)).unwrap_or_default(), self.with_new_names(after))
    }

    /// A fix writes `\n` for a new line that is indented like the line of `span`.
    fn with_own_line_ends(&self, span: Span, text: &str) -> String {
        let around = &self.analysis.document().window(span.window).text;
        let line = &around[around[..span.start as usize].rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        text.replace('\n', &format!("{}{indent}", if around.contains("\r\n") { "\r\n" } else { "\n" }))
    }

    /// Changes only the sizes where the rest stays, to keep the aliases in it.
    fn respell(&self, span: Span, ty: &Type) -> (Span, String) {
        let written = self.analysis.document().text(span);
        let sizes_only = || {
            let lead = written.find('<')? + 1;
            let end = written_sizes(written)?.last().map_or(lead, |last| last.end + 1);
            let end = end + if written[end..].starts_with("*x") { 2 } else { 0 };
            let rest = self
                .analysis
                .type_at(span)
                .filter(|old| old.with_sizes(None) == ty.with_sizes(None))
                .map(|_| &written[end..])?;
            let sizes = ty.sizes()?.iter().map(|size| format!("{}x", ir::Dim::from(*size))).join("");
            Some(format!("{}{sizes}{rest}", &written[..lead]))
        };
        (span, sizes_only().unwrap_or_else(|| ty.to_string()))
    }
}
