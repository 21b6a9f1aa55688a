//! Concatenations and splits.

use ir::Dim;
use itertools::Itertools;
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, counted};

use super::codes::{AXIS, OPERAND_SHAPE, PARTS, RESULT_SHAPE, SAME_ELEMENT};
use super::elements;
use crate::shared::operands::{named_shape, unknown_sizes};
use crate::shared::{axes, contents};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["concatenation"], concatenation);
    dialect.rule(&["split"], |op, cx| split(op, cx, equal_parts));
    dialect.rule(&["split_v"], |op, cx| split(op, cx, listed_parts));
}

fn concatenation(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Some(first) = op.operands.first() else {
        return cx.fail(OPERAND_SHAPE.of(op), op.span, "there is nothing to join");
    };
    let result = op.result()?;
    elements::keep(op, cx, first);
    elements::agree(op, cx, SAME_ELEMENT.of(op).warning(), &op.operands);
    let is_verified = result.ty.rank().is_some();
    let rank = op.operands.iter().chain([result]).find_map(Value::rank)?;
    let axis = axes::wrapped_axis(
        cx,
        AXIS.of(op).error_if(is_verified),
        op.int("axis")?,
        rank,
        op.attr_span("axis"),
        "`axis`",
    )?;
    let shape = axes::concat(cx, OPERAND_SHAPE.of(op).error_if(is_verified), &op.operands, axis)?;
    cx.result_shape(RESULT_SHAPE.of(op), 0, &shape);
    contents::join(cx, &shape, &op.operands, axis)
}

/// Gives the size of each part, for an axis of this size.
type Parts = fn(&Op<'_>, &mut Cx<'_>, Constraint, &Dim) -> Option<Vec<Dim>>;

fn split(op: &Op<'_>, cx: &mut Cx<'_>, parts: Parts) -> Option<()> {
    let (input, dim) = (op.operand("value")?, op.operand("split_dim")?);
    let (stated, count) = (op.int("num_splits")?, op.results.len());
    cx.require(PARTS.of(op), stated == count as i64, op.attr_span("num_splits"), || {
        format!("`num_splits` is {stated}, but the op has {}", counted(count, "result"))
    })?;
    elements::keep(op, cx, input);
    let mut shape = named_shape(input)?;
    let Some(axis) = dim.int().value() else {
        (0..count)
            .for_each(|index| _ = cx.result_shape(RESULT_SHAPE.of(op).warning(), index, unknown_sizes(shape.len())));
        return None;
    };
    let axis = axes::wrapped_axis(cx, AXIS.of(op), axis, shape.len(), dim.span, "the axis")?;
    let is_verified = shape[axis].value().is_some();
    for (index, size) in parts(op, cx, PARTS.of(op).error_if(is_verified), &shape[axis])?.into_iter().enumerate() {
        let constraint = RESULT_SHAPE.of(op).error_if(is_verified && !size.is_unknown());
        shape[axis] = size;
        cx.result_shape(constraint, index, &shape);
    }
    Some(())
}

fn equal_parts(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, whole: &Dim) -> Option<Vec<Dim>> {
    let count = Dim::from(op.results.len() as i64).named("num_splits");
    cx.require(constraint, !whole.modulo(&count).differs(0), op.attr_span("num_splits"), || {
        format!("an axis of {whole} elements does not split into {count} equal parts")
    })?;
    Some(vec![whole.floor_div(count); op.results.len()])
}

fn listed_parts(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, whole: &Dim) -> Option<Vec<Dim>> {
    let (list, count) = (op.operand("size_splits")?, op.results.len());
    let constraint = if list.constant().is_some() { constraint } else { constraint.warning() };
    cx.require(constraint, !list.dim(0).differs(count as i64), list.at(), || {
        format!("{list} must have a size for each of the {count} results, but has {}", list.dim(0))
    })?;
    let listed = list.ints().unwrap_or_else(|| unknown_sizes(count).into_vec());
    let Ok(open) = listed.iter().positions(|size| size.is(-1)).at_most_one() else {
        return cx.fail(constraint, list.span, format!("{list} may hold -1 only once"));
    };
    // A number that is known only at run time may be the -1.
    let size = |size: &Dim| if size.lower_bound().is_some() { size.named("size") } else { Dim::UNKNOWN };
    let mut parts: Vec<_> = listed.iter().map(size).collect();
    if let Some(open) = open {
        let others: Dim = parts.iter().filter(|size| !size.is(-1)).sum();
        cx.require(constraint, !others.exceeds(whole), list.span, || {
            format!("the other parts add up to {}, but the axis has {whole} elements", others.explained())
        })?;
        parts[open] = whole - others.named("other parts");
    }
    axes::require_parts(cx, constraint, &parts, whole, list.span)?;
    Some(parts)
}
