//! Carries a change of type through a file.
//!
//! The file is checked as if the new types were written. Each finding that this causes and that has a safe change of
//! type for its fix is fixed the same way, until only real conflicts are left.

use std::collections::hash_map::Entry;

use ir::Type;
use rustc_hash::FxHashSet;
use syntax::{Span, WindowId};

use crate::read::Overlay;
use crate::{Analysis, Finding, Safety, codes};

pub struct Carried {
    /// Each written type to change, in no particular order.
    pub retypes: Vec<(Span, Type)>,
    /// The findings that the change leaves in its wake: where it had to stop.
    pub conflicts: Vec<Finding>,
}

pub(crate) struct Follow {
    pub overlay: Overlay,
    /// The windows to read again.
    pub touched: Vec<WindowId>,
    /// Findings that were there before, and are none of this change's business.
    old_findings: FxHashSet<(&'static str, Span)>,
}

impl Follow {
    /// Takes on the changes that fix new findings: those `within` one op, or else all. Returns whether there were any.
    pub fn adopt(&mut self, findings: &[Finding], within: Option<Span>) -> bool {
        let before = self.overlay.len();
        for finding in findings.iter().filter(|finding| !self.old_findings.contains(&(finding.code, finding.span))) {
            let retypes = finding
                .fixes
                .first()
                .filter(|fix| fix.safety == Safety::Safe && fix.edits.is_empty())
                .map_or(&[][..], |fix| &fix.retypes);
            for (span, ty) in retypes.iter().filter(|(span, _)| within.is_none_or(|op| op.contains(*span))) {
                // Each type changes once, so this ends.
                if let Entry::Vacant(entry) = self.overlay.entry(*span) {
                    entry.insert(ty.clone());
                    self.touched.extend(within.is_none().then_some(span.window));
                }
            }
        }
        self.overlay.len() > before
    }
}

impl Analysis {
    /// All that must change if these written types do. The file must be fully checked.
    pub fn carry(&self, retypes: &[(Span, Type)]) -> Carried {
        // Correcting one stale use of a value corrects the others too.
        fn definition(finding: &Finding) -> Option<Span> {
            finding.links.first().filter(|_| finding.code == codes::USE_TYPE.code).map(|(span, _)| *span)
        }
        let overlay: Overlay = retypes.iter().cloned().collect();
        let values: Vec<_> =
            self.findings().filter(|finding| overlay.contains_key(&finding.span)).filter_map(definition).collect();
        let (joined, old): (Vec<_>, Vec<_>) =
            self.findings().partition(|finding| definition(finding).is_some_and(|span| values.contains(&span)));
        let mut follow = Follow {
            touched: overlay
                .keys()
                .copied()
                .chain(joined.iter().map(|finding| finding.span))
                .map(|span| span.window)
                .collect(),
            overlay,
            old_findings: old.iter().map(|finding| (finding.code, finding.span)).collect(),
        };
        let mut trial = self.clone();
        trial.settle(&mut follow);
        let conflicts = trial
            .findings()
            .filter(|finding| !follow.old_findings.contains(&(finding.code, finding.span)))
            .cloned()
            .collect();
        Carried { retypes: follow.overlay.into_iter().collect(), conflicts }
    }
}
