//! `tosa.pad`

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::lists::List;
use super::releases::is_current;
use super::{declared_size, elements, has_ranked_result};
use crate::shared::reverse;
use crate::shared::window::padded;

rules::constraints! {
    /// The padding has two amounts for each axis of the input: one before it and one after.
    AMOUNT_COUNT = "tosa.pad/amount-count", Error;
    /// No amount is negative, but for -1, which stands for one that is not known.
    AMOUNT = "tosa.pad/amount", Error;
    /// Each axis of the result is that of the input plus its two amounts.
    RESULT_SHAPE = "tosa.pad/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["pad"], pad);
}

fn pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, padding] = op.operands.first_chunk()?;
    let is_current = is_current(cx);
    elements::pass_on(op, cx, input);
    if let Some(fill) = op.operands.get(2) {
        elements::require_single(cx, fill)?;
        elements::require_same(cx, input, fill)?;
    }
    let amounts = List::of(op, 1, "padding");
    let rank = input.rank().or_else(|| Some(amounts.as_ref()?.values.len() / 2))?;
    let is_verified = input.rank().is_some() && has_ranked_result(op);
    let is_counted = is_current || require_table(cx, padding, rank).is_some();
    let amounts =
        amounts.filter(|_| is_counted).and_then(|amounts| checked(cx, amounts, rank, is_current && is_verified));
    let constraint = RESULT_SHAPE.error_if(is_verified);
    let Some(amounts) = amounts else {
        cx.result_shape(constraint, 0, vec![Dim::UNKNOWN; rank]);
        return None;
    };
    let size = |(axis, pair): (usize, &[Dim])| {
        // Against static sizes, the verifier takes -1 for the number.
        let is_static = declared_size(op, axis).is_some() && input.dim(axis).value().is_some();
        let amount =
            |amount: &Dim| if amount.is(-1) && is_current && !is_static { Dim::UNKNOWN } else { amount.clone() };
        padded(&input.dim(axis), amount(&pair[0]), amount(&pair[1]))
    };
    cx.result_shape(constraint, 0, amounts.values.chunks_exact(2).enumerate().map(size))
        .unverified_axes(0..if is_current { 0 } else { rank })
        .or_fix(amounts.change(op, "the padding", || reverse::padding(op, input, &amounts.values)));
    Some(())
}

/// LLVM 19 takes the amounts as a table with a row for each axis.
fn require_table(cx: &mut Cx<'_>, padding: &Value, rank: usize) -> Option<()> {
    let message = || format!("the padding of rank {rank} must have the shape {rank}x2, but is {}", padding.best_type());
    cx.require(AMOUNT_COUNT, padding.rank().is_none_or(|own| own == 2), padding.at(), message)?;
    let fits = !padding.dim(0).differs(rank as i64) && !padding.dim(1).differs(2);
    cx.require(AMOUNT_COUNT.warning(), fits, padding.at(), message)
}

fn checked<'a>(cx: &mut Cx<'_>, amounts: List<'a>, rank: usize, is_verified: bool) -> Option<List<'a>> {
    if amounts.values.len() != 2 * rank {
        let count = counted(amounts.values.len(), "amount");
        let message = format!("the padding has {count}, but an input of rank {rank} needs {}", 2 * rank);
        return amounts.fail(cx, AMOUNT_COUNT.error_if(is_verified), message);
    }
    if let Some(index) = amounts.values.iter().position(|amount| amount.is_below(-1)) {
        let side = if index % 2 == 0 { "before" } else { "after" };
        let message = format!("the amount {side} axis {} is {}, which is negative", index / 2, amounts.values[index]);
        return amounts.fail(cx, AMOUNT.error_if(is_verified), message);
    }
    Some(amounts)
}
