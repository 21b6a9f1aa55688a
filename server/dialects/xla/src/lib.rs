//! StableHLO and the dialects around it.

pub mod chlo;
pub mod stablehlo;

use reader::DialectSpec;
use upstream_dialects::shared;

pub const DIALECTS: &[DialectSpec] = &[chlo::DIALECT, stablehlo::DIALECT];
