//! Prints a part of a section as a module of its own.

mod draft;
mod function;
mod needs;
mod operands;
mod trimming;

use std::sync::Arc;

use analysis::Analysis;
use syntax::WindowSize;

pub(crate) use draft::{Draft, Locations, Weights};
pub(crate) use function::{Wrapper, rewrap};
pub(crate) use needs::mentioned_symbols;
pub(crate) use operands::{Constants, is_small_constant, value_key, with_companions};
pub(crate) use trimming::closer;

/// Checks another text with the same dialects.
pub(crate) fn analyse(like: &Analysis, text: &str) -> Analysis {
    let mut analysis = Analysis::new(Arc::new(like.registry().clone()), text, WindowSize::default());
    analysis.finish();
    analysis
}
