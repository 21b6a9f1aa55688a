//! What onnx-mlir adds to `func.func`: names for dynamic sizes, and a return of its own.

use std::sync::Arc;

use ir::{Attr, Dim, Symbol, SymbolKind, Type};
use sema::{Cx, Exit, Facts, Op, Value};

use super::RETURN;

/// Names the dynamic sizes of the arguments after `onnx.dim_params = "0:batch,1:seq"`. One name is one size.
pub fn name_sizes(function: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    for (argument, attrs) in args.iter_mut().zip(function.attr("arg_attrs")?.as_array()?) {
        let (Some(names), Some(mut shape)) =
            (attrs.field("onnx.dim_params").and_then(Attr::as_str), argument.ty.shape())
        else {
            continue;
        };
        for (axis, name) in names.split(',').filter_map(axis_name) {
            if let Some(size) = shape.get_mut(axis).filter(|size| size.is_unknown()) {
                *size = Dim::from(Symbol { depth: 0, name: name.into(), kind: SymbolKind::Named });
            }
        }
        argument.facts = Some(Arc::new(Facts { shape: Some(shape), ..Facts::default() }));
    }
    None
}

fn axis_name(entry: &str) -> Option<(usize, &str)> {
    let (axis, name) = entry.split_once(':')?;
    // Exporters write these for any size that they know nothing of.
    Some((axis.trim().parse().ok()?, name.trim())).filter(|(_, name)| !matches!(*name, "" | "?" | "-1" | "None"))
}

/// Whether each size that `general` gives is that of `ty`.
fn refines(ty: &Type, general: &Type) -> bool {
    let has_sizes = general.sizes().is_none_or(|sizes| {
        ty.sizes()
            .is_some_and(|own| own.len() == sizes.len() && own.iter().zip(sizes).all(|(a, b)| b.is_none() || a == b))
    });
    ty.shaped().is_some() && general.shaped().is_some() && has_sizes && !ty.element().differs(general.element())
}

/// `onnx.Return` may return a more specific type than the signature has.
pub fn check_return(exit: &Exit, results: &[Value], cx: &mut Cx<'_>) -> Option<()> {
    let mut returned = exit.operands.clone()?;
    for (value, result) in returned.iter_mut().zip(results).filter(|(value, result)| refines(&value.ty, &result.ty)) {
        value.ty = result.ty.clone();
    }
    cx.require_passes(RETURN, &returned, exit.span, results, "the signature")
}
