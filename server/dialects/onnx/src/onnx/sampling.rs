//! Ops that resample an image, or pick regions of it.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::attributes::{Axes, advise_mode, int_within, one_of};
use super::operands::{channels_first, given, image_result, is_for_onnx_mlir, keeps_element, named, once_ranked};
use super::sliding::list;
use super::{ATTRIBUTE, OPERAND_SHAPE, OPERAND_VALUE, OPTIONAL, RESULT_SHAPE, UNSUPPORTED};
use crate::shared::operands::{
    ANY_RANK, either, named_shape, naturals, rank_within, require_shape, require_size, sizes, unknown_sizes,
};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Resize", "ResizeV10", "ResizeV11", "ResizeV13", "ResizeV18", "Upsample", "UpsampleV7"], resize);
    dialect.rule(&["GridSample", "GridSampleV16"], grid_sample);
    dialect.rule(&["RoiAlign"], roi_align);
    dialect.rule(&["MaxRoiPool"], max_roi_pool);
    dialect.rule(&["NonMaxSuppression"], non_max_suppression);
}

fn resize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    keeps_element(op, cx, [input]);
    // Exporters leave an operand out by passing an empty tensor.
    let present = |name: &str| given(op, name).filter(|value| !value.element_count().is(0));
    let (scales, sizes) = (present("scales"), present("sizes"));
    let is_settled = named(op, &["scales", "sizes"]).all(|value| value.ty.has_static_shape());
    if op.operand("sizes").is_some() && is_settled && scales.is_some() == sizes.is_some() {
        let message = format!(
            "{} needs either `scales` or `sizes`, and has {}",
            op.name,
            if sizes.is_some() { "both" } else { "neither" }
        );
        return cx.fail(OPTIONAL.error_if(op.name == "onnx.Resize"), op.span, message);
    }
    advise_mode(op, cx, "mode", &["nearest", "linear", "cubic", "bilinear"]);
    advise_mode(op, cx, "nearest_mode", &["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]);
    advise_mode(op, cx, "keep_aspect_ratio_policy", &["stretch", "not_larger", "not_smaller"]);
    let listed_rank = || scales.or(sizes).filter(|_| op.written("axes").is_none())?.ints().map(|list| list.len());
    let mut shape = named_shape(input).or_else(|| Some(unknown_sizes(listed_rank()?)))?;
    let axes = Axes::of(op).or_all(cx, shape.len())??;
    let old: Shape = axes.iter().map(|&axis| shape[axis].named("input")).collect();
    let count = [Dim::from(axes.len() as i64).named("axes")];
    let new = match (scales, sizes) {
        (Some(_), Some(_)) => None,
        (None, Some(sizes)) => {
            require_shape(cx, OPERAND_SHAPE.warning(), Some(sizes), &count)?;
            naturals(cx, OPERAND_VALUE.warning(), sizes).and_then(|sizes| fitted(op, &old, sizes))
        }
        (scales, None) => {
            require_shape(cx, OPERAND_SHAPE.error_if(op.name == "onnx.Upsample"), scales, &count)?;
            let at = scales.map_or_else(|| op.attr_span("scales"), |scales| scales.span);
            let factors = scales.map_or_else(|| op.attr("scales")?.floats(), Value::const_floats);
            if let Some(factor) = factors.iter().flatten().find(|factor| **factor <= 0.0) {
                return cx.fail(OPERAND_VALUE.warning(), at, format!("a scale must be above 0, not {factor}"));
            }
            let crops = op.case("coordinate_transformation_mode") == Some("tf_crop_and_resize");
            let each = |factors: Vec<f64>| {
                axes.iter()
                    .zip(&old)
                    .zip(factors)
                    .map(|((&axis, size), factor)| scaled(op, axis, size, factor as f32))
                    .collect()
            };
            factors.filter(|factors| factors.len() == axes.len() && !crops).map(each)
        }
    };
    axes.iter().zip(new.unwrap_or_else(|| unknown_sizes(axes.len()))).for_each(|(&axis, size)| shape[axis] = size);
    let is_kept = |axis: usize| shape[axis] == input.dim(axis);
    let is_image = shape.len() > 2 && is_kept(0) && is_kept(1) && !is_kept(shape.len() - 1);
    cx.result_shape(RESULT_SHAPE, 0, &shape).axis_names(if is_image { channels_first(shape.len()) } else { &[] });
    Some(())
}

/// The size times the factor, rounded down. Implementations multiply in single or in double precision.
fn scaled(op: &Op<'_>, axis: usize, size: &Dim, factor: f32) -> Dim {
    let is_exact = |denominator: &i64| (factor * *denominator as f32).fract() == 0.0 && factor < 1e6;
    match ([1, 2, 4, 8, 16, 32].into_iter().find(is_exact), size.value()) {
        (Some(1), _) => size * Dim::from(factor as i64).named("scale"),
        (Some(denominator), _) => (size * (factor * denominator as f32) as i64).floor_div(denominator),
        (None, Some(size)) if factor.is_finite() => {
            let (single, double) = ((size as f32 * factor) as i64, (size as f64 * f64::from(factor)) as i64);
            either(op, axis, single.into(), double.into()).named(format_args!("{size} scaled by {factor}"))
        }
        (None, _) => Dim::UNKNOWN,
    }
}

/// The sizes that are asked for, or the nearest that keep the aspect ratio.
fn fitted(op: &Op<'_>, old: &[Dim], asked: Shape) -> Option<Shape> {
    let pick = match op.case("keep_aspect_ratio_policy") {
        Some("not_larger") => f64::min,
        Some("not_smaller") => f64::max,
        _ => return Some(asked),
    };
    let numbers = |sizes: &[Dim]| {
        sizes.iter().map(|size| Some(size.value().filter(|size| *size > 0)? as f64)).collect::<Option<Vec<_>>>()
    };
    let old = numbers(old)?;
    let factor = numbers(&asked)?.iter().zip(&old).map(|(new, old)| new / old).reduce(pick)?;
    Some(old.iter().map(|size| Dim::from((size * factor).round() as i64).named("at the same aspect ratio")).collect())
}

fn grid_sample(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, grid] = op.operands.as_slice() else { return None };
    let is_latest = op.name == "onnx.GridSample";
    let modes: &[&str] = if is_latest {
        &["linear", "bilinear", "trilinear", "nearest", "cubic"]
    } else {
        &["bilinear", "nearest", "bicubic"]
    };
    int_within(op, cx, ATTRIBUTE.error_if(is_latest), "align_corners", 0..=1)?;
    one_of(op, cx, ATTRIBUTE.error_if(is_latest), "mode", modes)?;
    one_of(op, cx, ATTRIBUTE.error_if(is_latest), "padding_mode", &["zeros", "border", "reflection"])?;
    keeps_element(op, cx, [input]);
    let constraint = if is_latest { once_ranked(op, OPERAND_SHAPE) } else { OPERAND_SHAPE.warning() };
    let ranked = if input.rank().is_some() { input } else { grid };
    let rank = ranked.rank()?;
    cx.require_rank(constraint, grid, rank)?;
    rank_within(cx, OPERAND_SHAPE.warning(), ranked, 3..=ANY_RANK)?;
    let batch = require_size(cx, constraint, grid, 0, &input.dim(0).named("batch"))?;
    let [own, other] = [input, grid].map(|value| value.ty.sizes().and_then(|sizes| sizes.first().copied()));
    let is_limited = is_latest && is_for_onnx_mlir(op);
    cx.require(UNSUPPORTED, !is_limited || own.zip(other).is_none_or(|(own, other)| own == other), grid.at(), || {
        format!("onnx-mlir needs the batch sizes of {input} and {grid} to be both static or both `?`")
    })?;
    require_size(cx, constraint, grid, rank - 1, &Dim::from(rank as i64 - 2).named("spatial axes"))?;
    let spatial = (1..rank - 1).map(|axis| grid.dim(axis).named("grid"));
    image_result(cx, &[batch, input.dim(1).named("channels")].into_iter().chain(spatial).collect::<Shape>());
    Some(())
}

fn roi_align(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, regions, batch_indices] = op.operands.as_slice() else { return None };
    let constraint = OPERAND_SHAPE.error_if(input.rank().is_some() && batch_indices.rank().is_some());
    keeps_element(op, cx, [input, regions]);
    let [_, channels, _, _] = sizes(cx, constraint, input)?;
    let [count] = sizes(cx, constraint, batch_indices)?;
    let count = count.best(&regions.dim(0)).named("regions");
    let [height, width] = ["output_height", "output_width"].map(|name| Dim::from(op.int(name)).named(name));
    image_result(cx, &[count.clone(), channels.named("channels"), height, width]);
    advise_mode(op, cx, "mode", &["avg", "max"]);
    require_shape(cx, OPERAND_SHAPE.warning(), Some(regions), &[count, Dim::from(4).named("coordinates")])
}

fn max_roi_pool(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, regions] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, &op.operands);
    let [_, channels, _, _] = sizes(cx, OPERAND_SHAPE.warning(), input)?;
    let mut shape = Shape::from_iter([regions.dim(0).named("regions"), channels.named("channels")]);
    shape.extend(list(op, cx, ATTRIBUTE.warning(), "pooled_shape", 2, 1)?.into_iter().map(Dim::from));
    image_result(cx, &shape);
    require_shape(
        cx,
        OPERAND_SHAPE.warning(),
        Some(regions),
        &[Dim::UNKNOWN, Dim::from(5).named("batch and coordinates")],
    )
}

fn non_max_suppression(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [boxes, scores, limits @ ..] = op.operands.as_slice() else { return None };
    cx.result_shape(RESULT_SHAPE, 0, [Dim::UNKNOWN, Dim::from(3).named("batch, class and box")]);
    require_shape(cx, OPERAND_SHAPE, Some(boxes), &[Dim::UNKNOWN, Dim::UNKNOWN, Dim::from(4).named("coordinates")])?;
    cx.require_rank(OPERAND_SHAPE, scores, 3)?;
    limits.iter().try_for_each(|limit| rank_within(cx, OPERAND_SHAPE, limit, 0..=1))?;
    let shape = [boxes.dim(0).named("batch"), Dim::UNKNOWN, boxes.dim(1).named("boxes")];
    require_shape(cx, OPERAND_SHAPE.warning(), Some(scores), &shape)
}
