//! Lets tensors whose sizes are free to choose, such as a broadcast bias, keep up with the operands beside them.

use analysis::Bench;
use ir::{Size, Sizes};
use itertools::izip;
use rules::{Finding, Op, OpState, Value};
use rustc_hash::FxHashSet;
use syntax::Span;

use super::follow::Follower;
use super::sources::{MOST_VALUES, Source, is_made_anew};
use crate::written::{defined_at, is_checked};

/// A value, by its name where it is defined, and the sizes that it needs.
type Need = (Span, Sizes);

fn need(value: &Value, sizes: Sizes) -> Option<Need> {
    Some((value.definition.as_ref()?.span, sizes))
}

/// The sizes for `other` to stay beside an operand that goes from `old` to `new`: both had one shape, but perhaps for
/// the axis along which the op joins them into `joined`.
fn beside(other: &[Size], old: &[Size], new: &[Size], joined: Option<&[Size]>) -> Option<Sizes> {
    (other.len() == old.len() && new.len() == old.len()).then_some(())?;
    let size = |axis: usize| {
        if other[axis] == old[axis] {
            return Some(new[axis]);
        }
        ((*joined?.get(axis)?)? >= other[axis]?.checked_add(old[axis]?)?).then_some(other[axis])
    };
    (0..old.len()).map(size).collect()
}

/// What the operands need for the result to have these sizes.
fn needs_of(op: &Op<'_>, result: &Value, sizes: &[Size]) -> Option<Vec<Need>> {
    if let Some(stretch) = op.entry.and_then(|entry| entry.stretch) {
        let wanted = stretch(op, sizes)?;
        let first = op.operands.first().filter(|first| first.ty.rank() == Some(wanted.len()));
        return first.into_iter().map(|first| need(first, wanted.clone())).collect();
    }
    if op.operands.is_empty() {
        // The generic form of a constant writes its type twice.
        let is_splat = !op.is_generic && op.attrs.iter().any(|attr| is_splat(&attr.value));
        return (is_made_anew(op) || is_splat).then(Vec::new);
    }
    let alike = op.operands.iter().filter(|operand| operand.ty.sizes() == result.ty.sizes());
    let needs = alike.map(|operand| need(operand, sizes.into())).collect::<Option<Vec<_>>>()?;
    (!needs.is_empty() || is_made_anew(op) || only_fills_gaps(result.ty.sizes()?, sizes)).then_some(needs)
}

fn only_fills_gaps(old: &[Size], new: &[Size]) -> bool {
    old.iter().zip(new).all(|(old, new)| old.is_none() || old == new)
}

fn is_splat(attr: &ir::Attr) -> bool {
    attr.as_elements().is_some_and(|elements| matches!(elements.data, ir::ElementsData::Splat(_)))
}

impl Follower<'_> {
    /// Asks of each operand that it have the type which another has given to the text that they share.
    pub fn resize_sharers(&mut self, op: &Op<'_>, bench: &dyn Bench<'_>) {
        let start = self.changes.checkpoint();
        for operand in op.operands.iter().filter(|_| op.state == OpState::Read) {
            let is_changed = operand.type_span.is_some_and(|span| self.changes.replaced(span).is_some());
            let Some(sizes) = operand.ty.sizes().filter(|_| is_changed && self.reach.resizes()) else { continue };
            let lags = self.defined_type(operand, bench).is_some_and(|defined| defined.sizes() != Some(sizes));
            if let Some((name, _)) = bench.definition(operand).filter(|_| lags) {
                self.meet((name, sizes.into()), op.span);
            }
        }
        self.touched.extend(self.changes.since(start).map(|span| span.window));
    }

    /// Resizes operands so that the op with this finding is right again.
    pub fn resize_for(&mut self, conflict: &Finding, op: &Op<'_>) {
        let asked = conflict.fixes.iter().flat_map(|fix| &fix.redefine);
        let mut needs: Vec<Need> = asked.filter_map(|(name, ty)| Some((*name, ty.sizes()?.into()))).collect();
        if needs.is_empty() {
            needs = self.needs_beside(op).unwrap_or_default();
        }
        needs.into_iter().for_each(|need| self.meet(need, op.span));
    }

    fn needs_beside(&self, op: &Op<'_>) -> Option<Vec<Need>> {
        let replaced = |value: &Value| self.changes.replaced(value.type_span?)?.sizes().map(Sizes::from);
        let written = |value: &Value| replaced(value).or_else(|| value.ty.sizes().map(Sizes::from));
        let (old, new) = op.operands.iter().find_map(|operand| replaced(operand).zip(operand.ty.sizes()))?;
        let joined = op.result().and_then(written);
        let need_of = |other: &Value| need(other, beside(&written(other)?, &old, new, joined.as_deref())?);
        Some(op.operands.iter().filter_map(need_of).collect())
    }

    /// Gives a value the sizes, if all that it is made from can take them.
    pub fn meet(&mut self, need: Need, owner: Span) {
        if let Some(sources) = self.free_sources(need) {
            self.redefine(sources, owner);
        }
    }

    /// `None` where the sizes are not free: they come from an argument, or from the elements of a constant.
    fn free_sources(&mut self, first: Need) -> Option<Vec<Source>> {
        let (mut pending, mut seen, mut sources) = (vec![first], FxHashSet::default(), Vec::new());
        while let Some((name, wanted)) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            (seen.len() < MOST_VALUES).then_some(())?;
            let inspection = self.written.window(name.window);
            let (value, op) = defined_at(&inspection, name)?;
            let (type_span, old) = (value.type_span?, value.ty.sizes().filter(|old| old.len() == wanted.len())?);
            let current = self.changes.overlay.get(&type_span).unwrap_or(&value.ty);
            let now = current.sizes().filter(|now| now.len() == old.len())?;
            // A size that is wanted as it was written is no demand, and one that has changed cannot change again.
            let size = |(old, now, wanted): (&Size, &Size, &Size)| match () {
                _ if wanted == old || wanted == now => Some(*now),
                _ => wanted.filter(|_| now == old).map(Some),
            };
            let sizes: Sizes = izip!(old, now, &wanted).map(size).collect::<Option<_>>()?;
            if *sizes != *now {
                pending.extend(needs_of(op.filter(|op| is_checked(op))?, value, &sizes)?);
                sources.push(Source { name, type_span, ty: current.with_sizes(Some(sizes)) });
            }
        }
        Some(sources)
    }
}
