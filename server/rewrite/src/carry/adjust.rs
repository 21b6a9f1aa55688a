//! Lets an op change its attributes and constant operands, by the hook of its dialect.

use std::sync::Arc;

use ir::{Dim, Type};
use rules::{Adjustments, Op, Refit, RefitHook, Value};
use syntax::Span;

use super::follow::Follower;
use crate::numbers::{respelt, with_ints};
use crate::written::is_checked;

impl Follower<'_> {
    /// The types of the op's operands and results that the text has otherwise.
    pub fn replaced_types(&self, op: &Op<'_>) -> Vec<(Span, Type)> {
        let spans = op.operands.iter().chain(&op.results).filter_map(|value| value.type_span);
        spans.filter_map(|span| Some((span, self.changes.replaced(span)?.clone()))).collect()
    }

    pub fn hook_of(&self, op: &Op<'_>) -> Option<RefitHook> {
        self.written.analysis.registry().refit_of(op.name)
    }

    pub fn adjust(&mut self, op: &mut Op<'_>) {
        let is_dependent = self.note_dependence(op);
        let hook = self.hook_of(op).filter(|_| self.reach.resizes() && is_checked(op));
        let Some(hook) = hook else { return };
        self.adjustments.remove(&op.span);
        let replaced = self.replaced_types(op);
        if replaced.is_empty() && !is_dependent || self.had_fault(op) {
            return;
        }
        let mut refit = Refit::new(&replaced, self.reach.bindings(), &mut self.merges);
        hook(op, &mut refit);
        let mut adjustments = refit.adjustments;
        if self.spell_attributes(op, &mut adjustments).is_none() {
            return;
        }
        for (index, sizes) in adjustments.results.drain(..) {
            let result = op.results.get(index).filter(|result| result.ty.sizes() != Some(&sizes));
            if let Some((result, span)) = result.and_then(|result| Some((result, result.type_span?))) {
                self.changes.set(span, &result.ty.with_sizes(Some(sizes)), op.span);
            }
        }
        for need in adjustments.needs.drain(..) {
            self.meet(need, op.span);
        }
        apply(op, &adjustments);
        if !adjustments.edits.is_empty() || !adjustments.contents.is_empty() {
            self.adjustments.insert(op.span, adjustments);
        }
    }

    /// What such an op did before the change is not known.
    pub fn had_fault(&self, op: &Op<'_>) -> bool {
        let findings = self.written.analysis.findings_of(op.span.window);
        findings.iter().any(|finding| op.head.contains(finding.span) && !self.is_new(finding))
    }

    /// `None` where an attribute is not written in a way that can be changed.
    fn spell_attributes(&self, op: &Op<'_>, adjustments: &mut Adjustments) -> Option<()> {
        for (name, values) in &adjustments.attributes {
            let attr = op.written(name)?;
            if !adjustments.edits.iter().any(|(span, _)| span.contains(attr.span)) {
                let text = respelt(self.written.analysis.document().text(attr.span), &attr.value, values)?;
                adjustments.edits.push((attr.span, text));
            }
        }
        Some(())
    }
}

/// Makes the op what its text will be.
fn apply(op: &mut Op<'_>, adjustments: &Adjustments) {
    for (name, values) in &adjustments.attributes {
        for attr in op.attrs.iter_mut().filter(|attr| attr.name == *name) {
            attr.value = with_ints(&attr.value, values).unwrap_or(attr.value.clone());
        }
    }
    for change in &adjustments.contents {
        let changed = op.operands.iter_mut().filter(|operand| operand.span == change.use_span);
        changed.for_each(|operand| fill(operand, &change.values));
    }
    op.operands.retain(|operand| !adjustments.dropped.contains(&operand.span));
}

fn fill(value: &mut Value, values: &[i64]) {
    let facts = Arc::make_mut(value.facts.get_or_insert_default());
    facts.constant = facts.constant.as_ref().and_then(|constant| with_ints(constant, values));
    if facts.ints.is_some() || facts.constant.is_none() {
        facts.ints = Some(values.iter().copied().map(Dim::from).collect());
    }
    for (member, value) in facts.members.iter_mut().flat_map(Arc::make_mut).zip(values) {
        fill(member, &[*value]);
    }
}
