//! How a tensor is split over a grid.

use ir::{Attr, Dim};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, counted};
use upstream_dialects::shared::index_list::DYNAMIC;

use super::grid::{self, AXES};

rules::constraints! {
    /// A sharding has two halo sizes for each axis that it splits, or else offsets: those of each shard of a static
    /// grid and of the end, in rising order.
    SHARDS = "shard.sharding/shards", Error;
}

const OFFSETS: &str = "static_sharded_dims_offsets";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["sharding"], sharding);
}

fn sharding(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (lists, at) = (op.attr("split_axes")?.field("axes")?.as_array()?, op.attr_span("split_axes"));
    let mut splits: Vec<_> = lists.iter().map(Attr::ints).collect::<Option<_>>()?;
    splits.retain(|axes| !axes.is_empty());
    let listed = splits.concat();
    if let Some(negative) = listed.iter().find(|axis| **axis < 0) {
        return cx.fail(AXES, at, format!("an axis of a grid is not negative, as {negative} is"));
    }
    if let Some(twice) = listed.iter().duplicates().next() {
        return cx.fail(AXES, at, format!("axis {twice} of the grid splits twice"));
    }
    let [halos, offsets] = ["static_halo_sizes", OFFSETS].map(|name| op.ints(name).unwrap_or_default());
    cx.require(SHARDS, halos.is_empty() || offsets.is_empty(), op.attr_span(OFFSETS), || {
        "a sharding has halo sizes or offsets, not both".to_owned()
    })?;
    cx.require(SHARDS, halos.is_empty() || halos.len() == 2 * splits.len(), op.attr_span("static_halo_sizes"), || {
        format!("to split {} takes {} halo sizes, not {}", counted(splits.len(), "axis"), 2 * splits.len(), halos.len())
    })?;
    let grid = grid::shape(op, cx)?;
    if let Some(other) = listed.iter().find(|axis| **axis >= grid.len() as i64) {
        return cx.fail(
            AXES.warning(),
            at,
            format!("the grid has {}, so no axis {other}", counted(grid.len(), "axis")),
        );
    }
    if offsets.is_empty() { Some(()) } else { require_offsets(op, cx, &splits, &grid, &offsets) }
}

fn require_offsets(op: &Op<'_>, cx: &mut Cx<'_>, splits: &[Vec<i64>], grid: &[Dim], mut rest: &[i64]) -> Option<()> {
    let (at, sizes) = (op.attr_span(OFFSETS), grid.iter().map(Dim::value).collect::<Option<Vec<_>>>());
    let sizes = sizes.or_else(|| cx.fail(SHARDS, at, "offsets need a grid of static shape"))?;
    for axes in splits {
        // For several axes, the verifier counts the shards otherwise than the grid has them.
        let &[axis] = &axes[..] else { return None };
        let count = usize::try_from(sizes[axis as usize]).ok()?.checked_add(1)?;
        let message = || format!("axis {axis} of the grid takes {count} offsets: one for each shard, and the end");
        let own = rest.split_off(..count).or_else(|| cx.fail(SHARDS, at, message()))?;
        let known = std::iter::once(&0).chain(own.iter().filter(|offset| **offset != DYNAMIC));
        if let Some((before, after)) = known.tuple_windows().find(|(before, after)| before > after) {
            return cx.fail(SHARDS, at, format!("offsets rise from 0 on, but {after} follows {before}"));
        }
    }
    Some(())
}
