//! Mends the findings of a whole file, as far as that leaves no conflict.

use analysis::Analysis;
use ir::Type;
use rules::{Finding, Fix, Op};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;
use syntax::Span;

use crate::carry::Trial;
use crate::written::Written;
use crate::{GoesOn, Reach, other_numbers};

/// A change that went beyond the type at fault, or that a number could have made needless.
pub struct Ripple<'a> {
    pub origin: &'a Finding,
    pub types: usize,
    /// The symbols whose signatures it changed.
    pub signatures: Vec<SmolStr>,
}

#[derive(Default)]
pub struct Mended<'a> {
    pub retypes: Vec<(Span, Type)>,
    /// Those of the findings that the new types end.
    pub ended: Vec<&'a Finding>,
    pub ripples: Vec<Ripple<'a>>,
}

fn conclude<'a>(trial: Trial<'_>, findings: &[&'a Finding], ripples: Vec<Ripple<'a>>) -> Mended<'a> {
    let ended = findings.iter().copied().filter(|finding| !trial.has(finding)).collect();
    Mended { retypes: trial.finish(Vec::new()).retypes, ended, ripples }
}

/// Carries the safe fix of each finding, in their order. Those that fail alone are tried once more together.
pub fn mend<'a>(analysis: &Analysis, findings: &[&'a Finding], goes_on: GoesOn<'_>) -> Option<Mended<'a>> {
    let (mut trial, mut ripples) = (Trial::new(analysis, Reach::Types, goes_on), Vec::new());
    let mut attempt = |trial: &mut Trial<'_>, some: &[&'a Finding]| {
        if !trial.attempt(&[], some)?.is_empty() {
            return trial.undo();
        }
        let (types, signatures) = trial.extent();
        if types > 1 || !signatures.is_empty() || may_be_a_number(analysis, some[0]) {
            ripples.push(Ripple { origin: some[0], types, signatures });
        }
        trial.keep();
        Some(())
    };
    for finding in findings {
        if trial.has(finding) && trial.can_afford_more() {
            attempt(&mut trial, &[finding])?;
        }
    }
    let left: Vec<_> = findings.iter().copied().filter(|finding| trial.has(finding)).collect();
    if left.len() > 1 {
        attempt(&mut trial, &left)?;
    }
    Some(conclude(trial, findings, ripples))
}

/// Changes each single written type that disagrees with everything around it, and nothing else.
pub fn mend_locally<'a>(analysis: &Analysis, findings: &[&'a Finding], goes_on: GoesOn<'_>) -> Option<Mended<'a>> {
    let mut judge = Judge { trial: Trial::new(analysis, Reach::Nothing, goes_on), written: Written::new(analysis) };
    let mut doubted = FxHashSet::default();
    for finding in findings {
        let [retype] = finding.safe_retypes() else { continue };
        if !judge.trial.has(finding) || !judge.trial.can_afford_more() {
            continue;
        }
        let is_alone = match finding.stale_value() {
            Some(value) => !doubted.contains(&value) && judge.is_use_alone(finding, value)?,
            None => true,
        };
        if !is_alone {
            doubted.extend(finding.stale_value());
        } else if judge.trial.attempt(std::slice::from_ref(retype), &[finding])?.is_empty()
            && judge.is_outvoted(finding, retype.0)
        {
            judge.trial.keep();
        } else {
            judge.trial.undo()?;
        }
    }
    Some(conclude(judge.trial, findings, Vec::new()))
}

struct Judge<'a> {
    trial: Trial<'a>,
    written: Written<'a>,
}

impl Judge<'_> {
    /// Whether the definition of a value with a stale use is above suspicion: it has no fault, and could not just as
    /// well have the type of the use.
    fn is_use_alone(&mut self, stale: &Finding, name: Span) -> Option<bool> {
        let (analysis, inspection) = (self.written.analysis, self.written.window(name.window));
        let op = inspection.ops.iter().find(|op| op.results.iter().any(|result| result.span == name));
        let faults = analysis.findings_of(name.window).iter().filter(|finding| self.trial.has(finding));
        if op.is_some_and(|op| faults.into_iter().any(|fault| is_about(fault, op))) {
            return Some(false);
        }
        let mut values = op.map_or(&inspection.arguments, |op| &op.results).iter();
        let span = values.find(|value| value.span == name).and_then(|value| value.type_span);
        let Some(retype) = span.zip(analysis.type_at(stale.span)) else { return Some(true) };
        let would_do = self.trial.attempt(&[retype], &[stale])?.is_empty();
        self.trial.undo()?;
        Some(!would_do)
    }

    /// Whether more than the one op speaks against the type of its result: a user does, or no number could be the slip.
    fn is_outvoted(&mut self, finding: &Finding, span: Span) -> bool {
        if finding.stale_value().is_some() || self.trial.ended().any(|other| other.stale_value().is_some()) {
            return true;
        }
        let inspection = self.written.window(span.window);
        let op = inspection.ops.iter().find(|op| op.results.iter().any(|result| result.type_span == Some(span)));
        op.is_none_or(|op| !op.operands.is_empty() && !may_be_a_number(self.written.analysis, finding))
    }
}

/// Whether the slip behind a wrong result may be in an attribute or a constant.
fn may_be_a_number(analysis: &Analysis, finding: &Finding) -> bool {
    let edits_in_place = |fix: &Fix| !fix.edits.is_empty() && fix.edits.iter().all(|(span, _)| !span.is_empty());
    finding.fixes.iter().any(|fix| fix.constant.is_some() || edits_in_place(fix))
        || !other_numbers(analysis, finding).is_empty()
}

fn is_about(finding: &Finding, op: &Op<'_>) -> bool {
    op.head.contains(finding.span) || op.results.iter().any(|result| result.at() == finding.span)
}
