//! What is known of torch's scalars and lists, and how a result takes that over.

use ir::{Attr, Dim, SymbolKind};
use rules::{Constraint, Cx, Op, Value};

use super::{RESULT_DTYPE, RESULT_SHAPE};
use crate::shared::contents::has_contents;

/// The value of an integer or a boolean, or a symbol for it.
pub fn integer(value: &Value) -> Dim {
    match value.int() {
        unknown if unknown.is_unknown() && value.ty.is_named("torch.int") => value.symbol(SymbolKind::Scalar),
        known => known,
    }
}

pub fn is_none(value: &Value) -> bool {
    value.ty.is_named("torch.none") || value.constant() == Some(&Attr::Unit)
}

/// Says the contents of an integer or a boolean, if they are known.
pub fn gives_integer(cx: &mut Cx<'_>, result: usize, value: Dim) {
    if !value.is_unknown() {
        cx.result_ints(result, [value]);
    }
}

/// Says that the nth result is this value, perhaps under another type.
pub fn forward(op: &Op<'_>, cx: &mut Cx<'_>, result: usize, value: &Value) {
    forward_under(op, cx, [RESULT_SHAPE, RESULT_DTYPE], result, value);
}

/// As [`forward`], with the constraints that the shape and the dtype of the result keep.
pub fn forward_under(op: &Op<'_>, cx: &mut Cx<'_>, [shape, dtype]: [Constraint; 2], result: usize, value: &Value) {
    if value.ty.shaped().is_some() && op.results.get(result).is_some_and(|own| own.ty.shaped().is_some()) {
        cx.result_element(dtype, result, value.element());
        if let Some(sizes) = value.shape() {
            cx.result_shape(shape, result, sizes);
        }
    }
    // A verifier does not see a constant through another op, so integers go on as inferred ones.
    match value.ints().filter(|_| has_contents(value)) {
        Some(ints) => cx.result_ints(result, ints),
        None if is_none(value) => cx.result_constant(result, &Attr::Unit),
        None => value.constant().into_iter().for_each(|constant| cx.result_constant(result, constant)),
    }
    if let Some(members) = value.members() {
        cx.result_members(result, members);
    }
}
