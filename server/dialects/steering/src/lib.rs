//! The dialects of LLVM that steer a compiler or describe a program's data.

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[];
