//! Ops that read or write at indices, or find them.

use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::attributes::{advise_mode, axis, int_within};
use super::operands::{keeps_element, keeps_shape, once_ranked, optional_result};
use super::{ATTRIBUTE, AXIS, INDEX, OPERAND_SHAPE, RESULT_SHAPE};
use crate::shared::contents::pick;
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, require_indices, require_shape, require_size};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Gather"], gather);
    dialect.rule(&["GatherElements"], gather_elements);
    dialect.rule(&["GatherND"], gather_nd);
    dialect.rule(&["Scatter", "ScatterElements"], scatter_elements);
    dialect.rule(&["ScatterND"], scatter_nd);
    dialect.rule(&["Compress"], compress);
    dialect.rule(&["NonZero"], non_zero);
    dialect.rule(&["Unique"], unique);
}

const REDUCTIONS: &[&str] = &["none", "add", "mul", "max", "min", "mean"];

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [data, indices] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [data]);
    let mut shape = named_shape(data)?;
    let axis = axis(op, cx, once_ranked(op, AXIS), shape.len())?;
    shape.remove(axis);
    shape.insert_many(axis, named_shape(indices)?);
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    require_indices(cx, INDEX.warning(), data, indices, axis..axis + 1)?;
    pick(cx, &shape, data, indices, axis)
}

/// Checks an op whose operands have one rank, and whose indices run along one axis.
fn check_elements(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (data, indices) = (op.operand("data")?, op.operand("indices")?);
    let verified = |constraint: Constraint| {
        if op.name == "onnx.Scatter" { constraint.warning() } else { once_ranked(op, constraint) }
    };
    rank_within(cx, verified(OPERAND_SHAPE), data, 1..=ANY_RANK)?;
    let rank = data.rank()?;
    op.operands.iter().try_for_each(|value| cx.require_rank(verified(OPERAND_SHAPE), value, rank))?;
    let axis = axis(op, cx, verified(AXIS), rank)?;
    require_indices(cx, verified(INDEX), data, indices, axis..axis + 1)?;
    let beyond = (0..rank).find(|other| *other != axis && indices.dim(*other).exceeds(data.dim(*other)));
    beyond.map_or(Some(()), |axis| {
        let message =
            format!("axis {axis} of {indices} is {}, more than the {} of {data}", indices.dim(axis), data.dim(axis));
        cx.fail(OPERAND_SHAPE.warning(), indices.at(), message)
    })
}

fn gather_elements(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keeps_element(op, cx, op.operand("data"));
    keeps_shape(cx, op.operand("indices")?);
    check_elements(op, cx)
}

fn scatter_elements(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [data, indices, updates] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [data, updates]);
    keeps_shape(cx, data);
    advise_mode(op, cx, "reduction", REDUCTIONS);
    check_elements(op, cx)?;
    cx.same_shape(OPERAND_SHAPE.warning(), [indices, updates]).map(drop)
}

/// The shape of the slices of `data` that the tuples on the last axis of `indices` name, and the length of a tuple.
fn addressed(op: &Op<'_>, cx: &mut Cx<'_>, data: &Value, indices: &Value) -> Option<(Shape, std::ops::Range<usize>)> {
    let constraint = once_ranked(op, OPERAND_SHAPE);
    [data, indices].into_iter().try_for_each(|value| rank_within(cx, constraint, value, 1..=ANY_RANK))?;
    let (source, mut shape) = (named_shape(data)?, named_shape(indices)?);
    let is_gather = op.name == "onnx.GatherND";
    let most = source.len().min(shape.len()) as i64 - 1;
    let batch = if is_gather { int_within(op, cx, AXIS, "batch_dims", 0..=most)? as usize } else { 0 };
    for axis in 0..batch {
        shape[axis] = require_size(cx, constraint, indices, axis, &source[axis])?;
    }
    let (length, most) = (shape.pop()?.value()?, source.len() - batch);
    cx.require(constraint, (i64::from(is_gather)..=most as i64).contains(&length), indices.at(), || {
        format!(
            "the last axis of {indices} is {length}, but must be from 1 to {most}, the axes of {data} that it can index"
        )
    })?;
    let indexed = batch..batch + length as usize;
    shape.extend(source[indexed.end..].iter().cloned());
    Some((shape, indexed))
}

fn gather_nd(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [data, indices] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [data]);
    let (shape, indexed) = addressed(op, cx, data, indices)?;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    require_indices(cx, INDEX, data, indices, indexed)
}

fn scatter_nd(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [data, indices, updates] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [data, updates]);
    keeps_shape(cx, data);
    advise_mode(op, cx, "reduction", REDUCTIONS);
    let (shape, indexed) = addressed(op, cx, data, indices)?;
    cx.require_rank(OPERAND_SHAPE.error_if(!indexed.is_empty()), updates, shape.len())?;
    // The verifier compares sizes only while it meets no dynamic one.
    let is_verified = |axis: usize| {
        let is_batch = Some(axis + 1) < indices.rank();
        indices.ty.has_static_shape() && updates.ty.has_static_shape() && (is_batch || data.ty.has_static_shape())
    };
    for (axis, size) in shape.iter().enumerate() {
        require_size(cx, OPERAND_SHAPE.error_if(is_verified(axis)), updates, axis, size)?;
    }
    require_indices(cx, INDEX.warning(), data, indices, indexed)
}

/// The shape of a selection along `axis`, or from the flattened input where there is none.
fn selection(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, count: Dim) -> Option<(Shape, Dim)> {
    if op.written("axis").is_none() {
        return Some((Shape::from_iter([count]), input.element_count()));
    }
    let mut shape = named_shape(input)?;
    let axis = axis(op, cx, once_ranked(op, AXIS), shape.len())?;
    let candidates = std::mem::replace(&mut shape[axis], count);
    Some((shape, candidates))
}

fn compress(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, condition] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [input]);
    let count = condition.const_ints().map(|flags| flags.into_iter().filter(|flag| *flag != 0).count() as i64);
    let (shape, _) = selection(op, cx, input, Dim::from(count).named("selected"))?;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    require_shape(cx, once_ranked(op, OPERAND_SHAPE), Some(condition), &[Dim::UNKNOWN])
}

fn non_zero(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // Implementations disagree on a scalar.
    let rank = op.operand("X")?.rank().filter(|rank| *rank > 0).map(|rank| rank as i64);
    cx.result_shape(RESULT_SHAPE, 0, [Dim::from(rank).named("rank"), Dim::UNKNOWN]);
    Some(())
}

fn unique(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    int_within(op, cx, ATTRIBUTE, "sorted", 0..=1)?;
    keeps_element(op, cx, [input]);
    let (shape, candidates) = selection(op, cx, input, Dim::UNKNOWN)?;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    for (index, size) in [(1, Dim::UNKNOWN), (2, candidates), (3, Dim::UNKNOWN)] {
        optional_result(op, cx, index, Some(&[size]), Some(&Type::int(64)));
    }
    Some(())
}
