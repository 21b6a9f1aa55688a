//! The instructions of NVIDIA's GPUs.

mod barriers;
mod conversions;
mod copies;
mod fragments;
mod mma;
mod syntax;
mod tensor_memory;
mod warpgroups;
mod warps;

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    dialect.syntax(&["mma.sync", "mma.sp.sync", "mma.block_scale", "mma.sp.block_scale"], syntax::product);
    barriers::install(dialect);
    conversions::install(dialect);
    copies::install(dialect);
    fragments::install(dialect);
    mma::install(dialect);
    tensor_memory::install(dialect);
    warpgroups::install(dialect);
    warps::install(dialect);
}
