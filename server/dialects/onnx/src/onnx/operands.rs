//! What many ops demand of an operand or say of a result. An absent one has the type `none`.

use ir::{Dim, Shape, Type};
use rules::{Constraint, Cx, Op, Value};

use super::{ELEMENT_TYPES, RESULT_ELEMENT, RESULT_SHAPE};
pub use crate::shared::operands::require_stretches;
use crate::shared::operands::{named_shape, rank_within, require_size};

pub fn given<'o>(op: &'o Op<'_>, name: &str) -> Option<&'o Value> {
    op.operand(name).filter(|value| !value.ty.is_none())
}

/// Whether the op is headed for onnx-mlir, so that the limits of that apply. One that another dialect stands for is not.
pub fn is_for_onnx_mlir(op: &Op<'_>) -> bool {
    op.dialect.is_some()
}

/// Most verifiers wait until every operand is ranked.
pub fn once_ranked(op: &Op<'_>, constraint: Constraint) -> Constraint {
    constraint.error_if(op.operands.iter().all(|value| value.rank().is_some()))
}

/// Demands a scalar or a list of one element, if the operand is given.
pub fn require_scalar(cx: &mut Cx<'_>, constraint: Constraint, value: Option<&Value>) -> Option<()> {
    let Some(value) = value else { return Some(()) };
    rank_within(cx, constraint, value, 0..=1)?;
    require_size(cx, constraint, value, 0, &1.into()).map(drop)
}

/// Accelerators mark their own layouts with an encoding, and write `f16` there for what is `f32` elsewhere.
fn has_own_layout(value: &Value) -> bool {
    value.ty.shaped().is_some_and(|shaped| shaped.encoding.is_some())
}

/// Says that the result has the element type of these operands, which share one.
pub fn keeps_element<'v>(op: &Op<'_>, cx: &mut Cx<'_>, values: impl IntoIterator<Item = &'v Value, IntoIter: Clone>) {
    if op.operands.iter().chain(&op.results).any(has_own_layout) {
        return;
    }
    let mut values = values.into_iter().filter(|value| !value.ty.is_none());
    if cx.same_element(ELEMENT_TYPES, values.clone()).is_some()
        && let Some(first) = values.next()
    {
        cx.result_element(RESULT_ELEMENT, 0, first.element());
    }
}

/// The operands of these names that the op has.
pub fn named<'o>(op: &'o Op<'_>, names: &'o [&str]) -> impl Iterator<Item = &'o Value> + Clone {
    names.iter().filter_map(|name| given(op, name))
}

/// Says the shape and the element type of a result that may be absent.
pub fn optional_result(op: &Op<'_>, cx: &mut Cx<'_>, index: usize, shape: Option<&[Dim]>, element: Option<&Type>) {
    named_result(op, cx, index, shape, element, &[]);
}

/// As [`optional_result`], with names for the axes.
pub fn named_result(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    index: usize,
    shape: Option<&[Dim]>,
    element: Option<&Type>,
    layout: &'static [&'static str],
) {
    let Some(result) = op.results.get(index).filter(|result| !result.ty.is_none()) else { return };
    if let Some(shape) = shape {
        cx.result_shape(RESULT_SHAPE, index, shape).axis_names(layout);
    }
    if let Some(element) = element.filter(|_| !has_own_layout(result)) {
        cx.result_element(RESULT_ELEMENT, index, element);
    }
}

/// Says that the result has the shape of a value.
pub fn keeps_shape(cx: &mut Cx<'_>, value: &Value) -> Option<()> {
    cx.result_shape(RESULT_SHAPE, 0, named_shape(value)?);
    Some(())
}

pub fn scalar_result(cx: &mut Cx<'_>) {
    cx.result_shape(RESULT_SHAPE, 0, Shape::new());
}

/// The names of the axes of a batch of signals, images or volumes.
pub fn channels_first(rank: usize) -> &'static [&'static str] {
    match rank {
        3 => &["N", "C", "W"],
        4 => &["N", "C", "H", "W"],
        5 => &["N", "C", "D", "H", "W"],
        _ => &[],
    }
}

/// Says the shape of a result whose layout is NCHW.
pub fn image_result<'c>(cx: &'c mut Cx<'_>, shape: &[Dim]) -> &'c mut rules::Claim {
    cx.result_shape(RESULT_SHAPE, 0, shape).axis_names(channels_first(shape.len()))
}
