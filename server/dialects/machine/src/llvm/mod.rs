//! LLVM IR.

mod aggregates;
mod attributes;
mod calls;
mod casts;
mod constants;
mod control;
mod functions;
mod globals;
mod intrinsics;
mod memory;
mod parameters;
mod symbols;
mod syntax;
pub mod types;

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    syntax::install(dialect);
    aggregates::install(dialect);
    attributes::install(dialect);
    calls::install(dialect);
    casts::install(dialect);
    constants::install(dialect);
    control::install(dialect);
    functions::install(dialect);
    globals::install(dialect);
    intrinsics::install(dialect);
    memory::install(dialect);
    dialect.constraints(parameters::CONSTRAINTS);
    symbols::install(dialect);
}
