//! The bytes of weights, and of the tensors that are live at once if ops run in the order of the text.

use analysis::{NodeId, Tree};
use ir::Dim;
use itertools::Itertools;
use rules::{Op, Span, Value};
use rustc_hash::FxHashMap;

use super::amount::magnitude;
use super::calls::{Calls, at_call};

/// An index is taken to be this wide.
const INDEX_BITS: u32 = 64;

fn element_bytes(ty: &ir::Type) -> Option<i64> {
    let bits = ty.element().bit_width().or(ty.element().is_index().then_some(INDEX_BITS))?;
    Some(bits.div_ceil(8).into())
}

/// For a constant or a global, which has elements but no operands.
pub(super) fn weight_bytes(op: &Op<'_>) -> Option<Dim> {
    let elements = op.attrs.iter().find_map(|attr| attr.value.as_elements()).filter(|_| op.operands.is_empty())?;
    let ty = Some(&elements.ty).filter(|ty| ty.shaped().is_some())?;
    Some(Dim::from(ty.element_count()?) * element_bytes(ty)?)
}

fn bytes(value: &Value) -> Dim {
    let width = element_bytes(&value.ty).filter(|_| value.ty.shaped().is_some());
    value.element_count().plain() * width.unwrap_or(0)
}

/// Only those of a function: the arguments of other regions stand for operands, which are counted already.
fn arguments<'t>(tree: &'t Tree<'_>, node: NodeId) -> &'t [Value] {
    let body = tree.nodes[node].op.regions.first().filter(|_| tree.is_function(node));
    body.map_or(&[], |body| &body.args)
}

pub(super) fn argument_bytes(tree: &Tree<'_>, function: NodeId) -> Dim {
    arguments(tree, function).iter().map(bytes).sum()
}

type Key = (Span, u32);

fn key(value: &Value) -> Option<Key> {
    Some((value.definition.as_ref()?.span, value.number.unwrap_or(0)))
}

/// For each op, the most that is live within it. That of a function includes its arguments.
pub(super) fn peaks(tree: &Tree<'_>, calls: &Calls) -> Vec<Dim> {
    let uses =
        tree.nodes.iter().enumerate().flat_map(|(user, node)| node.op.operands.iter().map(move |own| (own, user)));
    let last_users = uses.filter_map(|(operand, user)| Some((key(operand)?, user))).collect();
    let mut memory = Memory { tree, calls, last_users, peaks: vec![0.into(); tree.nodes.len()] };
    for node in calls.order.iter().flat_map(|global| tree.subtree(*global).rev()) {
        let children = tree.children(Some(node)).collect_vec();
        let regions = children.chunk_by(|a, b| tree.nodes[*a].region == tree.nodes[*b].region);
        let peak = regions.map(|ops| memory.peak(arguments(tree, node), ops)).max_by_key(magnitude);
        memory.peaks[node] = peak.unwrap_or(0.into());
    }
    memory.peaks
}

struct Memory<'t> {
    tree: &'t Tree<'t>,
    calls: &'t Calls,
    last_users: FxHashMap<Key, NodeId>,
    peaks: Vec<Dim>,
}

impl Memory<'_> {
    fn peak(&self, mut arguments: &[Value], ops: &[NodeId]) -> Dim {
        // The place among the ops of the last one that uses a value.
        let end_of = |value: &Value| {
            let last = self.last_users.get(&key(value)?)?;
            Some(ops.partition_point(|op| op <= last).saturating_sub(1))
        };
        let (mut live, mut peak, mut freed) = (Dim::from(0), Dim::from(0), vec![Vec::new(); ops.len()]);
        for (place, &node) in ops.iter().enumerate() {
            let op = &self.tree.nodes[node].op;
            let results = if weight_bytes(op).is_some() { &[] } else { op.results.as_slice() };
            for value in std::mem::take(&mut arguments).iter().chain(results) {
                let size = bytes(value);
                live = live + &size;
                freed[end_of(value).unwrap_or(place).max(place)].push(size);
            }
            let made: Dim = results.iter().map(bytes).sum();
            // What a region or a callee makes last becomes the results.
            let inner = [self.inner_peak(node) - made, 0.into()].into_iter().max_by_key(magnitude);
            peak = std::cmp::max_by_key(peak, &live + inner.unwrap_or_default(), magnitude);
            live = std::mem::take(&mut freed[place]).into_iter().fold(live, |live, size| live - size);
        }
        peak
    }

    fn inner_peak(&self, node: NodeId) -> Dim {
        let Some(&callee) = self.calls.callee.get(&node) else { return self.peaks[node].clone() };
        let passed = argument_bytes(self.tree, callee);
        at_call(self.tree, node, callee, &(&self.peaks[callee] - passed))
    }
}
