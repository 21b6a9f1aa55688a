//! While a change of type is carried on, each op takes the changes that follow for it before later ops see it.

use ir::Type;
use reader::{Context, Overlay, Pieces, read_again};
use rules::{Finding, Inferred, Op, Outcome};
use syntax::{Span, WindowId};

use super::Checker;

/// Chooses other types for the written ones, while a file is checked on trial.
pub trait Retyping {
    fn overlay(&self) -> &Overlay;

    /// The windows to check again.
    fn touched(&mut self) -> &mut Vec<WindowId>;

    /// Takes on the changes that fix new findings, as far as `is_wanted` says. Returns their spans.
    fn adopt(&mut self, findings: &[Finding], is_wanted: &dyn Fn(Span) -> bool) -> Vec<Span>;

    /// Takes on the changes to the results of an op that no finding asks for. Returns their spans.
    fn open_results(&mut self, op: &Op<'_>, inferred: &[Inferred], written: &dyn Fn(Span) -> Option<Type>)
    -> Vec<Span>;
}

/// How much the checker had noted before an op.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    findings: usize,
    events: usize,
}

impl<'a> Checker<'a, '_> {
    pub(super) fn mark(&self) -> Mark {
        Mark { findings: self.findings.len(), events: self.frame().log.len() }
    }

    /// Where the op's own types change, forgets what was noted since `mark` and gives the op as it then reads.
    pub(super) fn retyped(
        &mut self,
        op: &Op<'a>,
        outcome: &Outcome,
        pieces: &Pieces<'a>,
        mark: Mark,
    ) -> Option<Op<'a>> {
        let (world, retyping) = (self.world, self.retyping.as_mut()?);
        let is_own = |span: Span| pieces.iter().any(|(window, statement)| window.span_of(statement).contains(span));
        let mut changed = retyping.adopt(&self.findings[mark.findings..], &is_own);
        if changed.is_empty() {
            changed = retyping.open_results(op, &outcome.inferred, &|span| world.type_at(span));
        }
        changed.first()?;
        // The ops in its regions may have seen the old types.
        retyping.touched().extend(changed.iter().filter(|_| pieces.len() > 1).map(|span| span.window));
        let again = read_again(
            world.registry,
            &Context::new(world.registry, world.aliases, Some(retyping.overlay())),
            op,
            pieces,
        );
        self.findings.truncate(mark.findings);
        self.frame_mut().log.truncate(mark.events);
        Some(again)
    }
}
