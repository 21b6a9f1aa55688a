//! The fixes that are made without asking.

use itertools::Itertools;
use rewrite::GoesOn;
use rules::{Finding, Safety};

use crate::{Diagnostic, File, Severity, TextEdit};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixMode {
    /// Each safe fix, carried through the types that follow from it, unless that leaves a conflict.
    All,
    /// Only single written types that disagree with everything around them.
    Local,
}

#[derive(Clone, Debug, Default)]
pub struct Repair {
    pub edits: Vec<TextEdit>,
    /// How many diagnostics they end.
    pub fixed: usize,
    pub ripples: Vec<Ripple>,
}

/// A fix that changed more than the type at fault, and so may have made another model.
#[derive(Clone, Debug)]
pub struct Ripple {
    pub origin: Diagnostic,
    pub types: usize,
    /// The functions whose signatures it changed, without the sigil.
    pub signatures: Vec<String>,
    finding: Finding,
}

impl File {
    /// The edits of [`FixMode::All`]. They may bring to light faults that another call can fix.
    pub fn fix_all(&self) -> Vec<TextEdit> {
        self.repair(FixMode::All, &|| true).unwrap_or_default().edits
    }

    /// `None` once `goes_on` says no.
    pub fn repair(&self, mode: FixMode, goes_on: GoesOn<'_>) -> Option<Repair> {
        let document = self.analysis.document();
        let is_safe = |finding: &&Finding| finding.fixes.first().is_some_and(|fix| fix.safety == Safety::Safe);
        let is_shown = |finding: &&Finding| self.severity(finding) != Severity::Hint;
        let findings = self.findings().filter(is_safe).filter(is_shown);
        let (retyping, mut editing): (Vec<_>, Vec<_>) = findings
            .sorted_by_key(|finding| document.file_range(finding.span).start)
            .partition(|finding| finding.fixes[0].edits.is_empty());
        editing.retain(|_| mode == FixMode::All);
        let mended = match mode {
            _ if retyping.is_empty() => rewrite::Mended::default(),
            FixMode::All => rewrite::mend(&self.analysis, &retyping, goes_on)?,
            FixMode::Local => rewrite::mend_locally(&self.analysis, &retyping, goes_on)?,
        };
        let edits = editing.iter().flat_map(|finding| finding.fixes[0].edits.clone()).collect_vec();
        let ripple = |ripple: rewrite::Ripple<'_>| Ripple {
            origin: self.diagnostic(ripple.origin),
            types: ripple.types,
            signatures: ripple.signatures.into_iter().map(String::from).collect(),
            finding: ripple.origin.clone(),
        };
        Some(Repair {
            edits: self.text_edits(&edits, &mended.retypes),
            fixed: editing.iter().chain(&mended.ended).unique_by(|own| (own.span, &own.message)).count(),
            ripples: mended.ripples.into_iter().map(ripple).collect(),
        })
    }

    /// The title of the change of a number that would have ended the fault without any ripple.
    pub fn alternative_to(&self, ripple: &Ripple) -> Option<String> {
        let is_number = |fix: &&rules::Fix| {
            let keeps_ops = fix.edits.iter().all(|(_, text)| !text.contains('\n'));
            fix.retypes.is_empty() && fix.redefine.is_empty() && keeps_ops && self.can_apply(fix)
        };
        let found = rewrite::other_numbers(&self.analysis, &ripple.finding);
        found.iter().chain(ripple.finding.fixes.iter().filter(is_number)).next().map(|fix| fix.title.clone())
    }
}
