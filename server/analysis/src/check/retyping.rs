//! Checking on trial: each op may be changed, and checked again, before later ops see it.

use std::ops::ControlFlow;

use ir::Type;
use reader::{Context, Overlay, Pieces, read_again};
use rules::{Finding, Inferred, Op, Outcome, Parent, Value};
use syntax::{Span, WindowId};

use super::Checker;
use crate::store::Trust;

/// Chooses other types for the written ones, while a file is checked on trial.
pub trait Retyping {
    fn overlay(&self) -> &Overlay;

    /// The windows to check again.
    fn touched(&mut self) -> &mut Vec<WindowId>;

    /// Resolves and judges the op on the bench, as often as it takes. The last attempt stands.
    fn fit<'a>(&mut self, op: &mut Op<'a>, bench: &mut dyn Bench<'a>);

    /// Hears all that the check of a window has found, and says whether the trial goes on.
    fn checked(&mut self, window: WindowId, findings: &[Finding]) -> ControlFlow<()>;
}

/// How far the checker has come with an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It has no regions.
    Whole,
    /// Its regions are yet to come, so it cannot be judged.
    Head,
    /// Its regions are checked, and its operands resolved.
    End,
}

/// The checker, as it stands at one op.
pub trait Bench<'a> {
    fn stage(&self) -> Stage;
    fn parent(&self) -> &Parent;
    /// Whether the span is part of the op's own text, outside its regions.
    fn holds(&self, span: Span) -> bool;
    /// Where an operand is defined, and its type there if that is certain.
    fn definition(&self, operand: &Value) -> Option<(Span, &Type)>;
    /// Starts anew, from the op's text with these types.
    fn read(&mut self, op: &mut Op<'a>, overlay: &Overlay);
    /// Once for each reading.
    fn resolve(&mut self, op: &mut Op<'a>);
    /// Runs the op's rules, in the place of any earlier run.
    fn judge(&mut self, op: &mut Op<'a>);
    fn findings(&self) -> &[Finding];
    fn inferred(&self) -> &[Inferred];

    /// What the checker does with an op that is not on trial.
    fn check(&mut self, op: &mut Op<'a>) {
        if self.stage() != Stage::End {
            self.resolve(op);
        }
        if self.stage() != Stage::Head {
            self.judge(op);
        }
    }
}

/// How much the checker had noted at some point.
#[derive(Clone, Copy)]
struct Mark {
    findings: usize,
    events: usize,
}

struct Attempt<'c, 'a, 's> {
    checker: &'c mut Checker<'a, 's>,
    pieces: &'c Pieces<'a>,
    stage: Stage,
    start: Mark,
    resolved: Mark,
    is_spoilt: bool,
    outcome: Outcome,
}

impl<'a> Checker<'a, '_> {
    fn mark(&self) -> Mark {
        Mark { findings: self.findings.len(), events: self.frame().log.len() }
    }

    fn go_back(&mut self, mark: Mark) {
        self.findings.truncate(mark.findings);
        self.frame_mut().log.truncate(mark.events);
    }

    /// On trial, leaves the op to the retyping. Gives what its rules say, and whether an operand has a fault.
    pub(super) fn on_trial(
        &mut self,
        op: &mut Op<'a>,
        pieces: &Pieces<'a>,
        stage: Stage,
        is_spoilt: bool,
    ) -> Option<(Outcome, bool)> {
        let (retyping, start, outcome) = (self.retyping.take()?, self.mark(), Outcome::default());
        let mut attempt = Attempt { checker: self, pieces, stage, start, resolved: start, is_spoilt, outcome };
        retyping.fit(op, &mut attempt);
        let verdict = (attempt.outcome, attempt.is_spoilt);
        self.retyping = Some(retyping);
        Some(verdict)
    }
}

impl<'a> Bench<'a> for Attempt<'_, 'a, '_> {
    fn stage(&self) -> Stage {
        self.stage
    }

    fn parent(&self) -> &Parent {
        &self.checker.frame().parent
    }

    fn holds(&self, span: Span) -> bool {
        self.pieces.iter().any(|(window, statement)| window.span_of(statement).contains(span))
    }

    fn definition(&self, operand: &Value) -> Option<(Span, &Type)> {
        let (_, binding, _) = self.checker.binding(&operand.name)?;
        let (ty, _) = binding.members.get(operand.number.unwrap_or(0) as usize)?;
        (binding.trust == Trust::Certain).then_some((binding.span, ty))
    }

    fn read(&mut self, op: &mut Op<'a>, overlay: &Overlay) {
        let world = self.checker.world;
        let again =
            read_again(world.registry, &Context::new(world.registry, world.aliases, Some(overlay)), op, self.pieces);
        let old = std::mem::replace(op, again);
        if self.stage == Stage::End {
            op.regions = old.regions;
        }
        self.checker.go_back(self.start);
    }

    fn resolve(&mut self, op: &mut Op<'a>) {
        self.is_spoilt = self.checker.begin_op(op, self.stage == Stage::End);
        self.resolved = self.checker.mark();
    }

    fn judge(&mut self, op: &mut Op<'a>) {
        self.checker.go_back(self.resolved);
        self.outcome = self.checker.judge(op, self.is_spoilt);
    }

    fn findings(&self) -> &[Finding] {
        &self.checker.findings[self.start.findings..]
    }

    fn inferred(&self) -> &[Inferred] {
        &self.outcome.inferred
    }
}
