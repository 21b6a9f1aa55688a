mod control;
mod declarations;
mod expressions;
mod syntax;
mod types;

use reader::{Behaviour, DialectSpec};

use crate::shared::definitions::admit_properties;

/// `newer.json` is written by hand: the ops that LLVM 24 adds, whose custom forms go unchecked, or has changed.
pub const DIALECT: DialectSpec =
    DialectSpec { name: "emitc", tables: &[include_str!("table.json"), include_str!("newer.json")], install };

fn install(dialect: &mut Behaviour) {
    admit_properties(dialect);
    dialect.common_rule(|op, cx| control::placement(op, cx).and_then(|()| types::supported_values(op, cx)));
    types::install(dialect);
    syntax::install(dialect);
    control::install(dialect);
    declarations::install(dialect);
    expressions::install(dialect);
}
