//! Fourier transforms and their windows.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::attributes::data_type;
use super::operands::{given, keeps_element, require_scalar};
use super::{AXIS, OPERAND_SHAPE, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::axes::wrapped_axis;
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["BlackmanWindow", "HammingWindow", "HannWindow"], window);
    dialect.rule(&["MelWeightMatrix"], mel_weights);
    dialect.rule(&["DFT", "DFTV17"], transform);
    dialect.rule(&["STFT"], short_time_transform);
}

fn check_generator(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_element(RESULT_ELEMENT, 0, &op.int("output_datatype").and_then(data_type).unwrap_or_default());
    op.operands.iter().try_for_each(|operand| require_scalar(cx, OPERAND_SHAPE.warning(), Some(operand)))
}

/// The frequencies of a real signal that do not mirror others.
fn one_side(length: &Dim) -> Dim {
    length.named("length").floor_div(2) + 1
}

fn window(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    check_generator(op, cx)?;
    cx.result_shape(RESULT_SHAPE, 0, [op.operand("size")?.int().named("size")]);
    Some(())
}

fn mel_weights(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    check_generator(op, cx)?;
    let shape = [one_side(&op.operand("dft_length")?.int()), op.operand("num_mel_bins")?.int().named("bins")];
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn require_parts(cx: &mut Cx<'_>, signal: &Value, parts: &Dim) -> Option<()> {
    cx.require(OPERAND_SHAPE.warning(), !parts.differs(1) || !parts.differs(2), signal.at(), || {
        format!("the last axis of {signal} must be 1 for real numbers or 2 for complex ones, not {parts}")
    })
}

fn transform(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    keeps_element(op, cx, [input]);
    rank_within(cx, OPERAND_SHAPE.warning(), input, 2..=ANY_RANK)?;
    let mut shape = named_shape(input)?;
    let (rank, parts) = (shape.len(), shape.pop()?);
    let (length, is_one_sided) = (given(op, "dft_length").map(Value::int), op.flag("onesided"));
    let (axis, at) = match given(op, "axis") {
        Some(operand) => (operand.int().value(), operand.span),
        None => (op.int("axis").or(Some(-2)), op.attr_span("axis")),
    };
    let is_to_real = is_one_sided && op.flag("inverse");
    match axis {
        Some(axis) => {
            let axis = wrapped_axis(cx, AXIS.warning(), axis, rank, at, "the axis")?;
            let size = shape.get_mut(axis).or_else(|| {
                cx.fail(AXIS.warning(), at, "the last axis holds the real and imaginary parts, and is not transformed")
            })?;
            *size = match (is_to_real, is_one_sided) {
                (true, _) => length.unwrap_or_else(|| (&*size - 1) * 2),
                (_, true) => one_side(length.as_ref().unwrap_or(size)),
                _ => length.unwrap_or_else(|| size.clone()),
            };
        }
        None if is_one_sided || length.is_some() => shape.fill(Dim::UNKNOWN),
        None => {}
    }
    shape.push(if is_to_real { Dim::from(1).named("real") } else { Dim::from(2).named("real and imaginary") });
    cx.result_shape(RESULT_SHAPE, 0, shape);
    require_parts(cx, input, &parts)
}

fn short_time_transform(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (signal, window) = (op.operand("signal")?, given(op, "window"));
    keeps_element(op, cx, [signal].into_iter().chain(window));
    let [batch, samples, parts] = sizes(cx, OPERAND_SHAPE.warning(), signal)?;
    let stated = given(op, "frame_length").map(Value::int).unwrap_or_default();
    let length = cx.same_size(
        OPERAND_SHAPE.warning(),
        &stated,
        &window.map(|window| window.dim(0)).unwrap_or_default(),
        op.span,
        || "the frame length and the length of the window".to_owned(),
    )?;
    let frames =
        (samples.named("samples") - length.named("frame")).floor_div(op.operand("frame_step")?.int().named("step")) + 1;
    let bins = if op.flag("onesided") { one_side(&length) } else { length };
    cx.result_shape(RESULT_SHAPE, 0, [batch.named("batch"), frames, bins, Dim::from(2).named("real and imaginary")]);
    require_parts(cx, signal, &parts)
}
