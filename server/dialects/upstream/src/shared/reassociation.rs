//! Groups of neighbouring axes that a reshape joins or splits.

use std::ops::Range;

use ir::{Dim, Shape, Size, Sizes};
use rules::{Constraint, Cx, Op, counted};

/// The op's `reassociation`. Demands that it list each axis of this rank once and in order, unless it is empty.
pub fn groups(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, rank: usize) -> Option<Vec<Range<usize>>> {
    let (at, mut groups, mut next) = (op.attr_span("reassociation"), Vec::new(), 0);
    for group in op.attr("reassociation")?.as_array()? {
        let (axes, first) = (group.ints()?, next);
        cx.require(constraint, !axes.is_empty(), at, || "a group must have an axis".to_owned())?;
        for axis in axes {
            cx.require(constraint, axis == next as i64, at, || {
                format!("the groups must list the axes in order, so {next} must stand where {axis} does")
            })?;
            next += 1;
        }
        groups.push(first..next);
    }
    cx.require(constraint, groups.is_empty() || next == rank, at, || {
        format!("the groups list {}, but the expanded shape has {rank}", counted(next, "axis"))
    })?;
    Some(groups)
}

/// The collapsed sizes as a verifier computes them: a group with a `?` is `?`.
pub fn collapsed_sizes(expanded: &[Size], groups: &[Range<usize>]) -> Sizes {
    let product = |sizes: &[Size]| sizes.iter().try_fold(1i64, |product, size| product.checked_mul((*size)?));
    groups.iter().map(|group| product(expanded.get(group.clone())?)).collect()
}

pub fn collapsed_shape(expanded: &[Dim], groups: &[Range<usize>]) -> Shape {
    let size = |axis: usize| expanded.get(axis).cloned().unwrap_or_default().named(format_args!("axis {axis}"));
    groups.iter().map(|group| group.clone().map(size).product()).collect()
}
