//! Ops that pad, by a table with a row for each axis.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::elements::{self, SAME_ELEMENT};
use super::{RESULT_SHAPE, change};
use crate::shared::operands::unknown_sizes;
use crate::shared::reverse;
use crate::shared::window::padded;

rules::constraints! {
    /// The padding has a row for each axis of the input, with the amounts before and after it.
    TABLE = "Circle.pad/table", Error;
    /// No amount is negative, and a mirror has as many elements to reflect.
    AMOUNT = "Circle.pad/amount", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["pad", "padv2"], |op, cx| pad(op, cx, true));
    dialect.rule(&["mirror_pad"], |op, cx| pad(op, cx, false));
}

/// The rank that the padding is for.
fn require_table(cx: &mut Cx<'_>, is_verified: bool, input: &Value, padding: &Value) -> Option<usize> {
    const MOST_ROWS: i64 = 5;
    let (rows, is_static) = (padding.dim(0), is_verified && padding.ty.has_static_shape());
    cx.require_rank(TABLE.warning(), padding, 2)?;
    if let Some(rank) = input.rank() {
        cx.require(TABLE.error_if(is_static), !rows.differs(rank as i64), padding.at(), || {
            format!("{input} has rank {rank}, so the padding must have {}, not {rows}", counted(rank, "row"))
        })?;
    }
    cx.require(TABLE, !is_verified || !rows.exceeds(MOST_ROWS), padding.at(), || {
        format!("the padding may have {MOST_ROWS} rows at most, not {rows}")
    })?;
    cx.require(TABLE.warning(), !padding.dim(1).differs(2), padding.at(), || {
        format!("the padding must have 2 columns, for before and after, not {}", padding.dim(1))
    })?;
    input.rank().or_else(|| Some(padding.ints()?.len() / 2))
}

fn require_amount(op: &Op<'_>, cx: &mut Cx<'_>, axis: usize, side: &str, amount: &Dim) -> Option<()> {
    let [input, padding] = op.operands.first_chunk()?;
    cx.require(AMOUNT, !amount.is_below(0), padding.span, || {
        format!("the amount {side} axis {axis} is {amount}, which is negative")
    })?;
    let Some(mode) = op.case("mode").filter(|_| op.name == "Circle.mirror_pad") else { return Some(()) };
    let most = input.dim(axis) - i64::from(mode == "REFLECT");
    cx.require(AMOUNT, amount.is(0) || !amount.exceeds(&most), padding.span, || {
        format!("the amount {side} axis {axis} is {amount}, but {mode} can mirror {most} elements at most")
    })
}

fn pad(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool) -> Option<()> {
    let [input, padding] = op.operands.first_chunk()?;
    cx.same_element(SAME_ELEMENT, [input].into_iter().chain(op.operands.get(2)))?;
    elements::keep(op, cx, is_verified, input);
    let rank = require_table(cx, is_verified, input, padding)?;
    let amounts =
        padding.ints().filter(|ints| ints.len() == 2 * rank).map_or_else(|| unknown_sizes(2 * rank), Into::into);
    for (index, (amount, side)) in amounts.iter().zip(["before", "after"].iter().cycle()).enumerate() {
        require_amount(op, cx, index / 2, side, amount)?;
    }
    let size = |(axis, pair): (usize, &[Dim])| padded(&input.dim(axis), &pair[0], &pair[1]);
    cx.result_shape(RESULT_SHAPE.warning(), 0, amounts.chunks_exact(2).enumerate().map(size)).or_fix(change(
        op,
        padding,
        "the padding",
        || reverse::padding(op, input, &amounts),
    ));
    Some(())
}
