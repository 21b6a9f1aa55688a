//! Findings that one op cannot settle. They count once the whole file is checked and their proviso holds.

use smol_str::SmolStr;
use syntax::Span;

use crate::Finding;

#[derive(Debug)]
pub struct Deferred {
    pub finding: Finding,
    pub proviso: Proviso,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Proviso {
    /// The finding stands at the use of a value, which has another use.
    UsedAgain,
    /// An earlier op has claimed the same of what is defined here.
    Claimed(Span, SmolStr),
}
