//! Products of matrices.

use sema::{Behaviour, Cx, Op};

use super::elements::{self, ELEMENT, stored};
use super::ranks;

sema::constraints! {
    /// The operands have one batch size, and the columns of the first are the rows of the second.
    SIZES = "tosa.matmul/sizes", Warning;
    /// The result has the batch and the rows of the first operand, and the columns of the second.
    RESULT_SHAPE = "tosa.matmul/result-shape", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["matmul"], matmul);
}

fn matmul(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [a, b] = op.operands.first_chunk()?;
    ranks::require(cx, 3, [a, b])?;
    let element = stored(a);
    let zero_points = op.operands.get(2..).and_then(<[_]>::first_chunk);
    let is_quantized = [a, b].map(|value| value.element().quantized().is_some());
    if let Some([a_zero, b_zero]) = zero_points {
        let is_known = !element.is_unknown() && !stored(b).is_unknown();
        cx.require(ELEMENT, !is_known || is_quantized[0] == is_quantized[1], b.at(), || {
            format!("{a} and {b} must both be quantized, or neither")
        })?;
        elements::require_zero_point(cx, a_zero, a)?;
        elements::require_zero_point(cx, b_zero, b)?;
    }
    // Floats of 8 bits may be mixed.
    if [a, b].iter().any(|value| value.element().float().is_none_or(|kind| kind.width > 8)) {
        elements::require_alike(cx, zero_points.is_some() && is_quantized[0], a, b)?;
    }
    // Converters also leave the sum of floats in the type of the operands.
    if !element.is_float() || elements::are_stored_differently(a, op.result()?) {
        elements::result_among(op, cx, false, elements::accumulators(&element));
    }
    let batch = cx.same_size(SIZES, &a.dim(0), &b.dim(0), b.at(), || format!("the batch sizes of {a} and {b}"))?;
    cx.same_size(SIZES, &a.dim(2), &b.dim(1), b.at(), || format!("the columns of {a} and the rows of {b}"))?;
    cx.result_shape(RESULT_SHAPE, 0, [batch.named("batch"), a.dim(1).named(a), b.dim(2).named(b)])
        .axis_names(&["N", "H", "W"]);
    Some(())
}
