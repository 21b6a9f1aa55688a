//! Pools.

use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements::{self, ELEMENT, stored};
use super::lists::List;
use super::releases::is_current;
use super::window_fixes::refit_padding;
use super::windows::{self, Windows};
use super::{NHWC, ranks};
use crate::shared::window::Window;

rules::constraints! {
    /// The result has the batch and the channels of the input, and a size for each position of the kernel.
    RESULT_SHAPE = "tosa.pool/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["avg_pool2d", "avg_pool2d_adaptive"], average);
    dialect.rule(&["max_pool2d", "max_pool2d_adaptive"], maximum);
    dialect.refit(&["avg_pool2d", "avg_pool2d_adaptive", "max_pool2d", "max_pool2d_adaptive"], |op, refit| {
        let kernel = List::named(op, "kernel")?;
        refit_padding(op, refit, |index| kernel.values.get(index).cloned().unwrap_or_default())
    });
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
    let is_f8 = element.float().is_some_and(|kind| kind.width == 8);
    elements::require_accumulator(op, cx, !is_f8, input, accumulators)?;
    let mut is_verified = true;
    if let Some([_, input_zero, output_zero]) = op.operands.first_chunk() {
        // The verifier holds the result against its zero point, and not against the input.
        is_verified = elements::are_stored_differently(output_zero, result);
        elements::require_zero_point(cx, input_zero, input)?;
        elements::require_zero_point(cx, output_zero, if is_verified { input } else { result })?;
    } else {
        ranks::require_filled(cx, input)?;
        cx.require(ELEMENT, elements::is_among(input, &["f32", "f16", "bf16", "i8", "i16"]), input.at(), || {
            format!("in LLVM 19, {} takes f32, f16, bf16, i8 or i16, not {element}", op.name)
        })?;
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
    let sizes = || kernel.iter().flat_map(|size| [size, size]);
    if let Some((amount, size)) = amounts.iter().zip(sizes()).find(|(amount, size)| amount >= size) {
        let message = format!("`pad` has {amount}, which must be less than the kernel's size on that axis, {size}");
        return cx.fail(windows::ATTRIBUTE.error_if(is_current), windows::span_of(op, "pad"), message);
    }
    let window = |(index, (&kernel, &stride)): (usize, (&i64, &i64))| {
        Some(Window { kernel: kernel.into(), stride, dilation: 1, padding: windows::padding(&amounts, index)? })
    };
    let windows = kernel.iter().zip(&strides).enumerate().map(window).collect::<Option<Windows>>()?;
    let fits_kernel = |amounts: &[i64]| amounts.iter().zip(sizes()).all(|(amount, size)| amount < size);
    let (sizes, fix) = windows::slide(op, cx, NHWC, &windows, fits_kernel)?;
    let shape = [input.dim(0).named("input")].into_iter().chain(sizes).chain([input.dim(3).named("input")]);
    cx.result_shape(RESULT_SHAPE.error_if(is_current), 0, shape).axis_names(NHWC).unverified_axes([0, 3]).or_fix(fix);
    Some(())
}
