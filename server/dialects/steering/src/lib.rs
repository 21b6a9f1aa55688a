//! The dialects of LLVM that steer a compiler or describe a program's data.

mod irdl;
mod ml_program;
mod pdl;
mod pdl_interp;
mod shard;
mod shared;
mod smt;
mod sparse_tensor;
mod transform;

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[
    irdl::DIALECT,
    ml_program::DIALECT,
    pdl::DIALECT,
    pdl_interp::DIALECT,
    shard::DIALECT,
    smt::DIALECT,
    sparse_tensor::DIALECT,
    transform::DIALECT,
];
