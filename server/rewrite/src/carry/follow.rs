//! Fits each op to what has changed before it: first its operands, then its results.

use std::ops::ControlFlow;

use analysis::{Analysis, Bench, Retyping, Stage};
use ir::{Symbol, Type};
use reader::Overlay;
use rules::{Adjustments, Finding, Merges, Op, OpState, Severity, codes};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use syntax::{Span, WindowId};

use super::changes::Changes;
use super::results::Turn;
use super::sources::Source;
use super::{GoesOn, Reach};
use crate::written::Written;

/// A warning that turns into an error is another finding.
pub(super) type Identity = (&'static str, Span, Severity);

pub(super) fn identity(finding: &Finding) -> Identity {
    (finding.code, finding.span, finding.severity)
}

pub(super) struct Follower<'a> {
    pub written: Written<'a>,
    pub reach: Reach,
    pub goes_on: GoesOn<'a>,
    pub is_cancelled: bool,
    pub changes: Changes<'a>,
    /// The windows to read again.
    pub touched: Vec<WindowId>,
    /// Types that have changed since their window was read, further on in it.
    pub unread: Vec<Span>,
    /// Findings that are none of this change's business, with the windows whose checks gave them.
    pub old: FxHashMap<Identity, WindowId>,
    /// The other findings, of each window that was checked.
    pub new: FxHashMap<WindowId, Vec<Finding>>,
    pub window_checks: usize,
    /// By op: why the change cannot be known to be right there.
    pub stops: FxHashMap<Span, Finding>,
    /// The symbols whose signature has changed, with where that is written.
    pub signatures: FxHashMap<Span, SmolStr>,
    /// Values whose type was changed for a later op, with where that is written. Ops take it before the checker does.
    pub redefined: FxHashMap<Span, Span>,
    /// By op.
    pub adjustments: FxHashMap<Span, Adjustments>,
    pub merges: Merges,
    /// The symbols of the sizes that the change has made dynamic.
    pub opened: Vec<Symbol>,
    /// The values that are computed from those that changed.
    pub dependent: FxHashSet<Span>,
    /// Results whose ops do not take a static type for them.
    pub unpinnable: FxHashSet<Span>,
}

impl<'a> Follower<'a> {
    pub fn new(analysis: &'a Analysis, reach: Reach, goes_on: GoesOn<'a>) -> Self {
        let windows = analysis.document().windows().iter().map(|window| window.id);
        let old = windows.flat_map(|id| analysis.findings_of(id).iter().map(move |finding| (identity(finding), id)));
        Follower {
            written: Written::new(analysis),
            reach,
            goes_on,
            is_cancelled: false,
            changes: Changes::new(analysis),
            touched: Vec::new(),
            unread: Vec::new(),
            old: old.collect(),
            new: FxHashMap::default(),
            window_checks: 0,
            stops: FxHashMap::default(),
            signatures: FxHashMap::default(),
            redefined: FxHashMap::default(),
            adjustments: FxHashMap::default(),
            merges: Merges::default(),
            opened: Vec::new(),
            dependent: FxHashSet::default(),
            unpinnable: FxHashSet::default(),
        }
    }

    pub fn is_new(&self, finding: &Finding) -> bool {
        !self.old.contains_key(&identity(finding))
    }

    /// Gives each operand the type of its definition, or the definition that of the operand, and resolves them.
    fn follow_uses<'o>(&mut self, op: &mut Op<'o>, bench: &mut dyn Bench<'o>, mut is_resolved: bool) {
        let mut is_unread = false;
        for index in 0..if op.state == OpState::Read { op.operands.len() } else { 0 } {
            let operand = &op.operands[index];
            let Some((span, defined)) = operand.type_span.zip(self.defined_type(operand, bench)) else { continue };
            if *defined == operand.ty || self.old.contains_key(&(codes::USE_TYPE.code, span, Severity::Error)) {
                continue;
            }
            let (defined, before) = (defined.clone(), operand.ty.clone());
            if self.is_told_apart(&defined, &before) {
                self.changes.set(span, &defined, operand.span);
            }
            if let Some(after) = self.changes.overlay.get(&span).filter(|after| **after != before) {
                is_unread |= !patch(op, span, &before, after);
            }
        }
        if is_unread {
            bench.read(op, &self.changes.overlay);
            is_resolved = false;
        }
        self.resize_sharers(op, bench);
        self.resolve(op, bench, is_resolved);
    }

    fn is_told_apart(&self, a: &Type, b: &Type) -> bool {
        self.written.analysis.registry().tells_apart(a, b)
    }

    pub fn defined_type<'t>(&'t self, operand: &rules::Value, bench: &'t dyn Bench<'_>) -> Option<&'t Type> {
        let (name, ty) = bench.definition(operand)?;
        Some(self.redefined.get(&name).and_then(|span| self.changes.overlay.get(span)).unwrap_or(ty))
    }

    /// The checker meets a redefinition only when it comes by again. Until then the op has the new type on trust.
    fn resolve<'o>(&mut self, op: &mut Op<'o>, bench: &mut dyn Bench<'o>, is_resolved: bool) {
        let mut trusted = Vec::new();
        for (index, operand) in op.operands.iter_mut().enumerate().filter(|_| !self.redefined.is_empty()) {
            let Some((_, seen)) = bench.definition(operand).filter(|(_, seen)| **seen != operand.ty) else { continue };
            if self.defined_type(operand, bench) == Some(&operand.ty) {
                trusted.push((index, std::mem::replace(&mut operand.ty, seen.clone())));
            }
        }
        if !is_resolved || !trusted.is_empty() {
            bench.resolve(op);
        }
        for (index, ty) in trusted {
            (op.operands[index].ty, op.operands[index].facts) = (ty, None);
        }
    }

    pub fn redefine(&mut self, sources: Vec<Source>, owner: Span) {
        for Source { name, type_span, ty } in sources {
            if self.changes.set(type_span, &ty, owner) {
                self.redefined.insert(name, type_span);
            }
        }
    }
}

/// Gives other sizes to the values that are typed at a span. Returns `false` where only reading the op can tell what
/// follows from that.
pub(super) fn patch(op: &mut Op<'_>, span: Span, before: &Type, after: &Type) -> bool {
    let is_plain = |value: &rules::Value| value.type_span.is_some_and(|own| own != span || value.ty == *before);
    let can_patch = op.regions.is_empty()
        && !op.operands.is_empty()
        && before.rank() == after.rank()
        && before.element() == after.element()
        && op.operands.iter().chain(&op.results).all(is_plain);
    for value in op.operands.iter_mut().chain(&mut op.results).filter(|own| can_patch && own.type_span == Some(span)) {
        value.ty = after.clone();
    }
    can_patch
}

impl Retyping for Follower<'_> {
    fn overlay(&self) -> &Overlay {
        &self.changes.overlay
    }

    fn touched(&mut self) -> &mut Vec<WindowId> {
        &mut self.touched
    }

    fn fit<'o>(&mut self, op: &mut Op<'o>, bench: &mut dyn Bench<'o>) {
        let mut is_resolved = bench.stage() == Stage::End;
        if self.reach == Reach::Nothing {
            bench.check(op);
            return self.look_for_stop(op, bench);
        }
        if self.unread.extract_if(.., |span| bench.holds(*span)).count() > 0 {
            bench.read(op, &self.changes.overlay);
            is_resolved = false;
        }
        let mut pin = None;
        loop {
            self.follow_uses(op, bench, is_resolved);
            if bench.stage() == Stage::Head || self.follow_results(op, bench, &mut pin) == Turn::Settled {
                return self.look_for_stop(op, bench);
            }
            bench.read(op, &self.changes.overlay);
            is_resolved = false;
        }
    }

    fn checked(&mut self, window: WindowId, findings: &[Finding]) -> ControlFlow<()> {
        self.window_checks += 1;
        self.unread.clear();
        let new: Vec<_> = findings.iter().filter(|finding| self.is_new(finding)).cloned().collect();
        // Some are found only at the end of their region.
        for finding in new.iter().filter(|_| self.reach != Reach::Nothing) {
            for (span, ty) in finding.safe_retypes() {
                if self.changes.set(*span, ty, finding.span) {
                    self.touched.push(span.window);
                }
            }
        }
        self.new.insert(window, new);
        self.is_cancelled = !(self.goes_on)();
        if self.is_cancelled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
