//! Ops that combine or exchange the tensors of a group of processes.

use ir::{Attr, Dim, Shape, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, SymbolLookup, Value};

use super::codes::numbered;
use super::lists::{self, List};
use super::reducer::{self, Start};
use super::results;
use super::types::divided;

numbered! {
    /// No id occurs twice in the groups.
    IDS_UNIQUE = [
        "all_gather/c2", "all_reduce/c1", "all_to_all/c5", "reduce_scatter/c3", "collective_broadcast/c1",
        "collective_reduce/c1",
    ], Error;
    /// The groups are a matrix of ids from 0 on. Only a broadcast may skip ids, and only a reduction without a scatter
    /// may fill a short group with -1.
    ID_RANGE = [
        "all_gather/c4", "all_reduce/c3", "all_to_all/c7", "reduce_scatter/c5", "collective_broadcast/c2",
        "collective_reduce/c2",
    ], Error;
    /// Groups that are given by the axes of a mesh name a mesh that exists.
    MESH = "all_reduce/mesh", Error;
    /// With `use_global_device_ids`, the channel has a positive handle and the groups are not empty.
    GLOBAL_IDS = ["all_reduce/c4", "all_gather/c5", "reduce_scatter/c6"], Error;
    /// The axis that is gathered, split or scattered is an axis of each operand.
    AXIS = ["all_gather/c1", "all_to_all/c1", "reduce_scatter/c2"], Error;
    /// Each result is its operand, with the gathered axis, which is not empty, times the size of a group.
    GATHERED = "all_gather/c6", Error;
    /// There is a result for each operand, of its shape.
    REDUCED_SHAPE = ["all_reduce/c6", "collective_reduce/c3"], Error;
    /// The results have the element type that the region returns.
    REDUCED_ELEMENT = ["all_reduce/c7", "reduce_scatter/c9"], Error;
    /// The size of the split or scattered axis is a multiple of the number of its parts.
    DIVISIBLE = ["all_to_all/c2", "reduce_scatter/c1"], Error;
    /// `concat_dimension` is an axis of each operand.
    JOINED_AXIS = "all_to_all/c3", Error;
    /// `split_count` is positive.
    SPLIT_COUNT = "all_to_all/c4", Error;
    /// Each group has `split_count` members.
    GROUP_SIZE = "all_to_all/c8", Error;
    /// Each result is its operand, with one axis divided by `split_count` and one multiplied by it.
    EXCHANGED = "all_to_all/c9", Error;
    /// The result is the operand, with the scattered axis, which is not empty, divided by the size of a group.
    SCATTERED = "reduce_scatter/c8", Error;
    /// There is at least one operand, and each result has the type of its operand.
    BROADCAST_TYPES = "collective_broadcast/c3", Error;
    /// With `has_dynamic_root`, a last operand holds an `i32` for each of the others.
    ROOTS = "collective_broadcast/c4", Error;
    /// There is a result for each operand but the roots.
    BROADCAST_COUNT = "collective_broadcast/c5", Error;
    /// Each root is a place within a group.
    ROOT_RANGE = "collective_broadcast/c6", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["all_gather"], all_gather);
    dialect.rule(&["all_reduce", "collective_reduce"], all_reduce);
    dialect.rule(&["all_to_all"], all_to_all);
    dialect.rule(&["reduce_scatter"], reduce_scatter);
    dialect.rule(&["collective_broadcast"], broadcast);
}

#[derive(Clone, Copy, PartialEq)]
enum Ids {
    All,
    AllInUnevenGroups,
    Some,
}

fn channel(op: &Op<'_>) -> Option<i64> {
    op.attr("channel_handle").map_or(Some(0), |channel| channel.field("handle")?.as_int())
}

/// Checks the groups, and gives the number of ids in each where they are listed.
fn groups(op: &Op<'_>, cx: &mut Cx<'_>, ids: Ids) -> Option<ir::Size> {
    let (attr, at) = (op.attr("replica_groups")?, op.attr_span("replica_groups"));
    let is_global = op.flag("use_global_device_ids");
    if let Some(handle) = channel(op).filter(|handle| is_global && *handle <= 0) {
        let constraint = GLOBAL_IDS.of(op).error_if(handle < 0 || op.attr("all_gather_dim").is_none());
        cx.report(
            constraint,
            op.attr_span("channel_handle"),
            format!("global ids need a positive channel, not {handle}"),
        );
        (constraint.severity == rules::Severity::Warning).then_some(())?;
    }
    if let Some(Attr::SymbolRef(path)) = attr.field("mesh")
        && let Some(name) = path.first()
        && let SymbolLookup::Missing = cx.symbol(name)
    {
        return cx.fail(MESH, at, format!("there is no mesh @{name}"));
    }
    let Some(sizes) = attr.ty().and_then(Type::sizes) else { return Some(None) };
    let &[Some(count), Some(size)] = sizes else {
        return cx.fail(ID_RANGE.of(op), at, format!("replica_groups must have rank 2, not {}", sizes.len()));
    };
    cx.require(GLOBAL_IDS.of(op), !is_global || count > 0 && size > 0, at, || "global ids need groups".to_owned())?;
    let values = attr.ints().unwrap_or_default().into_iter().filter(|id| *id != -1 || ids != Ids::AllInUnevenGroups);
    let list = List { name: "replica_groups", values: values.collect(), at };
    list.require_unique(cx, IDS_UNIQUE.of(op))?;
    list.require_at_least(cx, ID_RANGE.of(op), 0)?;
    if let Some((missing, _)) = list
        .values
        .iter()
        .sorted()
        .zip(0..)
        .map(|(id, place)| (place, id))
        .find(|(place, id)| place != *id && ids != Ids::Some)
    {
        return cx.fail(ID_RANGE.of(op), at, format!("replica_groups has {} ids, but lacks {missing}", list.count()));
    }
    Some(Some(if count == 0 { 0 } else { size }))
}

/// How many processes work together. With a channel but no global ids, each id stands for all its partitions.
fn processes(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Dim> {
    let is_listed = op.flag("use_global_device_ids") || channel(op).is_some_and(|handle| handle <= 0);
    Some(Dim::from(groups(op, cx, Ids::All)?.filter(|size| is_listed && *size > 0)).named("group size"))
}

fn with_size(value: &Value, axis: usize, size: Dim) -> Option<Shape> {
    let mut shape: Shape = value.shape()?.iter().map(|size| size.named(value)).collect();
    shape[axis] = size;
    Some(shape)
}

fn require_operands(op: &Op<'_>, cx: &mut Cx<'_>, constraint: rules::Constraint, operands: &[Value]) -> Option<()> {
    cx.require(constraint, !operands.is_empty(), op.span, || format!("{} needs a tensor to work on", op.name))
}

fn all_gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    results::require_count(op, cx, GATHERED, op.operands.len())?;
    let processes = processes(op, cx)?;
    for (index, (operand, result)) in op.operands.iter().zip(&op.results).enumerate() {
        let axis = lists::axis(op, cx, AXIS.of(op), "all_gather_dim", operand)?;
        let (part, whole) = (operand.dim(axis), result.dim(axis));
        cx.require(GATHERED, !part.is(0), operand.at(), || format!("axis {axis} of {operand} is empty"))?;
        let is_multiple = part.value().is_none() || !whole.modulo(&part).differs(0);
        cx.require(GATHERED, is_multiple || !processes.is_unknown(), result.at(), || {
            format!("axis {axis} must be a multiple of {part}, not {whole}")
        })?;
        cx.result_element(GATHERED, index, operand.element());
        let shape = with_size(operand, axis, part.named(operand) * &processes)?;
        results::shape(op, cx, GATHERED, index, shape).unverified_axes(is_multiple.then_some(axis));
    }
    Some(())
}

fn reduce_scatter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, result, processes) = (op.operands.first()?, op.result()?, processes(op, cx)?);
    let accumulators = reducer::accumulators(op, cx, 0, &op.operands, Start::ElementsOf(&op.operands))?;
    let axis = lists::axis(op, cx, AXIS.of(op), "scatter_dimension", operand)?;
    let (whole, part) = (operand.dim(axis), result.dim(axis));
    // The verifier looks no further where the scattered axis is dynamic.
    let is_static = whole.value().and(part.value()).is_some();
    let is_divisor = !is_static || !whole.is(0) && whole.modulo(&part).is(0);
    let is_even = !whole.modulo(&processes).differs(0);
    let size = if is_even { whole.named(operand).floor_div(&processes) } else { Dim::UNKNOWN };
    cx.require(SCATTERED, is_divisor || size.exceeds(0), result.at(), || {
        format!("axis {axis} must be a part of {whole} that is not empty and divides it, not {part}")
    })?;
    cx.result_element(REDUCED_ELEMENT.of(op).error_if(is_static), 0, accumulators.first()?);
    let constraint = SCATTERED.error_if(is_static || result.ty.rank() != operand.rank());
    results::shape(op, cx, constraint, 0, with_size(operand, axis, size)?).unverified_axes(is_divisor.then_some(axis));
    divided(
        cx,
        DIVISIBLE.of(op).warning(),
        (&whole, "scattered axis"),
        (processes.value()?, "group size"),
        operand.at(),
    )
    .map(drop)
}

fn all_to_all(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let count = lists::at_least(op, cx, SPLIT_COUNT, "split_count", 1)?;
    if let Some(size) = groups(op, cx, Ids::All)?.filter(|size| *size != count) {
        return cx.fail(
            GROUP_SIZE,
            op.attr_span("replica_groups"),
            format!("split_count is {count}, but a group has {size} ids"),
        );
    }
    results::require_count(op, cx, EXCHANGED, op.operands.len())?;
    for (index, operand) in op.operands.iter().enumerate() {
        let split = lists::axis(op, cx, AXIS.of(op), "split_dimension", operand)?;
        let joined = lists::axis(op, cx, JOINED_AXIS, "concat_dimension", operand)?;
        divided(cx, DIVISIBLE.of(op), (&operand.dim(split), "split axis"), (count, "split_count"), operand.at())?;
        cx.result_element(EXCHANGED, index, operand.element());
        results::derived(op, cx, EXCHANGED, index, operand, |shape| {
            let (mut shape, count) = (
                shape.iter().map(|size| size.named(operand)).collect::<Shape>(),
                Dim::from(count).named("split_count"),
            );
            shape[split] = shape[split].floor_div(&count);
            shape[joined] = &shape[joined] * count;
            shape
        })?;
    }
    Some(())
}

/// The operands without the one that holds the roots.
fn payload<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o [Value]> {
    let Some((roots, payload)) = op.operands.split_last().filter(|_| op.flag("has_dynamic_root")) else {
        return Some(&op.operands);
    };
    require_operands(op, cx, ROOTS, payload)?;
    let count = Some(payload.len() as i64);
    let fits = roots.ty.is_unknown() || roots.ty.sizes() == Some(&[count]) && roots.element().int_width() == Some(32);
    cx.require(ROOTS, fits, roots.at(), || {
        format!("{roots} holds the roots, so it must be {}, not {}", Type::tensor([count], Type::int(32)), roots.ty)
    })?;
    Some(payload)
}

fn all_reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    groups(op, cx, Ids::AllInUnevenGroups)?;
    let operands = payload(op, cx)?;
    results::require_count(op, cx, REDUCED_SHAPE.of(op), operands.len())?;
    for (index, operand) in operands.iter().enumerate() {
        let alone = std::slice::from_ref(operand);
        let accumulators = reducer::accumulators(op, cx, 0, alone, Start::ElementsOf(alone))?;
        results::baseline(op, cx, REDUCED_ELEMENT.of(op), index, accumulators.first()?);
        results::shape_of(op, cx, REDUCED_SHAPE.of(op), index, operand)?;
    }
    Some(())
}

fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (size, operands) = (groups(op, cx, Ids::Some)?, payload(op, cx)?);
    require_operands(op, cx, BROADCAST_TYPES, operands)?;
    results::require_count(op, cx, BROADCAST_COUNT, operands.len())?;
    for (index, operand) in operands.iter().enumerate() {
        results::like(op, cx, BROADCAST_TYPES, index, operand)?;
    }
    let (roots, size) = (op.operands.get(operands.len())?, size.filter(|size| *size > 0)?);
    let outside = roots.const_ints()?.into_iter().find(|root| !(0..size).contains(root))?;
    cx.fail(ROOT_RANGE, roots.span, format!("{roots} holds the root {outside}, but a group has {size} members"))
}
