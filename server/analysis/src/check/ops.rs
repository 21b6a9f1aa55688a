//! Takes one op from its operands to its results.

use std::sync::{Arc, LazyLock};

use ir::{Dim, Type};
use ods::Trait;
use smol_str::SmolStr;

use super::{Checker, Event, Stage};
use crate::releases::add_vote;
use crate::store::{Trust, Vote};
use reader::Pieces;
use rules::{
    Cast, Exit, Facts, Finding, Fix, Inferred, Op, OpState, Outcome, Safety, Severity, Surroundings, Value,
    catching_panics, choose_form, codes, limits, verify,
};

/// The dialect of an op that has only a signature in the settings.
static UNDECLARED: LazyLock<rules::DialectEntry> = LazyLock::new(Default::default);

impl<'a> Checker<'a, '_> {
    pub(super) fn whole_op(&mut self, op: &mut Op<'a>, pieces: &Pieces<'a>, ends_block: bool) {
        self.record_symbols(pieces);
        let (outcome, is_spoilt) = self.on_trial(op, pieces, Stage::Whole, false).unwrap_or_else(|| {
            let is_spoilt = self.begin_op(op, false);
            (self.judge(op, is_spoilt), is_spoilt)
        });
        self.conclude(op, outcome, is_spoilt, ends_block);
    }

    /// Starts an op that has regions.
    pub(super) fn open_op(&mut self, op: &mut Op<'a>, pieces: &Pieces<'a>, is_resumed: bool) -> bool {
        self.record_symbols(pieces);
        let tried = if is_resumed { None } else { self.on_trial(op, pieces, Stage::Head, false) };
        tried.map_or_else(|| self.begin_op(op, is_resumed), |(_, is_spoilt)| is_spoilt)
    }

    /// Resolves the operands. Returns whether the op already has a fault, so that its rules are to stay silent.
    pub(super) fn begin_op(&mut self, op: &mut Op<'a>, is_resumed: bool) -> bool {
        let mut is_spoilt = op.faults.iter().any(|fault| fault.severity == Severity::Error);
        if self.frames.len() > limits::REGION_DEPTH {
            return true;
        }
        if !is_resumed {
            self.findings.append(&mut op.faults);
        }
        let is_read = op.state == OpState::Read;
        let mut reported: Option<(SmolStr, rules::Span)> = None;
        let mut stale = Vec::new();
        for (index, operand) in op.operands.iter_mut().enumerate() {
            let findings = self.findings.len();
            // `%x, %x : type` is one fault.
            let is_reported =
                reported.as_ref().is_some_and(|(name, at)| (name, Some(*at)) == (&operand.name, operand.type_span));
            if let Err(used_as) = self.resolve(operand, is_read, !is_resumed && !is_reported) {
                (is_spoilt, reported) = (true, operand.type_span.map(|at| (operand.name.clone(), at)));
                stale.extend((self.findings.len() > findings).then_some((findings, index, used_as)));
            }
        }
        for (finding, index, used_as) in stale {
            if let Some(cast) = op.dialect.and_then(|dialect| dialect.cast) {
                offer_cast(&mut self.findings[finding], op, &op.operands[index], &used_as, cast);
            }
        }
        is_spoilt
    }

    pub(super) fn finish_op(&mut self, op: &mut Op<'a>, pieces: &Pieces<'a>, is_spoilt: bool, ends_block: bool) {
        let tried = self.on_trial(op, pieces, Stage::End, is_spoilt);
        let (outcome, is_spoilt) = tried.unwrap_or_else(|| (self.judge(op, is_spoilt), is_spoilt));
        self.conclude(op, outcome, is_spoilt, ends_block);
    }

    pub(super) fn judge(&mut self, op: &mut Op<'a>, is_spoilt: bool) -> Outcome {
        if op.state != OpState::Read {
            return Outcome::default();
        }
        let dialect = op.dialect.filter(|_| op.entry.is_some());
        if let Some(dialect) = dialect.filter(|_| op.entry.is_some_and(|entry| entry.forms.len() > 1)) {
            let release = dialect.release_of.and_then(|_| op.release.or_else(|| Some(self.consensus(dialect)?.0)));
            choose_form(op, release);
        }
        let explain = self.inspection.is_some();
        let span = op.span;
        let check = || {
            let owner = dialect.or_else(|| op.described.map(|_| &*UNDECLARED));
            let mut outcome = owner.map_or_else(Outcome::default, |owner| verify(op, owner, self, explain));
            rules::verify_guests(op, self, &mut outcome);
            outcome
        };
        let mut outcome = catching_panics(span, check)
            .unwrap_or_else(|finding| Outcome { findings: vec![*finding], ..Outcome::default() });
        if is_spoilt || !outcome.findings.is_empty() {
            outcome.learned.clear();
            outcome.branches.clear();
        }
        if !is_spoilt {
            let is_dead = self.frame().parent.is_dead;
            let matters = |finding: &&Finding| {
                !is_dead || finding.severity == Severity::Error || finding.code == codes::UNKNOWN_ATTRIBUTE.code
            };
            self.findings.extend(outcome.findings.iter().filter(matters).cloned());
        }
        outcome
    }

    fn conclude(&mut self, op: &mut Op<'a>, mut outcome: Outcome, is_spoilt: bool, ends_block: bool) {
        self.coverage.count(op);
        let depth = self.depth(self.frames.len() - 1);
        if !op.regions.is_empty() {
            outcome.inferred.iter_mut().for_each(|inferred| forget_inner_symbols(inferred, depth));
        }
        // After a fault, later ops go on from the declared types.
        let is_sound =
            !is_spoilt && outcome.findings.iter().all(|finding| finding.code == codes::UNKNOWN_ATTRIBUTE.code);
        let is_accepted = !is_spoilt && outcome.findings.iter().all(|finding| finding.severity < Severity::Error);
        for (result, inferred) in op.results.iter_mut().zip(&outcome.inferred) {
            if is_sound {
                adopt(result, inferred);
            } else if is_accepted {
                // The verifiers of its users still look into a constant.
                adopt(result, &Inferred { constant: inferred.constant.clone(), ..Inferred::default() });
            }
            inferred.note.iter().for_each(|note| result.set_note(note.clone()));
        }
        if is_sound {
            self.deferred.append(&mut outcome.deferred);
        }
        pass_on_loop_depth(op);
        pass_on_unranked_shape(op);
        if outcome.skips_successor {
            // Which blocks only that successor leads to shows no earlier than at the end of the region.
            let frame = self.frame_mut();
            (Arc::make_mut(&mut frame.parent).is_dead, frame.is_changed) = (true, true);
        }
        for (symbol, value) in outcome.learned {
            if value.symbols().into_iter().chain([&symbol]).all(|symbol| symbol.depth <= depth) {
                self.learn(symbol, &value, op);
            }
        }
        let producer = op.entry.map_or_else(|| SmolStr::from(op.name), |entry| entry.name.clone());
        let is_certain = op.state == OpState::Read
            && !(is_spoilt && op.results.iter().any(|result| shares_type(result, &op.operands)));
        let trust = match op.state {
            _ if is_certain => Trust::Certain,
            // Its first name may be only half typed.
            OpState::Broken if op.name.is_empty() => Trust::Assumed,
            _ => Trust::TypeGuessed,
        };
        self.define(&mut op.results, &producer, trust);
        self.define_loose_binders(op);
        self.define_symbol(op, op.regions.iter().map(|region| region.call_depth).max().unwrap_or(0));
        if let Some((release, dialect)) = op.release.zip(op.dialect) {
            let side = release.min(dialect.default_release.unwrap_or(release));
            add_vote(
                &mut self.votes,
                &Vote { dialect: dialect.name.clone(), release, side, count: 1, example: producer.clone() },
            );
        }
        let is_terminator = op.def().filter(|_| op.state != OpState::Broken).map(|def| def.has(Trait::IsTerminator));
        if is_terminator == Some(true) && !ends_block {
            self.findings.push(Finding::new(
                codes::TERMINATOR,
                op.span,
                format!("{} ends its block, but more ops follow", op.name),
            ));
        }
        let block = self.frame().parent.block.clone();
        self.export_branches(op, &outcome.branches);
        if !ends_block {
            let targets = op.successors.iter().cloned().map(Event::Target);
            self.frame_mut().log.extend(targets);
        }
        let branches = outcome
            .branches
            .into_iter()
            .filter_map(|(index, passed)| Some(Event::Branch { to: op.successors.get(index)?.clone(), passed }));
        self.frame_mut().log.extend(branches);
        if ends_block && self.frames.len() > 1 {
            let operands = (op.state == OpState::Read && is_sound).then(|| op.operands.clone());
            let exit = Exit {
                name: producer,
                span: op.span,
                head: op.head,
                is_terminator,
                operands,
                successors: op.successors.clone(),
            };
            self.frame_mut().log.push(Event::Exit { exit, block, is_read: op.state == OpState::Read });
        }
        if self.inspection.is_some() {
            op.results.iter_mut().for_each(|result| self.complete_facts(result));
            op.inferred = outcome.inferred;
            self.inspection.iter_mut().for_each(|inspection| inspection.ops.push(std::mem::take(op)));
        }
        // Freed while they are in the cache, their blocks serve the next op.
        (op.operands, op.results, op.attrs, op.regions) = Default::default();
    }
}

/// Adds the fix that converts an operand to the type that it is used as, where only their elements differ.
fn offer_cast(finding: &mut Finding, op: &Op<'_>, operand: &Value, used_as: &Type, cast: Cast) -> Option<()> {
    (operand.ty.with_element(used_as.element().clone()) == *used_as).then_some(())?;
    let uses = op.operands.iter().filter(|other| other.type_span == operand.type_span);
    let (own, others): (Vec<_>, Vec<_>) = uses.partition(|other| other.to_string() == operand.to_string());
    let mut edits = vec![(op.head.at_start(), format!("%{{cast}} = {}\n", cast(operand, used_as)?))];
    edits.extend(own.iter().map(|other| (other.span, "%{cast}".to_owned())));
    let fix = Fix::edit(Safety::Suggestion, format!("Cast {operand} to {}", used_as.element()), edits);
    // Another type would move the fault to an operand that shares this one and is not stale itself.
    let is_shared = others.iter().any(|other| other.ty == *used_as);
    finding.fixes.insert(if is_shared { 0 } else { finding.fixes.len() }, fix);
    Some(())
}

/// Whether a result is typed by the same text as an operand, and so is stale if that is.
fn shares_type(result: &Value, operands: &[Value]) -> bool {
    result.type_span.is_some()
        && operands.iter().any(|operand| operand.type_span == result.type_span && operand.ty != result.ty)
}

/// The symbols of an op's regions mean nothing outside them.
fn forget_inner_symbols(inferred: &mut Inferred, depth: u16) {
    let dims = inferred.shape.iter_mut().flatten().chain(inferred.ints.iter_mut().flatten());
    for dim in dims {
        dim.forget_signs();
        if dim.symbols().iter().any(|symbol| symbol.depth > depth) {
            *dim = Dim::UNKNOWN;
        }
    }
}

/// An integer that is computed from integers varies with whatever they do.
fn pass_on_loop_depth(op: &mut Op<'_>) {
    let is_arithmetic = op.regions.is_empty() && op.operands.iter().all(|operand| operand.ty.is_int_or_index());
    let Some(depth) = op.operands.iter().filter(|_| is_arithmetic).filter_map(Value::varies_at).max() else { return };
    for result in op.results.iter_mut().filter(|result| result.ty.is_int_or_index()) {
        Arc::make_mut(result.facts.get_or_insert_default()).varies_at = Some(depth);
    }
}

/// Without a rank there are no sizes to follow, but a result can still be known to have the shape of an argument.
fn pass_on_unranked_shape(op: &mut Op<'_>) {
    let is_unranked = |value: &Value| value.ty.shaped().is_some() && value.rank().is_none();
    let keeps_shape = [Trait::SameOperandsAndResultShape, Trait::SameOperandsAndResultType, Trait::Elementwise];
    if !op.results.iter().any(is_unranked) || !keeps_shape.into_iter().any(|known| op.has_trait(known)) {
        return;
    }
    let Some(argument) = op.operands.iter().find_map(Value::shaped_like) else { return };
    for result in op.results.iter_mut().filter(|result| is_unranked(result)) {
        Arc::make_mut(result.facts.get_or_insert_default()).shaped_like = Some(argument.clone());
    }
}

/// Keeps what is inferred of a result beyond its type.
fn adopt(result: &mut Value, inferred: &Inferred) {
    if result.ty.is_unknown() {
        result.ty = inferred.ty.clone();
    }
    let is_open = result.ty.shaped().is_some() && !result.ty.has_static_shape();
    let gains_element = result.ty.element().is_unknown() && !inferred.ty.element().is_unknown();
    let is_refined = gains_element || inferred.ty.is_foreign() && inferred.ty != result.ty;
    let Inferred { ints, constant, comparison, members, .. } = inferred;
    let has_contents = ints.is_some() || constant.is_some() || comparison.is_some() || members.is_some();
    if !(is_open && inferred.shape.is_some() || is_refined || has_contents) {
        result.facts = None;
        return;
    }
    let facts = Facts {
        shape: inferred.shape.as_ref().filter(|_| is_open).map(|shape| shape.iter().map(Dim::plain).collect()),
        ints: inferred.ints.as_ref().map(|ints| ints.iter().map(Dim::plain).collect()),
        constant: inferred.constant.clone(),
        comparison: inferred.comparison.clone(),
        refined: is_refined.then(|| inferred.ty.clone()),
        members: inferred.members.clone(),
        ..Facts::default()
    };
    result.facts = Some(facts.into());
}
