//! Products of matrices.

use ir::Shape;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements::{self, ELEMENT, stored};
use super::ranks;
use super::releases::{CURRENT, is_newest};
use crate::shared::operands::{ANY_RANK, rank_within, unknown_sizes};

rules::constraints! {
    /// The columns of the first operand are the rows of the second. Batch sizes are equal, or since LLVM 24 broadcast.
    SIZES = "tosa.matmul/sizes", Warning;
    /// The result has the batch and the rows of the first operand, and the columns of the second.
    RESULT_SHAPE = "tosa.matmul/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["matmul"], |op, cx| matmul(op, cx, false));
    dialect.rule(&["matmul_t"], |op, cx| matmul(op, cx, true));
}

/// The generic forms of LLVM 22 and 24 are alike. Unless the settings name a release, operands and a result that agree
/// on another rank than 3 tell them apart.
fn is_printed_by_newest(op: &Op<'_>, cx: &mut Cx<'_>) -> bool {
    let highest = || op.operands.iter().take(2).filter_map(|value| value.ty.rank()).max();
    let rank = op.result().and_then(|result| result.ty.rank()).filter(|rank| op.is_generic && *rank != 3);
    rank.is_some_and(|rank| highest() == Some(rank))
        && op.release == Some(CURRENT)
        && cx.section_release().is_some_and(|(_, voter)| voter.is_some())
}

fn matmul(op: &Op<'_>, cx: &mut Cx<'_>, is_transposed: bool) -> Option<()> {
    let ([a, b], is_newest) = (op.operands.first_chunk()?, is_newest(cx) || is_printed_by_newest(op, cx));
    let ranks = if is_newest { 2..=ANY_RANK } else { 3..=3 };
    [a, b].into_iter().try_for_each(|value| rank_within(cx, ranks::RANK, value, ranks.clone()))?;
    if !is_newest {
        cx.result_shape(RESULT_SHAPE, 0, unknown_sizes(3));
    }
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
    let matrices = |value: &Value| value.shape().or_else(|| (!is_newest).then(|| unknown_sizes(3)));
    let (mut left, mut right) = (matrices(a)?, matrices(b)?);
    let (summed, rows) = (left.pop()?, left.pop()?);
    let (last, before) = (right.pop()?, right.pop()?);
    let (inner, columns, role) = if is_transposed { (last, before, "columns") } else { (before, last, "rows") };
    // What LLVM 22 can write has its severities. The verifier of LLVM 24 checks every size.
    let is_verified = is_transposed || left.len() != 1 || right.len() != 1;
    let sizes = SIZES.error_if(is_verified);
    let mut shape = match is_newest {
        true => cx.broadcast_shapes(sizes, &left, &right, b.at())?,
        false => {
            let what = || format!("the batch sizes of {a} and {b}");
            Shape::from_iter([cx.same_size(sizes, left.first()?, right.first()?, b.at(), what)?.named("batch")])
        }
    };
    cx.same_size(sizes, &summed, &inner, b.at(), || format!("the columns of {a} and the {role} of {b}"))?;
    shape.extend([rows.named(a), columns.named(b)]);
    let unverified = if is_verified { 0 } else { shape.len() };
    cx.result_shape(RESULT_SHAPE, 0, shape).axis_names(&["N", "H", "W"]).unverified_axes(0..unverified);
    Some(())
}
