//! The features of AMD's GPUs, on memrefs and vectors.

mod lanes;
mod memory;
mod products;

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    dialect.directive("DynamicIndexList", upstream_dialects::shared::index_list::directive);
    lanes::install(dialect);
    memory::install(dialect);
    products::install(dialect);
}
