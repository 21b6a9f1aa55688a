//! What an op changes in itself to keep up with other sizes, while a change is carried through a file.

mod regroup;

use ir::{Dim, Size, Sizes, Symbol, Type};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use syntax::Span;

pub use regroup::Merges;

use crate::{ConstantChange, Op, Value};

/// Runs before the op's rule, where an operand or a result has other sizes than the text gives it.
pub type RefitHook = fn(&Op<'_>, &mut Refit<'_>) -> Option<()>;

/// The numbers that named sizes are given.
pub type Bindings = FxHashMap<Symbol, i64>;

#[derive(Clone, Debug, Default)]
pub struct Adjustments {
    /// By their place among the op's results.
    pub results: Vec<(usize, Sizes)>,
    /// Operands, by their names where they are defined, that need other sizes.
    pub needs: Vec<(Span, Sizes)>,
    pub attributes: Vec<(SmolStr, Vec<i64>)>,
    pub contents: Vec<ConstantChange>,
    /// Operands that the op no longer has.
    pub dropped: Vec<Span>,
    pub edits: Vec<(Span, String)>,
}

pub struct Refit<'r> {
    /// The types that the text has where the op now has others.
    written: &'r [(Span, Type)],
    bindings: Option<&'r Bindings>,
    merges: &'r mut Merges,
    pub adjustments: Adjustments,
}

impl<'r> Refit<'r> {
    /// `bindings` are given where sizes that are known are to be written in the place of `?`.
    pub fn new(written: &'r [(Span, Type)], bindings: Option<&'r Bindings>, merges: &'r mut Merges) -> Self {
        Refit { written, bindings, merges, adjustments: Adjustments::default() }
    }

    /// The sizes that the text gives an operand or a result.
    pub fn old_sizes(&self, value: &Value) -> Option<Sizes> {
        let written = self.written.iter().find(|(span, _)| Some(*span) == value.type_span);
        written.map_or(&value.ty, |(_, ty)| ty).sizes().map(Sizes::from)
    }

    /// Each axis of a value that goes from one number to another, with both.
    pub fn resized_axes(&self, value: &Value) -> Vec<(usize, i64, i64)> {
        let (old, new) = (self.old_sizes(value).unwrap_or_default(), value.ty.sizes().unwrap_or_default());
        let pairs = old.iter().zip(new).enumerate().filter(|_| old.len() == new.len());
        pairs
            .filter_map(|(axis, (old, new))| Some((axis, (*old)?, (*new)?)))
            .filter(|(_, old, new)| old != new)
            .collect()
    }

    /// The number to write for a size, where the carry makes `?` static.
    pub fn pinned(&self, size: &Dim) -> Option<i64> {
        pinned(size, self.bindings?)
    }

    /// The sizes of `result`, which has the elements of `input` in their order. Each axis goes where it went before.
    pub fn reshaped(&mut self, input: &Value, result: &Value) -> Option<Sizes> {
        self.regrouped(&self.old_sizes(input)?, input.ty.sizes()?, &self.old_sizes(result)?)
    }

    /// What the axes `result` become, which were made of the axes `old`, when those become `new`.
    pub fn regrouped(&mut self, old: &[Size], new: &[Size], result: &[Size]) -> Option<Sizes> {
        self.merges.regroup(old, new, result)
    }

    /// For a result whose sizes the op's rule does not infer.
    pub fn set_result(&mut self, index: usize, sizes: Sizes) {
        self.adjustments.results.push((index, sizes));
    }

    /// Asks that an operand have other sizes, if it is free to: a broadcast, a splat, an empty tensor.
    pub fn need(&mut self, operand: &Value, sizes: Sizes) {
        self.adjustments.needs.extend(operand.definition.as_ref().map(|definition| (definition.span, sizes)));
    }

    /// Gives an attribute other integers, as many as it has. Its text is changed number by number, unless an
    /// [`edit`](Refit::edit) covers it.
    pub fn set_attribute(&mut self, op: &Op<'_>, name: &str, values: Vec<i64>) {
        if op.written(name).and_then(|attr| attr.value.ints()).is_some_and(|old| old != values) {
            self.adjustments.attributes.push((name.into(), values));
        }
    }

    /// Gives an operand other contents, as many as it has. It comes from a constant, or from an op that lists constants.
    pub fn set_contents(&mut self, op: &Op<'_>, operand: &Value, values: Vec<i64>) -> Option<()> {
        operand.const_ints().filter(|old| old.len() == values.len() && *old != values)?;
        let definition = operand.definition.as_ref()?.span;
        self.adjustments.contents.push(ConstantChange { definition, use_span: operand.span, user: op.head, values });
        Some(())
    }

    /// Takes operands of one slot from the op. In the custom form, the text is changed only if they stand in a plain
    /// list, unless an [`edit`](Refit::edit) that was made before covers them.
    pub fn drop_operands(&mut self, op: &Op<'_>, dropped: &[&Value]) -> Option<()> {
        let slot = dropped.first()?.slot;
        let listed = op.operands.iter().filter(|operand| op.is_generic || operand.slot == slot).collect_vec();
        let is_dropped = |operand: &Value| dropped.iter().any(|own| own.span == operand.span);
        let kept = || listed.iter().filter(|operand| !is_dropped(operand));
        let (first, last) = (listed.first()?, listed.last()?);
        if !self.adjustments.edits.iter().any(|(span, _)| span.contains(dropped[0].span)) {
            self.edit(first.span.to(last.span), kept().join(", "));
        }
        if op.is_generic {
            self.edit(first.type_span?.to(last.type_span?), kept().map(|operand| &operand.ty).join(", "));
        }
        if let Some(mut counts) = op.ints("operandSegmentSizes") {
            *counts.get_mut(usize::from(slot))? -= dropped.len() as i64;
            self.set_attribute(op, "operandSegmentSizes", counts);
        }
        self.adjustments.dropped.extend(dropped.iter().map(|operand| operand.span));
        Some(())
    }

    /// The text of a change that the op's syntax writes in a way of its own.
    pub fn edit(&mut self, span: Span, text: String) {
        self.adjustments.edits.push((span, text));
    }
}

/// The size as a number, if the bindings make it one.
pub fn pinned(size: &Dim, bindings: &Bindings) -> Option<i64> {
    size.substitute(|symbol| bindings.get(symbol).map(|value| Dim::from(*value))).value().filter(|size| *size >= 0)
}
