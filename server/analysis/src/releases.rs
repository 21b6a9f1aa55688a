//! Which release each section is written for, by the votes of its ops.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;
use syntax::{Document, RegionId};

use crate::store::{Store, Vote};
use reader::Registry;

/// A release, and the name of an op that is spelt for it.
pub(crate) type Consensus = (u32, Option<SmolStr>);

#[derive(Clone, Debug, Default)]
pub(crate) struct Releases {
    of_section: FxHashMap<(RegionId, SmolStr), Consensus>,
    of_file: FxHashMap<SmolStr, Consensus>,
}

impl Releases {
    pub fn tally(document: &Document, store: &Store) -> Releases {
        let (mut releases, mut in_file) = (Releases::default(), Vec::new());
        for section in document.windows().chunk_by(|_, next| !next.starts_section) {
            let mut votes = Vec::new();
            for vote in section.iter().filter_map(|window| store.checked(window.id)).flat_map(|checked| &checked.votes)
            {
                add_vote(&mut votes, vote);
                add_vote(&mut in_file, vote);
            }
            releases
                .of_section
                .extend(winners(&votes).map(|(dialect, winner)| ((RegionId::Section(section[0].id), dialect), winner)));
        }
        releases.of_file.extend(winners(&in_file));
        releases
    }

    /// By the settings, else by the section, else by the file, else the dialect's default.
    pub fn get(&self, registry: &Registry, section: RegionId, dialect: &SmolStr) -> Option<Consensus> {
        if let Some(pinned) = registry.pinned_release(dialect) {
            return Some((pinned, None));
        }
        let voted = self.of_section.get(&(section, dialect.clone())).or_else(|| self.of_file.get(dialect));
        voted.cloned().or_else(|| Some((registry.dialect(dialect)?.default_release?, None)))
    }

    pub fn dialects(&self) -> impl Iterator<Item = &SmolStr> {
        self.of_section.keys().map(|(_, dialect)| dialect).chain(self.of_file.keys())
    }
}

pub(crate) fn add_vote(votes: &mut Vec<Vote>, vote: &Vote) {
    match votes.iter_mut().find(|other| other.side == vote.side && other.dialect == vote.dialect) {
        Some(other) => (other.count, other.release) = (other.count + vote.count, other.release.max(vote.release)),
        None => votes.push(vote.clone()),
    }
}

/// A tie has no winner.
fn winners(votes: &[Vote]) -> impl Iterator<Item = (SmolStr, Consensus)> {
    let beats = |vote: &Vote, other: &Vote| {
        other.dialect != vote.dialect || other.side == vote.side || other.count < vote.count
    };
    let won = votes.iter().filter(move |vote| votes.iter().all(|other| beats(vote, other)));
    won.map(|vote| (vote.dialect.clone(), (vote.release, Some(vote.example.clone()))))
}
