use reader::{Behaviour, DialectSpec};

use crate::arith;

pub const DIALECT: DialectSpec = DialectSpec {
    name: "math",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

fn install(dialect: &mut Behaviour) {
    dialect.cast(arith::write_cast);
    dialect.common_rule(arith::result_as_first_operand);
}
