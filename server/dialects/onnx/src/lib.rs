//! The ONNX dialect.

pub mod onnx;

use reader::DialectSpec;
use upstream_dialects::shared;

pub const DIALECTS: &[DialectSpec] = &[onnx::DIALECT];
