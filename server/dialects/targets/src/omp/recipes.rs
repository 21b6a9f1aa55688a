//! Declared reductions, and the clauses that name them.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op, counted};

use crate::shared::regions::{filled, require_filled, require_leading, require_yields};
use crate::shared::symbols;

rules::constraints! {
    /// The regions of a reduction take and yield its type: one value to start from, and two to combine.
    REDUCTION = "omp.declare_reduction/regions", Error;
    /// A reduction clause names a declared reduction.
    NAMED = "omp/reduction-clause", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["declare_reduction"], reduction);
    dialect.rule(&["parallel", "sections", "teams", "task", "taskgroup"], require_named);
}

fn reduction(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ty = op.type_attr("type")?;
    require_filled(op, cx, REDUCTION, "initializerRegion", "the init region")?;
    require_filled(op, cx, REDUCTION, "reductionRegion", "the combiner region")?;
    // With an alloc region, the initializer also takes what that gives.
    let allocates = op.regions.first()?.block_count != Some(0);
    for (name, count) in
        [("initializerRegion", 1 + usize::from(allocates)), ("reductionRegion", 2), ("cleanupRegion", 1)]
    {
        let Some(region) = filled(op, name) else { continue };
        cx.require(REDUCTION, region.args.len() == count, op.span, || {
            format!(
                "the {} region takes {}, not {}",
                name.trim_end_matches("Region"),
                counted(count, "argument"),
                region.args.len()
            )
        })?;
        require_leading(op, cx, REDUCTION, region, count, ty)?;
    }
    for region in
        ["allocRegion", "initializerRegion", "reductionRegion"].into_iter().filter_map(|name| filled(op, name))
    {
        require_yields(cx, REDUCTION, region, "omp.yield", ty)?;
    }
    Some(())
}

pub(super) fn require_named(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for name in ["reduction_syms", "in_reduction_syms", "task_reduction_syms"] {
        for reference in op.attr(name).and_then(Attr::as_array).unwrap_or_default() {
            symbols::resolve(cx, NAMED, reference, op.attr_span(name), &["omp.declare_reduction"]);
        }
    }
    (!cx.has_findings()).then_some(())
}
