//! The dimension variables of a model that JAX exported with polymorphic shapes.

use ir::{Attr, Dim, Symbol, SymbolKind};
use rules::{Cx, Facts, Op, Value};

fn variable(name: &str) -> Option<Dim> {
    let is_identifier = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    is_identifier.then(|| Symbol { depth: 0, name: name.into(), kind: SymbolKind::Named }.into())
}

/// An inner function takes each variable as an argument `{jax.global_constant = "batch"}`.
pub fn name_arguments(function: &Op<'_>, arguments: &mut [Value]) {
    let attrs = function.attr("arg_attrs").and_then(Attr::as_array).unwrap_or_default();
    for (argument, attrs) in arguments.iter_mut().zip(attrs).filter(|(argument, _)| argument.ty.rank() == Some(0)) {
        if let Some(size) = attrs.field("jax.global_constant").and_then(Attr::as_str).and_then(variable) {
            argument.facts = Some(Facts { ints: Some(vec![size]), ..Facts::default() }.into());
        }
    }
}

/// The entry function names them only in the message of a `@shape_assertion`: `'batch' = {0} from specification`,
/// where `{0}` is the first operand behind the condition.
pub fn learn_from_assertion(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (_, bindings) = op.attr("error_message")?.as_str()?.split_once("Obtained dimension variables: ")?;
    let binding = |text: &str| {
        let (lead, placeholder) = text.rsplit_once("' = {")?;
        let operand = op.operands.get(1..)?.get(placeholder.parse::<usize>().ok()?)?;
        Some((variable(lead.rsplit_once('\'')?.1)?, operand.int()))
    };
    for (variable, size) in bindings.split("} from specification").filter_map(binding) {
        if size.is_symbolic() {
            cx.unify(&size, &variable);
        }
    }
    Some(())
}
