//! Which operands of the kept ops can become arguments, and which need their producers.

use std::collections::BTreeSet;

use analysis::{NodeId, Tree};
use ir::{Attr, ElementsData};
use ods::Trait;
use rules::limits::TRACKED_ELEMENTS;
use rules::{OpState, Span, Value};

/// How many ops deep a list of constants may be built.
const DEEPEST_LIST: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constants {
    ComeAlong,
    BecomeArguments,
}

/// The same for a value where it is defined and where it is used.
pub fn value_key(value: &Value) -> Option<(Span, u32)> {
    Some((value.definition.as_ref()?.span, value.number.unwrap_or(0)))
}

/// The operands of an op and of those in its regions, each with the op that has it.
pub(super) fn uses<'t>(tree: &'t Tree<'t>, node: NodeId) -> impl Iterator<Item = (NodeId, &'t Value)> {
    tree.subtree(node).flat_map(|user| {
        let op = &tree.nodes[user].op;
        let is_bound = |value: &Value| {
            op.binders.iter().any(|own| own.form != rules::BinderForm::Mentioned && own.value.span == value.span)
        };
        op.operands.iter().filter(move |value| !is_bound(value)).map(move |value| (user, value))
    })
}

/// As it is written, aliases and all, if it is.
pub(super) fn spelt_type(tree: &Tree<'_>, value: &Value) -> Option<String> {
    let written = value.type_span.filter(|span| tree.analysis.type_at(*span).as_ref() == Some(&value.ty));
    let text = written.map_or_else(|| value.ty.to_string(), |span| tree.analysis.document().text(span).to_owned());
    (!value.ty.is_unknown()).then_some(text)
}

/// The type that an unknown op writes last is trusted only if the user of its result writes it too.
pub(super) fn certain_type(tree: &Tree<'_>, user: NodeId, operand: &Value) -> Option<String> {
    let is_read = |node: NodeId| tree.nodes[node].op.state == OpState::Read;
    let Some(producer) = tree.producer(operand).filter(|producer| !is_read(*producer) && !is_read(user)) else {
        return spelt_type(tree, operand);
    };
    let result = tree.nodes[producer].op.results.iter().find(|result| value_key(result) == value_key(operand))?;
    let is_written = |ty: &String| [tree.head(user), tree.last_piece(user)].iter().any(|own| own.text().contains(ty));
    spelt_type(tree, result).filter(is_written)
}

fn is_short(attr: &Attr) -> bool {
    attr.as_elements().is_none_or(|elements| {
        matches!(elements.data, ElementsData::Splat(_))
            || elements.ty.element_count().is_some_and(|count| count <= TRACKED_ELEMENTS as i64)
    })
}

pub fn is_small_constant(tree: &Tree<'_>, node: NodeId) -> bool {
    is_made_of_constants(tree, node, DEEPEST_LIST)
}

fn is_made_of_constants(tree: &Tree<'_>, node: NodeId, depth: usize) -> bool {
    let (op, head) = (&tree.nodes[node].op, tree.head(node));
    let ([result], false) = (op.results.as_slice(), head.opens_region) else { return false };
    if op.operands.is_empty() {
        let is_constant = op.has_trait(Trait::ConstantLike) || result.constant().is_some() || result.ty.is_foreign();
        // An op that we do not know is a constant if it has nothing to compute from.
        return (is_constant || op.entry.is_none()) && op.attrs.iter().all(|attr| is_short(&attr.value));
    }
    // A dialect's list or shape of constants is one too.
    let is_part = |part: &Value| tree.producer(part).is_some_and(|own| is_made_of_constants(tree, own, depth - 1));
    depth > 0 && result.ty.is_foreign() && op.operands.iter().all(is_part)
}

/// Adds the producers within the function that have to come along. Of an op and one in it, only the first is listed.
pub fn with_companions(tree: &Tree<'_>, function: NodeId, chosen: &[NodeId], constants: Constants) -> Vec<NodeId> {
    let (mut kept, mut pending) = (BTreeSet::from_iter(chosen.iter().copied()), chosen.to_vec());
    while let Some(node) = pending.pop() {
        for (user, operand) in uses(tree, node) {
            let is_wanted = |producer: &NodeId| {
                tree.subtree(function).contains(producer) && *producer != function && !kept.contains(producer)
            };
            let Some(producer) = tree.producer(operand).filter(is_wanted) else { continue };
            let is_constant = constants == Constants::ComeAlong && is_small_constant(tree, producer);
            if is_constant || certain_type(tree, user, operand).is_none() {
                kept.insert(producer);
                pending.push(producer);
            }
        }
    }
    let mut covered = 0;
    let is_outermost = |node: &NodeId| {
        let is_outermost = *node >= covered;
        covered = covered.max(tree.nodes[*node].end);
        is_outermost
    };
    kept.into_iter().filter(is_outermost).collect()
}
