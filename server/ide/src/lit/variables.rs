//! `[[NAME:pattern]]` and `[[NAME]]`, and their numeric kin behind `#`.

use rules::Span;
use rustc_hash::FxHashMap;
use syntax::Document;

use super::Comment;
use super::commands::Runs;
use super::directives::Directive;
use crate::{File, TextEdit};

#[derive(Clone, Debug)]
pub(crate) struct Variable {
    /// Its name.
    pub span: Span,
    pub is_definition: bool,
    /// The latest definition before it, for each run of FileCheck that has one.
    definitions: Vec<usize>,
    /// Mentions that must keep one name share this.
    group: usize,
}

impl Variable {
    pub fn is_undefined(&self) -> bool {
        !self.is_definition && self.definitions.is_empty()
    }
}

fn is_valid(name: &str) -> bool {
    let name = name.strip_prefix('$').unwrap_or(name);
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// What each `[[...]]` of a pattern holds.
fn blocks(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let (block, regex) = (rest.find("[[")?, rest.find("{{"));
            if let Some(start) = regex.filter(|start| *start < block) {
                rest = rest[start..].split_once("}}")?.1;
                continue;
            }
            // Of three brackets, the first is text.
            rest = rest[block..].trim_start_matches('[');
            let (mut depth, mut is_escaped) = (0usize, false);
            let (end, _) = rest.char_indices().find(|&(at, c)| {
                let ends = !is_escaped && depth == 0 && rest[at..].starts_with("]]");
                depth = if is_escaped {
                    depth
                } else {
                    (depth + usize::from(c == '[')).saturating_sub(usize::from(c == ']'))
                };
                is_escaped = c == '\\' && !is_escaped;
                ends
            })?;
            let inside = &rest[..end];
            rest = &rest[end + 2..];
            return Some(inside);
        }
    })
}

/// The names in a block, each with whether it is defined there. A definition holds only behind its own block.
fn names(block: &str) -> Vec<(&str, bool)> {
    let Some(numeric) = block.strip_prefix('#') else {
        let (name, is_definition) = block.split_once(':').map_or((block, false), |(name, _)| (name, true));
        return Vec::from_iter(is_valid(name).then_some((name, is_definition)));
    };
    let numeric = if numeric.trim_start().starts_with('%') {
        numeric.split_once(',').map_or("", |(_, rest)| rest)
    } else {
        numeric
    };
    let (defined, expression) = numeric.split_once(':').unwrap_or(("", numeric));
    let words = expression.split_inclusive(['+', '-', '(', ')', ',', '=', ' ']).filter(|word| !word.ends_with('('));
    let uses = words.map(|word| (word.trim_end_matches(['+', '-', ')', ',', '=', ' ']), false));
    uses.chain([(defined.trim(), true)]).filter(|(name, _)| is_valid(name)).collect()
}

fn root(variables: &mut [Variable], mut index: usize) -> usize {
    while variables[index].group != index {
        variables[index].group = variables[variables[index].group].group;
        index = variables[index].group;
    }
    index
}

pub(super) fn resolve(document: &Document, directives: &[Directive]) -> Vec<Variable> {
    let (mut variables, mut latest) = (Vec::<Variable>::new(), FxHashMap::<&str, Vec<(Runs, usize)>>::default());
    for directive in directives.iter().filter(|directive| !directive.is_literal) {
        let pattern = Comment { span: directive.pattern, text: document.text(directive.pattern) };
        for (name, is_definition) in blocks(pattern.text).flat_map(names) {
            let (index, known) = (variables.len(), latest.entry(name).or_default());
            let seen = known.iter().filter(|(runs, _)| !is_definition && runs & directive.runs != 0);
            let definitions: Vec<_> = seen.map(|(_, definition)| *definition).collect();
            variables.push(Variable {
                span: pattern.span_of(name),
                is_definition,
                definitions: definitions.clone(),
                group: index,
            });
            for definition in definitions {
                let (own, other) = (root(&mut variables, index), root(&mut variables, definition));
                variables[own].group = other;
            }
            if is_definition {
                known.iter_mut().for_each(|(runs, _)| *runs &= !directive.runs);
                known.retain(|(runs, _)| *runs != 0);
                known.push((directive.runs, index));
            }
        }
    }
    for index in 0..variables.len() {
        variables[index].group = root(&mut variables, index);
    }
    variables
}

impl File {
    pub(crate) fn variable_at(&self, at: Span) -> Option<&Variable> {
        self.checks().variables.iter().find(|variable| variable.span.contains(at))
    }

    pub(crate) fn variable_definition(&self, variable: &Variable) -> Option<Span> {
        let earlier = || Some(self.checks().variables[*variable.definitions.last()?].span);
        if variable.is_definition { Some(variable.span) } else { earlier() }
    }

    pub(crate) fn variable_mentions(&self, variable: &Variable) -> impl Iterator<Item = &Variable> {
        let group = variable.group;
        self.checks().variables.iter().filter(move |other| other.group == group)
    }

    pub(crate) fn rename_variable(&self, variable: &Variable, name: &str) -> Result<Vec<TextEdit>, String> {
        let (document, name, all) = (self.analysis.document(), name.trim(), &self.checks().variables);
        if !is_valid(name) {
            return Err(format!("`{}` is no valid name: FileCheck takes letters, digits and `_`", name.escape_debug()));
        }
        // Two variables of one name must not be alive at once.
        let life = |group: usize| {
            Some((all.iter().position(|own| own.group == group)?, all.iter().rposition(|own| own.group == group)?))
        };
        let overlaps = |other: &Variable| {
            life(variable.group).zip(life(other.group)).is_some_and(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
        };
        let mut namesakes =
            all.iter().filter(|other| other.group != variable.group && document.text(other.span) == name);
        if namesakes.any(overlaps) {
            return Err(format!("{name} is already taken by another variable here"));
        }
        let edit = |own: &Variable| TextEdit { range: self.analysis.range(own.span), text: name.to_owned() };
        Ok(self.variable_mentions(variable).map(edit).collect())
    }
}
