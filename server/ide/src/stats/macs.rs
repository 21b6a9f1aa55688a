//! Adds up multiply-accumulates through regions, loops and calls.

use analysis::{NodeId, Tree};
use ir::{Dim, SymbolKind};
use rules::{Cost, OpState, catching_panics};
use rustc_hash::FxHashMap;

use super::amount::magnitude;
use super::calls::{Calls, at_call};

const UNKNOWN_OP: &str = "the op is not known";
const UNKNOWN_COST: &str = "its cost or its sizes are not known";
const UNKNOWN_ROUNDS: &str = "how often its body runs is not known, so that counts once";
const NO_BODY: &str = "the callee has no body here";
const RECURSION: &str = "it recurses";

/// By group. No amount is 0.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub macs: FxHashMap<Option<String>, Dim>,
}

impl Tally {
    pub fn add(&mut self, other: Option<&Tally>) {
        for (group, macs) in other.iter().flat_map(|other| &other.macs) {
            let sum = self.macs.entry(group.clone()).or_insert(0.into());
            *sum = &*sum + macs;
        }
    }

    pub fn total(&self) -> Dim {
        self.macs.values().sum()
    }

    fn map(&self, change: impl Fn(&Dim) -> Dim) -> Tally {
        let changed = self.macs.iter().map(|(group, macs)| (group.clone(), change(macs)));
        Tally { macs: changed.filter(|(_, macs)| !macs.is(0)).collect() }
    }
}

#[derive(Default)]
pub(super) struct Tallies {
    /// For each global op.
    of_globals: FxHashMap<NodeId, Tally>,
    /// Why an op is not counted in full.
    gaps: FxHashMap<NodeId, &'static str>,
}

impl Tallies {
    pub fn new(tree: &Tree<'_>, calls: &Calls, group_of: &dyn Fn(NodeId) -> Option<String>) -> Tallies {
        let mut tallies = Tallies::default();
        for &global in &calls.order {
            // Going backwards, an op comes behind those in its regions.
            let mut regions = FxHashMap::<NodeId, FxHashMap<usize, Tally>>::default();
            for node in tree.subtree(global).rev() {
                let inner = regions.remove(&node).unwrap_or_default();
                let tally = match calls.callee.get(&node) {
                    Some(callee) => tallies.of_call(tree, node, *callee),
                    None => tallies.of_op(tree, node, inner, group_of),
                };
                match tree.nodes[node].parent.filter(|_| node != global) {
                    Some(_) if tally.macs.is_empty() => {}
                    Some(parent) => {
                        regions.entry(parent).or_default().entry(tree.nodes[node].region).or_default().add(Some(&tally))
                    }
                    None => drop(tallies.of_globals.insert(global, tally)),
                }
            }
        }
        tallies
    }

    pub fn of(&self, global: NodeId) -> Option<&Tally> {
        self.of_globals.get(&global)
    }

    pub fn gap(&self, node: NodeId) -> Option<&'static str> {
        self.gaps.get(&node).copied()
    }

    fn of_call(&mut self, tree: &Tree<'_>, call: NodeId, callee: NodeId) -> Tally {
        let tally = self.of(callee).filter(|_| tree.is_function(callee));
        tally.map(|tally| tally.map(|macs| at_call(tree, call, callee, macs))).unwrap_or_else(|| {
            self.gaps.insert(call, if tree.is_function(callee) { RECURSION } else { NO_BODY });
            Tally::default()
        })
    }

    fn of_op(
        &mut self,
        tree: &Tree<'_>,
        node: NodeId,
        regions: FxHashMap<usize, Tally>,
        group_of: &dyn Fn(NodeId) -> Option<String>,
    ) -> Tally {
        let op = &tree.nodes[node].op;
        let is_known = op.state == OpState::Read && op.dialect.is_some_and(|own| own.is_bundled) && op.entry.is_some();
        let cost = catching_panics(op.span, || op.cost(tree).filter(|_| is_known));
        let mut inner = Tally::default();
        regions.values().for_each(|region| inner.add(Some(region)));
        let is_straight = tree.children(Some(node)).all(|own| tree.nodes[own].op.successors.is_empty());
        let (tally, gap) = match cost.unwrap_or(Some(Cost::Macs(Dim::UNKNOWN))) {
            Some(Cost::Macs(macs)) if !is_steady(&macs) => (Tally::default(), Some(UNKNOWN_COST)),
            Some(Cost::Macs(macs)) if macs.is(0) => (Tally::default(), None),
            Some(Cost::Macs(macs)) => (Tally { macs: [(group_of(node), macs.plain())].into_iter().collect() }, None),
            None if !is_known && !op.operands.is_empty() && !tree.is_function(node) => (inner, Some(UNKNOWN_OP)),
            None if op.attr("callee").is_some() => (inner, Some(NO_BODY)),
            _ if inner.macs.is_empty() => (inner, None),
            Some(Cost::Repeats(rounds)) if is_steady(&rounds) => (inner.map(|macs| macs * &rounds), None),
            Some(Cost::Branches) => {
                let costliest = regions.into_iter().max_by_key(|(region, own)| (magnitude(&own.total()), *region));
                (costliest.map(|(_, own)| own).unwrap_or_default(), None)
            }
            None if is_straight && is_known => (inner, None),
            Some(Cost::Repeats(_)) | None => {
                (inner, Some(UNKNOWN_ROUNDS).filter(|_| !(is_straight && tree.is_function(node))))
            }
        };
        self.gaps.extend(gap.map(|gap| (node, gap)));
        tally
    }
}

/// An amount that depends on an integer of an inner region, such as a loop's variable, differs from round to round.
fn is_steady(amount: &Dim) -> bool {
    !amount.is_unknown() && amount.symbols().iter().all(|symbol| symbol.depth <= 1 || symbol.kind != SymbolKind::Scalar)
}
