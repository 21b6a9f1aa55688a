//! Gives constants other contents for some of their uses.

use std::collections::BTreeMap;

use analysis::Analysis;
use itertools::Itertools;
use rules::{ConstantChange, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Span, WindowId};

use crate::numbers::respelt;
use crate::written::{Written, defined_at, is_checked};

/// Lists of lists are followed this deep.
const MOST_DEPTH: usize = 4;

#[derive(Default)]
pub struct ConstantEdits {
    /// As those of a [`rules::Fix`].
    pub edits: Vec<(Span, String)>,
    /// The uses whose constant is not written in a way that can be changed.
    pub refused: Vec<Span>,
}

/// A constant changes in place if all its uses do. Otherwise those that change get a copy.
pub fn constant_edits(analysis: &Analysis, changes: &[ConstantChange]) -> ConstantEdits {
    let mut editor =
        Editor { written: Written::new(analysis), uses: FxHashMap::default(), copies: 0, done: Default::default() };
    let mut pending = BTreeMap::<_, Vec<_>>::new();
    let place = |span: Span| (analysis.document().position(span.window), span);
    changes.iter().for_each(|change| pending.entry(place(change.definition)).or_default().push(change.clone()));
    // The members of a list stand before it, so they come after all lists that change them.
    while let Some(((_, definition), changes)) = pending.pop_last() {
        for change in editor.change(definition, changes) {
            pending.entry(place(change.definition)).or_default().push(change);
        }
    }
    editor.done
}

struct Editor<'a> {
    written: Written<'a>,
    /// How often each window uses each value.
    uses: FxHashMap<WindowId, FxHashMap<Span, usize>>,
    copies: usize,
    done: ConstantEdits,
}

/// What changes in the op that defines a constant.
enum Part<'o> {
    Attribute(Span, String),
    Members(Vec<(&'o Value, Vec<i64>)>),
}

impl Editor<'_> {
    /// Returns the changes that follow for the members of a list.
    fn change(&mut self, definition: Span, mut changes: Vec<ConstantChange>) -> Vec<ConstantChange> {
        changes.sort_by(|a, b| a.values.cmp(&b.values));
        let mut may_take_original = !self.has_more_uses(definition, changes.len());
        let mut following = Vec::new();
        for alike in changes.chunk_by(|a, b| a.values == b.values) {
            let outcome = match std::mem::take(&mut may_take_original) {
                true => self.change_in_place(&alike[0]).map(|members| following.extend(members)),
                false => self.change_copy(alike),
            };
            if outcome.is_none() {
                self.done.refused.extend(alike.iter().map(|change| change.use_span));
            }
        }
        following
    }

    fn has_more_uses(&mut self, definition: Span, count: usize) -> bool {
        let (mut found, mut seen) = (0, FxHashSet::default());
        for window in self.written.analysis.windows_that_may_use(definition).filter(|window| seen.insert(*window)) {
            let uses = self.uses.entry(window).or_insert_with(|| {
                let inspection = self.written.window(window);
                let operands = inspection.ops.iter().flat_map(|op| &op.operands);
                let own = operands.filter(|operand| operand.span.window == window);
                own.filter_map(|operand| Some(operand.definition.as_ref()?.span)).counts().into_iter().collect()
            });
            found += uses.get(&definition).unwrap_or(&0);
            if found > count {
                return true;
            }
        }
        false
    }

    fn part<'o>(&self, op: &'o Op<'_>, values: &[i64]) -> Option<Part<'o>> {
        let result = op.result().filter(|_| is_checked(op) && op.regions.is_empty())?;
        if let Some(attr) = op.attrs.iter().find(|attr| Some(&attr.value) == result.constant()) {
            let text = self.written.analysis.document().text(attr.span);
            return Some(Part::Attribute(attr.span, respelt(text, &attr.value, values)?));
        }
        let contents = op.operands.iter().map(Value::const_ints).collect::<Option<Vec<_>>>()?;
        (result.const_ints()? == contents.concat() && !contents.is_empty()).then_some(())?;
        let (mut rest, mut members) = (values, Vec::new());
        for (operand, old) in op.operands.iter().zip(contents) {
            let new = rest.split_off(..old.len())?;
            members.extend((new != old).then(|| (operand, new.to_vec())));
        }
        Some(Part::Members(members))
    }

    fn change_in_place(&mut self, change: &ConstantChange) -> Option<Vec<ConstantChange>> {
        let inspection = self.written.window(change.definition.window);
        let op = defined_at(&inspection, change.definition)?.1?;
        match self.part(op, &change.values)? {
            Part::Attribute(span, text) => {
                self.done.edits.push((span, text));
                Some(Vec::new())
            }
            Part::Members(members) => {
                let change = |(member, values): (&Value, Vec<i64>)| {
                    let definition = member.definition.as_ref()?.span;
                    Some(ConstantChange { definition, use_span: member.span, user: op.head, values })
                };
                members.into_iter().map(change).collect()
            }
        }
    }

    fn change_copy(&mut self, alike: &[ConstantChange]) -> Option<()> {
        let first = &alike[0];
        let (lines, name) = self.copy(first.definition, &first.values, MOST_DEPTH)?;
        // Where the original stands, a copy is in reach of all its uses.
        let place = if alike.len() == 1 { first.user } else { first.definition };
        self.done.edits.push((place.at_start(), lines));
        self.done.edits.extend(alike.iter().map(|change| (change.use_span, name.clone())));
        Some(())
    }

    /// The lines that define a value like this one with other contents, and its name.
    fn copy(&mut self, definition: Span, values: &[i64], depth: usize) -> Option<(String, String)> {
        let inspection = self.written.window(definition.window);
        let op = defined_at(&inspection, definition)?.1?;
        self.copies += 1;
        let name = format!("%{{{}#{}}}", stem(&op.results[0], values), self.copies);
        let (mut lines, mut parts) = (String::new(), vec![(definition, name.clone())]);
        match self.part(op, values)? {
            Part::Attribute(span, text) => parts.push((span, text)),
            Part::Members(members) => {
                for (member, values) in members {
                    let (more, name) = self.copy(member.definition.as_ref()?.span, &values, depth.checked_sub(1)?)?;
                    lines += &more;
                    parts.push((member.span, name));
                }
            }
        }
        let (document, mut copied) = (self.written.analysis.document(), definition.at_start());
        for (span, text) in parts.into_iter().sorted() {
            lines.extend([document.text(copied.to(span.at_start())), &text]);
            copied = span.at_end();
        }
        lines.extend([document.text(copied.to(op.head)), "\n"]);
        Some((lines.replace('\r', ""), name))
    }
}

/// A name such as `%c1` or `%int1_3` follows the number.
fn stem(original: &Value, values: &[i64]) -> String {
    let Some(name) = original.name.strip_prefix('%').filter(|name| name.starts_with(char::is_alphabetic)) else {
        return "cst".to_owned();
    };
    let lead = name.split('_').next().and_then(|word| word.strip_suffix(&original.int().value()?.to_string()));
    match (lead, values) {
        (Some(lead), [value]) => format!("{lead}{value}"),
        _ => name.to_owned(),
    }
}
