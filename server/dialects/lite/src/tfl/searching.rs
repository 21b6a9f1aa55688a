//! Ops that reduce, or find elements by their values.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op};

use super::{OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE};
use crate::kernels::elements;
use crate::kernels::reductions::{arg_extreme, reduce};
use crate::shared::operands::{named_shape, require_size};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["reduce_all", "reduce_any", "reduce_min"], reduce);
    dialect.rule(&["arg_min"], arg_extreme);
    dialect.rule(&["topk_v2"], top_k);
    dialect.rule(&["unique"], unique);
    dialect.rule(&["where"], true_positions);
    dialect.rule(&["non_max_suppression_v4", "non_max_suppression_v5"], suppression);
}

fn top_k(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, k] = op.operands.first_chunk()?;
    elements::keep_in(op, cx, 0, input);
    let mut shape = named_shape(input)?;
    let (last, count) = (shape.pop()?, k.int());
    cx.require(OPERAND_VALUE, !count.exceeds(&last), k.span, || {
        format!("{k} is {count}, but the last axis of {input} has {last} elements")
    })?;
    shape.push(count.named("k"));
    (0..2).for_each(|index| _ = cx.result_shape(RESULT_SHAPE, index, &shape));
    Some(())
}

fn unique(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::keep_in(op, cx, 0, input);
    cx.result_shape(RESULT_SHAPE, 0, [Dim::UNKNOWN]);
    cx.result_shape(RESULT_SHAPE, 1, [input.dim(0).named(input)]);
    Some(())
}

fn true_positions(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let condition = op.operands.first()?;
    let rank = Dim::from(condition.rank().map(|rank| rank as i64));
    cx.result_shape(RESULT_SHAPE, 0, [Dim::UNKNOWN, rank.named(format_args!("rank of {condition}"))]);
    Some(())
}

/// The lists are padded to their greatest length, and the last result counts their valid entries.
fn suppression(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [boxes, scores, most] = op.operands.first_chunk()?;
    let corners = boxes.ty.sizes().and_then(|sizes| *sizes.get(1)?);
    cx.require(OPERAND_SHAPE.error_if(true), corners == Some(4), boxes.at(), || {
        format!("{boxes} must be declared with 4 columns, for the corners of a box")
    })?;
    require_size(cx, OPERAND_SHAPE, scores, 0, &boxes.dim(0).named("boxes"))?;
    let last = op.results.len().checked_sub(1)?;
    (0..last).for_each(|index| _ = cx.result_shape(RESULT_SHAPE, index, [most.int().named("max_output_size")]));
    cx.result_shape(RESULT_SHAPE, last, Shape::new());
    Some(())
}
