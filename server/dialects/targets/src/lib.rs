//! LLVM's other targets: SPIR-V, C, WebAssembly and parallel runtimes.

mod acc;
mod r#async;
mod emitc;
mod mpi;
mod omp;
mod shared;
mod spirv;
mod wasmssa;

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] =
    &[acc::DIALECT, r#async::DIALECT, emitc::DIALECT, mpi::DIALECT, omp::DIALECT, spirv::DIALECT, wasmssa::DIALECT];
