//! Ops that resample an image.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::{NHWC, OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE, UNSUPPORTED, elements};
use crate::shared::operands::{naturals, require_shape};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["resize_bilinear", "resize_nearest_neighbor"], to_sizes);
    dialect.rule(&["resize_onnx"], by_scales);
}

fn result(cx: &mut Cx<'_>, input: &Value, [height, width]: [Dim; 2]) -> Option<()> {
    cx.require_rank(OPERAND_SHAPE.warning(), input, 4)?;
    let shape = [input.dim(0).named("input"), height, width, input.dim(3).named("input")];
    cx.result_shape(RESULT_SHAPE.warning(), 0, shape).axis_names(NHWC);
    Some(())
}

fn to_sizes(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, list] = op.operands.first_chunk()?;
    elements::keep(op, cx, true, input);
    // The converter also passes on the four sizes of ONNX, in NCHW order.
    let may_be_onnx = op.name == "Circle.resize_nearest_neighbor" && !list.dim(0).differs(4);
    if !may_be_onnx {
        require_shape(cx, OPERAND_SHAPE.warning(), Some(list), &[Dim::from(2).named("height and width")])?;
    }
    let sizes = naturals(cx, OPERAND_VALUE.warning(), list).unwrap_or_default();
    result(cx, input, sizes.last_chunk().cloned().unwrap_or_default())
}

/// Unknown where the precision of the product decides.
fn scaled(size: &Dim, scale: f64) -> Dim {
    if scale.fract() == 0.0 {
        return size.named("input") * Dim::from(scale as i64).named("scale");
    }
    let product = |size: i64| {
        let (double, single) = ((size as f64 * f64::from(scale as f32)) as i64, (size as f32 * scale as f32) as i64);
        (double == single).then_some(double)
    };
    Dim::from(size.value().and_then(product)).named(format_args!("{size} * {scale}, rounded down"))
}

fn by_scales(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([input, list], mode) = (op.operands.first_chunk()?, op.case("mode")?);
    elements::keep(op, cx, false, input);
    require_shape(cx, OPERAND_SHAPE.warning(), Some(list), &[Dim::from(4).named("N, C, H and W")])?;
    let scales = list.const_floats().unwrap_or_default();
    if let Some(low) = scales.iter().find(|scale| **scale <= 0.0) {
        return cx.fail(
            OPERAND_VALUE.warning(),
            list.span,
            format!("{list} holds {low}, but a scale must be positive"),
        );
    }
    let size = |axis: usize| scales.get(axis + 1).map_or(Dim::UNKNOWN, |scale| scaled(&input.dim(axis), *scale));
    result(cx, input, [1, 2].map(size))?;
    cx.require(UNSUPPORTED, matches!(mode, "nearest" | "linear"), op.attr_span("mode"), || {
        format!("the converter handles the modes \"nearest\" and \"linear\", not \"{mode}\"")
    })
}
