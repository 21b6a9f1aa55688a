//! The dialects of LLVM in which models are written and lowered.

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod builtin;
pub mod cf;
pub mod complex;
pub mod func;
pub mod index;
pub mod linalg;
pub mod math;
pub mod memref;
pub mod quant;
pub mod scf;
pub mod shape;
pub mod shared;
pub mod tensor;
pub mod tosa;
pub mod vector;

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[
    affine::DIALECT,
    arith::DIALECT,
    bufferization::DIALECT,
    builtin::DIALECT,
    cf::DIALECT,
    complex::DIALECT,
    index::DIALECT,
    linalg::DIALECT,
    math::DIALECT,
    memref::DIALECT,
    quant::DIALECT,
    scf::DIALECT,
    shape::DIALECT,
    tensor::DIALECT,
    tosa::DIALECT,
    vector::DIALECT,
];
