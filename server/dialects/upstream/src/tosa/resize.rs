//! `tosa.resize`

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements::{self, stored};
use super::lists::List;
use super::releases::is_current;
use super::{NHWC, has_ranked_result, ranks};

rules::constraints! {
    /// Scales are positive, and the offset and the border are from -1 to 16 and from -16 to 1 steps of the input.
    PARAMETERS = "tosa.resize/parameters", Error;
    /// Since TOSA 1.0, the denominator of a scale divides the distance that the samples span.
    EXACT = "tosa.resize/exact", Error;
    /// Height and width become `((size - 1) * numerator - offset + border) / denominator + 1`.
    RESULT_SHAPE = "tosa.resize/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["resize"], resize);
}

fn resize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, is_current) = (op.operands.first()?, is_current(cx));
    ranks::require(cx, 4, [input])?;
    match (stored(input).int_width(), op.case("mode")) {
        (Some(_), Some("BILINEAR")) => {
            elements::result_among(op, cx, false, elements::accumulators(&stored(input))).unwrap_or(())
        }
        _ => elements::keep(op, cx, false, input),
    }
    let lists = [List::of(op, 1, "scale")?, List::of(op, 2, "offset")?, List::of(op, 3, "border")?];
    if let Some(low) = lists[0].values.iter().find(|part| part.is_below(1)) {
        let message = format!("each entry of `scale` must be positive, not {low}");
        return lists[0].fail(cx, PARAMETERS.error_if(is_current), message);
    }
    // The verifier passes over a size of 1, which lowerings broadcast.
    let is_verified = |axis: usize| is_current && has_ranked_result(op) && !input.dim(axis).is(1);
    let height = resized(cx, input, 1, &lists, is_verified(1));
    // A fault that both axes have is reported once, at its worst.
    let looks_on = height.is_some() || !is_verified(1) && is_verified(2);
    let width = looks_on.then(|| resized(cx, input, 2, &lists, is_verified(2))).flatten();
    let (height, width) = (height.unwrap_or_default(), width.unwrap_or_default());
    cx.result_shape(RESULT_SHAPE, 0, [input.dim(0).named("input"), height, width, input.dim(3).named("input")])
        .axis_names(NHWC)
        .unverified_axes([0, 3].into_iter().chain([1, 2].into_iter().filter(|axis| !is_verified(*axis))));
    Some(())
}

fn resized(cx: &mut Cx<'_>, input: &Value, axis: usize, lists: &[List<'_>; 3], is_verified: bool) -> Option<Dim> {
    let [scales, offsets, borders] = lists;
    let [numerator, denominator] = scales.values.get(2 * (axis - 1)..)?.first_chunk()?;
    let (offset, border) = (offsets.values.get(axis - 1)?, borders.values.get(axis - 1)?);
    for (list, value, [least, limit]) in [(offsets, offset, [-1, 16]), (borders, border, [-16, 1])] {
        let (least, limit) = (numerator * least, numerator * limit);
        if value.is_below(&least) || value.at_least(&limit) {
            let message = format!(
                "`{}` has {value}, but with the numerator {numerator} must be from {least} to {}",
                list.name,
                limit - 1
            );
            list.fail::<()>(cx, PARAMETERS.warning(), message);
        }
    }
    let span = (input.dim(axis).named("input") - 1) * numerator.named("numerator") - offset.named("offset")
        + border.named("border");
    if is_current(cx) && span.modulo(denominator).differs(0) {
        let (name, span) = (NHWC[axis], span.explained());
        let message = format!(
            "on axis {axis} ({name}) the samples span {span}, which is no multiple of the denominator {denominator}"
        );
        return scales.fail(cx, EXACT.error_if(is_verified), message);
    }
    Some(span.floor_div(denominator.named("denominator")) + 1)
}
