//! Which values may stand for a dimension or a symbol. Only what is certain is reported.

use ir::Attr;
use rules::{Cx, Op, Parent, Value};

use super::operands::map_of;

rules::constraints! {
    /// A symbol stays the same throughout its function. A dimension may also be the variable of an affine loop, or be
    /// computed from such by `affine.apply`.
    SCOPE = "affine/operand-scope", Error;
}

/// Tells the ops in an `affine.for` which of its arguments is its variable.
pub(super) fn note_variable(_: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    Some(Attr::String(args.first()?.name.clone()))
}

/// The op whose region has this depth, if neither it nor one within it can start an affine scope of its own.
fn inner_op<'c>(cx: &'c Cx<'_>, depth: u16) -> Option<&'c Parent> {
    let is_plain = |parent: &Parent| {
        !parent.is_opaque && ["affine.", "scf.", "linalg.", "tensor."].iter().any(|own| parent.name.starts_with(own))
    };
    cx.parents_from(depth).next().filter(|_| cx.parents_from(depth).all(is_plain))
}

/// Why the operand cannot be a symbol or, unless `is_symbol`, a dimension.
fn obstacle(cx: &Cx<'_>, operand: &Value, is_symbol: bool) -> Option<String> {
    let definition = operand.definition.as_ref()?;
    let producer = definition.producer.as_str();
    if matches!(producer, "affine.load" | "memref.load" | "func.call") {
        return Some(format!("it comes from {producer} within {}", inner_op(cx, definition.depth)?.name));
    }
    let owner = &inner_op(cx, operand.varies_at()?)?.name;
    if is_symbol || !owner.starts_with("affine.") {
        return Some(format!("it varies within {owner}"));
    }
    ["arith.", "index.", "affine.min", "affine.max"]
        .iter()
        .any(|lead| producer.starts_with(lead))
        .then(|| format!("{producer} computes it within {owner}, where that takes affine.apply"))
}

/// Checks the operands of the map or the set of this name.
pub(super) fn require_valid(op: &Op<'_>, cx: &mut Cx<'_>, attribute: &str, operands: &[Value]) -> Option<()> {
    let dims = map_of(op.attr(attribute)?)?.dims;
    for (index, operand) in operands.iter().enumerate() {
        // A prefetch takes either for both.
        let is_symbol = index >= dims && op.name != "affine.prefetch";
        if let Some(reason) = obstacle(cx, operand, is_symbol) {
            let role = if is_symbol { "symbol" } else { "dimension" };
            return cx.fail(SCOPE, operand.span, format!("{operand} cannot be a {role}: {reason}"));
        }
    }
    Some(())
}

/// `affine.apply` takes any operand, except a dimension for a symbol.
pub(super) fn require_no_variable(cx: &mut Cx<'_>, symbols: &[Value]) -> Option<()> {
    let is_variable = |operand: &&Value| {
        let owner =
            operand.varies_at().filter(|_| operand.producer() == Some("")).and_then(|depth| inner_op(cx, depth));
        owner.is_some_and(|owner| match owner.name.as_str() {
            "affine.for" => owner.note.as_ref().and_then(Attr::as_str) == Some(&operand.name),
            other => other == "affine.parallel",
        })
    };
    let Some(variable) = symbols.iter().find(is_variable) else { return Some(()) };
    cx.fail(SCOPE, variable.span, format!("{variable} is the variable of a loop, so it is a dimension, not a symbol"))
}
