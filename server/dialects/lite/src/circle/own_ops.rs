//! The ops that TensorFlow Lite lacks, most of which stand in for those of ONNX.

use ir::{Attr, Dim};
use reader::Behaviour;
use rules::{Cx, Op, codes};

use super::support::UNSUPPORTED;
use crate::kernels::codes::{AXIS, BROADCAST, OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE};
use crate::kernels::{NHWC, elements, resize};
use crate::shared::axes;
use crate::shared::contents::{Contents, fill, pass_on};
use crate::shared::operands::{named_shape, naturals, require_shape, require_size, unknown_sizes};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["custom"], custom);
    dialect.rule(&["expand_onnx"], expand);
    dialect.rule(&["instance_norm"], instance_norm);
    dialect.rule(&["resize_onnx"], by_scales);
    dialect.rule(&["unsqueeze_onnx"], unsqueeze);
}

fn custom(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(Attr::Dialect(option)) = op.attr("custom_option")
        && let Some((_, bytes)) = option.body.split_once('"')
    {
        cx.require(codes::ATTRIBUTE, bytes.starts_with("0x"), op.attr_span("custom_option"), || {
            "the bytes of `custom_option` must begin with 0x".to_owned()
        })?;
    }
    let input = op.operands.first().filter(|_| op.case("custom_code") == Some("Erf"))?;
    cx.result_shape(RESULT_SHAPE.circle.warning(), 0, named_shape(input)?);
    Some(())
}

fn instance_norm(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, factors) = op.operands.split_first()?;
    elements::keep(op, cx, input);
    cx.result_shape(RESULT_SHAPE.circle.warning(), 0, named_shape(input)?).axis_names(NHWC);
    let channels = input.dim(3).named(format_args!("channels of {input}"));
    let mut per_channel = factors.iter().filter(|factor| factor.dim(0).differs(1));
    per_channel.try_for_each(|factor| require_size(cx, OPERAND_SHAPE.circle.warning(), factor, 0, &channels).map(drop))
}

fn expand(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, target] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let sizes = naturals(cx, OPERAND_VALUE.circle.warning(), target)?;
    let shape = cx.broadcast_shapes(BROADCAST.circle.warning(), &named_shape(input)?, &sizes, target.span)?;
    cx.result_shape(RESULT_SHAPE.circle.warning(), 0, &shape);
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |position| contents.at(&position))
}

fn unsqueeze(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, list] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let whole = named_shape(input)?;
    let rank = whole.len() + list.ints()?.len();
    let shape = match list.const_ints() {
        Some(listed) => {
            axes::unsqueeze(whole, axes::distinct_wrapped(cx, AXIS.circle.warning(), &listed, rank, list.span)?)
        }
        None => unknown_sizes(rank),
    };
    cx.result_shape(RESULT_SHAPE.circle.warning(), 0, shape);
    pass_on(cx, input)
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
    elements::keep(op, cx, input);
    require_shape(cx, OPERAND_SHAPE.circle.warning(), Some(list), &[Dim::from(4).named("N, C, H and W")])?;
    let scales = list.const_floats().unwrap_or_default();
    if let Some(low) = scales.iter().find(|scale| **scale <= 0.0) {
        return cx.fail(
            OPERAND_VALUE.circle.warning(),
            list.span,
            format!("{list} holds {low}, but a scale must be positive"),
        );
    }
    let size = |axis: usize| scales.get(axis + 1).map_or(Dim::UNKNOWN, |scale| scaled(&input.dim(axis), *scale));
    resize::resized(op, cx, input, [1, 2].map(size))?;
    cx.require(UNSUPPORTED, matches!(mode, "nearest" | "linear"), op.attr_span("mode"), || {
        format!("the converter handles the modes \"nearest\" and \"linear\", not \"{mode}\"")
    })
}
