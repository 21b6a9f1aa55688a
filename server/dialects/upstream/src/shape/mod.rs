mod sizes;
mod syntax;

use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};

use crate::shared::flow;

pub const DIALECT: DialectSpec =
    DialectSpec { name: "shape", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

rules::constraints! {
    /// A tensor of extents has one element for each axis of the shape that it holds.
    EXTENTS = "shape/extent-count", Error;
    /// Shapes that are required to be equal or to broadcast can do so.
    UNSATISFIABLE = "shape/unsatisfiable", Warning;
    /// `shape.dim` and `shape.get_extent` name an axis that the shape has.
    AXIS = "shape/axis", Warning;
    /// The region of `shape.assuming` or `shape.reduce` passes on values of the op's result types.
    YIELD = "shape/yield", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["const_shape"], syntax::const_shape);
    dialect.syntax(&["assuming"], syntax::assuming);
    dialect.syntax(&["reduce"], syntax::reduce);
    dialect.syntax(&["func"], crate::func::syntax::function);
    dialect.syntax(&["function_library"], syntax::function_library);
    dialect.rule(&["assuming"], |op, cx| {
        flow::branches(op, cx, YIELD, "shape.assuming_yield", |_, _| rules::RunCondition::Open)
    });
    dialect.rule(&["reduce"], reduce);
    sizes::install(dialect);
}

/// The body takes an axis, its size and the values so far.
fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    flow::require_indices(cx, YIELD, body.args.get(..1).unwrap_or_default(), 1, body.span)?;
    cx.require_passes(
        YIELD,
        op.operands_of("initVals"),
        body.span,
        body.args.get(2..).unwrap_or_default(),
        "the body",
    )?;
    let (yielded, at) = flow::yielded(op, cx, YIELD, body, "shape.yield")?;
    cx.require_passes(YIELD, yielded, at, &op.results, op.name)
}
