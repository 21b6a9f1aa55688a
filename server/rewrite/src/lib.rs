//! Edits that reach over many ops.
//!
//! This crate knows neither LSP nor I/O, and asks `analysis` what the text means.

mod carry;

pub use carry::{Carried, carry, carry_and_resize, sources_of};
