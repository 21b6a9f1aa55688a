//! TOSA as LLVM 19, 22 and 24 write it.
//!
//! Releases name operands differently, so rules take them by position. The table of LLVM 24 is written by hand, and
//! holds only the ops that it adds.

mod block_scaled;
mod constants;
mod control_flow;
mod convolution;
mod costs;
mod definitions;
mod elements;
mod elementwise;
mod fourier;
mod indexing;
mod layout;
mod lists;
mod pad;
mod pooling;
mod products;
mod ranks;
mod reductions;
mod releases;
mod rescale;
mod reshape;
mod resize;
mod shapes;
mod slice;
mod syntax;
mod window_fixes;
mod windows;
mod writing;

use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};

pub const DIALECT: DialectSpec = DialectSpec {
    name: "tosa",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

const NHWC: &[&str] = &["N", "H", "W", "C"];

fn install(dialect: &mut Behaviour) {
    let all = dialect.ops_where(|_| true);
    let all: Vec<&str> = all.iter().map(AsRef::as_ref).collect();
    dialect.amend(&all, definitions::amend);
    dialect.release_of(releases::release_of);
    dialect.common_rule(common_rule);
    dialect.cast(writing::cast);
    for constraints in [elements::CONSTRAINTS, ranks::CONSTRAINTS, releases::CONSTRAINTS, windows::CONSTRAINTS] {
        dialect.constraints(constraints);
    }
    for install in [
        block_scaled::install,
        constants::install,
        control_flow::install,
        convolution::install,
        costs::install,
        elementwise::install,
        fourier::install,
        indexing::install,
        layout::install,
        pad::install,
        pooling::install,
        products::install,
        reductions::install,
        rescale::install,
        reshape::install,
        resize::install,
        shapes::install,
        slice::install,
        syntax::install,
    ] {
        install(dialect);
    }
}

fn common_rule(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    shapes::require_resolvable(op, cx);
    releases::check_spelling(op, cx)
}

/// Many verifiers look no further where the result has no rank.
fn has_ranked_result(op: &Op<'_>) -> bool {
    op.result().is_some_and(|result| result.ty.rank().is_some())
}

/// The size that the first result declares for an axis.
fn declared_size(op: &Op<'_>, axis: usize) -> Option<i64> {
    *op.result()?.ty.sizes()?.get(axis)?
}
