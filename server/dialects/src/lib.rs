//! The bundled dialects: a folder each, with its table, its custom syntax and its rules.
//!
//! Rules never see tokens. Arithmetic that dialects have in common exists once, in `shared`.

mod affine;
mod arith;
mod bufferization;
mod builtin;
mod cf;
mod chlo;
mod circle;
mod complex;
mod func;
mod index;
mod linalg;
mod math;
mod memref;
mod onnx;
mod quant;
mod scf;
mod shape;
pub mod shared;
mod stablehlo;
mod tensor;
mod tosa;
mod vector;

use sema::DialectSpec;

pub const BUNDLED: &[DialectSpec] = &[
    affine::DIALECT,
    arith::DIALECT,
    bufferization::DIALECT,
    builtin::DIALECT,
    cf::DIALECT,
    chlo::DIALECT,
    circle::DIALECT,
    complex::DIALECT,
    func::DIALECT,
    index::DIALECT,
    linalg::DIALECT,
    math::DIALECT,
    memref::DIALECT,
    onnx::DIALECT,
    quant::DIALECT,
    scf::DIALECT,
    shape::DIALECT,
    stablehlo::DIALECT,
    tensor::DIALECT,
    tosa::DIALECT,
    vector::DIALECT,
];
