//! `CHECK-NEXT: pattern` and its like.

use rules::Span;
use syntax::{Document, is_word_byte};

use super::Comment;
use super::commands::{Commands, Runs};

pub(super) const SUFFIXES: [&str; 6] = ["NEXT", "SAME", "NOT", "DAG", "LABEL", "EMPTY"];

#[derive(Clone, Debug)]
pub(super) struct Directive {
    /// Its prefix and its suffix.
    pub name: Span,
    /// Empty for a plain directive, and for one that counts.
    pub suffix: &'static str,
    pub pattern: Span,
    /// `{LITERAL}`: brackets in its pattern stand for themselves.
    pub is_literal: bool,
    pub runs: Runs,
}

pub(super) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// The suffix that makes `name` a directive of this prefix.
pub(super) fn suffix_of(name: &str, prefix: &str) -> Option<&'static str> {
    let rest = name.strip_prefix(prefix)?;
    let is_count = rest.strip_prefix("-COUNT-").is_some_and(|count| count.parse::<u32>().is_ok());
    if rest.is_empty() || is_count {
        return Some("");
    }
    SUFFIXES.into_iter().find(|suffix| rest.strip_prefix('-') == Some(suffix))
}

impl Directive {
    /// FileCheck takes the first on a line, wherever it stands.
    pub fn of(comment: Comment<'_>, commands: &Commands) -> Option<Directive> {
        comment.text.match_indices(':').find_map(|(colon, _)| {
            let lead = &comment.text[..colon];
            let plain = lead.strip_suffix("{LITERAL}").unwrap_or(lead);
            let name = &plain[plain.trim_end_matches(is_name_char).len()..];
            let fitting = commands.prefixes().filter_map(|prefix| Some((prefix, suffix_of(name, prefix)?)));
            let (prefix, suffix) = fitting.max_by_key(|(prefix, _)| prefix.len())?;
            Some(Directive {
                name: comment.span_of(name),
                suffix,
                pattern: comment.span_of(&comment.text[colon + 1..]),
                is_literal: plain.len() < lead.len(),
                runs: commands.runs_of(prefix),
            })
        })
    }

    /// Where its pattern has `@name`. A label may leave out the `@`.
    pub fn spellings(&self, document: &Document, name: &str) -> Vec<Span> {
        let pattern = Comment { span: self.pattern, text: document.text(self.pattern) };
        let is_whole = |(at, _): &(usize, &str)| {
            let (before, after) = (&pattern.text[..*at], &pattern.text[at + name.len()..]);
            let is_led = before.ends_with('@')
                || self.suffix == "LABEL" && before.ends_with([' ', ':']) && !pattern.text.contains('@');
            is_led && !after.bytes().next().is_some_and(is_word_byte)
        };
        pattern.text.match_indices(name).filter(is_whole).map(|(_, found)| pattern.span_of(found)).collect()
    }
}
