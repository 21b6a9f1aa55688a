//! The steps that take ops out, by what uses what.

use analysis::{NodeId, Tree};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Plan, Subject};
use crate::excerpt::{
    Constants, Draft, Wrapper, analyse, is_small_constant, mentioned_symbols, rewrap, value_key, with_companions,
};

/// Functions and other global ops that nothing names. What only they name goes with them, or else stays.
pub(super) fn globals<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    let tree = subject.tree;
    let named: FxHashSet<_> = mentioned_symbols(tree).into_iter().map(|(_, symbol)| symbol).collect();
    let is_loose = |node: &NodeId| {
        tree.is_global(*node) && !named.contains(node) && !is_terminator(tree, *node) && !is_all(tree, *node)
    };
    let loose = (0..tree.nodes.len()).filter(is_loose).collect();
    Plan::new(loose, move |gone| {
        [only_what_is_named(subject), subject.draft()].map(|mut draft| {
            gone.iter().for_each(|node| draft.hide(*node));
            draft.print()
        })
    })
    .by_halves()
}

/// Whether nothing but empty frames would be left without it.
fn is_all(tree: &Tree<'_>, node: NodeId) -> bool {
    tree.outward(node).count() == node + 1 && tree.nodes[node].end == tree.nodes.len()
}

fn is_terminator(tree: &Tree<'_>, node: NodeId) -> bool {
    let op = &tree.nodes[node].op;
    op.has_trait(ods::Trait::IsTerminator) || op.entry.is_none() && tree.ends_block(node) && !tree.is_global(node)
}

/// A draft in which a symbol that was in use stays only while it is.
fn only_what_is_named<'t>(subject: &'t Subject<'t>) -> Draft<'t> {
    let mut draft = subject.draft();
    mentioned_symbols(subject.tree).into_iter().for_each(|(_, symbol)| draft.hide(symbol));
    draft
}

/// The functions of one block whose signature no caller depends on.
fn open_functions(tree: &Tree<'_>) -> Vec<NodeId> {
    let calls = mentioned_symbols(tree).into_iter().filter(|(user, _)| !tree.is_global(*user));
    let called: FxHashSet<_> = calls.map(|(_, symbol)| symbol).collect();
    let has_one_block = |node: NodeId| tree.children(Some(node)).filter(|own| tree.ends_block(*own)).count() == 1;
    (0..tree.nodes.len())
        .filter(|node| tree.is_function(*node) && !called.contains(node) && has_one_block(*node))
        .collect()
}

/// The section with only these ops in each of these functions, in the first kind of function that admits them.
fn rewrapped<'t>(subject: &'t Subject<'t>, bodies: &[(NodeId, Vec<NodeId>)]) -> Option<String> {
    let tree = subject.tree;
    let mut attempts = Wrapper::ALL.into_iter().filter_map(|wrapper| {
        let mut draft = only_what_is_named(subject);
        bodies.iter().try_for_each(|(function, kept)| rewrap(&mut draft, *function, kept, wrapper))?;
        Some(draft.print())
    });
    let faults = tree.analysis.findings().count();
    attempts.find(|text| analyse(tree.analysis, text).findings().count() <= faults)
}

/// Any ops of a function: their results become its arguments, and their operands its results.
pub(super) fn cut<'t>(subject: &'t Subject<'t>, constants: Constants) -> Plan<'t> {
    let tree = subject.tree;
    let is_listed = move |node: &NodeId| {
        !tree.ends_block(*node) && (constants == Constants::BecomeArguments || !is_small_constant(tree, *node))
    };
    let ops = open_functions(tree).into_iter().flat_map(|function| tree.children(Some(function)));
    let is_tried = |node: &NodeId| constants == Constants::ComeAlong || is_small_constant(tree, *node);
    let plan = Plan::new(ops.filter(is_listed).filter(is_tried).collect(), move |gone| {
        let body = |function: NodeId| {
            let rest = tree.children(Some(function)).filter(|node| gone.binary_search(node).is_err()).filter(is_listed);
            (function, with_companions(tree, function, &rest.collect_vec(), constants))
        };
        rewrapped(subject, &gone.iter().filter_map(|node| tree.nodes[*node].parent).dedup().map(body).collect_vec())
    });
    if constants == Constants::ComeAlong { plan.by_halves() } else { plan }
}

/// A function becomes one region of one of its ops.
pub(super) fn unwrap<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    let tree = subject.tree;
    let mut bodies = Vec::new();
    for function in open_functions(tree) {
        for op in tree.children(Some(function)) {
            let inner = tree.children(Some(op)).filter(|node| !is_terminator(tree, *node)).collect_vec();
            let regions = inner.chunk_by(|a, b| tree.nodes[*a].region == tree.nodes[*b].region);
            bodies.extend(regions.map(|ops| (function, with_companions(tree, function, ops, Constants::ComeAlong))));
        }
    }
    Plan::new(bodies, |bodies| rewrapped(subject, bodies)).singly()
}

/// Ops at any depth, as far as the others do not use them.
pub(super) fn unused<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    let tree = subject.tree;
    let is_listed = |node: &NodeId| !tree.is_function(*node) && !is_terminator(tree, *node) && !is_all(tree, *node);
    let mut users = vec![Vec::new(); tree.nodes.len()];
    for (user, node) in tree.nodes.iter().enumerate() {
        node.op.operands.iter().filter_map(|operand| tree.producer(operand)).for_each(|own| users[own].push(user));
    }
    Plan::new((0..tree.nodes.len()).filter(is_listed).collect(), move |part| {
        let (mut draft, mut gone) = (only_what_is_named(subject), FxHashSet::default());
        for node in part.iter().rev() {
            if users[*node].iter().all(|user| gone.contains(user)) {
                gone.extend(tree.subtree(*node));
                draft.hide(*node);
            }
        }
        (!gone.is_empty()).then(|| draft.print())
    })
    .by_halves()
}

/// An op gives way to operands that have the types of its results, so that its neighbours stay connected.
pub(super) fn bypass<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    let tree = subject.tree;
    let stand_ins = |node: NodeId| {
        let op = &tree.nodes[node].op;
        let pairs = op.results.iter().map(|result| {
            Some((result, op.operands.iter().find(|operand| operand.ty.same(&result.ty) == Some(true))?))
        });
        Some((node, pairs.collect::<Option<Vec<_>>>().filter(|pairs| !pairs.is_empty())?))
    };
    Plan::new((0..tree.nodes.len()).filter_map(stand_ins).collect(), move |part| {
        let (mut draft, mut names) = (only_what_is_named(subject), FxHashMap::<_, String>::default());
        for (node, pairs) in part {
            draft.hide(*node);
            for (result, operand) in pairs {
                let name = value_key(operand).and_then(|key| names.get(&key).cloned());
                names.extend(value_key(result).map(|key| (key, name.unwrap_or_else(|| operand.to_string()))));
            }
        }
        for operand in tree.nodes.iter().flat_map(|node| &node.op.operands) {
            if let Some(name) = value_key(operand).and_then(|key| names.get(&key)) {
                draft.edit(operand.span, name);
            }
        }
        [draft.print()]
    })
}
