//! PyTorch as torch-mlir imports it.

pub mod torch;
mod torch_c;

use reader::DialectSpec;
use upstream_dialects::shared;

pub const DIALECTS: &[DialectSpec] = &[torch::DIALECT, torch_c::DIALECT];

/// The release that the tables are made from.
const RELEASE: &str = "torch-mlir of August 2026";
