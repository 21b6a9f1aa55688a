//! StableHLO and the dialects around it.

pub mod chlo;
mod mhlo;
mod sdy;
pub mod stablehlo;

use reader::DialectSpec;
use upstream_dialects::shared;

pub const DIALECTS: &[DialectSpec] = &[chlo::DIALECT, mhlo::DIALECT, sdy::DIALECT, stablehlo::DIALECT];
