//! Convolutions of volumes, which are NDHWC, and the channels of a transposed one.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::{OPERAND_SHAPE, RESULT_SHAPE, creation};
use crate::kernels::codes::{CHANNELS, SAME_ELEMENT, WINDOW};
use crate::kernels::convolution::{refit_output_shape, require_bias, transposed};
use crate::kernels::{elements, once_static};
use crate::shared::costs;
use crate::shared::operands::require_size;
use crate::shared::window::Window;

const NDHWC: &[&str] = &["N", "D", "H", "W", "C"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["transpose_conv"], transposed_image);
    dialect.rule(&["conv_3d"], volume);
    dialect.rule(&["conv_3d_transpose"], transposed_volume);
    dialect.refit(&["conv_3d_transpose"], refit_output_shape);
    dialect.macs(&["conv_3d"], |op| costs::convolution(op, op.operands.get(1)?, 4));
    dialect
        .macs(&["conv_3d_transpose"], |op| costs::transposed_convolution(op.operands.get(2)?, op.operands.get(1)?, 4));
}

/// The weights are output channels, kernel, input channels.
fn transposed_image(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [_, weights, input, bias] = op.operands.first_chunk()?;
    transposed(op, cx);
    let filters = weights.dim(0).named("filters");
    cx.result_shape(RESULT_SHAPE, 0, [input.dim(0).named("input"), Dim::UNKNOWN, Dim::UNKNOWN, filters.clone()]);
    require_size(cx, CHANNELS.tfl, weights, 3, &input.dim(3).named("input channels"))?;
    require_bias(op, cx, bias, &filters)
}

/// The verifier compares the bias with the last axis of the filter.
fn require_verified_bias(op: &Op<'_>, cx: &mut Cx<'_>, [input, filter, bias]: [&Value; 3]) -> Option<()> {
    if bias.ty.is_none() {
        return Some(());
    }
    elements::agree(op, cx, SAME_ELEMENT.tfl, [input, bias])?;
    let (constraint, what) = (once_static(CHANNELS.tfl, [filter, bias]), || {
        format!("the element count of {bias} and the last size of {filter}")
    });
    cx.same_size(constraint, &bias.element_count(), &filter.dim(4), bias.at(), what).map(drop)
}

/// The filter is kernel, input channels, output channels.
fn volume(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, filter, bias] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    require_verified_bias(op, cx, [input, filter, bias])?;
    require_size(cx, once_static(CHANNELS.tfl, [input, filter]), filter, 3, &input.dim(4).named("input channels"))?;
    let mut shape = vec![input.dim(0).named("input")];
    for (axis, letter) in (1..).zip(["d", "h", "w"]) {
        let (stride, dilation) = (op.int(&format!("stride_{letter}"))?, op.int(&format!("dilation_{letter}_factor"))?);
        cx.require(WINDOW.tfl.warning(), stride > 0 && dilation > 0, op.span, || {
            format!("on axis {axis} the stride and the dilation must be positive, but are {stride} and {dilation}")
        })?;
        let window = Window { kernel: filter.dim(axis - 1), stride, dilation, padding: (0.into(), 0.into()) };
        let size = input.dim(axis);
        shape.push(if op.case("padding")? == "SAME" {
            window.output_padded_to_fit(&size)
        } else {
            window.output(&size)
        });
    }
    shape.push(filter.dim(4).named("filters"));
    cx.result_shape(RESULT_SHAPE, 0, shape).axis_names(NDHWC);
    Some(())
}

/// The filter is kernel, output channels, input channels.
fn transposed_volume(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [output_shape, filter, input, bias] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    require_size(cx, OPERAND_SHAPE.error_if(true), output_shape, 0, &5.into())?;
    if filter.ty.has_static_shape() && bias.ty.has_static_shape() {
        require_verified_bias(op, cx, [input, filter, bias])?;
    }
    require_size(cx, once_static(CHANNELS.tfl, [input, filter]), filter, 4, &input.dim(4).named("input channels"))?;
    creation::stated(cx, output_shape);
    let shape = [input.dim(0).named("input"), Dim::UNKNOWN, Dim::UNKNOWN, Dim::UNKNOWN, filter.dim(3).named("filters")];
    cx.result_shape(RESULT_SHAPE, 0, shape).axis_names(NDHWC);
    Some(())
}
