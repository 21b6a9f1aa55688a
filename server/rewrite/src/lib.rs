//! Edits that reach over many ops.
//!
//! This crate knows neither LSP nor I/O, and asks `analysis` what the text means. It names no op: a dialect takes
//! part through its hooks.

mod carry;
mod constants;
mod excerpt;
mod extract;
mod format;
mod mend;
mod numbers;
mod reduce;
mod slips;
mod specialize;
mod written;

pub use carry::{Carried, GoesOn, Reach, carry, carry_most, sources_of};
pub use constants::{ConstantEdits, constant_edits};
pub use extract::extract;
pub use format::{Formatting, format};
pub use mend::{Mended, Ripple, mend, mend_locally};
pub use reduce::{Judge, Verdict, reduce};
pub use slips::other_numbers;
pub use specialize::{Refusal, Specialization, specialize};
