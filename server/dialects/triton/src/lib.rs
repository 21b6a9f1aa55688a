//! Triton's dialects.

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[];
