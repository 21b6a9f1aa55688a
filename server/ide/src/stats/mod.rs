//! What a model costs: multiply-accumulates, weights and memory.

mod amount;
mod calls;
mod macs;
mod memory;

use std::ops::Range;

use analysis::{NodeId, Stmt, Tree};
use ir::Dim;
use itertools::Itertools;
use rules::{Cost, Op};
use rustc_hash::FxHashMap;

use crate::File;
use crate::markdown::{code, plain};
pub use amount::Amount;
use calls::Calls;
use macs::{Tallies, Tally};

/// An editor asks after each edit, and the answer takes a walk through all ops.
const MOST_BYTES_IN_EDITOR: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Op,
    Function,
    /// The name in an op's location, without its last step.
    Scope,
    /// The innermost line of an op's location.
    Source,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stats {
    pub macs: Amount,
    pub weight_bytes: Amount,
    /// Some exporters pass weights as arguments.
    pub argument_bytes: Amount,
    pub peak_live_bytes: Amount,
    /// The costliest first. They add up to the totals.
    pub groups: Vec<Group>,
    pub uncounted: Vec<Uncounted>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// `None` for the ops that have no such thing.
    pub name: Option<String>,
    pub macs: Amount,
    pub weight_bytes: Amount,
}

/// Ops of one name that the totals leave out, or count only once, for one reason.
#[derive(Clone, Debug, PartialEq)]
pub struct Uncounted {
    pub op: String,
    pub reason: &'static str,
    pub count: usize,
    pub first: Range<usize>,
}

/// One section, with all its ops counted.
struct Counts<'t> {
    tree: &'t Tree<'t>,
    calls: &'t Calls,
    tallies: Tallies,
    peaks: Vec<Dim>,
}

impl<'t> Counts<'t> {
    fn new(tree: &'t Tree<'t>, calls: &'t Calls, group_of: &dyn Fn(NodeId) -> Option<String>) -> Self {
        Counts { tree, calls, tallies: Tallies::new(tree, calls, group_of), peaks: memory::peaks(tree, calls) }
    }

    /// For a run of each of `entries`. `holders` are the global ops that those runs need.
    fn stats(&self, entries: &[NodeId], holders: &[NodeId], group_of: &dyn Fn(NodeId) -> Option<String>) -> Stats {
        let mut tally = Tally::default();
        entries.iter().for_each(|entry| tally.add(self.tallies.of(*entry)));
        let nodes = || holders.iter().flat_map(|holder| self.tree.subtree(*holder));
        let mut weights = FxHashMap::<_, Dim>::default();
        for (node, bytes) in nodes().filter_map(|node| Some((node, memory::weight_bytes(&self.tree.nodes[node].op)?))) {
            let sum = weights.entry(group_of(node)).or_insert(0.into());
            *sum = &*sum + bytes;
        }
        let amount = |sum: Option<&Dim>| Amount(sum.cloned().unwrap_or(0.into()));
        let group = |name: &Option<String>| Group {
            name: name.clone(),
            macs: amount(tally.macs.get(name)),
            weight_bytes: amount(weights.get(name)),
        };
        let order =
            |own: &Group| (-amount::magnitude(&own.macs.0), -amount::magnitude(&own.weight_bytes.0), own.name.clone());
        let peaks = entries.iter().map(|entry| &self.peaks[*entry]);
        Stats {
            macs: Amount(tally.total()),
            weight_bytes: Amount(weights.values().sum()),
            argument_bytes: Amount(entries.iter().map(|entry| memory::argument_bytes(self.tree, *entry)).sum()),
            peak_live_bytes: amount(peaks.max_by_key(|peak| amount::magnitude(peak))),
            groups: tally.macs.keys().chain(weights.keys()).unique().map(group).sorted_by_cached_key(order).collect(),
            uncounted: self.uncounted(nodes()),
        }
    }

    fn uncounted(&self, nodes: impl Iterator<Item = NodeId>) -> Vec<Uncounted> {
        let gaps = nodes.filter_map(|node| Some(((self.tree.nodes[node].op.name, self.tallies.gap(node)?), node)));
        let listed = gaps.into_group_map().into_iter().filter_map(|((op, reason), nodes)| {
            let first = self.tree.analysis.range(self.tree.nodes[*nodes.iter().min()?].op.span);
            Some(Uncounted { op: op.to_owned(), reason, count: nodes.len(), first })
        });
        listed.sorted_by_key(|own| own.first.start).collect()
    }

    fn of_function(&self, function: NodeId) -> String {
        self.stats(&[function], &self.calls.reached_from(&[function]), &|_| None).summary()
    }
}

impl Stats {
    /// `300.8 M MACs, 13.3 MiB of weights, 9.2 MiB live at the peak`
    pub fn summary(&self) -> String {
        let (macs, weights, peak) = (self.macs.count(), self.weight_bytes.bytes(), self.peak_live_bytes.bytes());
        let gaps = match self.uncounted.iter().map(|own| own.count).sum() {
            0 => String::new(),
            count => format!("; {} not counted", rules::counted(count, "op")),
        };
        format!("{macs} MACs, {weights} of weights, {peak} live at the peak{gaps}")
    }
}

impl File {
    /// For one run of each entry function. Of several sections, as in a log, the last counts.
    pub fn stats(&self, grouping: Grouping) -> Stats {
        let has_ops =
            |section: &&[std::sync::Arc<syntax::Window>]| section.iter().any(|own| !own.statements.is_empty());
        let section = self.analysis.sections().filter(has_ops).last().unwrap_or(self.analysis.document().windows());
        let tree = Tree::new(&self.analysis, section);
        let group_of = |node: NodeId| match grouping {
            Grouping::Op => Some(tree.nodes[node].op.name.to_owned()),
            Grouping::Function => Some(format!("@{}", tree.nodes[tree.function_of(node)?].symbol?)),
            Grouping::Scope => self.location(tree.last_piece(node)).scope().map(str::to_owned),
            Grouping::Source => Some(self.location(tree.last_piece(node)).frames.first()?.place()),
        };
        let calls = Calls::new(&tree);
        let entries = calls.entries(&tree);
        Counts::new(&tree, &calls, &group_of).stats(&entries, &calls.reached_from(&entries), &group_of)
    }

    /// The name of each function that works on tensors, and a line on what a call of it costs.
    pub fn function_stats(&self) -> Vec<(Range<usize>, String)> {
        let sections = self.analysis.sections().filter(|_| self.length <= MOST_BYTES_IN_EDITOR);
        let of_section = |section| {
            let tree = Tree::new(&self.analysis, section);
            let calls = Calls::new(&tree);
            let counts = Counts::new(&tree, &calls, &|_| None);
            let functions = (0..tree.nodes.len()).filter(|node| tree.is_function(*node) && !counts.peaks[*node].is(0));
            let name = |node: NodeId| self.analysis.range(tree.nodes[node].op.attr_span("sym_name"));
            functions.map(|node| (name(node), counts.of_function(node))).collect_vec()
        };
        sections.flat_map(of_section).collect()
    }

    /// For the hover on an op or a function.
    pub(crate) fn cost_line(&self, head: Stmt<'_>, op: &Op<'_>) -> Option<String> {
        let is_function = op.signature().is_some() && head.opens_region;
        let (section, _) = self.analysis.section(head.window.id);
        let hook = op.entry.and_then(|entry| entry.cost);
        if let Some(rules::CostHook::Macs(count)) = hook {
            return count(op).filter(|macs| !macs.is(0) && !macs.is_unknown()).map(|macs| macs_line(&macs));
        }
        let bytes: usize = section.iter().map(|window| window.text.len()).sum();
        (bytes <= MOST_BYTES_IN_EDITOR && (is_function || hook.is_some())).then_some(())?;
        let tree = Tree::new(&self.analysis, if is_function { section } else { self.windows_of(head) });
        let node = tree.owner(tree.statement_of(head.span())?)?;
        if is_function {
            let calls = Calls::new(&tree);
            let counts = Counts::new(&tree, &calls, &|_| None);
            return (!counts.peaks[node].is(0)).then(|| plain(&counts.of_function(node)));
        }
        match op.cost(&tree)? {
            Cost::Macs(macs) if !macs.is(0) && !macs.is_unknown() => Some(macs_line(&macs)),
            Cost::Repeats(trips) if !trips.is_unknown() => Some(format!("Rounds: {}", code(trips.plain()))),
            _ => None,
        }
    }

    fn windows_of<'a>(&'a self, head: Stmt<'a>) -> &'a [std::sync::Arc<syntax::Window>] {
        let last = self.analysis.pieces(head).pop().unwrap_or(head);
        self.analysis.windows_in(&self.analysis.range_over(head, last))
    }
}

fn macs_line(macs: &Dim) -> String {
    let count = Amount(macs.plain()).count();
    format!("{} MACs", if macs.is_symbolic() { code(count) } else { count })
}
