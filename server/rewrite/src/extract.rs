//! Cuts one op out of a file, as a module that a compiler reads.
//!
//! Each attempt is checked. One that has a fault of its own, or has lost one of the op's, gives way to a larger one.

use analysis::{Analysis, NodeId, Tree};
use itertools::Itertools;
use rules::Span;
use rustc_hash::FxHashSet;

use crate::excerpt::{Constants, Draft, Weights, Wrapper, analyse, rewrap, with_companions};

/// The op at a place, with `depth` steps of its producers. `None` where there is no op.
pub fn extract(analysis: &Analysis, at: Span, depth: usize) -> Option<String> {
    let tree = Tree::new(analysis, analysis.section(at.window).0);
    let target = tree.owner(tree.statement_of(at)?)?;
    let Some(function) = tree.function_of(target).filter(|function| *function != target) else {
        return Some(whole(&tree, target));
    };
    let faults = Faults::of(&tree);
    let anchors = tree.outward(target).take_while(|node| *node != function).filter(|node| !is_tied(&tree, *node));
    let anchors = anchors.collect_vec();
    let depths = std::iter::successors(Some(depth), |depth| (*depth < tree.nodes.len()).then(|| 2 * depth + 1));
    let choices = depths.cartesian_product(anchors).map(|(depth, anchor)| {
        with_companions(&tree, function, &producers(&tree, function, anchor, depth), Constants::ComeAlong)
    });
    let sound = choices.unique().cartesian_product(Wrapper::ALL).find_map(|(kept, wrapper)| {
        let mut draft = Draft::empty(&tree, Weights::Elided);
        rewrap(&mut draft, function, &kept, wrapper)?;
        Some(draft.print()).filter(|module| faults.are_those_of(module, target, function, &kept))
    });
    Some(sound.unwrap_or_else(|| whole(&tree, function)))
}

/// An op as it stands. No function is there to take arguments, so all its producers come along.
fn whole(tree: &Tree<'_>, node: NodeId) -> String {
    let mut draft = Draft::empty(tree, Weights::Elided);
    for node in reached(tree, node, usize::MAX, |_| true) {
        draft.show_frames(node);
        draft.show(node);
    }
    draft.print()
}

fn producers(tree: &Tree<'_>, function: NodeId, anchor: NodeId, depth: usize) -> Vec<NodeId> {
    reached(tree, anchor, depth, |node| node > function && node < tree.nodes[function].end && !is_tied(tree, node))
}

fn reached(tree: &Tree<'_>, start: NodeId, depth: usize, admits: impl Fn(NodeId) -> bool) -> Vec<NodeId> {
    let (mut all, mut front) = (FxHashSet::from_iter([start]), vec![start]);
    for _ in 0..depth.min(tree.nodes.len()) {
        let operands =
            front.iter().flat_map(|node| &tree.nodes[tree.subtree(*node)]).flat_map(|node| &node.op.operands);
        let producers = operands.filter_map(|operand| tree.producer(operand));
        front = producers.filter(|node| admits(*node) && all.insert(*node)).collect();
    }
    all.into_iter().collect()
}

/// Whether an op cannot leave the one around it. Of one that we do not know, no check would tell.
fn is_tied(tree: &Tree<'_>, node: NodeId) -> bool {
    let Some(parent) = tree.nodes[node].parent.filter(|parent| !tree.is_function(*parent)) else { return false };
    let op = &tree.nodes[node].op;
    let dialect = |node: NodeId| tree.nodes[node].op.name.split_once('.').map(|(dialect, _)| dialect);
    let is_kin = dialect(node).is_none_or(|own| Some(own) == dialect(parent));
    tree.ends_block(node) && op.results.is_empty() || op.entry.is_none() && is_kin
}

/// The code of each finding of a section, with the statement that has it.
struct Faults<'t> {
    tree: &'t Tree<'t>,
    placed: Vec<(usize, &'static str)>,
}

impl<'t> Faults<'t> {
    fn of(tree: &'t Tree<'t>) -> Self {
        let windows: FxHashSet<_> = tree.section.iter().map(|window| window.id).collect();
        let findings = tree.analysis.findings().filter(|finding| windows.contains(&finding.span.window));
        let placed = findings.filter_map(|finding| Some((tree.statement_of(finding.span)?, finding.code)));
        Faults { tree, placed: placed.collect() }
    }

    fn codes(&self, is_meant: impl Fn(&usize) -> bool) -> FxHashSet<&'static str> {
        self.placed.iter().filter(|(statement, _)| is_meant(statement)).map(|(_, code)| *code).collect()
    }

    /// Whether a module has the faults of the target, and none but those of the kept ops and of what they may name.
    fn are_those_of(&self, module: &str, target: NodeId, function: NodeId, kept: &[NodeId]) -> bool {
        let holds = |node: NodeId, statement: &usize| self.tree.nodes[node].statements.contains(statement);
        let allowed = self.codes(|own| !holds(function, own) || kept.iter().any(|node| holds(*node, own)));
        let found: FxHashSet<_> = analyse(self.tree.analysis, module).findings().map(|finding| finding.code).collect();
        self.codes(|own| holds(target, own)).is_subset(&found) && found.is_subset(&allowed)
    }
}
