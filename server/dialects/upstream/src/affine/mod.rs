mod control;
mod indices;
mod memory;
mod operands;
mod scope;
mod snippets;

use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec {
    name: "affine",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

fn install(dialect: &mut Behaviour) {
    dialect.constraints(operands::CONSTRAINTS);
    dialect.constraints(scope::CONSTRAINTS);
    indices::install(dialect);
    control::install(dialect);
    memory::install(dialect);
    snippets::install(dialect);
}
