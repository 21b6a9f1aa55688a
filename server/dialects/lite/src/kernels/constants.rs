//! Constants, ranges and shapes.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::{OPERAND_VALUE, RESULT_ELEMENT, RESULT_SHAPE, SAME_ELEMENT};
use super::elements;
use crate::shared::range;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["pseudo_const"], constant);
    dialect.rule(&["range"], range);
    dialect.rule(&["shape"], shape);
}

/// Folding may leave a constant with another rank or width than its value has.
pub(crate) fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (value, result) = (op.attr("value")?, op.result()?);
    let ty = value.ty()?;
    cx.result_constant(0, value);
    let is_stored = result.element().dialect_name().is_some();
    if !is_stored && (ty.element().int_width().is_none() || result.element().is_float()) {
        cx.result_element(RESULT_ELEMENT.of(op).warning(), 0, ty.element());
    }
    if ty.rank() == result.ty.rank() || ty.element_count() != result.ty.element_count() {
        cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, ty.shape()?);
    }
    Some(())
}

fn range(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let bounds = op.operands.first_chunk()?;
    elements::agree(op, cx, SAME_ELEMENT.of(op), bounds)?;
    elements::keep(op, cx, &bounds[0]);
    range::range(cx, [OPERAND_VALUE.of(op).warning(), RESULT_SHAPE.of(op).warning()], bounds)
}

fn shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    let rank = Dim::from(input.rank().map(|rank| rank as i64));
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, [rank.named(format_args!("rank of {input}"))]);
    cx.result_ints(0, input.shape()?);
    Some(())
}
