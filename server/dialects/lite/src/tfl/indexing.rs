//! Ops that read or write at the places that an operand holds.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::{OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE, creation};
use crate::kernels::codes::SAME_ELEMENT;
use crate::kernels::elementwise::unary;
use crate::kernels::{elements, once_static, per_axis};
use crate::shared::operands::{named_shape, require_indices, require_shape, require_size};
use crate::shared::refit;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["gather_nd"], gather_nd);
    dialect.rule(&["scatter_nd"], scatter_nd);
    dialect.rule(&["sparse_to_dense"], sparse_to_dense);
    dialect.rule(&["embedding_lookup"], embedding_lookup);
    dialect.rule(&["hashtable_find"], hashtable_find);
    dialect.rule(&["dynamic_update_slice"], update_slice);
    dialect.refit(&["dynamic_update_slice"], |op, own| refit::fill_axes(own, op.operands.get(1)?, &op.operands[0]));
    dialect.rule(&["segment_sum"], sorted_segments);
    dialect.rule(
        &["unsorted_segment_max", "unsorted_segment_min", "unsorted_segment_prod", "unsorted_segment_sum"],
        unsorted_segments,
    );
}

/// How many axes each index runs through, which is the last size of the indices, and the sizes before that.
fn depth_and_batch(cx: &mut Cx<'_>, constraint: Constraint, indices: &Value, rank: usize) -> Option<(usize, Shape)> {
    let mut batch = named_shape(indices)?;
    let depth = usize::try_from(batch.pop()?.value()?).ok()?;
    cx.require(constraint, depth <= rank, indices.at(), || {
        format!("each index of {indices} has {depth} entries, but the indexed tensor has rank {rank}")
    })?;
    Some((depth, batch))
}

fn gather_nd(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [params, indices] = op.operands.first_chunk()?;
    elements::keep(op, cx, params);
    let whole = named_shape(params)?;
    let (depth, mut shape) = depth_and_batch(cx, OPERAND_SHAPE, indices, whole.len())?;
    shape.extend(whole.into_iter().skip(depth));
    cx.result_shape(RESULT_SHAPE, 0, shape);
    require_indices(cx, OPERAND_VALUE, params, indices, 0..depth)
}

fn scatter_nd(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([indices, updates, list], result) = (op.operands.first_chunk()?, op.result()?);
    elements::keep(op, cx, updates);
    let (whole, is_static) = (list.ints()?, indices.ty.has_static_shape() && updates.ty.has_static_shape());
    if let Some(low) = whole.iter().find(|size| size.is_below(1)) {
        let message = format!("{list} holds {low}, but each size must be positive");
        return cx.fail(OPERAND_VALUE.error_if(is_static), list.span, message);
    }
    let is_compared = result.ty.has_static_shape() || result.ty.rank() != Some(whole.len());
    let sizes = whole.iter().map(|size| size.named(list));
    cx.result_shape(RESULT_SHAPE.error_if(is_static && is_compared), 0, sizes.clone());
    let constraint = once_static(OPERAND_SHAPE, [indices, updates]);
    let (depth, mut shape) = depth_and_batch(cx, constraint, indices, whole.len())?;
    shape.extend(sizes.skip(depth));
    require_shape(cx, constraint, Some(updates), &shape)
}

fn sparse_to_dense(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    const MOST_RANK: i64 = 4;
    let [indices, list, values, default] = op.operands.first_chunk()?;
    elements::agree(op, cx, SAME_ELEMENT.tfl, [values, default])?;
    elements::keep(op, cx, values);
    cx.require(once_static(OPERAND_SHAPE, [indices]), !indices.dim(1).exceeds(MOST_RANK), indices.at(), || {
        format!("an index may have {MOST_RANK} entries at most, not {}", indices.dim(1))
    })?;
    creation::stated(cx, list).map(drop)
}

fn embedding_lookup(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [lookup, table] = op.operands.first_chunk()?;
    let mut shape = named_shape(table)?;
    *shape.first_mut()? = lookup.dim(0).named(lookup);
    cx.result_shape(RESULT_SHAPE, 0, shape);
    require_indices(cx, OPERAND_VALUE, table, lookup, 0..1)
}

fn hashtable_find(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [_, keys, default] = op.operands.first_chunk()?;
    elements::keep(op, cx, default);
    cx.result_shape(RESULT_SHAPE, 0, named_shape(keys)?);
    Some(())
}

fn update_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [operand, update, starts] = op.operands.first_chunk()?;
    unary(op, cx)?;
    elements::agree(op, cx, SAME_ELEMENT.tfl.warning(), [operand, update])?;
    cx.require_rank(OPERAND_SHAPE, update, operand.rank()?)?;
    if let Some(axis) = (0..operand.rank()?).find(|axis| update.dim(*axis).exceeds(operand.dim(*axis))) {
        let (own, whole) = (update.dim(axis), operand.dim(axis));
        let message = format!("on axis {axis} {update} has {own} elements, but {operand} has only {whole}");
        return cx.fail(OPERAND_SHAPE, update.at(), message);
    }
    per_axis(cx, OPERAND_SHAPE, starts, operand).map(drop)
}

fn sorted_segments(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, ids] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let mut shape = named_shape(input)?;
    require_size(cx, OPERAND_SHAPE, ids, 0, shape.first()?)?;
    let last = ids.const_ints().and_then(|ids| ids.last().copied());
    shape[0] = Dim::from(last).named("last segment") + 1;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

/// The ids have the leading sizes of the input, and the segments take their place.
fn unsorted_segments(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, ids, count] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let (whole, taken) = (named_shape(input)?, ids.rank()?);
    let (leading, rest) = whole.split_at(taken.min(whole.len()));
    require_shape(cx, OPERAND_SHAPE, Some(ids), leading)?;
    cx.result_shape(RESULT_SHAPE, 0, [count.int().named("num_segments")].iter().chain(rest));
    Some(())
}
