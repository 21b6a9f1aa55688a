//! `tt`: tiles, pointers and the kernels that work on them.

mod descriptors;
mod dot;
mod elementwise;
mod functions;
mod memory;
mod reductions;
mod refit;
mod shapes;

use reader::{Behaviour, DialectSpec};

use crate::types::{descriptor, pointer};
use crate::{release, tensors};

pub const DIALECT: DialectSpec = DialectSpec { name: "tt", tables: &[include_str!("table.json")], install };

fn install(dialect: &mut Behaviour) {
    release::install(dialect);
    dialect.constraints(&[release::CONSTRAINTS, pointer::CONSTRAINTS].concat());
    dialect.type_syntax(&["ptr"], pointer::read);
    dialect.type_syntax(&["tensordesc"], descriptor::read);
    dialect.type_fault(pointer::fault);
    dialect.rule(&["clampf", "precise_sqrt", "precise_divf", "approx_divf", "mulhiui"], tensors::one_layout);
    descriptors::install(dialect);
    dot::install(dialect);
    elementwise::install(dialect);
    functions::install(dialect);
    memory::install(dialect);
    reductions::install(dialect);
    refit::install(dialect);
    shapes::install(dialect);
}
