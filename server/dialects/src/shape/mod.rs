mod sizes;
mod syntax;

use sema::{Behaviour, DialectSpec};

use crate::shared::flow;

pub const DIALECT: DialectSpec =
    DialectSpec { name: "shape", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

sema::constraints! {
    /// A tensor of extents has one element for each axis of the shape that it holds.
    EXTENTS = "shape/extent-count", Error;
    /// Shapes that are required to be equal or to broadcast can do so.
    UNSATISFIABLE = "shape/unsatisfiable", Warning;
    /// `shape.dim` and `shape.get_extent` name an axis that the shape has.
    AXIS = "shape/axis", Warning;
    /// The region of `shape.assuming` passes on values of the op's result types.
    YIELD = "shape.assuming/yield", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["const_shape"], syntax::const_shape);
    dialect.syntax(&["assuming"], syntax::assuming);
    dialect.syntax(&["reduce"], syntax::reduce);
    dialect
        .rule(&["assuming"], |op, cx| flow::branches(op, cx, YIELD, "shape.assuming_yield", |_, _| sema::Guard::Open));
    sizes::install(dialect);
}
