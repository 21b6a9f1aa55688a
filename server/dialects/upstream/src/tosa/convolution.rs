//! Convolutions.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Refit, Value};

use super::elements::{self, ELEMENT, stored};
use super::releases::{is_current, is_newest};
use super::window_fixes::refit_padding;
use super::windows::{self, Slid, Windows};
use super::{NHWC, declared_size, ranks};
use crate::shared::window::Window;

rules::constraints! {
    /// The input and the weight have the same number of input channels.
    CHANNELS = "tosa.conv/channels", Warning;
    /// The bias has one value, or one for each output channel.
    BIAS = "tosa.conv/bias", Error;
    /// In LLVM 19, `quantization_info` is given exactly where the operands are not floats.
    QUANTIZATION = "tosa.conv/quantization-info", Error;
    /// The result has the batch of the input, a size for each position of the kernel, and the channels of the weight.
    RESULT_SHAPE = "tosa.conv/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["conv2d"], |op, cx| convolution(op, cx, NHWC));
    dialect.rule(&["conv3d"], |op, cx| convolution(op, cx, &["N", "D", "H", "W", "C"]));
    dialect.rule(&["depthwise_conv2d"], depthwise);
    dialect.rule(&["transpose_conv2d"], transposed);
    dialect.rule(&["fully_connected"], fully_connected);
    dialect.refit(&["conv2d", "conv3d"], |op, refit| {
        let weight = op.operands.get(1)?;
        refit_padding(op, refit, |index| weight.dim(index + 1))
    });
    dialect.refit(&["depthwise_conv2d"], |op, refit| {
        let weight = op.operands.get(1)?;
        refit_padding(op, refit, |index| weight.dim(index))
    });
    dialect.refit(&["transpose_conv2d"], refit_stated_shape);
}

/// Only LLVM 19 states the result's sizes in `out_shape`.
fn refit_stated_shape(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let mut stated = op.ints("out_shape")?;
    let steps = [vec![1], op.ints("stride")?].concat();
    for (axis, old, new) in refit.resized_axes(op.operands.first()?) {
        if let Some((size, step)) = stated.get_mut(axis).filter(|size| **size >= 0).zip(steps.get(axis)) {
            *size = ((Dim::from(new) - old) * *step + *size).value()?;
        }
    }
    refit.set_attribute(op, "out_shape", stated);
    Some(())
}

/// The weight is output channels, kernel, input channels.
fn convolution(op: &Op<'_>, cx: &mut Cx<'_>, names: &'static [&'static str]) -> Option<()> {
    let [input, weight] = operands(op, cx, names.len(), true)?;
    let last = names.len() - 1;
    same_channels(cx, &input.dim(last), weight, last);
    let sizes = slide(op, cx, names, |axis| weight.dim(axis))?;
    result(op, cx, names, sizes, weight.dim(0).named("filters"))
}

/// The weight is kernel, input channels, multiplier.
fn depthwise(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, weight] = operands(op, cx, 4, true)?;
    let channels = same_channels(cx, &input.dim(3), weight, 2);
    let sizes = slide(op, cx, NHWC, |axis| weight.dim(axis - 1))?;
    result(op, cx, NHWC, sizes, channels.named("channels") * weight.dim(3).named("multiplier"))
}

fn transposed(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_current = is_current(cx);
    let [input, weight] = operands(op, cx, 4, is_current)?;
    same_channels(cx, &input.dim(3), weight, 3);
    let (strides, amounts) = (windows::at_least(op, cx, "stride", 1)?, op.ints("out_pad")?);
    let stated = op.ints("out_shape").filter(|_| !is_current).unwrap_or_default();
    let mut sizes = Shape::new();
    for (axis, &stride) in (1..).zip(&strides) {
        let (kernel, (before, after)) = (weight.dim(axis), windows::padding(&amounts, axis - 1)?);
        if let Some(amount) = [&before, &after].into_iter().find(|amount| (*amount + &kernel).is_below(1)) {
            let message = format!("`out_pad` has {amount}, which takes away all of a kernel of size {kernel}");
            return cx.fail(windows::ATTRIBUTE.error_if(is_current), op.attr_span("out_pad"), message);
        }
        // The verifier computes with its own mark for a `?`.
        let declared = |value: &Value| value.ty.sizes().and_then(|sizes| sizes.get(axis).copied());
        let is_unfit =
            declared(weight) == Some(None) && declared(input).flatten().and(declared_size(op, axis)).is_some();
        cx.require(RESULT_SHAPE, !is_current || !is_unfit, weight.at(), || {
            format!("axis {axis} of {weight} is declared `?`, so that of the result must be too")
        })?;
        let window = Window { kernel, stride, dilation: 1, padding: (0.into(), 0.into()) };
        let mut size = window.spread(&input.dim(axis)) + before.named("before") + after.named("after");
        if let Some(stated) = stated.get(axis).filter(|size| **size >= 0) {
            let what = || format!("the size on axis {axis} and that in `out_shape`");
            let stated = Dim::from(*stated).named("out_shape");
            size = cx.same_size(RESULT_SHAPE.warning(), &size, &stated, op.attr_span("out_shape"), what)?;
        }
        sizes.push(size);
    }
    result(op, cx, NHWC, (sizes, None), weight.dim(0).named("filters"))
}

fn fully_connected(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, weight] = operands(op, cx, 2, true)?;
    same_channels(cx, &input.dim(1), weight, 1);
    result(op, cx, &["N", "C"], (Shape::new(), None), weight.dim(0).named("filters"))
}

/// Checks ranks and element types, and gives the input and the weight.
fn operands<'a>(op: &'a Op<'_>, cx: &mut Cx<'_>, rank: usize, is_verified: bool) -> Option<[&'a Value; 2]> {
    let [input, weight, bias] = op.operands.first_chunk()?;
    ranks::require(cx, rank, [input, weight])?;
    ranks::require(cx, 1, [bias])?;
    let (element, weight_element, is_current) = (stored(input), stored(weight), is_current(cx));
    if element.is_unknown() || weight_element.is_unknown() {
        return Some([input, weight]);
    }
    let is_f8 = |ty: &ir::Type| ty.float().is_some_and(|kind| kind.width == 8);
    if element.is_float() || weight_element.is_float() {
        let is_mixed = element.is_float() != weight_element.is_float();
        let has_f8 = is_current && (is_f8(&element) || is_f8(&weight_element));
        elements::require_alike(cx, is_verified && is_mixed || has_f8, input, weight)?;
    }
    if let Some([input_zero, weight_zero]) = op.operands.get(3..).and_then(<[Value]>::first_chunk) {
        elements::require_zero_point(cx, input_zero, input)?;
        elements::require_zero_point(cx, weight_zero, weight)?;
        // LLVM 22 holds only this float of 8 bits to f16, and the generic form may be that of a later release.
        let is_narrow = element.float().is_some_and(|kind| kind.name == "f8E5M2") && !is_newest(cx) && !op.is_generic;
        let allowed = if is_narrow { &["f16"] } else { elements::accumulators(&element) };
        let is_verified = is_narrow || !is_f8(&element) && !is_newest(cx);
        elements::require_accumulator(op, cx, is_verified, input, allowed)?;
    } else if is_verified {
        ranks::require_filled(cx, input)?;
        cx.require(ranks::RANK, input.ty.rank().is_some(), input.at(), || {
            format!("in LLVM 19, {input} must be ranked")
        })?;
        let is_given = op.written("quantization_info").is_some();
        cx.require(QUANTIZATION, is_given != element.is_float(), op.attr_span("quantization_info"), || {
            format!("{} on {element} {} `quantization_info`", op.name, if is_given { "takes no" } else { "needs" })
        })?;
    }
    result_element(op, cx, input, bias)?;
    Some([input, weight])
}

/// Floats keep their type and integers give that of their accumulator. The bias is like the result.
fn result_element(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, bias: &Value) -> Option<()> {
    let (element, result) = (stored(input), op.result()?);
    let is_unlike_bias = elements::are_stored_differently(bias, result);
    let is_verified = is_unlike_bias && bias.element().is_float() && result.element().is_float() && is_current(cx);
    let allowed = match element.float() {
        Some(kind) if kind.width > 8 => &[kind.name],
        _ => elements::accumulators(&element),
    };
    if !allowed.is_empty() && !elements::is_among(result, allowed) {
        return elements::result_among(op, cx, is_verified, allowed);
    }
    if is_unlike_bias {
        let message = format!("the bias must be of {} like the result, not {}", result.element(), bias.element());
        let fix = cx.cast_fix(bias, result.element());
        cx.report(ELEMENT.error_if(is_verified), bias.at(), message).fixes.extend(fix);
    }
    Some(())
}

fn same_channels(cx: &mut Cx<'_>, channels: &Dim, weight: &Value, axis: usize) -> Dim {
    let what = || format!("the channels of the input and axis {axis} of the weight");
    cx.same_size(CHANNELS, channels, &weight.dim(axis), weight.at(), what).unwrap_or_else(|| weight.dim(axis))
}

pub(super) fn slide(op: &Op<'_>, cx: &mut Cx<'_>, names: &[&str], kernel: impl Fn(usize) -> Dim) -> Option<Slid> {
    let amounts = windows::at_least(op, cx, "pad", 0)?;
    let strides = windows::at_least(op, cx, "stride", 1)?;
    let dilations = windows::at_least(op, cx, "dilation", 1)?;
    let window = |(axis, (&stride, &dilation)): (usize, (&i64, &i64))| {
        Some(Window { kernel: kernel(axis), stride, dilation, padding: windows::padding(&amounts, axis - 1)? })
    };
    let windows = (1..).zip(strides.iter().zip(&dilations)).map(window).collect::<Option<Windows>>()?;
    windows::slide(op, cx, names, &windows, |_| true)
}

pub(super) fn result(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    names: &'static [&'static str],
    (sizes, fix): Slid,
    mut channels: Dim,
) -> Option<()> {
    let (input, bias) = (op.operands.first()?, op.operand("bias")?);
    let (last, biases, is_current) = (names.len() - 1, bias.dim(0), is_current(cx));
    // The verifier holds only the bias against the channels of the result.
    let is_verified = is_current && biases.differs(1) && biases.differs(declared_size(op, last));
    if biases.differs(1) {
        if cx.unify(&channels, &biases) {
            channels = channels.best(&biases.named("bias"));
        } else {
            let message =
                format!("the bias has {biases} values, but needs 1 or one for each of the {channels} output channels");
            cx.report(BIAS.error_if(is_verified), bias.at(), message);
        }
    }
    let shape = [input.dim(0).named("input")].into_iter().chain(sizes).chain([channels]);
    let unverified = [0].into_iter().chain((!is_verified).then_some(last));
    cx.result_shape(RESULT_SHAPE.error_if(is_current), 0, shape)
        .axis_names(names)
        .unverified_axes(unverified)
        .or_fix(fix);
    Some(())
}
