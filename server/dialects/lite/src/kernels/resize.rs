//! Ops that resample an image.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::codes::{OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE};
use super::{Dialect, NHWC, elements};
use crate::shared::operands::{naturals, require_shape};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["resize_bilinear", "resize_nearest_neighbor"], to_sizes);
}

pub(crate) fn resized(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, [height, width]: [Dim; 2]) -> Option<()> {
    cx.require_rank(OPERAND_SHAPE.of(op).warning(), input, 4)?;
    let shape = [input.dim(0).named("input"), height, width, input.dim(3).named("input")];
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, shape).axis_names(NHWC);
    Some(())
}

fn to_sizes(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, list] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    // ONE's converter also passes on the four sizes of ONNX, in NCHW order.
    let may_be_onnx = op.name == "Circle.resize_nearest_neighbor" && !list.dim(0).differs(4);
    if !may_be_onnx {
        let constraint = OPERAND_SHAPE.of(op).error_if(Dialect::of(op) == Dialect::Tfl);
        require_shape(cx, constraint, Some(list), &[Dim::from(2).named("height and width")])?;
    }
    let sizes = naturals(cx, OPERAND_VALUE.of(op).warning(), list).unwrap_or_default();
    resized(op, cx, input, sizes.last_chunk().cloned().unwrap_or_default())
}
