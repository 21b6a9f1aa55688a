mod branches;
mod costs;
mod loops;
mod parallel;
mod snippets;
pub mod syntax;

use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "scf", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

fn install(dialect: &mut Behaviour) {
    syntax::install(dialect);
    branches::install(dialect);
    costs::install(dialect);
    loops::install(dialect);
    parallel::install(dialect);
    snippets::install(dialect);
}
