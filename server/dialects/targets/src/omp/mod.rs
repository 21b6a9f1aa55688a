mod clauses;
mod loops;
mod recipes;

use reader::{Behaviour, DialectSpec};

use crate::shared::{atomic, pointers};

pub const DIALECT: DialectSpec = DialectSpec { name: "omp", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A variable is a memref, or of a dialect's type that points.
    POINTER = "omp/pointer", Error;
    /// An atomic op reads into another place, and writes or updates with the type that its address points to.
    ATOMIC = "omp/atomic", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.common_rule(|op, cx| pointers::require_pointers(op, cx, POINTER));
    dialect.rule(&["atomic.read"], |op, cx| atomic::read(op, cx, ATOMIC));
    dialect.rule(&["atomic.write"], |op, cx| atomic::write(op, cx, ATOMIC));
    dialect.rule(&["atomic.update"], |op, cx| atomic::update(op, cx, ATOMIC, "omp.yield"));
    clauses::install(dialect);
    loops::install(dialect);
    recipes::install(dialect);
}
