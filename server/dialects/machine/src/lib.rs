//! LLVM IR, and the dialects of processors and GPUs.

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[];
