//! Ops that say what they do to axes by a list, not by maps.

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::{Cx, Fix, Op, Safety, Severity, Value, counted};

use super::operands::{groups, require_one_container};
use super::{AXES, ELEMENT, OPERANDS, RESULT, SHAPE, body, short_body};
use crate::shared::axes;
use crate::shared::destination::{fail_with_type, require_shape, tie_results};

/// Demands that each axis of `target` for which `sources` names an axis of `source` be declared with the same size,
/// `?` for `?`. Returns all that is known of the shape of `target`.
fn copy_axes(cx: &mut Cx<'_>, source: &Value, target: &Value, sources: &[Option<usize>]) -> Option<Shape> {
    let size = |(axis, from): (usize, &Option<usize>)| match *from {
        Some(from) => source.dim(from).named(format_args!("{source} axis {from}")),
        None => target.dim(axis),
    };
    let (sizes, own) = (source.ty.sizes()?, target.ty.sizes()?);
    let declared = |axis: usize| *sources[axis].map_or(own.get(axis), |from| sizes.get(from))?;
    let right_type = || target.ty.with_sizes(Some((0..sources.len()).map(declared).collect()));
    if own.len() != sources.len() {
        let reason = format!("the rank is {}, not {}", sources.len(), own.len());
        return fail_with_type(cx, SHAPE, target, None, &reason, right_type());
    }
    if let Some(axis) = (0..own.len()).find(|&axis| declared(axis) != own[axis]) {
        let (from, size, own) = (sources[axis]?, Dim::from(declared(axis)), Dim::from(own[axis]));
        let reason = format!("axis {axis} is {size} ({source} axis {from}), not {own}");
        return fail_with_type(cx, SHAPE, target, Some(axis), &reason, right_type());
    }
    require_shape(cx, SHAPE, target, &sources.iter().enumerate().map(size).collect::<Shape>())
}

fn copy_shape(cx: &mut Cx<'_>, source: &Value, target: &Value) -> Option<Shape> {
    copy_axes(cx, source, target, &(0..source.ty.rank()?).map(Some).collect_vec())
}

fn finish(op: &Op<'_>, cx: &mut Cx<'_>, passed: &[Value], shape: Option<Shape>) -> Option<()> {
    require_one_container(op, cx)?;
    body::check(op, cx, passed);
    tie_results(op, cx, RESULT, groups(op).1, |_, output| shape.clone().or_else(|| output.shape()))
}

pub(super) fn map(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, [init]) = groups(op) else { return None };
    let shape = inputs.first().and_then(|first| copy_shape(cx, first, init));
    for (first, other) in inputs.iter().tuple_windows() {
        copy_shape(cx, first, other);
    }
    short_body::check(op, cx, inputs.iter(), init);
    // Before LLVM 22 the body took no element of the output.
    let is_old = op.region(0).is_some_and(|body| body.args.len() == inputs.len());
    finish(op, cx, if is_old { inputs } else { &op.operands }, shape)
}

pub(super) fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, inits) = groups(op);
    cx.require(OPERANDS, inputs.len() == inits.len() && !inputs.is_empty(), op.span, || {
        format!("linalg.reduce takes an output for each input, not {} for {}", inits.len(), inputs.len())
    })?;
    let (listed, at, rank) = (op.ints("dimensions")?, op.attr_span("dimensions"), inputs[0].ty.rank()?);
    let reduced = axes::distinct(cx, AXES, &listed, rank, at, "`dimensions`")?;
    cx.require(AXES, reduced.is_sorted(), at, || "`dimensions` must be in increasing order".to_owned())?;
    for input in &inputs[1..] {
        copy_shape(cx, &inputs[0], input)?;
    }
    short_body::check(op, cx, inits.iter().chain(inputs), &inits[0]);
    let kept = (0..rank).filter(|axis| !reduced.contains(axis)).map(Some).collect_vec();
    let shapes = inits.iter().map(|init| copy_axes(cx, &inputs[0], init, &kept)).collect_vec();
    finish(op, cx, &op.operands, shapes.into_iter().next().flatten())
}

/// Moves the elements of the one input to the one output.
fn rearrange(op: &Op<'_>, cx: &mut Cx<'_>, sources: &[Option<usize>]) -> Option<()> {
    let [input, init] = op.operands.as_slice() else { return None };
    let shape = copy_axes(cx, input, init, sources);
    if cx.last_finding().is_some_and(|finding| finding.severity == Severity::Error) {
        cx.offer(other_permutation(op, input, init));
    }
    // The generic form writes the body out, and that may convert.
    if !op.is_generic {
        cx.same_element(ELEMENT, [input, init])?;
    }
    finish(op, cx, &op.operands, shape)
}

pub(super) fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (order, at, input) = (op.ints("permutation")?, op.attr_span("permutation"), op.operands.first()?);
    axes::permute(cx, AXES, &input.shape()?, &order, at, "`permutation`")?;
    rearrange(op, cx, &order.into_iter().map(|axis| Some(axis as usize)).collect_vec())
}

/// The one permutation that gives the declared output, as a fix.
fn other_permutation(op: &Op<'_>, input: &Value, init: &Value) -> Option<Fix> {
    let (from, to) = (input.ty.sizes()?, init.ty.sizes()?);
    let source = |size| from.iter().positions(|own| own == size).exactly_one().ok();
    let order: Vec<_> = to.iter().map(source).collect::<Option<_>>()?;
    (op.name == "linalg.transpose" && order.len() == from.len() && order.iter().all_unique()).then_some(())?;
    let order = order.iter().join(", ");
    let text = if op.is_generic { format!("array<i64: {order}>") } else { format!("[{order}]") };
    let edits = vec![(op.written("permutation")?.span, text)];
    Some(Fix::edit(Safety::Suggestion, format!("Change the permutation to [{order}]"), edits))
}

pub(super) fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, init] = op.operands.as_slice() else { return None };
    let (listed, at) = (op.ints("dimensions")?, op.attr_span("dimensions"));
    let (from, to) = (input.ty.rank()?, init.ty.rank()?);
    cx.require(AXES, from + listed.len() == to, at, || {
        format!("{input} has rank {from} and this adds {}, but {init} has rank {to}", counted(listed.len(), "axis"))
    })?;
    let added = axes::distinct(cx, AXES, &listed, to, at, "`dimensions`")?;
    let mut own = 0..from;
    rearrange(op, cx, &(0..to).map(|axis| if added.contains(&axis) { None } else { own.next() }).collect_vec())
}

pub(super) fn softmax(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, output] = op.operands.as_slice() else { return None };
    cx.same_element(ELEMENT, [input, output])?;
    if let Some(unranked) =
        op.operands.iter().find(|operand| operand.ty.shaped().is_some() && operand.ty.rank().is_none())
    {
        return cx.fail(SHAPE, unranked.at(), format!("{unranked} must have a rank"));
    }
    let mut shape = input.shape();
    if let Some(own) = &shape {
        axes::axis(cx, AXES, op.int("dimension")?, own.len(), op.attr_span("dimension"), "`dimension`")?;
        shape = require_shape(cx, SHAPE, output, &own.iter().map(|size| size.named(input)).collect::<Shape>());
    }
    tie_results(op, cx, RESULT, op.operands_of("output"), |_, output| shape.clone().or_else(|| output.shape()))
}
