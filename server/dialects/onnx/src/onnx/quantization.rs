use reader::Behaviour;
use rules::{Cx, Op};

use super::attributes::axis;
use super::operands::{given, keeps_element, keeps_shape, optional_result};
use super::{AXIS, ELEMENT_TYPES, OPERAND_SHAPE, OPERAND_VALUE};
use crate::shared::operands::{rank_within, require_size};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["QuantizeLinear"], quantize);
    dialect.rule(&["DequantizeLinear"], dequantize);
    dialect.rule(&["DynamicQuantizeLinear"], dynamic_quantize);
}

/// The scale and the zero point are each one number, or one for each element along `axis`.
fn check_parameters(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool) -> Option<()> {
    let (input, parameters) = op.operands.split_first()?;
    let constraint = OPERAND_SHAPE.error_if(is_verified);
    keeps_shape(cx, input);
    parameters.iter().try_for_each(|parameter| rank_within(cx, constraint, parameter, 0..=1))?;
    let lists = parameters.iter().filter(|parameter| parameter.dim(0).differs(1));
    let count = cx.same_shape(constraint, lists.clone())?.pop()?;
    let axis = axis(op, cx, AXIS.error_if(is_verified), input.rank()?)?;
    let first = lists.clone().next()?;
    require_size(cx, constraint, first, 0, &input.dim(axis).named(format_args!("axis {axis} of {input}")))?;
    let single = parameters.iter().find(|parameter| parameter.element_count().is(1))?;
    cx.fail(OPERAND_SHAPE.warning(), single.at(), format!("{single} is one number, but {first} has {count}"))
}

fn quantize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keeps_element(op, cx, given(op, "y_zero_point"));
    // Since opset 21 there may be a scale for each block.
    if op.flag("block_size") { keeps_shape(cx, op.operand("x")?) } else { check_parameters(op, cx, false) }
}

fn dequantize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, zero_point) = (op.operand("x")?, given(op, "x_zero_point"));
    keeps_element(op, cx, op.operand("x_scale"));
    cx.same_element(ELEMENT_TYPES, [input].into_iter().chain(zero_point));
    check_parameters(op, cx, true);
    let zero_point = zero_point.filter(|zero_point| zero_point.element().is_int(32))?;
    let offset = zero_point.const_ints()?.into_iter().find(|offset| *offset != 0)?;
    cx.fail(OPERAND_VALUE, zero_point.span, format!("the zero point of i32 data must be 0, not {offset}"))
}

fn dynamic_quantize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    (1..3).for_each(|index| optional_result(op, cx, index, Some(&[]), None));
    keeps_shape(cx, op.operand("x")?)
}
