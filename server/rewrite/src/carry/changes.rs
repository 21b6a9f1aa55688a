//! The written types that a trial has changed.

use analysis::Analysis;
use ir::{Sizes, Type};
use itertools::izip;
use reader::Overlay;
use rustc_hash::FxHashMap;
use syntax::{Span, SpanMap};

/// A size that a loop feeds back into itself could grow for ever.
const MOST_REVISIONS: u8 = 8;

#[derive(Clone)]
struct History {
    written: Type,
    /// The place that asked for the change, and alone may revise it. A type that was given has none.
    owner: Option<Span>,
    revisions: u8,
}

type Replaced = Box<(Type, History)>;

/// A state of the changes to go back to.
#[derive(Clone, Copy, Default)]
pub(super) struct Checkpoint(usize);

pub(super) struct Changes<'a> {
    analysis: &'a Analysis,
    pub overlay: Overlay,
    histories: SpanMap<History>,
    /// By the text of a type: what that last became.
    latest: FxHashMap<&'a str, Type>,
    /// Each change, with what it replaced.
    log: Vec<(Span, Option<Replaced>)>,
}

impl<'a> Changes<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        let (overlay, histories, latest, log) = Default::default();
        Changes { analysis, overlay, histories, latest, log }
    }

    /// What the text has where the trial has another type.
    pub fn replaced(&self, span: Span) -> Option<&Type> {
        self.histories.get(&span).map(|history| &history.written).filter(|written| **written != self.overlay[&span])
    }

    /// What a type that has not changed is likely to become, if it does.
    pub fn likely(&self, span: Span) -> Option<&Type> {
        self.latest.get(self.analysis.document().text(span)).filter(|_| self.overlay.get(&span).is_none())
    }

    pub fn is_given(&self, span: Span) -> bool {
        self.histories.get(&span).is_some_and(|history| history.owner.is_none())
    }

    /// Sets a type that nothing else may change.
    pub fn give(&mut self, span: Span, ty: &Type) {
        let written = self.analysis.type_at(span).unwrap_or_default();
        self.put(span, ty.clone(), History { written, owner: None, revisions: 0 });
    }

    /// Keeps a type that has changed from changing again.
    pub fn hold(&mut self, span: Span) {
        if let Some(history) = self.histories.get_mut(&span) {
            history.owner = None;
        }
    }

    /// Takes on each size in which `wanted` differs from the text, unless another has changed that size before.
    /// Returns whether the type changed.
    pub fn set(&mut self, span: Span, wanted: &Type, owner: Span) -> bool {
        let Some(history) = self.histories.get(&span) else {
            let Some(written) = self.analysis.type_at(span).filter(|written| written != wanted) else { return false };
            self.put(span, wanted.clone(), History { written, owner: Some(owner), revisions: 0 });
            return true;
        };
        let current = &self.overlay[&span];
        if history.owner.is_none() || history.revisions == MOST_REVISIONS {
            return false;
        }
        let (first, second) = if history.owner == Some(owner) { (wanted, current) } else { (current, wanted) };
        let ty = merged(&history.written, first, second);
        let is_new = ty != *current;
        if is_new {
            self.put(span, ty, History { revisions: history.revisions + 1, ..history.clone() });
        }
        is_new
    }

    fn put(&mut self, span: Span, ty: Type, history: History) {
        self.latest.insert(self.analysis.document().text(span), ty.clone());
        let replaced = self.overlay.insert(span, ty).zip(self.histories.insert(span, history));
        self.log.push((span, replaced.map(Box::new)));
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.log.len())
    }

    /// A span may come more than once.
    pub fn since(&self, checkpoint: Checkpoint) -> impl Iterator<Item = Span> {
        self.log[checkpoint.0..].iter().map(|(span, _)| *span)
    }

    pub fn go_back(&mut self, checkpoint: Checkpoint) {
        for (span, replaced) in self.log.drain(checkpoint.0..).rev() {
            match replaced.map(|replaced| *replaced) {
                Some((ty, history)) => drop((self.overlay.insert(span, ty), self.histories.insert(span, history))),
                None => drop((self.overlay.remove(&span), self.histories.remove(&span))),
            }
        }
    }

    /// Those that differ from the text.
    pub fn into_retypes(self) -> Vec<(Span, Type)> {
        let Changes { overlay, histories, .. } = self;
        overlay.into_entries().filter(|(span, ty)| histories[span].written != *ty).collect()
    }
}

/// All in which `first` differs from `written`, and then all else in which `second` does.
fn merged(written: &Type, first: &Type, second: &Type) -> Type {
    let pick = |written: &Type| if first == written { second.clone() } else { first.clone() };
    let (Some(old), Some(a), Some(b)) = (written.sizes(), first.sizes(), second.sizes()) else { return pick(written) };
    if old.len() != a.len() || old.len() != b.len() {
        return pick(written);
    }
    let sizes: Sizes = izip!(old, a, b).map(|(old, a, b)| if a == old { *b } else { *a }).collect();
    let base =
        if first.element() == written.element() && second.element() != written.element() { second } else { first };
    base.with_sizes(Some(sizes))
}
