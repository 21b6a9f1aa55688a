//! The dialects of small runtimes.

pub mod circle;
mod kernels;
pub mod tfl;

use reader::DialectSpec;
use upstream_dialects::{arith, shared};

pub const DIALECTS: &[DialectSpec] = &[circle::DIALECT, tfl::DIALECT];
