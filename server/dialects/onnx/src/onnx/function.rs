//! What onnx-mlir adds to `func.func`: names for dynamic sizes, a return of its own and an entry point.

use std::sync::Arc;

use ir::{Attr, Dim, Symbol, SymbolKind, Type};
use rules::{Cx, Facts, Op, SymbolLookup, Value};

use super::{ENTRY_POINT, SIZE_NAME};

/// The axes that `onnx.dim_params = "0:batch,1:seq"` names, each with its size. One name is one size.
fn named_sizes(attrs: &Attr) -> impl Iterator<Item = (usize, Dim)> {
    let names = attrs.field("onnx.dim_params").and_then(Attr::as_str).unwrap_or("");
    let size = |name: &str| Dim::from(Symbol { depth: 0, name: name.into(), kind: SymbolKind::Named });
    names.split(',').filter_map(axis_name).map(move |(axis, name)| (axis, size(name)))
}

/// Names the dynamic sizes of the arguments.
pub fn name_sizes(function: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    for (argument, attrs) in args.iter_mut().zip(function.attr("arg_attrs")?.as_array()?) {
        let Some(mut shape) = argument.ty.shape().filter(|_| named_sizes(attrs).next().is_some()) else { continue };
        for (axis, named) in named_sizes(attrs) {
            if let Some(size) = shape.get_mut(axis).filter(|size| size.is_unknown()) {
                *size = named;
            }
        }
        argument.facts = Some(Arc::new(Facts { shape: Some(shape), ..Facts::default() }));
    }
    None
}

/// Demands that a size of a result which has the name of an argument's size can be that size.
pub fn check_result_names(function: &Op<'_>, returned: &[Value], cx: &mut Cx<'_>) -> Option<()> {
    let (arguments, results) = (function.attr("arg_attrs")?.as_array()?, function.attr("res_attrs")?.as_array()?);
    let given: Vec<_> = arguments.iter().flat_map(named_sizes).map(|(_, size)| size).collect();
    for (value, attrs) in returned.iter().zip(results) {
        for (axis, named) in named_sizes(attrs).filter(|(_, named)| given.contains(named)) {
            let size = value.dim(axis);
            cx.require(SIZE_NAME, !size.differs(&named), value.span, || {
                format!("axis {axis} of {value} is {size}, but `onnx.dim_params` of the result says {named}")
            })?;
        }
    }
    Some(())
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

/// What an `onnx.Return` passes, as the signature sees it: it may return a more specific type than that has.
pub fn generalized(returned: &[Value], results: &[Value]) -> Vec<Value> {
    let mut returned = returned.to_vec();
    for (value, result) in returned.iter_mut().zip(results).filter(|(value, result)| refines(&value.ty, &result.ty)) {
        value.ty = result.ty.clone();
    }
    returned
}

pub(super) fn entry_point(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Attr::SymbolRef(path) = op.attr("func")? else { return None };
    let name = path.first().filter(|_| path.len() == 1)?;
    let is_missing = matches!(cx.symbol(name), SymbolLookup::Missing);
    cx.require(ENTRY_POINT, !is_missing, op.attr_span("func"), || format!("there is no function @{name}"))
}
