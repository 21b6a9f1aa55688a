//! Ops that read or write a block of a tensor.

use ir::{Dim, Shape};
use itertools::izip;
use reader::Behaviour;
use rules::{Constraint, Cx, Fix, Op, Safety, Span, Value, counted};

use super::codes::numbered;
use super::lists::{self, List};
use super::{bounds, contents, results};
use crate::shared::slice;

numbered! {
    /// The result has the element type of the operand.
    ELEMENT = ["slice/c1", "dynamic_slice/c1"], Error;
    /// Starts, limits, strides and sizes each have an entry for every axis of the operand.
    ENTRY_COUNT = ["slice/c2", "dynamic_slice/c2", "dynamic_update_slice/c4", "real_dynamic_slice/count"], Error;
    /// On each axis, 0 <= start <= limit <= size.
    RANGE = ["slice/c3", "real_dynamic_slice/range"], Error;
    /// Strides are positive.
    STRIDES = "slice/c4", Error;
    /// Each size of the result is `ceil((limit - start) / stride)`.
    SHAPE = ["slice/c5", "real_dynamic_slice/shape"], Error;
    /// The start indices have one type.
    INDEX_TYPES = ["dynamic_slice/c3", "dynamic_update_slice/c5"], Error;
    /// Each size of the block lies between 0 and that of the operand.
    BLOCK_SIZES = ["dynamic_slice/c4", "dynamic_update_slice/c6"], Error;
    /// The result has the sizes that `sizes` lists.
    BLOCK_SHAPE = "dynamic_slice/c5", Error;
    /// The result has the type of the operand.
    UPDATED_TYPE = "dynamic_update_slice/c1", Error;
    /// The update has the element type of the operand.
    UPDATE_ELEMENT = "dynamic_update_slice/c2", Error;
    /// The update has the rank of the operand.
    UPDATE_RANK = "dynamic_update_slice/c3", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["slice"], slice);
    dialect.rule(&["real_dynamic_slice"], real_dynamic_slice);
    dialect.rule(&["dynamic_slice"], dynamic_slice);
    dialect.rule(&["dynamic_update_slice"], dynamic_update_slice);
}

/// The size of an axis, or else its bound.
fn room(operand: &Value) -> Option<Shape> {
    let mut shape = operand.shape()?;
    if bounds::of(&operand.ty).is_some() {
        shape.iter_mut().zip(bounds::greatest(&operand.ty)?).for_each(|(size, most)| *size = size.best(&most));
    }
    Some(shape)
}

fn require_range(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    axis: usize,
    [start, limit, size]: [&Dim; 3],
    at: Span,
) -> Option<()> {
    let fault = match () {
        _ if start.is_below(0) => format!("starts at {start}, before the first element"),
        _ if start.exceeds(limit) => format!("starts at {start}, behind its limit {limit}"),
        _ if limit.exceeds(size) => format!("has the limit {limit}, but the axis has {size} elements"),
        _ => return Some(()),
    };
    cx.fail(constraint, at, format!("the slice of axis {axis} {fault}"))
}

/// The limits that give the declared result, where the operand has room for them.
fn limits_for_result(
    op: &Op<'_>,
    room: &[Dim],
    shape: &[Dim],
    [starts, limits, strides]: [&[i64]; 3],
) -> Option<Vec<i64>> {
    let declared = results::declared_sizes(op, shape)?;
    let limit = |axis: usize| match declared[axis] {
        size if shape[axis].is(size) => Some(limits[axis]),
        0 => Some(starts[axis]),
        size => {
            (Dim::from(size - 1) * strides[axis] + starts[axis] + 1).value().filter(|end| !room[axis].is_below(*end))
        }
    };
    (0..shape.len()).map(limit).collect::<Option<Vec<_>>>().filter(|new| new != limits)
}

fn slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let operand = op.operands.first()?;
    let lists = [List::of(op, "start_indices")?, List::of(op, "limit_indices")?, List::of(op, "strides")?];
    lists.iter().try_for_each(|list| list.require_one_per_axis(cx, ENTRY_COUNT.of(op), operand))?;
    let (room, ranges @ [starts, limits, strides]) =
        (room(operand)?, lists.each_ref().map(|list| list.values.as_slice()));
    lists[2].require_at_least(cx, STRIDES, 1)?;
    let mut shape = Shape::new();
    for (axis, size) in room.iter().enumerate() {
        let (start, limit) = (starts[axis].into(), limits[axis].into());
        require_range(cx, RANGE.of(op), axis, [&start, &limit, size], lists[usize::from(starts[axis] >= 0)].at)?;
        shape.push(slice::length(&start, &limit, strides[axis]));
    }
    let fix = limits_for_result(op, &room, &shape, ranges).and_then(|limits| {
        let edit = match op.is_generic {
            true => lists[1].rewritten(op, &limits)?,
            false => (lists[1].at, super::refit::ranges(starts, &limits, strides)),
        };
        Some(Fix::edit(Safety::Suggestion, format!("Change the limits to {limits:?}"), vec![edit]))
    });
    cx.result_element(ELEMENT.of(op), 0, operand.element());
    results::shape(op, cx, SHAPE.of(op), 0, shape).or_fix(fix);
    contents::set(op, cx, || {
        let ([start], [limit], [stride]) = (starts, limits, strides) else { return None };
        Some(
            contents::of(operand)?
                .get(*start as usize..*limit as usize)?
                .iter()
                .step_by(*stride as usize)
                .cloned()
                .collect(),
        )
    })
}

/// The verifier only counts its bounds.
fn real_dynamic_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, tensors @ [_, limit_tensor, _]) = (op.operands.first()?, op.operands.last_chunk()?);
    let (room, [starts, limits, strides]) =
        (room(operand)?, lists::per_axis(cx, ENTRY_COUNT.of(op), tensors, operand)?);
    let mut shape = Shape::new();
    for (axis, (start, limit, stride, size)) in izip!(&starts, &limits, &strides, &room).enumerate() {
        require_range(cx, RANGE.of(op).warning(), axis, [start, limit, size], limit_tensor.span)?;
        let stride = stride.value().filter(|stride| *stride > 0);
        shape.push(stride.map_or(Dim::UNKNOWN, |stride| slice::length(start, limit, stride)));
    }
    let fix = ir::is_explaining().then(|| {
        let [starts, limits, strides] = tensors.each_ref().map(Value::const_ints);
        let limits = limits_for_result(op, &room, &shape, [&starts?, &limits?, &strides?])?;
        Fix::constant(format!("Change the limits to {limits:?}"), op, limit_tensor, limits)
    });
    results::shape(op, cx, SHAPE.of(op).warning(), 0, shape).or_fix(fix.flatten());
    Some(())
}

fn require_starts(op: &Op<'_>, cx: &mut Cx<'_>, operand: &Value) -> Option<()> {
    let (starts, rank) = (op.operands_of("start_indices"), operand.rank()?);
    cx.require(ENTRY_COUNT.of(op), starts.len() == rank, op.span, || {
        format!("{operand} has rank {rank}, but the op has {} to start at", counted(starts.len(), "index"))
    })?;
    cx.same_element(INDEX_TYPES.of(op), starts)
}

/// Demands that a block of these sizes fit into the operand.
pub fn require_block(cx: &mut Cx<'_>, constraint: Constraint, block: &[Dim], operand: &Value, at: Span) -> Option<()> {
    block.iter().enumerate().try_for_each(|(axis, size)| {
        cx.require(constraint, !size.is_below(0), at, || format!("the size on axis {axis} is negative: {size}"))?;
        cx.require(constraint, !size.exceeds(operand.dim(axis)), at, || {
            format!("the size on axis {axis} is {size}, but {operand} has only {}", operand.dim(axis))
        })
    })
}

fn dynamic_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, sizes) = (op.operands.first()?, List::of(op, "slice_sizes")?);
    require_starts(op, cx, operand)?;
    sizes.require_one_per_axis(cx, ENTRY_COUNT.of(op), operand)?;
    let shape: Shape = sizes.values.iter().map(|size| Dim::from(*size).named("sizes")).collect();
    require_block(cx, BLOCK_SIZES.of(op), &shape, operand, sizes.at)?;
    let fits = |new: &Vec<i64>| new.iter().enumerate().all(|(axis, size)| !operand.dim(axis).is_below(*size));
    let fix = results::declared_sizes(op, &shape).filter(fits).and_then(|new| {
        Some(Fix::edit(Safety::Suggestion, format!("Change the sizes to {new:?}"), vec![sizes.rewritten(op, &new)?]))
    });
    cx.result_element(ELEMENT.of(op), 0, operand.element());
    results::shape(op, cx, BLOCK_SHAPE, 0, shape).or_fix(fix);
    Some(())
}

fn dynamic_update_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let both @ [operand, update] = op.operands.first_chunk()?;
    cx.same_element(UPDATE_ELEMENT, both)?;
    cx.require_rank(UPDATE_RANK, update, operand.rank()?)?;
    require_starts(op, cx, operand)?;
    require_block(cx, BLOCK_SIZES.of(op), &update.shape()?, operand, update.at())?;
    cx.result_element(UPDATED_TYPE, 0, operand.element());
    results::shape_of(op, cx, UPDATED_TYPE, 0, operand)
}
