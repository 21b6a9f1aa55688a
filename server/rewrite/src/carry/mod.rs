//! Carries a change of type through a file.
//!
//! The file is checked on trial, as if the new types were written. Each op is fitted to what has changed before it:
//! its uses follow their definitions, its dialect's hook adjusts its numbers, and its results follow its rule. What
//! is still at fault then is a conflict.

mod adjust;
mod changes;
mod dynamic;
mod follow;
mod resize;
mod results;
mod sources;
mod stops;
mod trial;

use analysis::Analysis;
use ir::Type;
use rules::{Bindings, Finding};
use syntax::Span;

pub use sources::sources_of;
pub(crate) use trial::Trial;

/// Asked between windows. A carry ends, without an answer, when it says no.
pub type GoesOn<'a> = &'a (dyn Fn() -> bool + Sync);

/// What may change beside the types that are given.
#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    Nothing,
    /// The types that admit no other reading.
    Types,
    /// Also attributes and constants that hold sizes, and tensors whose sizes are free to choose.
    Sizes,
    /// Also each `?` that follows from the change and from these named sizes.
    Pinned(Bindings),
}

impl Reach {
    fn resizes(&self) -> bool {
        matches!(self, Reach::Sizes | Reach::Pinned(_))
    }

    fn bindings(&self) -> Option<&Bindings> {
        if let Reach::Pinned(bindings) = self { Some(bindings) } else { None }
    }
}

#[derive(Default)]
pub struct Carried {
    /// Each written type to change, in no particular order.
    pub retypes: Vec<(Span, Type)>,
    /// As those of a [`rules::Fix`].
    pub edits: Vec<(Span, String)>,
    /// Where the change had to stop, in the order of the text.
    pub conflicts: Vec<Finding>,
}

/// All that must change if these written types do, and if the `mended` findings get their safe fixes.
/// The file must be fully checked.
pub fn carry(
    analysis: &Analysis,
    retypes: &[(Span, Type)],
    mended: &[&Finding],
    reach: Reach,
    goes_on: GoesOn<'_>,
) -> Option<Carried> {
    let mut trial = Trial::new(analysis, reach, goes_on);
    let conflicts = trial.attempt(retypes, mended)?;
    Some(trial.finish(conflicts))
}

/// Carries as many of the changes as fit together, preferring earlier ones.
pub fn carry_most(analysis: &Analysis, retypes: &[(Span, Type)], goes_on: GoesOn<'_>) -> Option<Carried> {
    let (mut trial, mut pending) = (Trial::new(analysis, Reach::Types, goes_on), vec![retypes]);
    while let Some(part) = pending.pop().filter(|_| trial.can_afford_more()) {
        if trial.attempt(part, &[])?.is_empty() {
            trial.keep();
            continue;
        }
        trial.undo()?;
        if part.len() > 1 {
            let (earlier, later) = part.split_at(part.len() / 2);
            pending.extend([later, earlier]);
        }
    }
    Some(trial.finish(Vec::new()))
}
