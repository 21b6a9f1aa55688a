//! Ops that change the element type.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::numbered;
use super::{contents, elements, elementwise, results};

numbered! {
    /// The result has the shape of the operand.
    SHAPE = ["convert/c1", "uniform_quantize/c1", "uniform_dequantize/c1"], Error;
    /// The result expresses the float type that the operand has or expresses.
    QUANTIZED_ELEMENT = "uniform_quantize/c2", Error;
    /// The result has the float type that the operand expresses.
    DEQUANTIZED_ELEMENT = "uniform_dequantize/c2", Error;
    /// The shape stays, but for a last axis that holds the narrow elements which make up a wide one.
    BITCAST_SHAPE = "bitcast_convert/c1", Error;
    /// Operand and result are both complex, or neither is.
    BITCAST_COMPLEX = "bitcast_convert/c2", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["convert"], convert);
    dialect.amend(&["convert"], elementwise::leave_shapes_to_rule);
    dialect.rule(&["uniform_quantize"], quantize);
    dialect.rule(&["uniform_dequantize"], dequantize);
    dialect.rule(&["bitcast_convert"], bitcast);
}

fn convert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    results::shape_of(op, cx, SHAPE.of(op), 0, op.operands.first()?)?;
    contents::elementwise(op, cx)
}

fn quantize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, result) = (op.operands.first()?, op.result()?);
    results::shape_of(op, cx, SHAPE.of(op), 0, operand);
    let own = &result.element().quantized()?.expressed;
    let wanted = operand.element().quantized().map_or(operand.element(), |quantized| &quantized.expressed);
    cx.require(QUANTIZED_ELEMENT, !wanted.is_float() || wanted == own, result.at(), || {
        format!("the result must express {wanted}, as {operand} does, not {own}")
    })
}

fn dequantize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let operand = op.operands.first()?;
    results::shape(op, cx, SHAPE.of(op), 0, operand.shape()?.iter().map(|size| size.named(operand)).collect());
    cx.result_element(DEQUANTIZED_ELEMENT, 0, &operand.element().quantized()?.expressed);
    Some(())
}

fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, result) = (op.operands.first()?, op.result()?);
    let (from, to) = (operand.element(), result.element());
    let widths = (i64::from(from.bit_width()?), i64::from(to.bit_width()?));
    cx.require(BITCAST_COMPLEX, (elements::real(from) == from) == (elements::real(to) == to), result.at(), || {
        format!("{from} cannot be read as {to}: only one of them is complex")
    })?;
    let (narrow, wide) = (widths.0.min(widths.1), widths.0.max(widths.1));
    let has_static_parts = if widths.0 < widths.1 { operand } else { result }.ty.sizes()?.last() != Some(&None);
    cx.require(BITCAST_SHAPE.error_if(has_static_parts), wide.checked_rem(narrow)? == 0, result.at(), || {
        format!("{from} cannot be read as {to}: {wide} bits are no multiple of {narrow}")
    })?;
    let parts = Dim::from(wide).named("bits").floor_div(Dim::from(narrow).named("bits of a part"));
    let mut shape: Shape = operand.shape()?.iter().map(|size| size.named(operand)).collect();
    if widths.0 > widths.1 {
        shape.push(parts);
    } else if widths.0 < widths.1 {
        let Some(last) = shape.pop() else {
            let message = format!("{operand} needs a last axis of size {parts}, to make up each {to}");
            return cx.fail(BITCAST_SHAPE, operand.at(), message);
        };
        cx.same_size(BITCAST_SHAPE, &last, &parts, operand.at(), || format!("the last size and the parts of a {to}"))?;
    }
    // The verifier compares ranks only where the widths differ.
    let is_verified = narrow != wide || result.ty.rank() == operand.rank() || {
        let common = result.ty.sizes()?.iter().zip(&shape);
        common.into_iter().any(|(declared, size)| size.differs(*declared))
    };
    results::shape(op, cx, BITCAST_SHAPE.error_if(is_verified), 0, shape);
    Some(())
}
