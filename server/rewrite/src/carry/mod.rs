//! Carries a change of type through a file.
//!
//! The file is checked as if the new types were written. Each finding that this causes and that has a safe change of
//! type for its fix is fixed the same way, until only real conflicts are left.

mod resize;
mod sources;

use std::collections::hash_map::Entry;

use ir::{Symbol, Type};
use rustc_hash::FxHashSet;
use syntax::{Span, WindowId};

use analysis::{Analysis, Retyping};
use reader::Overlay;
use resize::Resizer;
use rules::{Finding, Inferred, Op, Safety, Severity};
pub use sources::sources_of;

#[derive(Default)]
pub struct Carried {
    /// Each written type to change, in no particular order.
    pub retypes: Vec<(Span, Type)>,
    /// The findings that the change leaves in its wake: where it had to stop.
    pub conflicts: Vec<Finding>,
}

struct Follow {
    overlay: Overlay,
    /// The windows to read again.
    touched: Vec<WindowId>,
    /// Findings that were there before, and are none of this change's business.
    old_findings: FxHashSet<Identity>,
    /// The symbols of the sizes that the change has made dynamic.
    opened: Vec<Symbol>,
}

impl Follow {
    /// Takes on the sizes that let other operands keep up with changed ones. Returns whether there were any.
    fn resize(&mut self, trial: &Analysis, resizer: &mut Resizer<'_>) -> bool {
        for finding in trial.findings() {
            if self.old_findings.contains(&identity(finding)) {
                continue;
            }
            for (span, ty) in resizer.retypes(finding, &self.overlay) {
                if self.set(span, &ty) {
                    self.touched.push(span.window);
                }
            }
        }
        !self.touched.is_empty()
    }

    /// Each type changes once, so carrying ends.
    fn set(&mut self, span: Span, ty: &Type) -> bool {
        let Entry::Vacant(entry) = self.overlay.entry(span) else { return false };
        entry.insert(ty.clone());
        true
    }
}

impl Retyping for Follow {
    fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    fn touched(&mut self) -> &mut Vec<WindowId> {
        &mut self.touched
    }

    fn adopt(&mut self, findings: &[Finding], is_wanted: &dyn Fn(Span) -> bool) -> Vec<Span> {
        let is_new = |finding: &&Finding| !self.old_findings.contains(&identity(finding));
        let retypes: Vec<_> = findings.iter().filter(is_new).flat_map(Finding::safe_retypes).collect();
        retypes
            .into_iter()
            .filter(|(span, ty)| is_wanted(*span) && self.set(*span, ty))
            .map(|(span, _)| *span)
            .collect()
    }

    /// A static result is valid beside a dynamic operand, so no finding carries a `?` on. This does.
    fn open_results(
        &mut self,
        op: &Op<'_>,
        inferred: &[Inferred],
        written: &dyn Fn(Span) -> Option<Type>,
    ) -> Vec<Span> {
        let mut lost = Vec::new();
        for operand in op.operands.iter().filter(|operand| !operand.ty.has_static_shape()) {
            let old = operand.type_span.filter(|span| self.overlay.contains_key(span)).and_then(written);
            let Some((old, new)) = old.as_ref().and_then(Type::sizes).zip(operand.ty.sizes()) else { continue };
            for axis in
                (0..new.len()).filter(|&axis| old.len() == new.len() && old[axis].is_some() && new[axis].is_none())
            {
                lost.push((axis, old[axis]));
                let dim = operand.dim(axis);
                let unseen: Vec<_> = dim.symbols().into_iter().filter(|symbol| !self.opened.contains(symbol)).collect();
                self.opened.extend(unseen.into_iter().cloned());
            }
        }
        let mut changed = Vec::new();
        for (result, inferred) in op.results.iter().zip(inferred) {
            let Some((span, declared)) = result.type_span.zip(result.ty.sizes()) else { continue };
            let mut sizes = ir::Sizes::from(declared);
            for (axis, dim) in &inferred.only_declared {
                let follows = dim.symbols().iter().any(|symbol| self.opened.contains(symbol));
                if follows || dim.is_unknown() && lost.contains(&(*axis, declared[*axis])) {
                    sizes[*axis] = None;
                }
            }
            if *sizes != *declared && self.set(span, &result.ty.with_sizes(Some(sizes))) {
                changed.push(span);
            }
        }
        changed
    }
}

/// A warning that turns into an error is another finding.
type Identity = (&'static str, Span, Severity);

fn identity(finding: &Finding) -> Identity {
    (finding.code, finding.span, finding.severity)
}

/// Takes on the safe fixes that change an operand where it is defined. Returns whether there were any.
fn follow_backwards(analysis: &Analysis, trial: &Analysis, follow: &mut Follow) -> bool {
    let new = trial.findings().filter(|finding| !follow.old_findings.contains(&identity(finding)));
    let fixes = new.filter_map(|finding| finding.fixes.first()).filter(|fix| fix.safety == Safety::Safe);
    let retypes: Vec<_> = fixes.filter_map(|fix| sources_of(analysis, &fix.redefine)).flatten().collect();
    for (span, ty) in retypes {
        if follow.set(span, &ty) {
            follow.touched.push(span.window);
        }
    }
    !follow.touched.is_empty()
}

/// All that must change if these written types do, and if the `mended` findings get their safe fixes.
/// The file must be fully checked.
pub fn carry(analysis: &Analysis, retypes: &[(Span, Type)], mended: &[&Finding]) -> Carried {
    carry_with(analysis, retypes, mended, None)
}

/// As [`carry`], but broadcasts and filled tensors take on the new sizes too.
pub fn carry_and_resize(analysis: &Analysis, retypes: &[(Span, Type)], mended: &[&Finding]) -> Carried {
    carry_with(analysis, retypes, mended, Some(Resizer::new(analysis)))
}

fn carry_with(
    analysis: &Analysis,
    retypes: &[(Span, Type)],
    mended: &[&Finding],
    mut resizer: Option<Resizer<'_>>,
) -> Carried {
    let overlay: Overlay = retypes.iter().cloned().collect();
    // Correcting one stale use of a value corrects the others too.
    let values: FxHashSet<_> = analysis
        .findings()
        .filter(|finding| overlay.contains_key(&finding.span))
        .filter_map(Finding::stale_value)
        .collect();
    let mended: FxHashSet<_> = mended.iter().map(|finding| identity(finding)).collect();
    let (joined, old): (Vec<_>, Vec<_>) = analysis.findings().partition(|finding| {
        mended.contains(&identity(finding)) || finding.stale_value().is_some_and(|span| values.contains(&span))
    });
    let spans = overlay.keys().copied().chain(joined.iter().map(|finding| finding.span));
    let mut follow = Follow {
        touched: spans.map(|span| span.window).collect(),
        overlay,
        old_findings: old.iter().map(|finding| identity(finding)).collect(),
        opened: Vec::new(),
    };
    let mut trial = analysis.clone();
    trial.settle(&mut follow);
    while follow_backwards(analysis, &trial, &mut follow)
        || resizer.as_mut().is_some_and(|resizer| follow.resize(&trial, resizer))
    {
        trial.settle(&mut follow);
    }
    let is_new = |finding: &&Finding| !follow.old_findings.contains(&identity(finding));
    let mut conflicts: Vec<_> = trial.findings().filter(is_new).cloned().collect();
    if let Some(resizer) = &mut resizer {
        conflicts.extend(resizer.silent_stops(&follow.overlay));
        conflicts.sort_by_key(|stop| (analysis.document().position(stop.span.window), stop.span.start));
    }
    Carried { retypes: follow.overlay.into_iter().collect(), conflicts }
}
