//! Ops that keep the elements in their order, and change only the shape.

use ir::{Dim, Shape};
use sema::{Behaviour, Cx, Fix, Op, Value};

use super::attributes::{Axes, distinct_axes};
use super::contents::pass_on;
use super::operands::{declared_sizes, keeps_element, named_shape, unknown_sizes};
use super::{AXIS, OPERAND_SHAPE, RESHAPE_TARGET, RESULT_SHAPE};
use crate::shared::reshape::{element_count, resolve};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Reshape"], reshape);
    dialect.rule(&["Flatten"], flatten);
    dialect.rule(&["Squeeze", "SqueezeV11"], squeeze);
    dialect.rule(&["Unsqueeze", "UnsqueezeV11"], unsqueeze);
}

/// The entries of the new shape, with each 0 replaced by the size that it copies.
fn copy_sizes(cx: &mut Cx<'_>, input: &Value, operand: &Value, entries: &[Dim]) -> Option<Shape> {
    let count = input.element_count();
    let entry = |(axis, entry): (usize, &Dim)| {
        let (own, has_axis) = (input.dim(axis), input.rank().is_none_or(|rank| axis < rank));
        if entry.is(0) {
            cx.require(RESHAPE_TARGET, has_axis, operand.span, || {
                format!("a 0 in the new shape copies axis {axis}, which {input} does not have")
            })?;
            return Some(own);
        }
        // A size that turns out to be 0 copies too. That is harmless where the input is empty then.
        let is_literal = entry.differs(0) || !has_axis || entry == &own || count.modulo(entry).is(0);
        Some(if is_literal { entry.clone() } else { Dim::UNKNOWN })
    };
    entries.iter().enumerate().map(entry).collect()
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, operand] = op.operands.as_slice() else { return None };
    cx.require_rank(OPERAND_SHAPE, operand, 1)?;
    keeps_element(op, cx, [input]);
    let entries = operand.ints()?;
    let mut target = if op.flag("allowzero") { entries.into() } else { copy_sizes(cx, input, operand, &entries)? };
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

/// The fix that makes the declared result the new shape, with -1 for a `?`.
fn target_fix(op: &Op<'_>, input: &Value, operand: &Value, target: &[Dim]) -> Option<Fix> {
    let declared = declared_sizes(op, target.len()).filter(|sizes| !sizes.contains(&Some(0)))?;
    let (count, stated) = (input.element_count(), declared.iter().flatten().copied().product::<Dim>());
    let fits = match declared.iter().filter(|size| size.is_none()).count() {
        0 => count.same(&stated) == Some(true),
        open => open == 1 && count.modulo(stated).is(0),
    };
    let sizes: Vec<_> = declared.iter().map(|size| size.unwrap_or(-1)).collect();
    Fix::constant(format!("Change the new shape to {sizes:?}"), op, operand, sizes).filter(|_| fits)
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
            if let Some(&axis) = axes.iter().find(|axis| !cx.unify(&shape[**axis], &1.into())) {
                let message =
                    format!("axis {axis} of {input} is {}, and only a size of 1 can be squeezed", shape[axis]);
                return cx.fail(OPERAND_SHAPE.warning(), at, message);
            }
            shape.into_iter().enumerate().filter(|(axis, _)| !axes.contains(axis)).map(|(_, size)| size).collect()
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
            let mut axes = distinct_axes(cx, &list, shape.len() + list.len(), at)?;
            axes.sort_unstable();
            axes.into_iter().for_each(|axis| shape.insert(axis, Dim::from(1).named("new axis")));
        }
        Axes::AtRunTime(count) => shape = unknown_sizes(shape.len() + count?),
        Axes::Absent => return None,
    }
    cx.result_shape(RESULT_SHAPE, 0, shape);
    pass_on(cx, input)
}
