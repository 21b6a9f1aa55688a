//! Ops that name a symbol: calls, and the uses of globals.

use std::sync::Arc;

use ir::Attr;
use rules::{Constraint, Cx, Op, Span, SymbolInfo, SymbolLookup, Value, counted};

/// The symbol that an attribute names, which one of these ops must define.
pub fn named_by(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    attribute: &str,
    definers: &[&str],
) -> Option<Arc<SymbolInfo>> {
    resolve(cx, constraint, op.attr(attribute)?, op.attr_span(attribute), definers)
}

pub fn resolve(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    reference: &Attr,
    at: Span,
    definers: &[&str],
) -> Option<Arc<SymbolInfo>> {
    let Attr::SymbolRef(path) = reference else { return None };
    let [name] = &path[..] else { return None };
    match cx.symbol(name) {
        SymbolLookup::Found(info) if definers.contains(&info.op.as_str()) => Some(info),
        SymbolLookup::Found(info) => {
            let message = format!("@{name} is defined by {}, not by {}", info.op, definers.join(" or "));
            cx.report(constraint, at, message).link(info.span, "defined here").stop()
        }
        SymbolLookup::Missing => cx.fail(constraint, at, format!("no {} defines @{name}", definers.join(" or "))),
        SymbolLookup::Unknown => None,
    }
}

/// Checks a call against the signature of its `callee`, which an op of the name `function` defines.
pub fn call(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, function: &str) -> Option<()> {
    let callee = named_by(op, cx, constraint, "callee", &[function])?;
    let ((inputs, results), name) = (callee.signature.as_ref()?, op.attr("callee")?);
    let signature = format!("the signature of {name}");
    if cx.require_passes(constraint, &op.operands, op.span, inputs, &signature).is_none() {
        // The ops of the callee seldom take another type, so no change to its signature is offered.
        cx.last_finding()?.fixes.clear();
        return None;
    }
    cx.require(constraint, op.results.len() == results.len(), op.span, || {
        format!("{name} returns {}, not {}", counted(results.len(), "value"), op.results.len())
    })?;
    for (index, result) in results.iter().enumerate() {
        cx.result_type(constraint, index, &result.ty);
    }
    Some(())
}

/// Checks each terminator of these names in a function's body against what the function returns.
pub fn returns(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    terminators: &[&str],
    results: &[Value],
) -> Option<()> {
    for exit in op.region(0)?.exits.iter().filter(|exit| terminators.contains(&exit.name.as_str())) {
        if let Some(values) = &exit.operands {
            cx.require_passes(constraint, values, exit.span, results, "the signature");
        }
    }
    Some(())
}

/// Checks the entry block of a function, if it has a body, against its signature.
pub fn entry_block(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
    match op.region(0).filter(|body| body.block_count != Some(0)).zip(op.signature()) {
        Some((body, (inputs, _))) => cx.require_passes(constraint, &body.args, op.span, &inputs, "the signature"),
        None => Some(()),
    }
}
