use std::collections::HashMap;
use std::sync::Arc;

use ir::{Attr, Dim, Symbol, SymbolKind, Type};
use rules::{Cx, Op, SymbolInfo, SymbolLookup, Value, counted};

use super::passing::Passing;
use super::{CALL_SIGNATURE, CALL_SIZES, CALLEE};

fn callee(op: &Op<'_>, attribute: &str, cx: &mut Cx<'_>) -> Option<(String, Arc<SymbolInfo>)> {
    let Attr::SymbolRef(path) = op.attr(attribute)? else { return None };
    let (name, at) = (path.first().filter(|_| path.len() == 1)?, op.attr_span(attribute));
    match cx.symbol(name) {
        SymbolLookup::Found(info) if info.op == "func.func" => Some((format!("@{name}"), info)),
        SymbolLookup::Found(info) => cx
            .report(CALLEE, at, format!("@{name} is a {}, not a function", info.op))
            .link(info.span, "defined here")
            .stop(),
        SymbolLookup::Missing => cx.fail(CALLEE, at, format!("there is no function @{name}")),
        SymbolLookup::Unknown => None,
    }
}

fn check_signature(
    op: &Op<'_>,
    passed: &[Value],
    (inputs, results): (&[Value], &[Value]),
    name: &str,
    has_body: bool,
    cx: &mut Cx<'_>,
) -> Option<()> {
    Passing::by(op, passed).require(CALL_SIGNATURE, (inputs, &format!("the signature of {name}")), has_body, cx)?;
    cx.require(CALL_SIGNATURE, op.results.len() == results.len(), op.span, || {
        format!("{name} returns {}, not {}", counted(results.len(), "value"), op.results.len())
    })?;
    for (index, result) in results.iter().enumerate() {
        cx.result_type(CALL_SIGNATURE, index, &result.ty);
    }
    Some(())
}

pub fn call(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (name, info) = callee(op, "callee", cx)?;
    let (inputs, results) = info.signature.as_ref()?;
    check_signature(op, &op.operands, (inputs, results), &name, info.has_body, cx)?;
    let (parameters, returned) = info.summary.as_ref().filter(|(_, returned)| returned.len() == results.len())?;
    let by_name = parameters.iter().map(|parameter| parameter.name.as_str()).zip(&op.operands).collect();
    let outside =
        |dim: &Dim| dim.substitute(|symbol| Some(in_caller(symbol, parameters, &by_name).unwrap_or_default()));
    for (size, demanded) in &info.demands {
        let (passed, other) = (outside(size), outside(demanded));
        if !cx.unify(&passed, &other) {
            let message = format!("{name} needs {size} = {demanded}, but here these are {passed} and {other}");
            return cx.report(CALL_SIZES, op.attr_span("callee"), message).link(info.span, "defined here").stop();
        }
    }
    for (index, (value, result)) in
        returned.iter().zip(&op.results).enumerate().filter(|(_, (value, result))| !value.ty.differs(&result.ty))
    {
        if let Some(shape) = value.shape().filter(|_| !result.ty.has_static_shape()) {
            cx.result_shape(CALL_SIGNATURE.warning(), index, shape.iter().map(outside));
        }
        if let Some(shape) = value.shaped_like().and_then(|name| by_name.get(name.as_str())?.shape()) {
            cx.result_shape(CALL_SIGNATURE.warning(), index, shape);
        }
        if let Some(ints) = value.ints() {
            cx.result_ints(index, ints.iter().map(outside));
        }
    }
    Some(())
}

/// What a symbol of the callee is at one call. `by_name` has the operand of each parameter.
fn in_caller(symbol: &Symbol, parameters: &[Value], by_name: &HashMap<&str, &Value>) -> Option<Dim> {
    let operand = || by_name.get(symbol.name.as_str());
    let named_by = |parameter: &Value| {
        let operand = by_name.get(parameter.name.as_str())?;
        match parameter.rank()? {
            0 => (parameter.int().as_symbol() == Some(symbol)).then(|| operand.int()),
            rank => Some(operand.dim((0..rank).find(|&axis| parameter.dim(axis).as_symbol() == Some(symbol))?)),
        }
    };
    match symbol.kind {
        SymbolKind::Scalar => Some(operand()?.int()),
        SymbolKind::Element(index) => operand()?.ints()?.get(index as usize).cloned(),
        SymbolKind::Axis(axis) => Some(operand()?.dim(axis as usize)),
        SymbolKind::Named | SymbolKind::Bounded { .. } => parameters.iter().find_map(named_by),
    }
}

pub fn call_indirect(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let callee = op.operand("callee")?;
    let (inputs, results) = callee.ty.signature()?;
    let values =
        |types: &[Type]| types.iter().map(|ty| Value { ty: ty.clone(), ..Value::default() }).collect::<Vec<_>>();
    check_signature(
        op,
        op.operands_of("callee_operands"),
        (&values(inputs), &values(results)),
        &callee.to_string(),
        false,
        cx,
    )
}

pub fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (_, info) = callee(op, "value", cx)?;
    let (inputs, results) = info.signature.as_ref()?;
    let types = |values: &[Value]| values.iter().map(|value| value.ty.clone()).collect();
    cx.result_type(CALL_SIGNATURE, 0, &Type::function(types(inputs), types(results)));
    Some(())
}
