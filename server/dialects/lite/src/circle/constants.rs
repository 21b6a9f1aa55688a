//! Constants, and ops whose meaning lies outside the dialect.

use ir::{Attr, Dim};
use reader::Behaviour;
use rules::{Cx, Op, codes};

use super::elements::{self, RESULT_ELEMENT, SAME_ELEMENT};
use super::{OPERAND_VALUE, RESULT_SHAPE};
use crate::shared::operands::named_shape;
use crate::shared::range;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["pseudo_const"], constant);
    dialect.rule(&["range"], range);
    dialect.rule(&["shape"], shape);
    dialect.rule(&["custom"], custom);
}

/// Folding may leave a constant with another rank or width than its value has.
fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (value, result) = (op.attr("value")?, op.result()?);
    let ty = value.ty()?;
    cx.result_constant(0, value);
    if ty.element().int_width().is_none() || result.element().is_float() {
        cx.result_element(RESULT_ELEMENT.warning(), 0, ty.element());
    }
    if ty.rank() == result.ty.rank() || ty.element_count() != result.ty.element_count() {
        cx.result_shape(RESULT_SHAPE.warning(), 0, ty.shape()?);
    }
    Some(())
}

fn range(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let bounds = op.operands.first_chunk()?;
    cx.same_element(SAME_ELEMENT, bounds)?;
    elements::keep(op, cx, true, &bounds[0]);
    range::range(cx, [OPERAND_VALUE.warning(), RESULT_SHAPE.warning()], bounds)
}

fn shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    let rank = Dim::from(input.rank().map(|rank| rank as i64));
    cx.result_shape(RESULT_SHAPE.warning(), 0, [rank.named(format_args!("rank of {input}"))]);
    cx.result_ints(0, input.shape()?);
    Some(())
}

fn custom(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(Attr::Dialect(option)) = op.attr("custom_option")
        && let Some((_, bytes)) = option.body.split_once('"')
    {
        cx.require(codes::ATTRIBUTE, bytes.starts_with("0x"), op.attr_span("custom_option"), || {
            "the bytes of `custom_option` must begin with 0x".to_owned()
        })?;
    }
    let input = op.operands.first().filter(|_| op.case("custom_code") == Some("Erf"))?;
    cx.result_shape(RESULT_SHAPE.warning(), 0, named_shape(input)?);
    Some(())
}
