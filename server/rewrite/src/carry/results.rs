//! Judges an op whose operands have followed, and takes on the safe fixes of what that finds.

use analysis::Bench;
use rules::{Finding, Op, Safety};
use syntax::Span;

use super::changes::Checkpoint;
use super::follow::{Follower, patch};
use super::sources::sources;

/// What has become of an op since it was judged.
#[derive(PartialEq)]
pub(super) enum Turn {
    Settled,
    /// Only its results have changed, and it has them.
    Patched,
    Unread,
}

impl Follower<'_> {
    fn adopt(&mut self, finding: &Finding, op: &Op<'_>) {
        let start = self.changes.checkpoint();
        let retypes = finding.safe_retypes();
        for (span, ty) in retypes {
            self.changes.set(*span, ty, op.span);
        }
        if self.changes.since(start).next().is_some() {
            return;
        }
        // Against a signature that was given, it is the caller that gives way, and its own signature then stands too.
        let is_against_given = retypes.iter().any(|(span, _)| self.changes.is_given(*span));
        let is_due =
            |(index, fix): &(usize, &rules::Fix)| is_against_given || *index == 0 && fix.safety == Safety::Safe;
        for (_, fix) in finding.fixes.iter().enumerate().filter(is_due) {
            let found = sources(&mut self.written, &fix.redefine).unwrap_or_default();
            let spans: Vec<_> = found.iter().map(|source| source.type_span).collect();
            self.redefine(found, op.span);
            for span in spans.into_iter().filter(|_| is_against_given) {
                self.changes.hold(span);
            }
        }
        if self.changes.since(start).next().is_none() && self.reach.resizes() {
            self.resize_for(finding, op);
        }
    }

    /// Has the ops whose types were changed since `start` read again.
    fn spread<'o>(&mut self, start: Checkpoint, op: &mut Op<'o>, bench: &dyn Bench<'o>) -> Turn {
        let mut turn = Turn::Settled;
        for span in self.changes.since(start) {
            let is_own = bench.holds(span);
            let mut arguments = op.regions.iter().flat_map(|region| &region.args);
            if !is_own || span.window != op.span.window || arguments.any(|own| own.type_span == Some(span)) {
                self.touched.push(span.window);
            }
            if !is_own && span.window == op.span.window && span.start > op.span.start {
                self.unread.push(span);
            }
            let is_source = |operand: &rules::Value| {
                operand.definition.as_ref().is_some_and(|own| self.redefined.get(&own.span) == Some(&span))
            };
            if op.operands.iter().any(|operand| operand.type_span == Some(span) || is_source(operand)) {
                turn = Turn::Unread;
            } else if is_own && turn != Turn::Unread {
                let before = op.results.iter().find(|result| result.type_span == Some(span)).map(|own| own.ty.clone());
                let is_patched = before.is_some_and(|before| patch(op, span, &before, &self.changes.overlay[&span]));
                turn = if is_patched { Turn::Patched } else { Turn::Unread };
            }
        }
        turn
    }

    /// Judges the op and changes its results, until it is settled or must be read again.
    pub fn follow_results<'o>(
        &mut self,
        op: &mut Op<'o>,
        bench: &mut dyn Bench<'o>,
        pin: &mut Option<Checkpoint>,
    ) -> Turn {
        let start = self.changes.checkpoint();
        self.adjust(op);
        let mut turn = self.spread(start, op, bench);
        if turn == Turn::Settled && self.guess_result(op, bench).is_some() {
            return turn;
        }
        while turn != Turn::Unread {
            bench.judge(op);
            let (start, mut is_faulty) = (self.changes.checkpoint(), false);
            for finding in bench.findings() {
                if self.is_new(finding) {
                    is_faulty = true;
                    self.adopt(finding, op);
                }
            }
            if self.changes.since(start).next().is_none() {
                self.open_results(op, bench.inferred());
            }
            if self.changes.since(start).next().is_none() {
                match pin.take().filter(|_| is_faulty) {
                    Some(before) => return self.unpin(before),
                    None if is_faulty => {}
                    None => *pin = self.pin_results(op, bench.inferred()).then_some(start),
                }
            }
            turn = self.spread(start, op, bench);
            if turn == Turn::Settled {
                break;
            }
        }
        turn
    }

    /// A wrong result costs its rule a second run and a message. Most go the way that the same type went before.
    fn guess_result<'o>(&mut self, op: &mut Op<'o>, bench: &mut dyn Bench<'o>) -> Option<()> {
        let [result] = op.results.as_slice() else { return None };
        let (span, before) = (result.type_span?, result.ty.clone());
        let guess =
            self.changes.likely(span).filter(|guess| guess.has_static_shape() && before.shape_clashes(guess))?;
        let is_changed = |span: &Span| self.changes.replaced(*span).is_some();
        op.operands.iter().filter_map(|operand| operand.type_span).find(is_changed)?;
        let is_shared = op.operands.iter().any(|operand| operand.type_span == Some(span));
        let guess =
            (!is_shared && bench.findings().is_empty() && patch(op, span, &before, guess)).then(|| guess.clone())?;
        bench.judge(op);
        let is_inferred = |own: &rules::Inferred| own.shape.is_some() && own.only_declared.is_empty();
        let is_right = bench.findings().is_empty() && bench.inferred().first().is_some_and(is_inferred);
        if is_right && !self.had_fault(op) && self.changes.set(span, &guess, op.span) {
            return Some(());
        }
        op.results[0].ty = before;
        None
    }

    fn unpin(&mut self, before: Checkpoint) -> Turn {
        self.unpinnable.extend(self.changes.since(before));
        self.changes.go_back(before);
        Turn::Unread
    }
}
