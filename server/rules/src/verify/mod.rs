//! Checks one op against its definition and its rule.

mod admitted;
mod broadcast;
mod cx;
pub mod guests;
mod results;
mod reuse;
mod structure;
mod traits;

use ir::{Dim, Symbol, explaining};
use itertools::Itertools;

pub use broadcast::broadcast_sizes;
pub use cx::Cx;
pub use results::{Claim, Inferred};
pub use reuse::{Lent, Loan, lacking};
pub use structure::{assign_slots, choose_form};

use crate::{Deferred, DialectEntry, Finding, Measure, Op, Severity, Span, Surroundings, Value};

const MOST_LINKS: usize = 4;

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// One for each result, or none.
    pub inferred: Vec<Inferred>,
    /// What symbols must equal for the op to be valid.
    pub learned: Vec<(Symbol, Dim)>,
    /// For each successor that a rule describes, what it is passed.
    pub branches: Vec<(usize, Vec<Value>)>,
    /// It never branches to one of its successors.
    pub skips_successor: bool,
    pub wants_declared_pass: bool,
    /// The latest two sizes that had to agree and cannot.
    pub clash: Option<[Dim; 2]>,
    pub deferred: Vec<Deferred>,
}

pub fn verify(op: &mut Op<'_>, dialect: &DialectEntry, surroundings: &mut dyn Surroundings, explain: bool) -> Outcome {
    let outcome = verify_form(op, dialect, surroundings, explain);
    let is_rejected = |outcome: &Outcome| outcome.findings.iter().any(|finding| finding.severity == Severity::Error);
    if dialect.admits_later_forms
        && is_rejected(&outcome)
        && let Some(mut later) = structure::in_latest_form(op)
    {
        let other = verify_form(&mut later, dialect, surroundings, explain);
        if !is_rejected(&other) {
            *op = later;
            return other;
        }
    }
    outcome
}

/// Rules run on all that is inferred. Where that shows a fault, they run again on the declared types, which are all
/// that a verifier sees: only a fault that remains can be an error.
fn verify_form(op: &mut Op<'_>, dialect: &DialectEntry, surroundings: &mut dyn Surroundings, explain: bool) -> Outcome {
    let mut advice = Vec::new();
    if let Err(mut finding) = structure::check(op, surroundings, &mut advice) {
        dialect.allow_for_other_releases(&mut finding);
        return Outcome { findings: vec![*finding], ..Outcome::default() };
    }
    let is_refined = op.inputs_mut().any(|value| value.is_refined());
    let mut run = |op: &Op<'_>, is_declared_pass: bool| {
        let as_original =
            op.entry.and_then(|entry| entry.original.as_ref()).and_then(|_| reuse::as_original(op).map(Box::new));
        let mut cx = Cx::new(op, surroundings, is_declared_pass);
        cx.cast = dialect.cast;
        if let Some(as_original) = &as_original {
            reuse::check(as_original, &mut cx);
        }
        for rule in op.entry.and_then(|entry| entry.rule).into_iter().chain(dialect.common_rule) {
            rule(op, &mut cx);
        }
        if let Some(described) = op.described {
            (described.check)(op, &mut cx);
        }
        traits::check(op, &mut cx);
        cx.finish()
    };
    let mut outcome = if explain { explaining(|| run(op, !is_refined)) } else { run(op, !is_refined) };
    if !outcome.findings.is_empty() && !explain {
        outcome = explaining(|| run(op, !is_refined));
    }
    if is_refined && (outcome.wants_declared_pass || !outcome.findings.is_empty()) {
        let mut as_declared = op.clone();
        as_declared.inputs_mut().for_each(Value::forget_inference);
        let mut declared = explaining(|| run(&as_declared, true)).findings;
        for finding in &mut outcome.findings {
            let twin = declared.iter().position(|other| other.code == finding.code && other.span == finding.span);
            finding.severity = twin.map_or(Severity::Warning, |twin| declared.remove(twin).severity);
            if let (None, Some(sizes)) = (twin, &outcome.clash) {
                finding.clashing = sizes.iter().filter_map(|size| holder(&op.operands, size)).collect();
            }
        }
        outcome.findings.extend(declared.into_iter().filter(|finding| finding.severity == Severity::Error));
    }
    let worst = outcome.findings.iter().map(|finding| finding.severity).max();
    outcome.findings.retain(|finding| Some(finding.severity) == worst);
    for finding in outcome.findings.iter_mut().filter(|finding| finding.links.is_empty()) {
        finding.links.extend(op.operands.iter().filter_map(origin).unique_by(|(span, _)| *span).take(MOST_LINKS));
    }
    outcome.findings.extend(advice);
    outcome
}

/// The operand that has this size, or holds it, where its type does not say so.
fn holder(operands: &[Value], size: &Dim) -> Option<(Span, Measure)> {
    operands.iter().filter(|operand| operand.is_refined()).find_map(|operand| {
        let (measure, _) = operand.measures().find(|(_, own)| own.same(size) == Some(true))?;
        Some((operand.span, measure))
    })
}

/// Where an operand got what its type does not show: its contents, or its inferred sizes.
fn origin(operand: &Value) -> Option<(Span, String)> {
    /// A longer list is data, not sizes.
    const MOST_SHOWN: usize = 16;
    let (facts, definition) = operand.facts.as_ref().zip(operand.definition.as_ref())?;
    let has_contents = facts.ints.is_some() || facts.constant.is_some();
    let what = match operand.ints().filter(|ints| has_contents && ints.len() <= MOST_SHOWN) {
        Some(ints) if ints.len() == 1 => format!("the value {}", ints[0]),
        Some(ints) => format!("the values [{}]", ints.iter().join(", ")),
        None => format!("the shape [{}]", facts.shape.as_ref()?.iter().join(", ")),
    };
    Some(match definition.producer.as_str() {
        "" => (definition.span, format!("{operand} has {what}")),
        producer => (definition.span, format!("{producer} gives {operand} {what}")),
    })
}
