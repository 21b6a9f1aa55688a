use ir::{Dim, Shape, Sizes};
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::result_sizes;
use crate::shared::axes;

rules::constraints! {
    /// The indexed axes are listed in rising order, and the last axis of the indices has one entry for each.
    AXES = "tensor.gather/axes", Error;
    /// The gathered shape is that of the indices without their last axis, then that of the tensor with each indexed
    /// axis of size 1, or with all of those left out.
    GATHER_RESULT = "tensor.gather/result", Error;
    /// What is scattered has the type that a gather with the same indices would give.
    SCATTER_SOURCE = "tensor.scatter/source", Error;
    /// A scatter says that its indices are `unique`.
    SCATTER_UNIQUE = "tensor.scatter/unique", Error;
    /// The result has the shape and the element type of the destination.
    SCATTER_RESULT = "tensor.scatter/result", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["gather"], gather);
    dialect.rule(&["scatter"], scatter);
}

/// The declared sizes and the shape of the part of `whole` that the indices pick, in the form closer to that of `part`.
fn picked(op: &Op<'_>, cx: &mut Cx<'_>, attribute: &str, whole: &Value, part: &Value) -> Option<(Sizes, Shape)> {
    let (listed, at, indices) = (op.ints(attribute)?, op.attr_span(attribute), op.operand("indices")?);
    let what = format!("`{attribute}`");
    cx.require(AXES, !listed.is_empty(), at, || format!("{what} must have an axis"))?;
    let indexed = axes::distinct(cx, AXES, &listed, whole.rank()?, at, &what)?;
    cx.require(AXES, listed.is_sorted(), at, || format!("{what} must list its axes in rising order"))?;
    let batch_rank = indices.ty.rank()?.saturating_sub(1);
    cx.require(AXES, indices.ty.sizes()?.last() == Some(&Some(listed.len() as i64)), indices.at(), || {
        format!("{what} has {}, so the last size of {indices} must be {}", counted(listed.len(), "axis"), listed.len())
    })?;
    let (full_rank, rank) = (batch_rank + whole.rank()?, part.rank()?);
    let keeps_axes = rank.abs_diff(full_rank) <= rank.abs_diff(full_rank - indexed.len());
    let combined = |indices: Shape, whole: Shape| -> Shape {
        let batch = indices.iter().take(batch_rank).map(|size| size.named("indices"));
        batch.chain(axes::reduce(&whole, &indexed, keeps_axes)).collect()
    };
    let declared = combined(indices.ty.shape()?, whole.ty.shape()?).iter().map(Dim::value).collect();
    Some((declared, combined(indices.shape()?, whole.shape()?)))
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("source")?, op.result()?);
    let (declared, shape) = picked(op, cx, "gather_dims", source, result)?;
    cx.result_element(GATHER_RESULT, 0, source.element());
    result_sizes(cx, GATHER_RESULT, result, &declared, shape);
    Some(())
}

fn scatter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, dest) = (op.operand("source")?, op.operand("dest")?);
    let (declared, shape) = picked(op, cx, "scatter_dims", dest, source)?;
    cx.require(SCATTER_UNIQUE, op.flag("unique"), op.span, || "tensor.scatter needs `unique`".to_owned())?;
    cx.same_element(SCATTER_SOURCE, [dest, source])?;
    let expected = source.ty.with_sizes(Some(declared));
    cx.require_type(SCATTER_SOURCE, source, &expected, "these indices scatter")?;
    for (axis, size) in shape.iter().enumerate() {
        cx.same_size(SCATTER_SOURCE.warning(), &source.dim(axis), size, source.at(), || {
            format!("the sizes of {source} and of the indexed part on axis {axis}")
        })?;
    }
    cx.result_like(SCATTER_RESULT, 0, dest);
    Some(())
}
