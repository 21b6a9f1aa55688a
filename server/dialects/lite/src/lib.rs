//! The dialects of small runtimes.

pub mod circle;

use reader::DialectSpec;
use upstream_dialects::{arith, shared};

pub const DIALECTS: &[DialectSpec] = &[circle::DIALECT];
