//! The FileCheck directives of a lit test.

mod commands;
mod directives;
mod slips;
mod variables;

use rules::{Finding, Span};
use syntax::Document;

use crate::File;
use directives::Directive;
pub use slips::CONSTRAINTS;

/// A file whose first RUN line comes later is not taken for a test.
const HEAD_BYTES: usize = 64 * 1024;

/// Empty for a file that no RUN line gives to FileCheck.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checks {
    directives: Vec<Directive>,
    pub variables: Vec<variables::Variable>,
    pub findings: Vec<Finding>,
}

/// What follows the first `//` of a line.
#[derive(Clone, Copy)]
struct Comment<'a> {
    span: Span,
    text: &'a str,
}

impl Comment<'_> {
    /// Where a part of its text stands.
    fn span_of(&self, part: &str) -> Span {
        let start = self.span.start + (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Span { start, end: start + part.len() as u32, ..self.span }
    }
}

fn comments(document: &Document) -> impl Iterator<Item = Comment<'_>> {
    document.windows().iter().flat_map(|window| {
        let whole = Comment { span: window.span(0..window.text.len()), text: &window.text };
        let texts = window.text.lines().filter_map(|line| Some(line.split_once("//")?.1));
        texts.map(move |text| Comment { span: whole.span_of(text), text })
    })
}

impl Checks {
    fn of(document: &Document) -> Checks {
        let head =
            document.windows().iter().take_while(|window| document.file_range(window.span(0..0)).start < HEAD_BYTES);
        if !head.into_iter().any(|window| window.text.contains("RUN:")) {
            return Checks::default();
        }
        let commands = commands::Commands::of(comments(document));
        let (mut directives, mut findings) = (Vec::new(), Vec::new());
        let mut reported = Vec::new();
        for comment in
            comments(document).filter(|comment| !commands.runs.is_empty() && !commands.is_remark(comment.text))
        {
            match Directive::of(comment, &commands) {
                Some(directive) => directives.push(directive),
                None => findings.extend(slips::in_comment(comment, &commands, &mut reported)),
            }
        }
        findings.extend(slips::in_order(document, &directives));
        let variables = variables::resolve(document, &directives);
        findings.extend(slips::in_variables(document, &variables, &commands));
        Checks { directives, variables, findings }
    }
}

impl File {
    pub(crate) fn checks(&self) -> &Checks {
        self.checks.get_or_init(|| Checks::of(self.analysis.document()))
    }

    /// Where the directives of a section spell the name of one of its symbols, without the `@`.
    pub(crate) fn checked_names(&self, within: Span, name: &str) -> Vec<Span> {
        let (document, (section, _)) = (self.analysis.document(), self.analysis.section(within.window));
        let positions = document.position(section[0].id)..=document.position(section[section.len() - 1].id);
        let own =
            self.checks().directives.iter().filter(|own| positions.contains(&document.position(own.pattern.window)));
        own.flat_map(|directive| directive.spellings(document, name)).collect()
    }
}
