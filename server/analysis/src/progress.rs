//! The order of checking: which windows are stale, and which of them can be checked at once.

use std::collections::{BTreeSet, VecDeque};

use itertools::Itertools;
use rayon::prelude::*;
use reader::ReadWindow;
use syntax::{RegionId, WindowId};

use crate::check::{Checker, Retyping};
use crate::relay;
use crate::releases::Releases;
use crate::source::{Source, section_id};
use crate::store::{Key, Store};

/// Windows that are checked side by side, or that a carry reads ahead.
pub(crate) const BATCH: usize = 16;
/// With fewer functions to check side by side, waiting for the slowest costs more than reading ahead gains.
const FEWEST_LANES: usize = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Progress {
    pub store: Store,
    pub releases: Releases,
    /// The positions of the windows to check.
    pub stale: BTreeSet<usize>,
    /// Windows are checked in sweeps through the file. This is where the current one stands.
    pub sweep: usize,
    pub have_votes_changed: bool,
}

impl Progress {
    pub fn check<'a>(
        &mut self,
        source: &'a Source,
        position: usize,
        read: ReadWindow<'a>,
        retyping: Option<&mut dyn Retyping>,
    ) {
        let world = source.world(position);
        let mut checker = Checker::new(world, &self.store, &self.releases);
        checker.retyping = retyping.map(|retyping| retyping as _);
        let checked = checker.run(read);
        self.stale.remove(&position);
        self.sweep = position + 1;
        let mut stale = Vec::new();
        self.have_votes_changed |=
            self.store.replace(&source.document, world.window.id, Some(position), checked, &mut stale);
        self.stale.extend(stale.into_iter().map(|window| source.document.position(window)));
    }

    /// The next stale windows. There are none only when all are checked.
    pub fn next(&mut self, source: &Source, count: usize) -> Vec<usize> {
        if self.stale.is_empty() && std::mem::take(&mut self.have_votes_changed) {
            self.recount_votes(source);
        }
        let from = if self.stale.last().is_some_and(|last| *last >= self.sweep) { self.sweep } else { 0 };
        self.stale.range(from..).copied().take(count).collect()
    }

    fn recount_votes(&mut self, source: &Source) {
        let old = std::mem::replace(&mut self.releases, Releases::tally(&source.document, &self.store));
        let sections = source
            .document
            .windows()
            .chunk_by(|_, next| !next.starts_section)
            .map(|section| RegionId::Section(section[0].id));
        for (section, dialect) in
            sections.cartesian_product(old.dialects().chain(self.releases.dialects()).unique().collect_vec())
        {
            let [before, after] =
                [&old, &self.releases].map(|releases| releases.get(&source.registry, section, dialect));
            let has_other_release =
                before.as_ref().map(|(release, _)| release) != after.as_ref().map(|(release, _)| release);
            // Only a finding names the example.
            let is_affected = |window: &&WindowId| {
                has_other_release || self.store.checked(**window).is_some_and(|checked| !checked.findings.is_empty())
            };
            let readers = self
                .store
                .readers(Key::release(section, dialect))
                .iter()
                .filter(|_| before != after)
                .filter(is_affected);
            self.stale.extend(readers.map(|window| source.document.position(*window)));
        }
    }

    /// Checks what is stale, asking `goes_on` between batches. Returns whether all is checked.
    pub fn advance(&mut self, source: &Source, goes_on: &mut (dyn FnMut() -> bool + Send)) -> bool {
        self.check_side_by_side(source, goes_on) && self.check_in_order(source, goes_on)
    }

    /// Takes the next window of each of several functions at once. One that has missed what another exports is stale
    /// again afterwards. Returns whether to go on.
    fn check_side_by_side(&mut self, source: &Source, goes_on: &mut (dyn FnMut() -> bool + Send)) -> bool {
        if self.stale.len() <= BATCH {
            return true;
        }
        let stale = self.stale.iter().copied().collect_vec();
        // All of a lane would be checked twice if a region around it were opened only in a later round.
        let is_known_early = |region: &RegionId| {
            let opener = source.document.position(section_id(*region));
            !self.stale.contains(&opener) || source.starts_isolated(opener)
        };
        let starts_lane = |position: usize| {
            source.starts_isolated(position) && source.world(position).layout.open.iter().all(is_known_early)
        };
        let mut lanes: VecDeque<_> = stale.chunk_by(|_, next| !starts_lane(*next)).collect();
        while lanes.len() >= FEWEST_LANES {
            let taken = lanes.drain(..BATCH.min(lanes.len())).collect_vec();
            let check = |lane: &&[usize]| {
                Checker::new(source.world(lane[0]), &self.store, &self.releases).run(source.read(lane[0], None))
            };
            let checked: Vec<_> = taken.par_iter().map(check).collect();
            let id = |lane: &[usize]| source.document.windows()[lane[0]].id;
            for (lane, checked) in taken.iter().zip(&checked) {
                self.store.replace_imports(id(lane), checked);
                self.stale.remove(&lane[0]);
            }
            // From the last, so that a definition meets those that come after it.
            for (lane, checked) in taken.into_iter().zip(checked).rev() {
                let mut stale = Vec::new();
                self.have_votes_changed |=
                    self.store.replace_exports(&source.document, id(lane), Some(lane[0]), checked, &mut stale);
                self.stale.extend(stale.into_iter().map(|window| source.document.position(window)));
                if lane.len() > 1 {
                    lanes.push_front(&lane[1..]);
                }
            }
            if !goes_on() {
                return false;
            }
        }
        true
    }

    fn check_in_order(&mut self, source: &Source, goes_on: &mut (dyn FnMut() -> bool + Send)) -> bool {
        while let Some(&first) = self.next(source, 1).first() {
            // Waking other threads costs more than a few windows do.
            let may_go_on = if self.stale.range(first..).nth(relay::LEG).is_some() {
                relay::check_from(first, self, source, goes_on)
            } else {
                self.check(source, first, source.read(first, None), None);
                goes_on()
            };
            if !may_go_on {
                return self.next(source, 1).is_empty();
            }
        }
        true
    }
}
