//! Shardy: meshes of devices, how values are cut over them, and the ops that change that.

mod collectives;
mod computations;
mod factors;
mod mesh;
mod names;
mod placement;
mod sharding;
mod syntax;
mod values;
mod words;

use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec { name: "sdy", tables: &[include_str!("table.json")], install };

fn install(dialect: &mut Behaviour) {
    dialect.changes_fast(syntax::RELEASE);
    dialect.constraints(&[mesh::CONSTRAINTS, placement::CONSTRAINTS, factors::CONSTRAINTS].concat());
    dialect.attribute_fault(mesh::fault);
    dialect.explain(words::explain);
    dialect.members(names::axes);
    syntax::install(dialect);
    values::install(dialect);
    collectives::install(dialect);
    computations::install(dialect);
}
