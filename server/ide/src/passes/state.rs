//! The program as the dumps so far have shown it: a dump of one function updates that part of its module.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::lines::{Listing, Unit, UnitName};

/// A dump, and a line of it.
pub(super) type LineId = (u32, u32);

#[derive(Clone, Copy)]
enum Part {
    Line(LineId),
    Unit(usize),
}

struct Slot<'a> {
    name: UnitName<'a>,
    parent: Option<usize>,
    parts: Vec<Part>,
}

pub(super) struct State<'l, 'a> {
    listings: &'l [Listing<'a>],
    slots: Vec<Slot<'a>>,
    by_name: FxHashMap<UnitName<'a>, BTreeSet<usize>>,
    /// The slots that no dump has shown within another.
    roots: BTreeSet<usize>,
}

/// What a dump takes the place of.
pub(super) struct Earlier {
    pub lines: Vec<LineId>,
    /// Otherwise the dump's own lines stand for what no earlier one has shown.
    pub is_complete: bool,
}

/// Of units with one name, such as modules without any, only the latest so many are compared.
const MOST_NAMESAKES: usize = 64;

impl<'l, 'a> State<'l, 'a> {
    pub fn new(listings: &'l [Listing<'a>]) -> Self {
        State { listings, slots: Vec::new(), by_name: FxHashMap::default(), roots: BTreeSet::new() }
    }

    pub fn take_in(&mut self, dump: usize) -> Earlier {
        let listing = &self.listings[dump];
        let Some(top) = listing.units.first() else { return Earlier { lines: Vec::new(), is_complete: false } };
        let Some(slot) = self.likeliest(top.name, listing) else {
            let earlier = self.pieced_together(dump);
            let slot = self.new_slot(top.name, None);
            self.roots.insert(slot);
            self.fill(slot, dump);
            return earlier;
        };
        let lines = self.remove_contents(slot);
        self.fill(slot, dump);
        Earlier { lines, is_complete: true }
    }

    /// Of the units with this name, the one that has most in common with a dump.
    fn likeliest(&self, name: UnitName<'a>, listing: &Listing<'a>) -> Option<usize> {
        let namesakes = self.by_name.get(&name)?;
        if namesakes.len() == 1 {
            return namesakes.first().copied();
        }
        // A module without a name is told by the functions in it.
        let around = |unit: &Unit<'a>| {
            let own =
                self.by_name.get(&unit.name).filter(|slots| slots.len() == 1 && unit.name.1.is_some())?.first()?;
            let mut outward = std::iter::successors(Some(*own), |slot| self.slots[*slot].parent);
            outward.nth(unit.depth).filter(|slot| namesakes.contains(slot))
        };
        if let Some(slot) = listing.units[1..].iter().find_map(around) {
            return Some(slot);
        }
        let hashes: FxHashSet<_> = listing.lines.iter().map(|line| line.hash).collect();
        let distance = |slot: &usize| {
            // One with many more lines is far off, whatever they are.
            let lines = self.lines(*slot).take(4 * listing.lines.len());
            let is_shared =
                |(dump, line): LineId| hashes.contains(&self.listings[dump as usize].lines[line as usize].hash);
            lines.map(|line| if is_shared(line) { -1 } else { 1 }).sum::<i64>()
        };
        namesakes.iter().rev().copied().take(MOST_NAMESAKES).min_by_key(distance)
    }

    /// For a module that is first seen after some of its functions.
    fn pieced_together(&mut self, dump: usize) -> Earlier {
        let listing = &self.listings[dump];
        let own = |lines: std::ops::Range<usize>| lines.map(move |line| (dump as u32, line as u32));
        let (mut earlier, mut next) = (Earlier { lines: Vec::new(), is_complete: listing.units.len() > 1 }, 0);
        for unit in &listing.units[1..] {
            let known =
                self.by_name.get(&unit.name).and_then(|slots| slots.iter().find(|slot| self.roots.contains(slot)));
            match known.copied() {
                _ if unit.lines.start < next => {}
                Some(slot) => {
                    earlier.lines.extend(own(next..unit.lines.start));
                    earlier.lines.extend(self.remove_contents(slot));
                    self.forget(slot);
                    next = unit.lines.end;
                }
                None => earlier.is_complete = false,
            }
        }
        earlier.lines.extend(own(next..listing.lines.len()));
        // The functions that this module lacks were removed from it.
        if next > 0 {
            for slot in std::mem::take(&mut self.roots) {
                let last = earlier.lines.pop();
                earlier.lines.extend(self.remove_contents(slot).into_iter().chain(last));
                self.forget(slot);
            }
        }
        earlier
    }

    fn parts(&self, slot: usize) -> impl Iterator<Item = Part> {
        let mut stack = vec![self.slots[slot].parts.iter()];
        std::iter::from_fn(move || {
            while stack.pop_if(|parts| parts.len() == 0).is_some() {}
            let part = *stack.last_mut()?.next()?;
            if let Part::Unit(inner) = part {
                stack.push(self.slots[inner].parts.iter());
            }
            Some(part)
        })
    }

    fn lines(&self, slot: usize) -> impl Iterator<Item = LineId> {
        self.parts(slot).filter_map(|part| if let Part::Line(line) = part { Some(line) } else { None })
    }

    fn remove_contents(&mut self, slot: usize) -> Vec<LineId> {
        let mut lines = Vec::new();
        for part in self.parts(slot).collect::<Vec<_>>() {
            match part {
                Part::Line(line) => lines.push(line),
                Part::Unit(inner) => self.forget(inner),
            }
        }
        self.slots[slot].parts.clear();
        lines
    }

    fn forget(&mut self, slot: usize) {
        self.by_name.entry(self.slots[slot].name).or_default().remove(&slot);
        self.roots.remove(&slot);
        self.slots[slot].parts = Vec::new();
    }

    fn new_slot(&mut self, name: UnitName<'a>, parent: Option<usize>) -> usize {
        self.by_name.entry(name).or_default().insert(self.slots.len());
        self.slots.push(Slot { name, parent, parts: Vec::new() });
        self.slots.len() - 1
    }

    fn fill(&mut self, top: usize, dump: usize) {
        let listing = &self.listings[dump];
        let mut units = listing.units[1..].iter().peekable();
        let mut open = Vec::new();
        for line in 0..listing.lines.len() {
            while open.pop_if(|(_, end)| *end <= line).is_some() {}
            let mut slot = open.last().map_or(top, |(slot, _)| *slot);
            if let Some(unit) = units.next_if(|unit| unit.lines.start == line) {
                let inner = self.new_slot(unit.name, Some(slot));
                self.slots[slot].parts.push(Part::Unit(inner));
                open.push((inner, unit.lines.end));
                slot = inner;
            }
            self.slots[slot].parts.push(Part::Line((dump as u32, line as u32)));
        }
    }
}
