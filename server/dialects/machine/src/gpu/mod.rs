//! Kernels and their launches, for any GPU.

mod kernels;
mod matrices;
mod memory;
mod subgroups;
mod syntax;

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    syntax::install(dialect);
    kernels::install(dialect);
    matrices::install(dialect);
    memory::install(dialect);
    subgroups::install(dialect);
}
