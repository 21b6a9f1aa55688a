//! Ops that turn sizes into values.

use ir::{Dim, Type};
use reader::Behaviour;
use rules::{Cx, Op};

use super::operands::{optional_result, scalar_result};
use super::{AXIS, OPERAND_SHAPE, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::axes;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Shape"], shape);
    dialect.rule(&["Size"], size);
    dialect.rule(&["Dim"], dim);
    dialect.rule(&["ConcatShapeTranspose"], concat_shape_transpose);
}

/// Says that the result lists these sizes from `start` to `end`.
fn list_sizes(op: &Op<'_>, cx: &mut Cx<'_>, shape: &[Dim]) -> Option<()> {
    let rank = shape.len() as i64;
    let clamp = |axis: i64| if axis < 0 { axis + rank } else { axis }.clamp(0, rank) as usize;
    let (start, end) = (clamp(op.int("start")?), clamp(op.int("end").unwrap_or(rank)));
    cx.require(AXIS.error_if(op.name == "onnx.Shape"), start <= end, op.attr_span("start"), || {
        format!("`start` is axis {start}, which is behind `end`, axis {end}")
    })?;
    cx.result_shape(RESULT_SHAPE, 0, [Dim::from((end - start) as i64).named("axes")]);
    cx.result_ints(0, &shape[start..end]);
    Some(())
}

fn shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_element(RESULT_ELEMENT, 0, &Type::int(64));
    match op.operand("data")?.shape() {
        Some(shape) => list_sizes(op, cx, &shape)?,
        None => _ = cx.result_shape(RESULT_SHAPE, 0, [Dim::UNKNOWN]),
    }
    Some(())
}

fn size(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    scalar_result(cx);
    cx.result_ints(0, [op.operand("data")?.element_count()]);
    Some(())
}

fn dim(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("data")?;
    cx.require(OPERAND_SHAPE, input.ty.rank().is_some() || input.ty.is_unknown(), input.at(), || {
        format!("{input} must be ranked")
    })?;
    let axis = axes::axis(cx, AXIS, op.int("axis")?, input.rank()?, op.attr_span("axis"), "`axis`")?;
    cx.result_shape(RESULT_SHAPE, 0, [1]);
    cx.result_ints(0, [input.dim(axis)]);
    Some(())
}

/// The shape and the transpose of one concatenation.
fn concat_shape_transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (joined, _) = super::joining::joined_shape(op, cx, false)?;
    list_sizes(op, cx, &joined)?;
    let (transposed, _) = super::rearranging::permuted(op, cx, &joined)?;
    optional_result(op, cx, 1, Some(&transposed), Some(op.operands.first()?.element()));
    Some(())
}
