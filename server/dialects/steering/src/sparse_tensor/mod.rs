mod conversions;
mod encoding;
mod encoding_syntax;
mod iteration;
mod loop_syntax;
mod semirings;
mod storage;
mod types;

use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec { name: "sparse_tensor", tables: &[include_str!("table.json")], install };

fn install(dialect: &mut Behaviour) {
    dialect.attribute_syntax(&["encoding"], encoding_syntax::encoding);
    dialect.syntax(&["iterate"], loop_syntax::iterate);
    dialect.syntax(&["coiterate"], loop_syntax::coiterate);
    encoding::install(dialect);
    types::install(dialect);
    conversions::install(dialect);
    storage::install(dialect);
    semirings::install(dialect);
    iteration::install(dialect);
}
