mod constructs;
mod data;
mod recipes;
mod syntax;

use reader::{Behaviour, DialectSpec};

use crate::shared::{atomic, pointers};

pub const DIALECT: DialectSpec = DialectSpec { name: "acc", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A variable is a memref, or of a dialect's type that points or can be mapped.
    POINTER = "acc/pointer", Error;
    /// An atomic op reads into another place, and writes or updates with the type that its address points to.
    ATOMIC = "acc/atomic", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.common_rule(|op, cx| pointers::require_pointers(op, cx, POINTER));
    dialect.rule(&["atomic.read"], |op, cx| atomic::read(op, cx, ATOMIC));
    dialect.rule(&["atomic.write"], |op, cx| atomic::write(op, cx, ATOMIC));
    dialect.rule(&["atomic.update"], |op, cx| atomic::update(op, cx, ATOMIC, "acc.yield"));
    syntax::install(dialect);
    constructs::install(dialect);
    data::install(dialect);
    recipes::install(dialect);
}
