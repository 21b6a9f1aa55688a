//! Ops that pad, by a table with a row for each axis.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::codes::{AMOUNT, RESULT_SHAPE, SAME_ELEMENT, TABLE};
use super::{change, elements, mnemonic};
use crate::shared::operands::unknown_sizes;
use crate::shared::reverse;
use crate::shared::window::padded;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["mirror_pad", "pad", "padv2"], pad);
}

/// The rank that the padding is for.
fn require_table(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, padding: &Value) -> Option<usize> {
    const MOST_ROWS: i64 = 5;
    let is_verified = mnemonic(op) != "mirror_pad";
    let (rows, is_static) = (padding.dim(0), is_verified && padding.ty.has_static_shape());
    cx.require_rank(TABLE.of(op).warning(), padding, 2)?;
    if let Some(rank) = input.rank() {
        cx.require(TABLE.of(op).error_if(is_static), !rows.differs(rank as i64), padding.at(), || {
            format!("{input} has rank {rank}, so the padding must have {}, not {rows}", counted(rank, "row"))
        })?;
    }
    cx.require(TABLE.of(op), !is_verified || !rows.exceeds(MOST_ROWS), padding.at(), || {
        format!("the padding may have {MOST_ROWS} rows at most, not {rows}")
    })?;
    cx.require(TABLE.of(op).warning(), !padding.dim(1).differs(2), padding.at(), || {
        format!("the padding must have 2 columns, for before and after, not {}", padding.dim(1))
    })?;
    input.rank().or_else(|| Some(padding.ints()?.len() / 2))
}

fn require_amount(op: &Op<'_>, cx: &mut Cx<'_>, axis: usize, side: &str, amount: &Dim) -> Option<()> {
    let [input, padding] = op.operands.first_chunk()?;
    cx.require(AMOUNT.of(op), !amount.is_below(0), padding.span, || {
        format!("the amount {side} axis {axis} is {amount}, which is negative")
    })?;
    let Some(mode) = op.case("mode").filter(|_| mnemonic(op) == "mirror_pad") else { return Some(()) };
    let most = input.dim(axis) - i64::from(mode == "REFLECT");
    cx.require(AMOUNT.of(op), amount.is(0) || !amount.exceeds(&most), padding.span, || {
        format!("the amount {side} axis {axis} is {amount}, but {mode} can mirror {most} elements at most")
    })
}

fn pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, padding] = op.operands.first_chunk()?;
    elements::agree(op, cx, SAME_ELEMENT.of(op), [input].into_iter().chain(op.operands.get(2)))?;
    elements::keep(op, cx, input);
    let rank = require_table(op, cx, input, padding)?;
    let amounts =
        padding.ints().filter(|ints| ints.len() == 2 * rank).map_or_else(|| unknown_sizes(2 * rank), Into::into);
    for (index, (amount, side)) in amounts.iter().zip(["before", "after"].iter().cycle()).enumerate() {
        require_amount(op, cx, index / 2, side, amount)?;
    }
    let size = |(axis, pair): (usize, &[Dim])| padded(&input.dim(axis), &pair[0], &pair[1]);
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, amounts.chunks_exact(2).enumerate().map(size)).or_fix(change(
        op,
        padding,
        "the padding",
        || reverse::padding(op, input, &amounts),
    ));
    Some(())
}
