use std::sync::Arc;

use ir::Attr;
use rules::{Constraint, Cx, Span, SymbolInfo, SymbolLookup};

/// The symbol that `reference` names, which the op `definer` must define. A nested reference is not followed.
pub fn resolve(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    reference: &Attr,
    at: Span,
    definer: &str,
) -> Option<Arc<SymbolInfo>> {
    let Attr::SymbolRef(path) = reference else { return None };
    let [name] = &**path else { return None };
    match cx.symbol(name) {
        SymbolLookup::Found(info) if info.op == definer => Some(info),
        SymbolLookup::Found(info) => {
            let message = format!("@{name} is a {}, not a {definer}", info.op);
            cx.report(constraint, at, message).link(info.span, "defined here").stop()
        }
        SymbolLookup::Missing => cx.fail(constraint, at, format!("there is no {definer} @{name}")),
        SymbolLookup::Unknown => None,
    }
}
