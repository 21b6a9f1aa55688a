//! Constants and variables.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, SymbolLookup, Value};

use super::releases::is_current;

rules::constraints! {
    /// The result of a constant has the shape and the element type of its values.
    CONSTANT_TYPE = "tosa.const/type", Error;
    /// A variable is declared, and is read and written with the type of its declaration.
    VARIABLE = "tosa.variable/use", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["const"], constant);
    dialect.rule(&["variable_read"], |op, cx| variable_use(op, cx, op.result()?));
    dialect.rule(&["variable_write"], |op, cx| variable_use(op, cx, op.operands.first()?));
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_current = is_current(cx);
    let values = op.attr(if is_current { "values" } else { "value" })?;
    let (ty, result) = (values.ty()?, op.result()?);
    cx.require(CONSTANT_TYPE, ty.is_tensor() || !is_current, op.attr_span("values"), || {
        format!("the values must be a tensor, not {ty}")
    })?;
    cx.result_constant(0, values);
    if *ty == result.ty {
        return Some(());
    }
    // Quantized values are written as the integers that store them.
    let (own, stored) = (ty.element(), super::elements::stored(result));
    let is_storage = result.element().quantized().is_some() && own.int_width() == stored.int_width();
    if !is_storage && !stored.is_unknown() {
        cx.result_element(CONSTANT_TYPE.error_if(is_current), 0, own);
    }
    // The verifier takes an unranked result for one of rank 0.
    let is_verified = ty.rank() != Some(0) || result.ty.rank().is_some();
    cx.result_shape(CONSTANT_TYPE.error_if(is_verified), 0, ty.shape()?).exact();
    Some(())
}

fn variable_use(op: &Op<'_>, cx: &mut Cx<'_>, value: &Value) -> Option<()> {
    let (name, at) = (op.attr("name").and_then(Attr::as_str)?, op.attr_span("name"));
    let info = match cx.symbol(name) {
        SymbolLookup::Found(info) if info.op == "tosa.variable" => info,
        SymbolLookup::Unknown => return None,
        _ => return cx.fail(VARIABLE, at, format!("there is no variable @{name}")),
    };
    // The generic form gives the shape apart, and only the element type here.
    let declared: &Type = info.ty.as_ref()?;
    if declared.element().differs(value.element()) || declared.is_tensor() && declared.shape_clashes(&value.ty) {
        let message = format!("@{name} is declared as {declared}, not {}", value.ty);
        return cx.report(VARIABLE, value.at(), message).link(info.span, "declared here").stop();
    }
    cx.result_shape(VARIABLE, 0, declared.shape()?);
    Some(())
}
