//! Slips that make a test check less than its author thinks, or that make FileCheck refuse it.

use itertools::Itertools;
use rules::{Finding, Fix, Safety, Span, closest, spelling};
use syntax::Document;

use super::Comment;
use super::commands::{Commands, Runs};
use super::directives::{Directive, SUFFIXES, is_name_char, suffix_of};
use super::variables::Variable;

rules::constraints! {
    /// A directive is spelt as FileCheck knows it, and ends with a colon. FileCheck skips any other in silence.
    DIRECTIVE = "lit/directive", Warning;
    /// A RUN line enables the prefix of each directive.
    PREFIX = "lit/prefix", Warning;
    /// `CHECK-NEXT`, `CHECK-SAME` and `CHECK-EMPTY` follow a directive that matches.
    ORDER = "lit/order", Warning;
    /// A variable of FileCheck is defined before it is used.
    VARIABLE = "lit/variable", Warning;
}

/// For a comment that holds no directive. `reported` has the prefixes that have been said not to be enabled.
pub(super) fn in_comment(comment: Comment<'_>, commands: &Commands, reported: &mut Vec<String>) -> Option<Finding> {
    let text = comment.text.trim_start_matches(['/', ' ', '\t']);
    let (name, rest) = text.split_at(text.find(|c| !is_name_char(c)).unwrap_or(text.len()));
    let span = comment.span_of(name);
    if let Some(suffix) = commands.prefixes().find_map(|prefix| suffix_of(name, prefix)) {
        return missing_colon(span, name, suffix, rest);
    }
    (rest.starts_with(':') && name.starts_with(|first: char| first.is_ascii_uppercase())).then_some(())?;
    if let Some(meant) = meant(name, commands) {
        let finding = Finding::new(DIRECTIVE, span, format!("FileCheck skips `{name}`, which is no directive"));
        return Some(spelling::suggest(finding, span, Some(&meant)));
    }
    let suffixed = SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)?.strip_suffix('-'));
    let prefix = suffixed.or(name.starts_with("CHECK").then_some(name)).filter(|_| !commands.is_open)?;
    // Authors set a directive aside by such a word.
    let is_set_aside = ["TODO", "FIXME", "DISABLE", "XXX", "COM", "SKIP"]
        .iter()
        .any(|mark| prefix.split(['-', '_']).any(|part| part.starts_with(mark)));
    (!is_set_aside && !reported.iter().any(|own| own == prefix)).then(|| {
        reported.push(prefix.to_owned());
        let enabled = commands.prefixes().unique().join(", ");
        Finding::new(
            PREFIX,
            span,
            format!("no RUN line enables the prefix {prefix}, only {enabled}: FileCheck skips its lines"),
        )
    })
}

fn missing_colon(span: Span, name: &str, suffix: &str, rest: &str) -> Option<Finding> {
    let pattern = rest.trim_start();
    if let Some((modifier, _)) = rest.split_once("}:").filter(|(lead, _)| lead.starts_with('{') && !lead.contains(' '))
    {
        let place = Span { start: span.end, end: span.end + modifier.len() as u32 + 1, ..span };
        let finding = Finding::new(DIRECTIVE, place, format!("FileCheck skips this line: {modifier}}} is no modifier"));
        return Some(spelling::suggest(finding, place, Some("{LITERAL}")));
    }
    // A sentence may start with a prefix, but has none of these.
    let is_pattern = pattern.starts_with([':', ';'])
        || ["%", "[[", "{{", "@"].iter().any(|mark| pattern.contains(mark))
        || pattern
            .split_whitespace()
            .next()
            .is_some_and(|first| first.trim_end_matches('.').contains('.') || first == "return");
    (is_pattern || !suffix.is_empty() && pattern.split_whitespace().count() < 4).then_some(())?;
    let wrong = if pattern.starts_with([':', ';']) { rest.len() - pattern.len() + 1 } else { 0 };
    let mut finding =
        Finding::new(DIRECTIVE, span, format!("FileCheck skips this line: `{name}` needs a colon right behind it"));
    let place = Span { start: span.end, end: span.end + wrong as u32, ..span };
    finding.fix(Fix::edit(Safety::Suggestion, "Add the colon", vec![(place, ":".to_owned())]));
    Some(finding)
}

/// The directive that `name` is a slip for.
fn meant(name: &str, commands: &Commands) -> Option<String> {
    let of_suffix = commands.prefixes().find_map(|prefix| {
        let written = name.strip_prefix(prefix)?.trim_start_matches(['-', '_']);
        let suffix = closest(written, SUFFIXES).filter(|_| written.len() > 2 || written.eq_ignore_ascii_case("no"))?;
        Some(format!("{prefix}-{suffix}"))
    });
    let suffix = SUFFIXES
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix)?.strip_suffix('-'))
        .map_or("", |lead| &name[lead.len()..]);
    let written = &name[..name.len() - suffix.len()];
    // Prefixes of one family differ by a digit or a part, not by a slip.
    let is_slip = |prefix: &&str| {
        prefix.len() > 3
            && !written.contains(['-', '_'])
            && !written.contains(|c: char| c.is_ascii_digit())
            && !written.contains(char::is_lowercase)
    };
    of_suffix.or_else(|| Some(format!("{}{suffix}", closest(written, commands.prefixes().filter(is_slip))?)))
}

pub(super) fn in_order(document: &Document, directives: &[Directive]) -> Vec<Finding> {
    let (mut matched, mut findings): (Runs, _) = (0, Vec::new());
    for directive in directives {
        if ["NEXT", "SAME", "EMPTY"].contains(&directive.suffix) && directive.runs & !matched != 0 {
            let message = format!("`{}` needs a directive before it that it can follow", document.text(directive.name));
            findings.push(Finding::new(ORDER, directive.name, message));
        }
        matched |= if ["NOT", "DAG"].contains(&directive.suffix) { 0 } else { directive.runs };
    }
    findings
}

pub(super) fn in_variables(document: &Document, variables: &[Variable], commands: &Commands) -> Vec<Finding> {
    /// Of the definitions before a use, among which a likely one is sought.
    const MOST_CANDIDATES: usize = 200;
    let undefined = variables.iter().enumerate().filter(|(_, variable)| variable.is_undefined() && !commands.is_open);
    let finding = |(index, variable): (usize, &Variable)| {
        let name = document.text(variable.span);
        let earlier = variables[..index].iter().rev().take(MOST_CANDIDATES).filter(|own| own.is_definition);
        let meant = closest(name, earlier.map(|own| document.text(own.span)).filter(|own| *own != name));
        let finding = Finding::new(VARIABLE, variable.span, format!("no directive before this defines {name}"));
        (!commands.defined.iter().any(|own| own == name)).then(|| spelling::suggest(finding, variable.span, meant))
    };
    undefined.filter_map(finding).collect()
}
