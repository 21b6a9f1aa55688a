//! Ops in which the devices of a group exchange their parts of a tensor.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, counted};
use upstream_dialects::shared::axes;
use upstream_dialects::shared::index_list::DYNAMIC;

use super::grid::{self, AXES};

rules::constraints! {
    /// Gathering multiplies an axis by the number of devices in the group, and scattering divides it evenly.
    SHAPE = "shard/collective-shape", Error;
    /// A device has a coordinate for each axis of its group, within the grid.
    DEVICE = "shard/device", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["all_reduce", "broadcast", "reduce", "send", "recv"], |op, cx| group(op, cx).map(drop));
    dialect.rule(&["all_gather", "gather"], gather);
    dialect.rule(&["all_slice"], |op, cx| scatter(op, cx, "slice_axis"));
    dialect.rule(&["scatter", "reduce_scatter"], |op, cx| scatter(op, cx, "scatter_axis"));
    dialect.rule(&["all_to_all"], all_to_all);
    dialect.rule(&["shift"], shift);
}

/// Checks the axes of the group and the device that the op names in it. Returns how many devices it has.
fn group(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Dim> {
    let grid = grid::shape(op, cx)?;
    let sizes = grid::listed_sizes(op, cx, &grid, "grid_axes")?;
    let is_declared = |name: &&str| op.def().is_some_and(|def| def.attribute(name).is_some());
    for name in ["root", "destination", "source"].into_iter().filter(is_declared) {
        let (Some(device), at) = (op.ints(name), op.attr_span(name)) else { continue };
        cx.require(DEVICE, device.len() == sizes.len(), at, || {
            format!(
                "the group has {}, but `{name}` has {}",
                counted(sizes.len(), "axis"),
                counted(device.len(), "entry")
            )
        })?;
        let is_beyond =
            |(place, size): &(&i64, &Dim)| **place != DYNAMIC && size.value().is_some_and(|size| size <= **place);
        if let Some((place, size)) = device.iter().zip(&sizes).find(is_beyond) {
            return cx.fail(DEVICE, at, format!("`{name}` has {place} for an axis of {size} devices"));
        }
    }
    Some(sizes.iter().product::<Dim>().named("devices"))
}

/// The shape of the input, and the axis that an attribute names.
fn input_axis(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<(Shape, usize)> {
    let shape = op.operands.first()?.shape()?;
    // The verifier checks only the axis of a gather, and else reads out of bounds.
    let constraint = SHAPE.error_if(name == "gather_axis");
    let axis = axes::axis(cx, constraint, op.int(name)?, shape.len(), op.attr_span(name), &format!("`{name}`"))?;
    Some((shape, axis))
}

/// The verifier lets a result leave a size open, but not state one that the declared types leave open.
fn give(op: &Op<'_>, cx: &mut Cx<'_>, shape: Shape) -> Option<()> {
    let result = op.result()?;
    cx.require_rank(SHAPE, result, shape.len())?;
    let is_unfounded = |(size, declared): (&Dim, &ir::Size)| size.value().is_none() && declared.is_some();
    let unfounded = shape.iter().zip(result.ty.sizes()?).position(is_unfounded);
    if let Some(axis) = unfounded.filter(|_| cx.sees_declared_types()) {
        return cx.fail(
            SHAPE,
            result.at(),
            format!("axis {axis} does not follow from static sizes, so it must be `?`"),
        );
    }
    cx.result_shape(SHAPE, 0, shape);
    Some(())
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (devices, (mut shape, axis)) = (group(op, cx)?, input_axis(op, cx, "gather_axis")?);
    shape[axis] = shape[axis].named("input") * devices;
    give(op, cx, shape)
}

fn scatter(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<()> {
    let (devices, (mut shape, axis)) = (group(op, cx)?, input_axis(op, cx, name)?);
    cx.require(SHAPE, !shape[axis].modulo(&devices).differs(0), op.operands.first()?.at(), || {
        format!("axis {axis} is {}, which {devices} devices cannot share evenly", shape[axis])
    })?;
    shape[axis] = shape[axis].named("input").floor_div(devices);
    give(op, cx, shape)
}

fn all_to_all(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (devices, (mut shape, split)) = (group(op, cx)?, input_axis(op, cx, "split_axis")?);
    let (_, joined) = input_axis(op, cx, "concat_axis")?;
    if split != joined {
        shape[joined] = shape[joined].named("input") * &devices;
        let is_even = shape[split].modulo(&devices).is(0);
        shape[split] = if is_even { shape[split].named("input").floor_div(devices) } else { Dim::UNKNOWN };
    }
    give(op, cx, shape)
}

fn shift(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    group(op, cx)?;
    let (axis, listed) = (op.int("shift_axis")?, op.ints("grid_axes").unwrap_or_default());
    cx.require(AXES, listed.contains(&axis), op.attr_span("shift_axis"), || {
        format!("`shift_axis` is {axis}, which is not among the `grid_axes` {listed:?}")
    })
}
