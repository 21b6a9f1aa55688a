//! What a project has chosen: its dialects, the severity of each diagnostic, and comments that silence one.

use std::sync::Arc;

use reader::{Extensions, Registry};
use rules::{Finding, Span};

use crate::{File, Severity};

/// What a silencing comment says, before an optional `[code, ...]`.
const MARKER: &str = "mlir-analyzer: ignore";

#[derive(Debug)]
pub struct Settings {
    pub(crate) registry: Arc<Registry>,
    /// The most specific first. `None` is off.
    severities: Vec<(NamePattern, Option<Severity>)>,
}

/// A code or an op's name, or with a `*` at its end all that start alike.
#[derive(Debug)]
pub struct NamePattern {
    lead: String,
    is_prefix: bool,
}

impl NamePattern {
    pub fn new(text: &str) -> NamePattern {
        NamePattern { lead: text.strip_suffix('*').unwrap_or(text).to_owned(), is_prefix: text.ends_with('*') }
    }

    /// The more specific of two patterns has the lesser.
    pub fn precedence(&self) -> impl Ord + use<> {
        (self.is_prefix, std::cmp::Reverse(self.lead.len()))
    }

    pub fn matches(&self, code: &str) -> bool {
        if self.is_prefix { code.starts_with(&self.lead) } else { code == self.lead }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Settings::from(crate::bundled_registry())
    }
}

impl From<Arc<Registry>> for Settings {
    fn from(registry: Arc<Registry>) -> Self {
        Settings { registry, severities: Vec::new() }
    }
}

impl Settings {
    pub fn new(extensions: Extensions, mut severities: Vec<(NamePattern, Option<Severity>)>) -> Settings {
        severities.sort_by_key(|(pattern, _)| pattern.precedence());
        Settings { registry: crate::bundled_registry().extended(extensions).into(), severities }
    }

    /// `None` where the diagnostic is off.
    pub(crate) fn severity(&self, finding: &Finding) -> Option<Severity> {
        let own = match finding.severity {
            rules::Severity::Error => Severity::Error,
            rules::Severity::Warning => Severity::Warning,
        };
        self.severities.iter().find(|(pattern, _)| pattern.matches(finding.code)).map_or(Some(own), |(_, set)| *set)
    }
}

impl Severity {
    /// As settings and output formats write it.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => "hint",
        }
    }
}

impl File {
    /// The findings that neither a setting nor a comment silences, in no particular order.
    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        let document = self.analysis.document();
        let mut searched = None;
        self.analysis.findings().chain(&self.checks().findings).filter(move |finding| {
            let position = document.position(finding.span.window);
            let has_comment = || {
                let near = &document.windows()[position.saturating_sub(1)..=position];
                near.iter().any(|window| window.text.contains(MARKER))
            };
            let known = searched.filter(|(last, _)| *last == position);
            let (_, has_comment) = *searched.insert(known.unwrap_or_else(|| (position, has_comment())));
            self.settings.severity(finding).is_some()
                && !(has_comment && self.lines_about(finding.span).any(|line| silences(line, finding.code)))
        })
    }

    /// The lines of the statement that holds a span, and the comment lines right above them.
    fn lines_about(&self, span: Span) -> impl Iterator<Item = &str> {
        let document = self.analysis.document();
        let window = document.window(span.window);
        let before = window.statements.partition_point(|statement| statement.start <= span.start);
        let statement = window.statements[..before].last().map(|statement| window.span_of(statement));
        let whole = statement.filter(|statement| span.start <= statement.end).unwrap_or(span).range();
        let text = &*window.text;
        let start = text[..whole.start].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let end = text[whole.end..].find(['\n', '\r']).map_or(text.len(), |length| whole.end + length);
        let earlier = document.windows()[..document.position(span.window)].last().map_or("", |window| &window.text);
        let above = lines(&text[..start]).rev().chain(lines(earlier).rev());
        let is_comment = |line: &&str| line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with("//");
        lines(&text[start..end]).chain(above.take_while(is_comment))
    }
}

/// Without the empty ones.
fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(['\n', '\r']).filter(|line| !line.trim_start().is_empty())
}

fn silences(line: &str, code: &str) -> bool {
    let Some((_, rest)) = comment(line).and_then(|comment| comment.split_once(MARKER)) else { return false };
    match rest.trim_start().strip_prefix('[') {
        Some(list) => list
            .split([']'])
            .take(1)
            .flat_map(|list| list.split(','))
            .any(|own| NamePattern::new(own.trim()).matches(code)),
        None => !rest.starts_with(|c: char| c.is_alphanumeric() || c == '-'),
    }
}

fn comment(line: &str) -> Option<&str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    for (at, c) in line.char_indices() {
        if !is_quoted && line[at..].starts_with("//") {
            return Some(&line[at..]);
        }
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = is_quoted && c == '\\' && !is_escaped;
    }
    None
}
