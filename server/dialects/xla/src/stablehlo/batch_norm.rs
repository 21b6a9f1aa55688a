//! Normalization over all axes but that of the features.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::codes::numbered;
use super::{elements, lists, results};

numbered! {
    /// `feature_index` is an axis of the operand.
    AXIS = ["batch_norm_inference/c1", "batch_norm_training/c1", "batch_norm_grad/c1"], Error;
    /// Operands and results have one element type.
    ELEMENTS = ["batch_norm_inference/c2", "batch_norm_training/c2", "batch_norm_grad/c2"], Error;
    /// The scale has an element for each feature.
    SCALE = ["batch_norm_inference/c3", "batch_norm_training/c3", "batch_norm_grad/c5"], Error;
    /// The offset has an element for each feature.
    OFFSET = ["batch_norm_inference/c4", "batch_norm_training/c4"], Error;
    /// The mean has an element for each feature.
    MEAN = ["batch_norm_inference/c5", "batch_norm_training/c5"], Error;
    /// The variance has an element for each feature.
    VARIANCE = ["batch_norm_inference/c6", "batch_norm_training/c6"], Error;
    /// The first result, and a gradient that comes in, have the shape of the operand.
    SHAPE = ["batch_norm_inference/c7", "batch_norm_training/c7", "batch_norm_grad/c3"], Error;
    /// The mean, the variance and the gradients of scale and offset have the shape of the scale.
    STATISTICS = "batch_norm_grad/c4", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["batch_norm_inference"], |op, cx| {
        normalize(op, cx, &[OFFSET.of(op), MEAN.of(op), VARIANCE.of(op)], &[])
    });
    dialect
        .rule(&["batch_norm_training"], |op, cx| normalize(op, cx, &[OFFSET.of(op)], &[MEAN.of(op), VARIANCE.of(op)]));
    dialect.rule(&["batch_norm_grad"], |op, cx| {
        cx.same_shape(SHAPE.of(op), [op.operands.first()?, op.operands.last()?])?;
        normalize(op, cx, &[STATISTICS; 2], &[STATISTICS; 2])
    });
}

/// `taken` are the constraints on the vectors behind the scale, and `given` those on the results behind the first.
fn normalize(op: &Op<'_>, cx: &mut Cx<'_>, taken: &[Constraint], given: &[Constraint]) -> Option<()> {
    let (operand, vectors) = op.operands.split_first()?;
    elements::require_one_baseline(cx, ELEMENTS.of(op), &op.operands)?;
    let axis = lists::axis(op, cx, AXIS.of(op), "feature_index", operand)?;
    let require = |cx: &mut Cx<'_>, constraint, features: &Dim, vector: &Value| {
        cx.same_size(constraint, features, &vector.dim(0), vector.at(), || {
            format!("the number of features and the size of {vector}")
        })
    };
    require(cx, SCALE.of(op), &operand.dim(axis), vectors.first()?)?;
    let mut features = vectors.first()?.dim(0);
    for (vector, constraint) in vectors[1..].iter().zip(taken) {
        features = require(cx, *constraint, &features, vector)?;
    }
    for index in 0..op.results.len() {
        results::baseline(op, cx, ELEMENTS.of(op), index, operand.element());
    }
    results::shape_of(op, cx, SHAPE.of(op), 0, operand)?;
    given.iter().zip(1..).try_for_each(|(constraint, index)| {
        results::derived(op, cx, *constraint, index, operand, |shape| {
            Shape::from_elem(shape[axis].named("features"), 1)
        })
        .map(drop)
    })
}
