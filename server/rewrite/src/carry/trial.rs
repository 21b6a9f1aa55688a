//! A copy of a file's analysis on which changes are attempted, and then kept or undone.

use std::cell::OnceCell;

use analysis::Analysis;
use ir::Type;
use itertools::Itertools;
use rules::{Finding, codes};
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;
use syntax::{RegionId, Span, WindowId};

use super::changes::Checkpoint;
use super::follow::{Follower, Identity, identity};
use super::stops::{section_of, unchecked_mentions};
use super::{Carried, GoesOn, Reach};
use crate::constant_edits;

/// Attempts that are undone may cost this many checks of each window, and of each of the first few hundred.
const WASTED_PASSES: usize = 16;
const LEAST_WINDOWS: usize = 256;

pub(crate) struct Trial<'a> {
    original: &'a Analysis,
    tried: Analysis,
    follower: Follower<'a>,
    /// The stale uses of each value.
    stale_uses: FxHashMap<Span, Vec<&'a Finding>>,
    /// The value that each of those spans is a stale use of.
    stale_values: FxHashMap<Span, Vec<Span>>,
    mentions: OnceCell<FxHashMap<(RegionId, SmolStr), Finding>>,
    /// Where the current attempt began, and the findings that it is to mend.
    start: Checkpoint,
    checks_at_start: usize,
    mending: Vec<(Identity, WindowId)>,
    wasted_checks: usize,
}

impl<'a> Trial<'a> {
    pub fn new(analysis: &'a Analysis, reach: Reach, goes_on: GoesOn<'a>) -> Self {
        let (mut stale_uses, mut stale_values) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::<_, Vec<_>>::default());
        for (value, finding) in analysis.findings().filter_map(|finding| Some((finding.stale_value()?, finding))) {
            stale_uses.entry(value).or_default().push(finding);
            stale_values.entry(finding.span).or_default().push(value);
        }
        Trial {
            original: analysis,
            tried: analysis.clone(),
            follower: Follower::new(analysis, reach, goes_on),
            stale_uses,
            stale_values,
            mentions: OnceCell::new(),
            start: Checkpoint::default(),
            checks_at_start: 0,
            mending: Vec::new(),
            wasted_checks: 0,
        }
    }

    /// Has the next attempt look at these windows, whatever it changes.
    pub fn visit(&mut self, windows: impl IntoIterator<Item = WindowId>) {
        self.follower.touched.extend(windows);
    }

    /// Writes these types, gives the `mended` findings their safe fixes, and returns the conflicts that this leaves.
    pub fn attempt(&mut self, retypes: &[(Span, Type)], mended: &[&Finding]) -> Option<Vec<Finding>> {
        let follower = &mut self.follower;
        (self.start, self.checks_at_start) = (follower.changes.checkpoint(), follower.window_checks);
        follower.new.clear();
        follower.stops.clear();
        follower.signatures.clear();
        for (span, ty) in retypes {
            follower.changes.give(*span, ty);
            follower.touched.push(span.window);
        }
        // Correcting one stale use of a value corrects the others too.
        let spans = retypes.iter().map(|(span, _)| span).chain(mended.iter().map(|finding| &finding.span));
        let values = spans.filter_map(|span| self.stale_values.get(span)).flatten().unique();
        let joined = values.filter(|_| follower.reach != Reach::Nothing).flat_map(|value| &self.stale_uses[value]);
        let identities = mended.iter().chain(joined).map(|finding| identity(finding)).collect_vec();
        self.mending = identities.iter().filter_map(|identity| follower.old.remove_entry(identity)).collect();
        follower.touched.extend(self.mending.iter().map(|(_, window)| *window));
        self.settle()?;
        let mut conflicts = self.follower.new.values().flatten().chain(self.follower.stops.values()).collect_vec();
        for (span, name) in &self.follower.signatures {
            let mentions = self.mentions.get_or_init(|| unchecked_mentions(self.original));
            conflicts.extend(mentions.get(&(section_of(self.original, *span), name.clone())));
        }
        Some(conflicts.into_iter().cloned().collect())
    }

    fn settle(&mut self) -> Option<()> {
        self.tried.settle(&mut self.follower);
        self.follower.redefined.clear();
        (!self.follower.is_cancelled).then_some(())
    }

    /// How many written types the current attempt changes, and the symbols in whose signatures some of them stand.
    pub fn extent(&self) -> (usize, Vec<SmolStr>) {
        let Follower { changes, signatures, .. } = &self.follower;
        let changed: FxHashSet<_> =
            changes.since(self.start).filter(|span| changes.replaced(*span).is_some()).collect();
        let names = signatures.iter().filter(|(span, _)| changed.contains(span)).map(|(_, name)| name.clone());
        (changed.len(), names.sorted().dedup().collect())
    }

    /// The findings of the text that the current attempt ends, beside those that it was to mend.
    pub fn ended(&self) -> impl Iterator<Item = &'a Finding> {
        let Trial { original, tried, follower, .. } = self;
        follower.new.keys().flat_map(move |window| {
            let left: FxHashSet<_> = tried.findings_of(*window).iter().map(identity).collect();
            let is_ended = move |finding: &&Finding| !follower.is_new(finding) && !left.contains(&identity(finding));
            original.findings_of(*window).iter().filter(is_ended)
        })
    }

    /// Whether a finding of the text has outlived the attempts that were kept.
    pub fn has(&self, finding: &Finding) -> bool {
        !self.follower.is_new(finding)
    }

    pub fn keep(&mut self) {
        for finding in self.ended().collect_vec() {
            self.follower.old.remove(&identity(finding));
        }
    }

    /// Only for a trial that changes nothing but types.
    pub fn undo(&mut self) -> Option<()> {
        let follower = &mut self.follower;
        follower.touched.extend(follower.new.keys());
        follower.changes.go_back(self.start);
        follower.old.extend(self.mending.drain(..));
        let reach = std::mem::replace(&mut follower.reach, Reach::Nothing);
        self.settle()?;
        self.follower.reach = reach;
        self.wasted_checks += self.follower.window_checks - self.checks_at_start;
        Some(())
    }

    /// Many attempts that each reach far, only to be undone, would cost the square of the file.
    pub fn can_afford_more(&self) -> bool {
        self.wasted_checks < WASTED_PASSES * (self.original.document().windows().len() + LEAST_WINDOWS)
    }

    pub fn finish(self, mut conflicts: Vec<Finding>) -> Carried {
        let Follower { changes, adjustments, .. } = self.follower;
        drop(self.tried);
        let place = |span: Span| (self.original.document().position(span.window), span);
        let (mut edits, mut contents) = (Vec::new(), Vec::new());
        for (_, adjustments) in adjustments.into_iter().sorted_by_key(|(op, _)| place(*op)) {
            edits.extend(adjustments.edits);
            contents.extend(adjustments.contents);
        }
        let constants = constant_edits(self.original, &contents);
        edits.extend(constants.edits);
        conflicts.extend(constants.refused.into_iter().map(|span| {
            let name = self.original.document().text(span);
            Finding::new(codes::USE_TYPE, span, format!("{name} must hold other sizes, but no constant gives them"))
        }));
        conflicts.sort_by_key(|conflict| place(conflict.span));
        conflicts.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
        Carried { retypes: changes.into_retypes(), edits, conflicts }
    }
}
