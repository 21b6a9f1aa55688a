use ir::{Dim, Shape};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety, Value, counted};

use super::attributes::{Axes, advise_mode};
use super::operands::{channels_first, given, is_for_onnx_mlir, keeps_element, require_scalar};
use super::{ELEMENT_TYPES, OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE, UNSUPPORTED};
use crate::shared::operands::{named_shape, naturals, require_shape, unknown_sizes};
use crate::shared::window::padded;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Pad", "PadV2", "PadV11", "PadV13", "PadV18"], pad);
    dialect.rule(&["CenterCropPad"], center_crop_pad);
}

fn pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, operand, filler) = (op.operand("data")?, op.operand("pads"), given(op, "constant_value"));
    let is_latest = op.name == "onnx.Pad";
    cx.same_element(ELEMENT_TYPES.error_if(is_latest), [input].into_iter().chain(filler));
    if let Some(axes) = given(op, "axes").filter(|_| is_latest && is_for_onnx_mlir(op)) {
        cx.report(UNSUPPORTED, axes.span, "onnx-mlir does not take `axes` here: give pads for every axis");
    }
    keeps_element(op, cx, [input]);
    advise_mode(op, cx, "mode", &["constant", "reflect", "edge", "wrap"][..3 + usize::from(is_latest)]);
    require_scalar(cx, OPERAND_SHAPE.warning(), filler.filter(|filler| !filler.element_count().is(0)));
    operand.map_or(Some(()), |operand| cx.require_rank(OPERAND_SHAPE.warning(), operand, 1))?;

    let at = operand.map_or_else(|| op.attr_span("pads"), |operand| operand.span);
    let amounts = operand.map_or_else(|| Some(op.ints("pads")?.into_iter().map_into().collect()), Value::ints);
    let mut shape = named_shape(input)?;
    let Some(axes) = Axes::of(op).or_all(cx, shape.len())? else {
        cx.result_shape(RESULT_SHAPE, 0, unknown_sizes(shape.len()));
        return None;
    };
    let amounts = amounts.unwrap_or_else(|| unknown_sizes(2 * axes.len()).to_vec());
    cx.require(OPERAND_SHAPE.warning(), amounts.len() == 2 * axes.len(), at, || {
        format!("padding {} takes {} amounts, not {}", counted(axes.len(), "axis"), 2 * axes.len(), amounts.len())
    })?;
    let (before, after) = amounts.split_at(axes.len());
    for ((&axis, before), after) in
        axes.iter().zip(before).zip(after).filter(|((_, before), after)| !before.is(0) || !after.is(0))
    {
        shape[axis] = padded(&shape[axis], before, after);
        cx.require(OPERAND_VALUE.warning(), !shape[axis].is_below(0), at, || {
            format!("the pads crop axis {axis} to {}", shape[axis].explained())
        })?;
    }
    let is_padded = |axis: usize| !before[axis].is(0) || !after[axis].is(0);
    let is_image = shape.len() == 4 && given(op, "axes").is_none() && is_padded(3) && !(0..2).any(is_padded);
    let names = if is_image { channels_first(4) } else { &[] };
    cx.result_shape(RESULT_SHAPE, 0, &shape).axis_names(names).or_fix(pads_fix(op, input, &amounts));
    Some(())
}

/// The fix that pads each axis up to its declared size.
fn pads_fix(op: &Op<'_>, input: &Value, amounts: &[Dim]) -> Option<Fix> {
    let declared: Shape =
        op.result()?.ty.shape().filter(|sizes| ir::is_explaining() && 2 * sizes.len() == amounts.len())?;
    let rank = input.rank().filter(|rank| *rank == declared.len() && given(op, "axes").is_none())?;
    let old: Vec<_> = amounts.iter().map(Dim::value).collect::<Option<_>>()?;
    let missing = |pads: &[i64], axis: usize| {
        (&declared[axis] - input.dim(axis) - pads[axis] - pads[rank + axis]).value().unwrap_or(0)
    };
    // Other formats list both amounts of each axis side by side.
    let mut pads: Vec<_> = old.iter().step_by(2).chain(old.iter().skip(1).step_by(2)).copied().collect();
    if (0..rank).any(|axis| missing(&pads, axis) != 0) {
        pads.clone_from(&old);
        for axis in (0..rank).filter(|axis| missing(&old, *axis) != 0) {
            let total = (&declared[axis] - input.dim(axis)).value().filter(|total| *total >= 0)?;
            let is_symmetric = old[axis] == old[rank + axis] && total % 2 == 0;
            pads[axis] = if is_symmetric { total / 2 } else { old[axis].clamp(0, total) };
            pads[rank + axis] = total - pads[axis];
        }
    }
    let title = Some(format!("Change the pads to {pads:?}")).filter(|_| pads != old)?;
    match op.operand("pads") {
        Some(operand) => Fix::constant(title, op, operand, pads),
        None => Some(Fix::edit(Safety::Suggestion, title, vec![(op.attr_span("pads"), format!("{pads:?}"))])),
    }
}

fn center_crop_pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, operand] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [input]);
    let mut shape = named_shape(input)?;
    let axes = Axes::of(op).or_all(cx, shape.len())??;
    require_shape(cx, OPERAND_SHAPE.warning(), Some(operand), &[Dim::from(axes.len() as i64).named("axes")])?;
    let sizes = naturals(cx, OPERAND_VALUE.warning(), operand).unwrap_or_else(|| unknown_sizes(axes.len()));
    axes.into_iter().zip(sizes).for_each(|(axis, size)| shape[axis] = size);
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}
