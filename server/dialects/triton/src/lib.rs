//! Triton's dialects, with the types and the layouts that they share.
//!
//! Only what every release rejects is an error. The rest is a warning that names the release of the tables.

mod amdg;
mod layout;
mod products;
mod release;
mod tensors;
mod tt;
mod ttg;
mod ttng;
mod types;

use reader::DialectSpec;
use upstream_dialects::shared;

pub const DIALECTS: &[DialectSpec] = &[amdg::DIALECT, tt::DIALECT, ttg::DIALECT, ttng::DIALECT];
