//! Operands that stand one for each axis, or one for each `?`.

use ir::{Dim, Shape};
use rules::{Constraint, Cx, Op, Value, counted};

/// Demands one of `indices` for each axis of `indexed`.
pub fn require_one_per_axis(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    indexed: &Value,
    indices: &[Value],
) -> Option<()> {
    let rank = indexed.ty.rank()?;
    cx.require(constraint, indices.len() == rank, indices.last().map_or(op.span, |last| last.span), || {
        format!("{} takes {}, not {}", indexed.ty, counted(rank, "index"), indices.len())
    })
}

/// Demands one of `sizes` for each `?` of the op's result, and says that they are its sizes.
pub fn fill_dynamic_sizes(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, sizes: &[Value]) -> Option<()> {
    let result = op.result()?;
    let declared = result.ty.sizes()?;
    let open = declared.iter().filter(|size| size.is_none()).count();
    cx.require(constraint, sizes.len() == open, result.at(), || {
        format!("{} takes {}, one for each `?`, not {}", result.ty, counted(open, "size"), sizes.len())
    })?;
    let mut given = sizes.iter().map(|size| size.int().named(size));
    let shape: Option<Shape> = declared.iter().map(|size| size.map(Dim::from).or_else(|| given.next())).collect();
    cx.result_shape(constraint.warning(), 0, shape?);
    Some(())
}
