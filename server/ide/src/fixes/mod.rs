//! Fixes and refactorings, and their text edits.

mod names;
mod refactorings;
mod repair;
mod specialize;
mod spelling;
mod terminator;

use std::ops::Range;

use ir::Type;
use itertools::Itertools;
use rewrite::{Carried, GoesOn, Reach};
use rules::{Finding, Fix, Safety, Span};

use crate::{Diagnostic, File};
pub use repair::{FixMode, Repair, Ripple};
pub use specialize::Refusal;
use spelling::Speller;

/// Finding a fix may take a check of its window, and an editor asks for those of whatever is selected.
pub(crate) const MOST_IN_A_MENU: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub range: Range<usize>,
    pub text: String,
}

/// A change that is on offer. Its edits are computed on request, as they may reach through the whole file.
#[derive(Clone, Debug)]
pub struct Action {
    pub title: String,
    pub safety: Safety,
    pub is_preferred: bool,
    /// What a quick fix corrects. A refactoring has none.
    pub diagnostic: Option<Diagnostic>,
    plan: Plan,
}

/// What an action comes to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// In the order of the text. There are none where the action turns out not to apply.
    pub edits: Vec<TextEdit>,
    /// Where a change of type cannot go on, in the order and at the places of the text before the change.
    pub stops: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
enum Plan {
    Fix(Fix),
    /// Gives the arguments of one function these types, in its body and in its callers.
    Arguments(Vec<(Span, Type)>),
    Refine(Vec<(Span, Type)>),
    RefineAll,
}

/// `edits` are in the order of the text and do not overlap.
pub fn apply_edits(text: &str, edits: &[TextEdit]) -> String {
    let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        edited.extend([&text[copied..edit.range.start], &edit.text]);
        copied = edit.range.end;
    }
    edited + &text[copied..]
}

impl File {
    /// The fixes of the first diagnostics that touch a range. Listing them carries nothing.
    pub fn quick_fixes(&self, range: Range<usize>) -> Vec<Action> {
        let fixes = |finding: &Finding| {
            let mut own = finding.fixes.iter().filter(|fix| self.can_apply(fix)).cloned();
            let (first, numbers) = (own.next(), rewrite::other_numbers(&self.analysis, finding));
            let looked_up = self.name_fix(finding).or_else(|| self.terminator_fix(finding));
            first.into_iter().chain(numbers).chain(own).chain(looked_up).collect()
        };
        self.fixes_of(self.findings_at(range).take(MOST_IN_A_MENU), fixes)
    }

    /// Those quick fixes that need no look at other ops, so that listing all of a file's stays cheap.
    pub fn plain_fixes(&self, range: Range<usize>) -> Vec<Action> {
        let is_plain = |fix: &&Fix| fix.constant.is_none() && fix.redefine.is_empty();
        self.fixes_of(self.findings_at(range), |finding| finding.fixes.iter().filter(is_plain).cloned().collect())
    }

    fn fixes_of<'a>(
        &self,
        findings: impl Iterator<Item = &'a Finding>,
        offered: impl Fn(&Finding) -> Vec<Fix>,
    ) -> Vec<Action> {
        let actions = findings.flat_map(|finding| {
            offered(finding).into_iter().enumerate().map(|(index, fix)| Action {
                title: fix.title.clone(),
                safety: fix.safety,
                is_preferred: index == 0,
                diagnostic: Some(self.diagnostic(finding)),
                plan: Plan::Fix(fix),
            })
        });
        actions.collect()
    }

    /// Those that touch a range, in the order of the text.
    pub(crate) fn findings_at(&self, range: Range<usize>) -> impl Iterator<Item = &Finding> {
        let placed = self.findings().map(|finding| (self.analysis.document().file_range(finding.span), finding));
        let touching = placed.filter(|(own, _)| own.start <= range.end && range.start <= own.end);
        touching.sorted_by_key(|(own, _)| own.start).map(|(_, finding)| finding)
    }

    fn can_apply(&self, fix: &Fix) -> bool {
        let changes = |(span, ty): &(Span, Type)| self.analysis.type_at(*span).as_ref() != Some(ty);
        let has_sources =
            || rewrite::sources_of(&self.analysis, &fix.redefine).is_some_and(|own| own.iter().any(changes));
        rewrite::constant_edits(&self.analysis, fix.constant.as_slice()).refused.is_empty()
            && (fix.redefine.is_empty() || has_sources())
    }

    /// Computes an action, which may reach through the whole file. `None` once `goes_on` says no.
    pub fn change(&self, action: &Action, goes_on: GoesOn<'_>) -> Option<Change> {
        let carried = match &action.plan {
            Plan::Fix(fix) => self.carry_fix(fix, goes_on),
            Plan::Arguments(arguments) => self.carry_arguments(arguments, goes_on),
            Plan::Refine(retypes) => self.carry_or_leave(retypes, goes_on),
            Plan::RefineAll => self.refine_all(goes_on),
        }?;
        let stops = carried.conflicts.iter().map(|finding| self.diagnostic(finding));
        let stops = stops.sorted_by_key(|stop| stop.range.start).collect();
        Some(Change { edits: self.text_edits(&carried.edits, &carried.retypes), stops })
    }

    /// See [`Change::edits`].
    pub fn edits(&self, action: &Action) -> Vec<TextEdit> {
        self.change(action, &|| true).unwrap_or_default().edits
    }

    /// See [`Change::stops`].
    pub fn stopped_at(&self, action: &Action) -> Vec<Diagnostic> {
        self.change(action, &|| true).unwrap_or_default().stops
    }

    /// Changes nothing where a conflict would be left.
    fn carry_or_leave(&self, retypes: &[(Span, Type)], goes_on: GoesOn<'_>) -> Option<Carried> {
        let carried = rewrite::carry(&self.analysis, retypes, &[], Reach::Sizes, goes_on)?;
        Some(if carried.conflicts.is_empty() {
            carried
        } else {
            Carried { conflicts: carried.conflicts, ..Carried::default() }
        })
    }

    fn carry_fix(&self, fix: &Fix, goes_on: GoesOn<'_>) -> Option<Carried> {
        if !fix.redefine.is_empty() {
            // A change against the flow of values is a guess, which a conflict refutes.
            let sources = rewrite::sources_of(&self.analysis, &fix.redefine).unwrap_or_default();
            return self.carry_or_leave(&sources, goes_on);
        }
        let mut carried = match fix.retypes.as_slice() {
            [] => Carried::default(),
            retypes => rewrite::carry(&self.analysis, retypes, &[], Reach::Sizes, goes_on)?,
        };
        carried.edits.extend_from_slice(&fix.edits);
        carried.edits.extend(rewrite::constant_edits(&self.analysis, fix.constant.as_slice()).edits);
        Some(carried)
    }

    fn text_edits(&self, edits: &[(Span, String)], retypes: &[(Span, Type)]) -> Vec<TextEdit> {
        let (document, mut speller) = (self.analysis.document(), Speller::new(&self.analysis));
        let mut changes = edits.iter().map(|(span, text)| (*span, speller.edit(*span, text))).collect_vec();
        changes.extend(retypes.iter().map(|(span, ty)| (*span, speller.retype(*span, ty))));
        let changes = changes.into_iter().filter(|(span, text)| document.text(*span) != text);
        let edits = changes.map(|(span, text)| TextEdit { range: document.file_range(span), text });
        // A type within one that is replaced is replaced with it.
        let sorted =
            edits.sorted_by_key(|edit| (edit.range.start, !edit.range.is_empty(), usize::MAX - edit.range.end));
        sorted.coalesce(|a, b| if b.range.start < a.range.end { Ok(a) } else { Err((a, b)) }).collect()
    }
}
