//! Ops that give the elements of a vector another shape.

use ir::{Dim, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op};

use super::{Axis, axes_of, vector_of};
use crate::shared::{axes, reshape};

rules::constraints! {
    /// The axes of the source are the last ones of the result, and each has its size or is 1.
    BROADCAST = "vector.broadcast/shape", Error;
    /// A transpose reorders all the axes of its vector.
    TRANSPOSE = "vector.transpose/permutation", Error;
    /// A shape cast keeps the elements, and a bit cast keeps the bits of the last axis.
    CAST = "vector/cast", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["broadcast"], broadcast);
    dialect.rule(&["transpose"], transpose);
    dialect.rule(&["shape_cast"], shape_cast);
    dialect.rule(&["bitcast"], bitcast);
    dialect.rule(&["interleave"], |op, cx| rescale_last_axis(op, cx, 2, 1));
    dialect.rule(&["deinterleave"], |op, cx| rescale_last_axis(op, cx, 1, 2));
}

fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    cx.result_element(BROADCAST, 0, source.element());
    let (from, to) = (axes_of(&source.ty)?, axes_of(&result.ty)?);
    let message = || format!("{source} has rank {}, so the result cannot have rank {}", from.len(), to.len());
    let added = to.len().checked_sub(from.len()).or_else(|| cx.fail(BROADCAST, result.at(), message()))?;
    let stretches = Axis { size: 1, is_scalable: false };
    let axis = (0..from.len()).find(|&axis| from[axis] != to[added + axis] && from[axis] != stretches)?;
    let message = format!("axis {axis} of {source} is {}, which does not stretch to {}", from[axis], to[added + axis]);
    cx.fail(BROADCAST, result.at(), message)
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, order) = (op.operands.first()?, op.ints("permutation")?);
    let shape = axes::permute(cx, TRANSPOSE, &source.shape()?, &order, op.attr_span("permutation"), "the permutation")?;
    let own = axes_of(&source.ty)?;
    cx.result_shape(TRANSPOSE, 0, shape);
    cx.result_element(TRANSPOSE, 0, source.element());
    // The verifier does not look at which axes are scalable.
    cx.result_type(
        TRANSPOSE.warning(),
        0,
        &vector_of(&order.iter().map(|&axis| own[axis as usize]).collect_vec(), source.element()),
    );
    Some(())
}

fn shape_cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    cx.result_element(CAST, 0, source.element());
    reshape::same_count(cx, CAST, &source.ty.shape()?, &result.ty.shape()?, result.at())?;
    let (from, to) = (source.ty.shaped()?.scalable.count_ones(), result.ty.shaped()?.scalable.count_ones());
    cx.require(CAST, from == to, result.at(), || format!("the number of scalable axes must stay {from}, but is {to}"))
}

fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    let widths = |index: u32| {
        let width = |ty: &Type| if ty.is_index() { Some(index) } else { ty.bit_width() }.map(i64::from);
        width(source.element()).zip(width(result.element()))
    };
    let (mut shape, (from, to)) = (source.ty.shape()?, widths(64)?);
    // The data layout of a module may give an index 32 bits.
    let (narrow, declared) = (widths(32)?, result.ty.shape()?);
    let bits_in = |shape: &[Dim], width: i64| shape.last().map_or(Dim::from(1), Dim::clone) * Dim::from(width);
    let may_fit = narrow != (from, to) && !bits_in(&shape, narrow.0).differs(bits_in(&declared, narrow.1));
    let constraint = CAST.error_if(!may_fit);
    let bits = shape.last().map_or(Dim::from(1), |last| last.named("elements")) * Dim::from(from).named("bits");
    let is_whole = if shape.is_empty() { from == to } else { !bits.modulo(to).differs(0) };
    cx.require(constraint, is_whole, result.at(), || {
        format!("the {bits} bits of the last axis do not make up {}", result.element())
    })?;
    *shape.last_mut()? = bits.floor_div(Dim::from(to).named("bits"));
    cx.result_shape(constraint, 0, shape);
    Some(())
}

fn rescale_last_axis(op: &Op<'_>, cx: &mut Cx<'_>, times: i64, parts: i64) -> Option<()> {
    let source = op.operands.first()?;
    let mut axes = axes_of(&source.ty)?;
    let last = axes.pop().unwrap_or(Axis { size: 1, is_scalable: false });
    cx.require(CAST, last.size % parts == 0, source.at(), || {
        format!("the last axis of {source} is {last}, which is odd")
    })?;
    axes.push(Axis { size: last.size.checked_mul(times)? / parts, ..last });
    for index in 0..op.results.len() {
        cx.result_type(CAST, index, &vector_of(&axes, source.element()));
    }
    Some(())
}
