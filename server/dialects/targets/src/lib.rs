//! LLVM's other targets: SPIR-V, C, WebAssembly and parallel runtimes.

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[];
