//! The features of NVIDIA's GPUs, on memrefs and vectors.

mod copies;
mod products;

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    copies::install(dialect);
    products::install(dialect);
}
