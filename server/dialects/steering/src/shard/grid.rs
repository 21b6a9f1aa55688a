//! Grids of devices, and the ops that ask about them.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, counted};
use upstream_dialects::shared::axes;
use upstream_dialects::shared::index_list::DYNAMIC;

use crate::shared::symbols;

rules::constraints! {
    /// A grid has at least one axis and no negative size, and an op names a grid of its module.
    GRID = "shard/grid", Error;
    /// The axes that an op lists are axes of its grid, each once.
    AXES = "shard/grid-axes", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["grid"], definition);
    dialect.rule(&["grid_shape"], |op, cx| {
        asked_sizes(op, cx)?.into_iter().enumerate().for_each(|(result, size)| cx.result_ints(result, [size]));
        Some(())
    });
    dialect.rule(&["process_multi_index"], |op, cx| asked_sizes(op, cx).map(drop));
    dialect
        .rule(&["process_linear_index", "neighbors_linear_indices", "update_halo"], |op, cx| shape(op, cx).map(drop));
}

fn definition(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (sizes, at) = (op.ints("shape")?, op.attr_span("shape"));
    cx.require(GRID, !sizes.is_empty(), at, || "a grid must have an axis".to_owned())?;
    let negative = sizes.iter().find(|size| **size < 0 && **size != DYNAMIC)?;
    cx.fail(GRID, at, format!("the size of a grid is not negative, as {negative} is"))
}

/// Of the grid that the op names.
pub(super) fn shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    let info = symbols::resolve(cx, GRID, op.attr("grid")?, op.attr_span("grid"), "shard.grid")?;
    let sizes = info.attr("shape")?.ints()?;
    Some(sizes.into_iter().map(|size| Dim::from(Some(size).filter(|size| *size >= 0))).collect())
}

/// The sizes of the axes that an attribute lists.
pub(super) fn listed_sizes(op: &Op<'_>, cx: &mut Cx<'_>, grid: &[Dim], name: &str) -> Option<Shape> {
    let listed = op.ints(name).unwrap_or_default();
    let picked = axes::distinct(cx, AXES, &listed, grid.len(), op.attr_span(name), &format!("`{name}`"))?;
    Some(picked.into_iter().map(|axis| grid[axis].clone()).collect())
}

/// There is a result for each axis that is listed, or for all where none is.
fn asked_sizes(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    let grid = shape(op, cx)?;
    let sizes = Some(listed_sizes(op, cx, &grid, "axes")?).filter(|sizes| !sizes.is_empty()).unwrap_or(grid);
    cx.require(AXES, sizes.len() == op.results.len(), op.span, || {
        format!("this asks about {}, but has {}", counted(sizes.len(), "axis"), counted(op.results.len(), "result"))
    })?;
    Some(sizes)
}
