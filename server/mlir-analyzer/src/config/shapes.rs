//! `[shapes]` and `shaped-types`: signatures for ops, and the project's own tensor types.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use globset::{Glob, GlobSet};
use itertools::Itertools;
use reader::Extensions;
use rules::{DescribedRule, DescribedRules, closest};
use signatures::Signature;
use smol_str::SmolStr;
use toml::Spanned;

use super::Config;
use super::load::Table;

/// The most specific first.
struct Signatures {
    names: GlobSet,
    rules: Vec<DescribedRule>,
}

impl DescribedRules for Signatures {
    fn of(&self, op_name: &str) -> Option<&DescribedRule> {
        self.rules.get(self.names.matches(op_name).into_iter().min()?)
    }
}

/// A name, then a list of names, then the longest pattern.
fn precedence(key: &str) -> impl Ord + use<> {
    (key.contains(['*', '?']), key.contains('{'), Reverse(key.len()))
}

impl Config {
    pub(super) fn shapes(&mut self, table: &Table, known: &mut Extensions) {
        let entries = table.iter().sorted_by_key(|(ops, _)| precedence(ops.get_ref()));
        let (globs, rules): (Vec<_>, Vec<_>) = entries.filter_map(|(ops, text)| self.shape(ops, text, known)).unzip();
        let Some(first) = table.keys().next() else { return };
        match GlobSet::new(globs) {
            Ok(names) => known.described = Some(Arc::new(Signatures { names, rules })),
            Err(cause) => self.faults.push((first.span(), format!("not valid patterns: {}", cause.kind()))),
        }
    }

    fn shape(
        &mut self,
        ops: &Spanned<String>,
        written: &Spanned<toml::Value>,
        known: &Extensions,
    ) -> Option<(Glob, DescribedRule)> {
        let text = self.string(ops, written)?;
        let glob = match Glob::new(ops.get_ref()) {
            Ok(_) if !ops.get_ref().contains('.') => return self.fault(ops.span(), "an op's name has its dialect"),
            Ok(glob) => glob,
            Err(cause) => return self.fault(ops.span(), format!("not a valid pattern: {}", cause.kind())),
        };
        let signature = match Signature::parse(text) {
            Ok(signature) => signature,
            Err(fault) => return self.fault(self.within(written.span(), text, &fault.range), fault.message),
        };
        if let Some(def) = known.op(ops.get_ref()) {
            for (name, range) in signature.attributes.iter().filter(|(name, _)| def.attribute(name).is_none()) {
                if let Some(meant) = closest(name, def.attributes.iter().map(|attribute| attribute.name.as_str())) {
                    let message = format!("{} has no attribute `{name}`: did you mean `{meant}`?", def.name);
                    return self.fault(self.within(written.span(), text, range), message);
                }
            }
        }
        Some((glob, DescribedRule { text: text.to_owned(), check: Box::new(move |op, cx| signature.check(op, cx)) }))
    }

    /// Where a part of a string is in the file. All of it, if it is written with escapes.
    fn within(&self, whole: Range<usize>, text: &str, part: &Range<usize>) -> Range<usize> {
        let start = self.text[whole.start + 1..whole.end].find(text).map(|offset| whole.start + 1 + offset);
        start.map_or(whole, |start| start + part.start..start + part.end)
    }

    pub(super) fn shaped_type(&mut self, written: &Spanned<String>) -> Option<SmolStr> {
        let name = written.get_ref().trim_start_matches('!');
        if !name.contains('.') || name.contains(['<', ' ']) {
            return self.fault(written.span(), "expected the name of a type with its dialect, such as `acme.tensor`");
        }
        Some(name.into())
    }
}
