//! Ops that work element by element or keep the shape of their input, beyond those that Circle has.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op};

use super::{AXIS, OPERAND_SHAPE, RESULT_SHAPE};
use crate::kernels::codes::{RESULT_ELEMENT, SAME_ELEMENT};
use crate::kernels::elementwise::{arithmetic, comparison, keep_shape, mixed, unary, uniform};
use crate::kernels::{elements, syntax};
use crate::shared::axes;
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, require_shape, require_size};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.syntax(&["floor_div", "logical_and", "logical_or", "squared_difference"], syntax::binary);
    dialect.syntax(&["greater_equal", "less", "less_equal", "not_equal"], syntax::binary);
    dialect.rule(&["abs", "elu", "gelu", "l2_normalization", "relu_0_to_1", "relu_n1_to_1"], unary);
    dialect.rule(&["greater_equal", "less", "less_equal", "not_equal"], comparison);
    dialect.rule(&["bitwise_xor", "logical_and", "logical_or", "right_shift"], |op, cx| mixed(op, cx).map(drop));
    dialect.rule(&["squared_difference"], |op, cx| uniform(op, cx).map(drop));
    dialect.rule(&["floor_div"], |op, cx| arithmetic(uniform(op, cx)?, op, cx, |a, b| a.floor_div(b)));
    dialect.rule(&["complex_abs", "imag", "real"], complex_part);
    dialect.rule(&["atan2", "logical_not", "sign", "zeros_like"], same_type);
    dialect.rule(&["add_n"], add_n);
    dialect.rule(&["bitcast"], bitcast);
    dialect.rule(&["reverse_v2"], reverse);
    dialect.rule(&["reverse_sequence"], reverse_sequence);
    dialect.rule(&["rfft2d"], fourier);
}

/// The verifier infers the result, so it admits no other spelling of the type, not even one with a `?`.
fn same_type(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_type(RESULT_SHAPE.error_if(true), 0, &op.operands.first()?.ty);
    keep_shape(op, cx)
}

fn complex_part(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keep_shape(op, cx);
    cx.result_element(RESULT_ELEMENT.tfl.warning(), 0, op.operands.first()?.element().complex_part()?);
    Some(())
}

fn add_n(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    elements::agree(op, cx, SAME_ELEMENT.tfl.warning(), &op.operands)?;
    elements::keep(op, cx, op.operands.first()?);
    let shape = cx.same_shape(OPERAND_SHAPE, &op.operands)?;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

/// A last axis holds the narrow elements that make up a wide one.
fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    let (from, to) = (i64::from(input.element().bit_width()?), i64::from(result.element().bit_width()?));
    let is_static = input.ty.has_static_shape();
    let divides = from.max(to).checked_rem(from.min(to))? == 0;
    cx.require(RESULT_ELEMENT.tfl.error_if(is_static), divides, result.at(), || {
        format!("one of the widths {from} and {to} must be a multiple of the other")
    })?;
    let mut shape = named_shape(input)?;
    if from > to {
        shape.push(Dim::from(from / to).named(format_args!("{from} bits / {to} bits")));
    } else if from < to {
        rank_within(cx, OPERAND_SHAPE.error_if(is_static), input, 1..=ANY_RANK)?;
        let parts = Dim::from(to / from).named(format_args!("{to} bits / {from} bits"));
        let last = shape.pop()?;
        let is_verified = is_static && last.modulo(&parts).differs(0);
        require_size(cx, OPERAND_SHAPE.error_if(is_verified), input, shape.len(), &parts)?;
    }
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn reverse(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, list] = op.operands.first_chunk()?;
    unary(op, cx)?;
    axes::distinct_wrapped(cx, AXIS, &list.const_ints()?, input.rank()?, list.span).map(drop)
}

fn reverse_sequence(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, lengths] = op.operands.first_chunk()?;
    unary(op, cx)?;
    let (batch, sequence) = (op.int("batch_dim")?, op.int("seq_dim")?);
    let named = axes::distinct_wrapped(cx, AXIS, &[batch, sequence], input.rank()?, op.attr_span("seq_dim"))?;
    require_size(cx, OPERAND_SHAPE, lengths, 0, &input.dim(*named.first()?).named("batch")).map(drop)
}

/// The spectrum of real numbers is symmetric, so the last axis holds half of it.
fn fourier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, lengths] = op.operands.first_chunk()?;
    rank_within(cx, OPERAND_SHAPE, input, 2..=ANY_RANK)?;
    require_shape(cx, OPERAND_SHAPE, Some(lengths), &[Dim::from(2).named("height and width")])?;
    let [height, width]: [Dim; 2] = lengths.ints().and_then(|ints| ints.try_into().ok()).unwrap_or_default();
    let mut shape: Shape = named_shape(input)?;
    shape.truncate(shape.len() - 2);
    shape.extend([height.named("fft_length"), width.named("fft_length").floor_div(2) + 1]);
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}
