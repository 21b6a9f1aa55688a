//! While a change of type is carried on, each op takes the changes that follow for it before later ops see it.

use syntax::Span;

use super::Checker;
use crate::Op;
use crate::read::{Context, Pieces, read_op};
use crate::verify::Outcome;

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
    pub(super) fn followed(
        &mut self,
        op: &Op<'a>,
        outcome: &Outcome,
        pieces: &Pieces<'a>,
        mark: Mark,
    ) -> Option<Op<'a>> {
        let (world, follow) = (self.world, self.follow.as_mut()?);
        let is_own = |span: Span| pieces.iter().any(|(window, statement)| window.span_of(statement).contains(span));
        let mut changed = follow.adopt(&self.findings[mark.findings..], is_own);
        if changed.is_empty() {
            changed = follow.open_results(op, &outcome.inferred, |span| world.type_at(span));
        }
        changed.first()?;
        // The ops in its regions may have seen the old types.
        follow.touched.extend(changed.iter().filter(|_| pieces.len() > 1).map(|span| span.window));
        let again =
            read_op(world.registry, &Context::new(world.registry, world.aliases, Some(&follow.overlay)), pieces);
        self.findings.truncate(mark.findings);
        self.frame_mut().log.truncate(mark.events);
        Some(again)
    }
}
