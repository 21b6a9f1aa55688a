//! PyTorch as torch-mlir imports it.

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[];
