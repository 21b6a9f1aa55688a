//! Padding at the edges and between elements.

use ir::{Dim, Shape};
use itertools::izip;
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety, Value};

use super::codes::numbered;
use super::lists::{self, List};
use super::{bounds, results};
use crate::shared::window;

numbered! {
    /// The operand, the padding value and the result have one element type.
    ELEMENT = ["pad/c1", "dynamic_pad/c1"], Error;
    /// The low, high and interior padding each have an amount for every axis.
    AMOUNT_COUNT = ["pad/c2", "dynamic_pad/c2"], Error;
    /// Interior padding is not negative.
    INTERIOR = ["pad/c3", "dynamic_pad/c3"], Error;
    /// Each size of the result is that of the operand, both edges, and the interior padding of each gap.
    SHAPE = ["pad/c4", "dynamic_pad/c4"], Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["pad"], pad);
    dialect.rule(&["dynamic_pad"], dynamic_pad);
}

/// The low, the high and the interior amounts.
type Amounts = [Vec<Dim>; 3];

fn padded(shape: &[Dim], [low, high, interior]: &Amounts) -> Shape {
    let size = |(size, low, high, interior): (&Dim, &Dim, &Dim, &Dim)| match window::padded(size, low, high) {
        edged if interior.is(0) => edged,
        edged => edged + (size - 1).max(0).named("gaps") * interior.named("interior"),
    };
    izip!(shape, low, high, interior).map(size).collect()
}

/// The high padding that gives the declared result.
fn high_for_result(op: &Op<'_>, shape: &[Dim], high: &[Dim]) -> Option<Vec<i64>> {
    let declared = op.result()?.ty.sizes().filter(|sizes| ir::is_explaining() && sizes.len() == shape.len())?;
    let amount = |(declared, size, high): (&Option<i64>, &Dim, &Dim)| match declared.zip(size.value()) {
        Some((declared, size)) => (high + declared - size).value(),
        None => high.value(),
    };
    let amounts: Vec<_> = izip!(declared, shape, high).map(amount).collect::<Option<_>>()?;
    amounts.iter().zip(high).any(|(new, old)| !old.is(*new)).then_some(amounts)
}

fn operand_to_pad<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o Value> {
    let both @ [operand, _] = op.operands.first_chunk()?;
    cx.same_element(ELEMENT.of(op), both)?;
    cx.result_element(ELEMENT.of(op), 0, operand.element());
    Some(operand)
}

fn pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let operand = operand_to_pad(op, cx)?;
    let lists =
        [List::of(op, "edge_padding_low")?, List::of(op, "edge_padding_high")?, List::of(op, "interior_padding")?];
    lists.iter().try_for_each(|list| list.require_one_per_axis(cx, AMOUNT_COUNT.of(op), operand))?;
    let [low, high, interior] = &lists;
    interior.require_at_least(cx, INTERIOR.of(op), 0)?;
    let amounts = lists.each_ref().map(|list| list.values.iter().copied().map(Dim::from).collect());
    let shape = padded(&operand.shape()?, &amounts);
    let bounded =
        bounds::of(&operand.ty).and_then(|_| bounds::greatest(&operand.ty)).map(|most| padded(&most, &amounts));
    for sizes in [Some(&shape), bounded.as_ref()].into_iter().flatten() {
        if let Some(axis) = sizes.iter().position(|size| size.is_below(0)) {
            let at = if low.values[axis] < high.values[axis] { low.at } else { high.at };
            return cx.fail(SHAPE.of(op), at, format!("axis {axis} is {}, which is negative", sizes[axis].explained()));
        }
    }
    let fix = high_for_result(op, &shape, &amounts[1]).and_then(|amounts| {
        let title = format!("Change the high padding to {amounts:?}");
        Some(Fix::edit(Safety::Suggestion, title, vec![high.rewritten(op, &amounts)?]))
    });
    if let Some(greatest) = bounded {
        results::at_most(op, cx, SHAPE.of(op), 0, &results::where_open(greatest, &shape))?;
    }
    results::shape(op, cx, SHAPE.of(op), 0, shape).or_fix(fix);
    Some(())
}

fn dynamic_pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, tensors @ [_, high, interior]) = (operand_to_pad(op, cx)?, op.operands.last_chunk()?);
    let amounts = lists::per_axis(cx, AMOUNT_COUNT.of(op), tensors, operand)?;
    if let Some(negative) = amounts[2].iter().find(|amount| amount.is_below(0)) {
        let message = format!("interior padding cannot be negative, but {interior} holds {negative}");
        return cx.fail(INTERIOR.of(op).error_if(interior.constant().is_some()), interior.span, message);
    }
    let shape = padded(&operand.shape()?, &amounts);
    let fix = high_for_result(op, &shape, &amounts[1])
        .and_then(|amounts| Fix::constant(format!("Change the high padding to {amounts:?}"), op, high, amounts));
    let is_verified = tensors.iter().all(|tensor| tensor.constant().is_some())
        && [operand, op.result()?].iter().all(|value| value.ty.has_static_shape());
    results::shape(op, cx, SHAPE.of(op).error_if(is_verified), 0, shape).or_fix(fix);
    Some(())
}
