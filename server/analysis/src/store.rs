//! What checking each window gave, and which windows depend on which.
//!
//! A window exports what later windows can see, and imports what it looked up, both under hashed keys.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use ir::{Symbol, Type};
use itertools::{EitherOrBoth, Itertools};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use smol_str::SmolStr;
use syntax::{Document, RegionId, Span, WindowId};

use crate::Coverage;
use crate::check::{Event, Passed};
use rules::{Equality, Facts, Finding, Parent, SymbolInfo};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(u64);

impl Key {
    fn of(parts: impl Hash) -> Key {
        Key(FxBuildHasher.hash_one(parts))
    }

    /// Stored only [`Key::within`] a region.
    pub fn value(name: &str) -> Key {
        Key::of((0u8, name))
    }

    /// Stored only [`Key::within`] a region.
    pub fn equality(symbol: &Symbol) -> Key {
        Key::of((1u8, symbol))
    }

    pub fn within(self, region: RegionId) -> Key {
        Key::of((self, region))
    }

    pub fn symbol(table: RegionId, name: &str) -> Key {
        Key::of((2u8, table, name))
    }

    pub fn branch(region: RegionId, label: &str) -> Key {
        Key::of((7u8, region, label))
    }

    pub fn parent(region: RegionId) -> Key {
        Key::of((3u8, region))
    }

    pub fn log(region: RegionId) -> Key {
        Key::of((4u8, region))
    }

    pub fn alias(name: &str) -> Key {
        Key::of((5u8, name))
    }

    pub fn release(section: RegionId, dialect: &str) -> Key {
        Key::of((6u8, section, dialect))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    Certain,
    /// An op of unknown syntax gives it with its type, and may shadow an outer name.
    Declared,
    /// It is defined here, but its type is a guess.
    TypeGuessed,
    /// An op of unknown syntax mentions it, and may define it.
    Assumed,
}

impl Trust {
    pub fn knows_type(self) -> bool {
        matches!(self, Trust::Certain | Trust::Declared)
    }

    /// Whether another definition of the name in its scope is a fault.
    pub fn is_exclusive(self) -> bool {
        matches!(self, Trust::Certain | Trust::TypeGuessed)
    }
}

/// A name of one value, or of several as in `%0:2`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Binding {
    pub span: Span,
    pub producer: SmolStr,
    pub trust: Trust,
    pub members: SmallVec<[(Type, Option<Arc<Facts>>); 1]>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Item {
    Value(Binding),
    /// What a symbol is known to equal.
    Equal(Box<Equality>),
    Symbol(Arc<SymbolInfo>),
    Parent(Arc<Parent>),
    /// To the block of the export's name, from this offset.
    Branch(u32, Arc<Passed>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Export {
    pub key: Key,
    pub name: SmolStr,
    pub region: RegionId,
    /// Unless it is in the entry block.
    pub block: Option<Arc<SmolStr>>,
    pub item: Item,
}

impl Export {
    fn means_the_same(&self, other: &Export) -> bool {
        match (&self.item, &other.item) {
            (Item::Value(a), Item::Value(b)) => {
                (&self.name, self.region, &self.block, &a.producer, a.trust, &a.members)
                    == (&other.name, other.region, &other.block, &b.producer, b.trust, &b.members)
            }
            (Item::Equal(a), Item::Equal(b)) => {
                (self.region, &self.block, &a.symbol, &a.value) == (other.region, &other.block, &b.symbol, &b.value)
            }
            (Item::Branch(_, a), Item::Branch(_, b)) => a == b,
            _ => self == other,
        }
    }
}

/// How many ops of a dialect are spelt for one release, and the name of the first.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Vote {
    pub dialect: SmolStr,
    pub release: u32,
    /// Releases after the dialect's default one extend it, so their votes count with its own.
    pub side: u32,
    pub count: usize,
    pub example: SmolStr,
}

#[derive(Debug, Default)]
pub(crate) struct Checked {
    pub findings: Vec<Finding>,
    pub deferred: Vec<rules::Deferred>,
    /// Sorted by key, then in the order of the text.
    pub exports: Box<[Export]>,
    /// Sorted.
    pub imports: Box<[Key]>,
    /// What the end of each region that outlasts the window needs to know.
    pub logs: Vec<(RegionId, Vec<Event>)>,
    pub votes: Vec<Vote>,
    pub coverage: Coverage,
}

impl Checked {
    fn placeless_log(&self, region: RegionId) -> impl Iterator<Item = Event> {
        self.logs
            .iter()
            .filter(move |(own, _)| *own == region)
            .flat_map(|(_, events)| events)
            .map(Event::without_places)
    }

    /// Whether it holds spans of other windows, which move when those are edited.
    fn may_hold_foreign_spans(&self) -> bool {
        !self.findings.is_empty()
            || !self.deferred.is_empty()
            || self.logs.iter().flat_map(|(_, events)| events).any(Event::may_be_passed_on)
    }
}

type Index = FxHashMap<Key, SmallVec<[WindowId; 2]>>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    checked: Vec<Arc<Checked>>,
    definers: Index,
    readers: Index,
}

fn unlist(index: &mut Index, key: Key, window: WindowId) {
    if let Some(windows) = index.get_mut(&key) {
        windows.retain(|other| *other != window);
        if windows.is_empty() {
            index.remove(&key);
        }
    }
}

impl Store {
    pub fn checked(&self, window: WindowId) -> Option<&Checked> {
        self.checked.get(window.0 as usize).map(Arc::as_ref)
    }

    pub fn readers(&self, key: Key) -> &[WindowId] {
        self.readers.get(&key).map_or(&[], SmallVec::as_slice)
    }

    /// Each export under this key, with its window.
    pub fn exports(&self, key: Key) -> impl Iterator<Item = (WindowId, &Export)> {
        self.definers.get(&key).into_iter().flatten().flat_map(move |&window| {
            let exports = &self.checked[window.0 as usize].exports;
            let first = exports.partition_point(|export| export.key < key);
            exports[first..].iter().take_while(move |export| export.key == key).map(move |export| (window, export))
        })
    }

    /// Replaces what is known of a window, and adds the windows that must be checked again to `stale`.
    /// `position` is `None` for a window that is gone. Returns whether its votes changed.
    pub fn replace(
        &mut self,
        document: &Document,
        window: WindowId,
        position: Option<usize>,
        new: Checked,
        stale: &mut Vec<WindowId>,
    ) -> bool {
        self.replace_imports(window, &new);
        self.replace_exports(document, window, position, new, stale)
    }

    /// The first half of [`Store::replace`].
    pub fn replace_imports(&mut self, window: WindowId, new: &Checked) {
        self.checked.resize_with(self.checked.len().max(window.0 as usize + 1), Arc::default);
        let old = &self.checked[window.0 as usize];
        for change in old.imports.iter().merge_join_by(&new.imports, Ord::cmp) {
            match change {
                EitherOrBoth::Left(key) => unlist(&mut self.readers, *key, window),
                EitherOrBoth::Right(key) => self.readers.entry(*key).or_default().push(window),
                EitherOrBoth::Both(..) => {}
            }
        }
    }

    /// The second half of [`Store::replace`].
    pub fn replace_exports(
        &mut self,
        document: &Document,
        window: WindowId,
        position: Option<usize>,
        new: Checked,
        stale: &mut Vec<WindowId>,
    ) -> bool {
        let new = Arc::new(new);
        let old = std::mem::replace(&mut self.checked[window.0 as usize], new.clone());
        let is_later = |other: &&WindowId| position.is_none_or(|position| document.position(**other) > position);
        let (before, after) =
            (old.exports.chunk_by(|a, b| a.key == b.key), new.exports.chunk_by(|a, b| a.key == b.key));
        for change in before.merge_join_by(after, |a, b| a[0].key.cmp(&b[0].key)) {
            let (before, after) = change.or(&[][..], &[][..]);
            let first = before.first().or(after.first()).expect("a chunk is not empty");
            if before == after {
                continue;
            } else if before.is_empty() {
                self.definers.entry(first.key).or_default().push(window);
            } else if after.is_empty() {
                unlist(&mut self.definers, first.key, window);
            }
            let has_only_moved =
                before.len() == after.len() && before.iter().zip(after).all(|(a, b)| a.means_the_same(b));
            let is_affected =
                |other: &&WindowId| !has_only_moved || self.checked[other.0 as usize].may_hold_foreign_spans();
            // Only symbols and branches are seen from before their definition. A later definition looks for a clash without importing.
            let sees_it =
                |other: &&WindowId| matches!(first.item, Item::Symbol(_) | Item::Branch(..)) || is_later(other);
            let redefiners = self.definers.get(&first.key).into_iter().flatten().filter(is_later);
            stale.extend(self.readers(first.key).iter().filter(sees_it).chain(redefiners).filter(is_affected));
        }
        let is_changed = |log: &&(RegionId, Vec<Event>)| !(old.logs.contains(log) && new.logs.contains(log));
        for (region, _) in old.logs.iter().chain(&new.logs).filter(is_changed) {
            let has_only_moved = old.placeless_log(*region).eq(new.placeless_log(*region));
            let is_affected =
                |other: &&WindowId| !has_only_moved || self.checked[other.0 as usize].may_hold_foreign_spans();
            stale.extend(self.readers(Key::log(*region)).iter().filter(is_later).filter(is_affected));
        }
        old.votes != new.votes
    }
}
