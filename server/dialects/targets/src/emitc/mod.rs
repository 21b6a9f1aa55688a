mod control;
mod declarations;
mod expressions;
mod syntax;
mod types;

use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec { name: "emitc", tables: &[include_str!("table.json")], install };

fn install(dialect: &mut Behaviour) {
    dialect.common_rule(|op, cx| control::placement(op, cx).and_then(|()| types::supported_values(op, cx)));
    types::install(dialect);
    syntax::install(dialect);
    control::install(dialect);
    declarations::install(dialect);
    expressions::install(dialect);
}
