//! Edits that reach over many ops.
//!
//! This crate knows neither LSP nor I/O, and asks `analysis` what the text means.

mod carry;
mod excerpt;
mod extract;
mod format;
mod reduce;

pub use carry::{Carried, carry, carry_and_resize, sources_of};
pub use extract::extract;
pub use format::{Formatting, format};
pub use reduce::{Judge, Verdict, reduce};
