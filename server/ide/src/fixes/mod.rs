//! Fixes and refactorings, and their text edits.

mod constants;
mod names;
mod refactorings;
mod spelling;
mod types;

use std::ops::Range;

use ir::Type;
use itertools::Itertools;
use rewrite::Carried;
use rules::{Finding, Fix, Safety, Span};

use crate::{Diagnostic, File, Severity};

/// A fix may take a trial on the whole file, and an editor asks for those of whatever is selected.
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

#[derive(Clone, Debug)]
enum Plan {
    Fix(Fix),
    /// Gives the arguments of one function these types, in its body and in its callers.
    Arguments(Vec<(Span, Type)>),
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
    /// The fixes of the first diagnostics that touch a range.
    pub fn quick_fixes(&self, range: Range<usize>) -> Vec<Action> {
        let fixes = |finding: &Finding| {
            let own = finding.fixes.iter().filter(|fix| self.can_apply(fix)).cloned();
            own.chain(self.name_fix(finding)).collect()
        };
        self.fixes_of(self.findings_at(range).take(MOST_IN_A_MENU), fixes)
    }

    /// Those quick fixes that need no trial on the whole file, so that listing all of a file's stays cheap.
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
        let redefines_cleanly = || {
            let retypes = rewrite::sources_of(&self.analysis, &fix.redefine);
            let changes = |(span, ty): &(Span, Type)| self.analysis.type_at(*span).as_ref() != Some(ty);
            retypes.filter(|retypes| retypes.iter().any(changes)).is_some_and(|retypes| {
                self.carry_to_callers(retypes, |retypes| rewrite::carry(&self.analysis, retypes, &[]))
                    .conflicts
                    .is_empty()
            })
        };
        fix.constant.as_ref().is_none_or(|change| self.constant_edits(change).is_some())
            && (fix.redefine.is_empty() || redefines_cleanly())
    }

    /// In the order of the text.
    pub fn edits(&self, action: &Action) -> Vec<TextEdit> {
        let mut edits = Vec::new();
        if let Plan::Fix(fix) = &action.plan {
            edits.extend_from_slice(&fix.edits);
            edits.extend(fix.constant.iter().filter_map(|change| self.constant_edits(change)).flatten());
        }
        self.text_edits(&edits, &self.carried(&action.plan).retypes)
    }

    /// Where a change of type cannot go on, in the order and at the places of the text before the change.
    pub fn stopped_at(&self, action: &Action) -> Vec<Diagnostic> {
        let conflicts = self.carried(&action.plan).conflicts;
        conflicts.iter().map(|finding| self.diagnostic(finding)).sorted_by_key(|found| found.range.start).collect()
    }

    /// The edits of all safe fixes that leave no conflict. They may bring to light faults that another call can fix.
    pub fn fix_all(&self) -> Vec<TextEdit> {
        let document = self.analysis.document();
        let is_safe = |finding: &&Finding| finding.fixes.first().is_some_and(|fix| fix.safety == Safety::Safe);
        let is_shown = |finding: &&Finding| self.severity(finding) != Severity::Hint;
        let findings = self.findings().filter(is_safe).filter(is_shown);
        let (retyping, editing): (Vec<_>, Vec<_>) = findings
            .sorted_by_key(|finding| document.file_range(finding.span).start)
            .partition(|finding| finding.fixes[0].edits.is_empty());
        let edits = editing.iter().flat_map(|finding| finding.fixes[0].edits.clone()).collect_vec();
        self.text_edits(
            &edits,
            &types::most_without_conflict(&retyping, |some| rewrite::carry(&self.analysis, &[], some)).retypes,
        )
    }

    fn carried(&self, plan: &Plan) -> Carried {
        match plan {
            Plan::Fix(fix) if !fix.redefine.is_empty() => self
                .carry_to_callers(rewrite::sources_of(&self.analysis, &fix.redefine).unwrap_or_default(), |retypes| {
                    rewrite::carry(&self.analysis, retypes, &[])
                }),
            Plan::Fix(fix) if fix.retypes.is_empty() => Carried::default(),
            Plan::Fix(fix) => rewrite::carry(&self.analysis, &fix.retypes, &[]),
            Plan::Arguments(arguments) => self.carry_arguments(arguments),
            Plan::RefineAll => self.refine_all(),
        }
    }

    fn text_edits(&self, edits: &[(Span, String)], retypes: &[(Span, Type)]) -> Vec<TextEdit> {
        let document = self.analysis.document();
        let retypes = retypes.iter().filter(|(span, ty)| self.analysis.type_at(*span).as_ref() != Some(ty));
        let edits =
            edits.iter().map(|(span, text)| (*span, self.with_own_line_ends(*span, &self.with_new_names(text))));
        let changes = edits.chain(retypes.map(|(span, ty)| self.respell(*span, ty)));
        let changes = changes.filter(|(span, text)| document.text(*span) != text);
        let edits = changes.map(|(span, text)| TextEdit { range: document.file_range(span), text });
        // A type within one that is replaced is replaced with it.
        let sorted =
            edits.sorted_by_key(|edit| (edit.range.start, !edit.range.is_empty(), usize::MAX - edit.range.end));
        sorted.coalesce(|a, b| if b.range.start < a.range.end { Ok(a) } else { Err((a, b)) }).collect()
    }
}
