//! Ops that keep the elements in their order, and change only the shape.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Value};

use super::attributes::{Axes, distinct_axes};
use super::operands::keeps_element;
use super::{AXIS, OPERAND_SHAPE, RESHAPE_TARGET, RESULT_SHAPE};
use crate::shared::axes;
use crate::shared::contents::pass_on;
use crate::shared::operands::{named_shape, unknown_sizes};
use crate::shared::reshape::{copy_sizes, element_count, resolve, target_fix};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Reshape"], reshape);
    dialect.refit(&["Reshape"], crate::shared::refit::reshape_by_operand);
    dialect.rule(&["Flatten"], flatten);
    dialect.rule(&["Squeeze", "SqueezeV11"], squeeze);
    dialect.rule(&["Unsqueeze", "UnsqueezeV11"], unsqueeze);
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, operand] = op.operands.as_slice() else { return None };
    cx.require_rank(OPERAND_SHAPE, operand, 1)?;
    keeps_element(op, cx, [input]);
    let entries = operand.ints()?;
    let mut target =
        if op.flag("allowzero") { entries.into() } else { copy_sizes(cx, RESHAPE_TARGET, input, operand, &entries)? };
    // One entry that is not known must take the elements that are left.
    let is_sure = |size: &Dim| size.at_least(1);
    if let Ok(only) = itertools::Itertools::exactly_one(target.iter_mut().filter(|size| !is_sure(size)))
        && only.lower_bound().is_none()
    {
        *only = Dim::from(-1);
    }
    let fix = target_fix(op, input, operand, &target);
    let Some(shape) = resolve(cx, RESHAPE_TARGET, input.shape().as_deref(), &target, operand.span) else {
        cx.offer(fix.or_else(|| open_first_axis(op, input, operand)));
        return None;
    };
    cx.result_shape(RESULT_SHAPE, 0, shape).or_fix(fix);
    pass_on(cx, input)
}

/// The fix for a new shape that has a stale batch size in it.
fn open_first_axis(op: &Op<'_>, input: &Value, operand: &Value) -> Option<Fix> {
    let mut sizes = operand.const_ints().filter(|sizes| sizes.iter().all(|size| *size > 0))?;
    let rest: Dim = sizes.get(1..)?.iter().copied().product();
    let first = input.element_count().floor_div(&rest);
    let result = op.result()?;
    let fits = input.element_count().modulo(&rest).is(0) && result.dim(0).value().is_none_or(|size| first.is(size));
    sizes[0] = -1;
    Fix::constant(format!("Change the new shape to {sizes:?}"), op, operand, sizes).filter(|_| fits)
}

fn flatten(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    keeps_element(op, cx, [input]);
    let Some(shape) = input.shape() else {
        cx.result_shape(RESULT_SHAPE, 0, unknown_sizes(2));
        return None;
    };
    let (axis, rank) = (op.int("axis")?, shape.len() as i64);
    cx.require(AXIS, (-rank..=rank).contains(&axis), op.attr_span("axis"), || {
        format!("`axis` is {axis}, but must be from {} to {rank} for rank {rank}", -rank)
    })?;
    let (outer, inner) = shape.split_at(if axis < 0 { axis + rank } else { axis } as usize);
    cx.result_shape(RESULT_SHAPE, 0, [outer, inner].map(element_count));
    pass_on(cx, input)
}

fn squeeze(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("data")?;
    keeps_element(op, cx, [input]);
    let shape = named_shape(input)?;
    let kept: Shape = match Axes::of(op) {
        Axes::Absent if shape.iter().all(|size| size.is(1) || size.differs(1)) => {
            shape.into_iter().filter(|size| !size.is(1)).collect()
        }
        // Implementations disagree on whether an empty list means all axes.
        Axes::Known(list, at) if !list.is_empty() => {
            let axes = distinct_axes(cx, &list, shape.len(), at)?;
            axes::squeeze(cx, OPERAND_SHAPE.warning(), input, &axes, at)?
        }
        Axes::AtRunTime(count) => unknown_sizes(shape.len().checked_sub(count?)?),
        _ => return None,
    };
    cx.result_shape(RESULT_SHAPE, 0, kept);
    pass_on(cx, input)
}

fn unsqueeze(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("data")?;
    keeps_element(op, cx, [input]);
    let mut shape = named_shape(input)?;
    match Axes::of(op) {
        Axes::Known(list, at) => {
            let axes = distinct_axes(cx, &list, shape.len() + list.len(), at)?;
            shape = axes::unsqueeze(shape, axes);
        }
        Axes::AtRunTime(count) => shape = unknown_sizes(shape.len() + count?),
        Axes::Absent => return None,
    }
    cx.result_shape(RESULT_SHAPE, 0, shape);
    pass_on(cx, input)
}
