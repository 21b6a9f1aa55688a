//! Writes the text of a fix the way that the file does.

use ir::Type;
use itertools::Itertools;
use rules::Span;

use crate::File;
use crate::diagnostics::written_sizes;

impl File {
    /// Replaces each `%{hint}` by a name that the file does not have.
    pub(super) fn with_new_names(&self, text: &str) -> String {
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
    pub(super) fn with_own_line_ends(&self, span: Span, text: &str) -> String {
        let around = &self.analysis.document().window(span.window).text;
        let line = &around[around[..span.start as usize].rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
        text.replace('\n', &format!("{}{indent}", if around.contains("\r\n") { "\r\n" } else { "\n" }))
    }

    /// Changes only the sizes where the rest stays, to keep the aliases in it.
    pub(super) fn respell(&self, span: Span, ty: &Type) -> (Span, String) {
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
