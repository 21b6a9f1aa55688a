//! Who calls whom, and what a callee's sizes are to its caller.

use analysis::{NodeId, Tree};
use ir::{Dim, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) struct Calls {
    /// For each op that is a call.
    pub callee: FxHashMap<NodeId, NodeId>,
    /// For each global op but symbol tables, those that it calls.
    callees: FxHashMap<NodeId, Vec<NodeId>>,
    /// Those global ops, each behind its callees, except where they recurse.
    pub order: Vec<NodeId>,
}

impl Calls {
    pub fn new(tree: &Tree<'_>) -> Calls {
        let globals =
            || (0..tree.nodes.len()).filter(|node| tree.is_global(*node) && !tree.nodes[*node].is_symbol_table);
        let mut calls = Calls { callee: FxHashMap::default(), callees: FxHashMap::default(), order: Vec::new() };
        for global in globals() {
            let inner = tree.subtree(global).skip(1).filter_map(|node| Some((node, tree.callee(node)?)));
            let inner: Vec<_> = inner.collect();
            calls.callees.insert(global, inner.iter().map(|(_, callee)| *callee).collect());
            calls.callee.extend(inner);
        }
        calls.order = calls.reached_from(&globals().collect::<Vec<_>>());
        calls
    }

    /// These and all that they call, callees first.
    pub fn reached_from(&self, starts: &[NodeId]) -> Vec<NodeId> {
        let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
        for start in starts {
            let mut stack = Vec::from_iter(seen.insert(*start).then_some((*start, 0)));
            while let Some((node, next)) = stack.pop() {
                let Some(&callee) = self.callees.get(&node).and_then(|callees| callees.get(next)) else {
                    order.push(node);
                    continue;
                };
                stack.push((node, next + 1));
                stack.extend(seen.insert(callee).then_some((callee, 0)));
            }
        }
        order
    }

    /// The functions that no other calls, without the private ones if there are others, and what stands beside them.
    pub fn entries(&self, tree: &Tree<'_>) -> Vec<NodeId> {
        let is_private = |node: NodeId| tree.nodes[node].op.case("sym_visibility") == Some("private");
        let has_public = self.order.iter().any(|node| tree.is_function(*node) && !is_private(*node));
        let (mut entries, mut covered) = (Vec::new(), FxHashSet::<NodeId>::default());
        // A caller comes first this way, and of functions that call each other, one is taken.
        for &node in self.order.iter().rev() {
            let is_entry = !(covered.contains(&node) || has_public && tree.is_function(node) && is_private(node));
            entries.extend(is_entry.then_some(node));
            if is_entry || covered.contains(&node) {
                covered.extend(self.callees.get(&node).into_iter().flatten());
            }
        }
        entries
    }
}

/// An amount of the callee, in terms of the operands of a call.
pub(super) fn at_call(tree: &Tree<'_>, call: NodeId, callee: NodeId, amount: &Dim) -> Dim {
    let arguments = tree.nodes[callee].op.regions.first().map_or(&[][..], |body| &body.args);
    amount.substitute(|symbol| {
        let place = arguments.iter().position(|argument| argument.name == symbol.name)?;
        let operand = tree.nodes[call].op.operands.get(place)?;
        let size = match symbol.kind {
            SymbolKind::Axis(axis) => operand.dim(axis as usize),
            SymbolKind::Scalar => operand.int(),
            SymbolKind::Element(index) => operand.ints()?.get(index as usize)?.clone(),
            SymbolKind::Named | SymbolKind::Bounded { .. } => return None,
        };
        Some(size).filter(|size| !size.is_unknown())
    })
}
