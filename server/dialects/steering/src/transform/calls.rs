//! Ops that name sequences.

use std::sync::Arc;

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op, Span, SymbolInfo, SymbolLookup, counted};

use super::consumption::{MARKS, Mark};
use super::handles::{KIND, Kind, require_same_kinds};
use crate::shared::regions::{require_types, types_of};
use crate::shared::symbols;

rules::constraints! {
    /// An include, a matcher and an action name a sequence of the module, and an include passes the types that it takes.
    CALLEE = "transform/callee", Error;
}

const SEQUENCE: &str = "transform.named_sequence";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["include"], include);
    dialect.rule(&["collect_matching"], collect_matching);
    dialect.rule(&["foreach_match"], foreach_match);
}

/// A sequence that is called, whose arguments must all be marked.
fn callee(cx: &mut Cx<'_>, reference: &Attr, at: Span) -> Option<Arc<SymbolInfo>> {
    let info = symbols::resolve(cx, CALLEE, reference, at, SEQUENCE)?;
    match first_marked(&info, Mark::Missing) {
        Some(index) if info.has_body => {
            let message =
                format!("argument {index} of {reference} must be `transform.readonly` or `transform.consumed`");
            cx.report(MARKS, at, message).link(info.span, "defined here").stop()
        }
        _ => Some(info),
    }
}

fn first_marked(sequence: &SymbolInfo, mark: Mark) -> Option<usize> {
    let (inputs, _) = sequence.signature.as_ref()?;
    (0..inputs.len()).find(|index| Mark::of(sequence.attr("arg_attrs"), *index) == mark)
}

/// Other projects have functions of their own that match and act.
fn function(cx: &mut Cx<'_>, reference: &Attr, at: Span) -> Option<Arc<SymbolInfo>> {
    let Attr::SymbolRef(path) = reference else { return None };
    match cx.symbol(path.first()?) {
        SymbolLookup::Found(info) if info.op != SEQUENCE && info.op.starts_with("transform.") => None,
        _ => callee(cx, reference, at),
    }
}

fn matcher(cx: &mut Cx<'_>, reference: &Attr, at: Span) -> Option<Arc<SymbolInfo>> {
    let info = function(cx, reference, at)?;
    let Some(index) = first_marked(&info, Mark::Consumed) else { return Some(info) };
    let message = format!("a matcher only reads, but {reference} consumes its argument {index}");
    cx.report(MARKS, at, message).link(info.span, "defined here").stop()
}

fn include(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (reference, at) = (op.attr("target")?, op.attr_span("target"));
    let info = callee(cx, reference, at)?;
    let (inputs, results) = info.signature.as_ref()?;
    require_types(cx, CALLEE, (&op.operands, at), &types_of(inputs), &format!("{reference} takes"))?;
    require_same_kinds(cx, (&op.results, op.span), results, &format!("what {reference} yields"))
}

fn collect_matching(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (reference, at) = (op.attr("matcher")?, op.attr_span("matcher"));
    let info = matcher(cx, reference, at)?;
    let (inputs, results) = info.signature.as_ref()?;
    let takes_ops = matches!(&inputs[..], [input] if !Kind::excludes(&[Kind::Ops], &input.ty));
    cx.require(KIND, takes_ops, at, || format!("{reference} must take one handle to ops"))?;
    require_same_kinds(cx, (&op.results, op.span), results, &format!("what {reference} yields"))
}

fn foreach_match(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (matchers, actions) = (op.attr("matchers")?.as_array()?, op.attr("actions")?.as_array()?);
    let at = op.attr_span("matchers");
    cx.require(CALLEE, matchers.len() == actions.len() && !matchers.is_empty(), at, || {
        format!("each matcher has an action, but here are {} for {}", counted(matchers.len(), "matcher"), actions.len())
    })?;
    for pair in matchers.iter().zip(actions) {
        match_and_act(op, cx, pair, at);
    }
    Some(())
}

fn match_and_act(op: &Op<'_>, cx: &mut Cx<'_>, (first, second): (&Attr, &Attr), at: Span) -> Option<()> {
    let (matcher, action) = (matcher(cx, first, at)?, function(cx, second, at)?);
    let ((matched, found), (taken, given)) = (matcher.signature.as_ref()?, action.signature.as_ref()?);
    require_same_kinds(cx, (&op.operands, at), matched, &format!("what {first} takes"))?;
    require_same_kinds(cx, (found, at), taken, &format!("what {second} takes from {first}"))?;
    require_same_kinds(cx, (op.results_of("forwarded_outputs"), at), given, &format!("what {second} yields"))
}
