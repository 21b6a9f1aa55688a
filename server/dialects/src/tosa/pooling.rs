//! Pools.

use ir::Shape;
use sema::{Behaviour, Cx, Op, Value};

use super::elements::{self, stored};
use super::releases::is_current;
use super::{NHWC, ranks, windows};
use crate::shared::window::Window;

sema::constraints! {
    /// The result has the batch and the channels of the input, and a size for each position of the kernel.
    RESULT_SHAPE = "tosa.pool/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["avg_pool2d"], average);
    dialect.rule(&["max_pool2d"], maximum);
}

fn maximum(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::pass_on(op, cx, input);
    pool(op, cx, input)
}

fn average(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    let element = stored(input);
    let accumulators = if element.int_width().is_some() { &["i32"] } else { elements::accumulators(&element) };
    elements::require_accumulator(op, cx, input, accumulators)?;
    let mut is_verified = true;
    if let Some([_, input_zero, output_zero]) = op.operands.first_chunk() {
        // The verifier holds the result against its zero point, and not against the input.
        is_verified = elements::are_stored_differently(output_zero, result);
        elements::require_zero_point(cx, input_zero, input)?;
        elements::require_zero_point(cx, output_zero, if is_verified { input } else { result })?;
    }
    elements::keep(op, cx, is_verified, input);
    pool(op, cx, input)
}

fn pool(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) -> Option<()> {
    ranks::require(cx, 4, [input])?;
    let kernel = windows::at_least(op, cx, "kernel", 1)?;
    let strides = windows::at_least(op, cx, "stride", 1)?;
    let amounts = windows::at_least(op, cx, "pad", 0)?;
    let is_current = is_current(cx);
    let mut sides = amounts.iter().zip(kernel.iter().flat_map(|size| [size, size]));
    if let Some((amount, size)) = sides.find(|(amount, size)| amount >= size) {
        let message = format!("`pad` has {amount}, which must be less than the kernel's size on that axis, {size}");
        return cx.fail(windows::ATTRIBUTE.error_if(is_current), op.attr_span("pad"), message);
    }
    let mut shape = Shape::from_iter([input.dim(0).named("input")]);
    for (axis, (&kernel, &stride)) in (1..).zip(kernel.iter().zip(&strides)) {
        let window =
            Window { kernel: kernel.into(), stride, dilation: 1, padding: windows::padding(&amounts, axis - 1)? };
        shape.push(windows::slide(op, cx, input, axis, NHWC, &window)?);
    }
    shape.push(input.dim(3).named("input"));
    cx.result_shape(RESULT_SHAPE.error_if(is_current), 0, shape).axis_names(NHWC).unverified_axes([0, 3]);
    Some(())
}
