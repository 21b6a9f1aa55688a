//! Ops that join, repeat or reorder the elements of tensors.

use ir::{Dim, Shape};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op};

use super::elements::{self, RESULT_ELEMENT};
use super::lists::List;
use super::reductions::{AXIS, axis_of};
use super::releases::is_current;
use super::{has_ranked_result, ranks};
use crate::shared::{axes, reverse};

rules::constraints! {
    /// There is an operand, and all have one rank and agree in size on every axis but `axis`.
    CONCAT_OPERANDS = "tosa.concat/operands", Error;
    /// On `axis` the result has the sum of the operands' sizes, and elsewhere their common size.
    CONCAT_RESULT = "tosa.concat/result-shape", Error;
    /// `multiples` has an entry for each axis of the input, which is positive, or -1 where it is not known.
    MULTIPLES = "tosa.tile/multiples", Error;
    /// Each axis of the result is that of the input times its multiple.
    TILE_RESULT = "tosa.tile/result-shape", Error;
    /// `perms` names each axis of the input once.
    PERMUTATION = "tosa.transpose/perms", Error;
    /// Axis `i` of the result is axis `perms[i]` of the input.
    TRANSPOSE_RESULT = "tosa.transpose/result-shape", Error;
    /// The result has the shape of the input.
    REVERSE_RESULT = "tosa.reverse/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["concat"], concat);
    dialect.rule(&["tile"], tile);
    dialect.rule(&["transpose"], transpose);
    dialect.rule(&["reverse"], reverse);
}

fn concat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Some(first) = op.operands.first() else { return cx.fail(CONCAT_OPERANDS, op.span, "there is nothing to join") };
    let is_current = is_current(cx);
    op.operands.iter().try_for_each(|other| elements::require_same(cx, first, other))?;
    cx.result_element(RESULT_ELEMENT, 0, first.element());
    let ranked = op.operands.iter().find(|value| value.rank().is_some())?;
    let axis = axis_of(op, cx, AXIS.error_if(is_current), ranked)?;
    let shape = axes::concat(cx, CONCAT_OPERANDS, &op.operands, axis)?;
    cx.result_shape(CONCAT_RESULT, 0, shape);
    Some(())
}

fn tile(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::pass_on(op, cx, input);
    let multiples = List::of(op, 1, "multiples")?;
    let rank = input.rank().unwrap_or(multiples.values.len());
    multiples.require_rank(cx, MULTIPLES, rank)?;
    if let Some(low) = multiples.values.iter().find(|multiple| multiple.is(0) || multiple.is_below(-1)) {
        let constraint = MULTIPLES.error_if(is_current(cx));
        multiples.fail::<()>(cx, constraint, format!("each multiple must be positive or -1, not {low}"));
    }
    let size = |(axis, multiple): (usize, &Dim)| match multiple.at_least(0) {
        true => input.dim(axis).named("input") * multiple.named("multiple"),
        false => Dim::UNKNOWN,
    };
    cx.result_shape(TILE_RESULT, 0, multiples.values.iter().enumerate().map(size))
        .unverified_axes(0..rank)
        .or_fix(multiples.change(op, "the multiples", || reverse::multiples(op, input, &multiples.values)));
    Some(())
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, is_current) = (op.operands.first()?, is_current(cx));
    if is_current {
        cx.result_element(RESULT_ELEMENT, 0, input.element());
    } else {
        elements::keep(op, cx, false, input);
        ranks::require(cx, 1, op.operands.get(1))?;
    }
    let perms = List::of(op, 1, "perms");
    let rank = input.rank().or_else(|| Some(perms.as_ref()?.values.len()))?;
    let mut shape = Shape::from_elem(Dim::UNKNOWN, rank);
    if let Some(perms) = perms {
        perms.require_rank(cx, PERMUTATION, rank)?;
        if let Some(order) = perms.values.iter().map(Dim::value).collect::<Option<Vec<_>>>() {
            // LLVM 19 looks only for repeats.
            let constraint = PERMUTATION.error_if(is_current || !order.iter().all_unique());
            let input_shape = input.shape().unwrap_or_else(|| shape.clone());
            shape = axes::permute(cx, constraint, &input_shape, &order, perms.at, "`perms`").unwrap_or(shape);
        }
    }
    cx.result_shape(TRANSPOSE_RESULT, 0, shape).unverified_axes(0..if is_current { 0 } else { rank });
    Some(())
}

fn reverse(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::pass_on(op, cx, input);
    if input.rank().is_none() && has_ranked_result(op) {
        axis_of(op, cx, AXIS, op.result()?)?;
    } else if input.rank() != Some(0) || op.int("axis") != Some(0) {
        axis_of(op, cx, AXIS, input)?;
    }
    let shape = input.shape()?;
    cx.result_shape(REVERSE_RESULT, 0, shape.iter().map(|size| size.named("input"))).unverified_axes(0..shape.len());
    Some(())
}
