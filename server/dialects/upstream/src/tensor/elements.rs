//! Ops that ask for one size or one element, or replace an element.

use ir::{Dim, SymbolKind};
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use crate::shared::axes;

rules::constraints! {
    /// The index is an axis of the tensor.
    DIM_AXIS = "tensor.dim/axis", Warning;
    /// `extract` and `insert` take one index for each axis.
    INDEX_COUNT = "tensor/index-count", Error;
    /// An index of `extract` or `insert` lies within its axis.
    INDEX_BOUNDS = "tensor/index-bounds", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["dim"], dim);
    dialect.rule(&["rank"], |op, cx| op.operands.first()?.rank().map(|rank| cx.result_ints(0, [rank as i64])));
    dialect.rule(&["extract"], extract);
    dialect.rule(&["insert"], insert);
}

fn dim(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, index) = (op.operand("source")?, op.operand("index")?);
    let axis = index.int().value()?;
    let Some(rank) = source.rank() else {
        cx.result_ints(0, [source.symbol(SymbolKind::Axis(axis.try_into().ok()?))]);
        return Some(());
    };
    let axis = axes::axis(cx, DIM_AXIS, axis, rank, index.span, "the axis")?;
    cx.result_ints(0, [source.dim(axis)]);
    Some(())
}

/// Checks the indices, and returns the place that they name in row-major order.
fn position(op: &Op<'_>, cx: &mut Cx<'_>, tensor: &Value) -> Option<usize> {
    let (indices, shape) = (op.operands_of("indices"), tensor.shape()?);
    cx.require(INDEX_COUNT, indices.len() == shape.len(), indices.last().map_or(op.span, |last| last.span), || {
        format!("{} takes {}, not {}", tensor.ty, counted(shape.len(), "index"), indices.len())
    })?;
    let mut position = Some(0i64);
    for (axis, (index, size)) in indices.iter().zip(&shape).enumerate() {
        let at: Dim = index.int();
        cx.require(INDEX_BOUNDS, !at.is_below(0) && !at.at_least(size), index.span, || {
            format!("{index} is {at}, but axis {axis} has {size} elements")
        })?;
        position = position.and_then(|outer| outer.checked_mul(size.value()?)?.checked_add(at.value()?));
    }
    usize::try_from(position?).ok()
}

fn extract(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let tensor = op.operand("tensor")?;
    let position = position(op, cx, tensor)?;
    cx.result_ints(0, [tensor.ints()?.get(position)?]);
    Some(())
}

fn insert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let dest = op.operand("dest")?;
    let position = position(op, cx, dest)?;
    let mut ints = dest.ints()?;
    *ints.get_mut(position)? = op.operand("scalar")?.int();
    cx.result_ints(0, ints);
    Some(())
}
