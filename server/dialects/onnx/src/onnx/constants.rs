use ir::{Attr, Dim, Type};
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, Written};

use super::attributes::string_type;
use super::{ATTRIBUTE, OPERAND_SHAPE, OPERAND_VALUE, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::contents::fill;

pub fn install(dialect: &mut Behaviour) {
    dialect.syntax(&["Constant"], constant_syntax);
    dialect.syntax(&["ConstantOfShape"], constant_of_shape_syntax);
    dialect.rule(&["Constant"], constant);
    dialect.rule(&["ConstantOfShape"], constant_of_shape);
}

/// `dense<...> : type`, or `{attributes} : type`
fn constant_syntax(r: &mut Reader<'_>) -> Read<()> {
    r.attr_dict()?;
    if !r.op().attrs.is_empty() || r.at(":") {
        r.expect(":")?;
        let ty = r.ty()?;
        r.add_results([ty]);
        return Ok(());
    }
    let (start, name) = (r.here(), if r.at("sparse") { "sparse_value" } else { "value" });
    let value = r.attr()?;
    if value.as_scalar().is_some() {
        return r.fault(r.since(start), "expected elements, such as `dense<1> : tensor<i64>`");
    }
    r.add_results([Written { ty: value.ty().cloned().unwrap_or_default(), span: r.attr_type_span() }]);
    r.set_attr(name, value, start);
    Ok(())
}

/// `(%shape) {attributes} : (type) -> type`
fn constant_of_shape_syntax(r: &mut Reader<'_>) -> Read<()> {
    let operands = r.delimited("(", ")", Reader::operand)?;
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    r.add_to(ods::Target::Operands, r.with_types(operands, &inputs)?);
    r.add_results(results);
    Ok(())
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let mut values = op.attrs.iter().filter(|attr| op.def().is_some_and(|def| def.attribute(&attr.name).is_some()));
    let Some(attr) = values.next() else {
        return cx.fail(ATTRIBUTE.warning(), op.span, "onnx.Constant needs a value");
    };
    if let Some(second) = values.next() {
        let message = format!("a constant has one value, not both `{}` and `{}`", attr.name, second.name);
        return cx.fail(ATTRIBUTE.warning(), second.name_span, message);
    }
    let list = |element: Type| Type::tensor(attr.value.as_array().map(|members| Some(members.len() as i64)), element);
    let ty = match attr.name.as_str() {
        "value_int" | "value_ints" => list(Type::int(64)),
        "value_float" | "value_floats" => list(Type::named("f32")?),
        "value_string" | "value_strings" => list(string_type()),
        _ => attr.value.as_elements()?.ty.clone(),
    };
    match attr.name.as_str() {
        // Verifiers look only into `value`.
        "value_int" | "value_ints" => cx.result_ints(0, attr.value.ints()?),
        _ => cx.result_constant(0, &attr.value),
    }
    if let Some(resource) = attr.value.as_elements().filter(|elements| elements.values().is_none())
        && let Some(ints) = Attr::Elements(resource.inlined().into()).ints()
    {
        cx.result_ints(0, ints);
    }
    // A quantized constant holds the values of its storage type.
    if op.result()?.element().quantized().is_none() {
        cx.result_element(RESULT_ELEMENT, 0, ty.element());
    }
    cx.result_shape(RESULT_SHAPE, 0, ty.shape()?);
    Some(())
}

fn constant_of_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    cx.require_rank(OPERAND_SHAPE, input, 1)?;
    let value = op.attr("value").map(Attr::as_elements);
    let element = value.map_or_else(|| Type::named("f32"), |value| Some(value?.ty.element().clone()));
    cx.result_element(RESULT_ELEMENT, 0, &element.unwrap_or_default());
    let shape = input.ints()?;
    if let Some(negative) = shape.iter().find(|size| size.is_below(0)) {
        return cx.fail(OPERAND_VALUE, input.span, format!("{input} holds the size {negative}, which is negative"));
    }
    cx.result_shape(RESULT_SHAPE, 0, shape.iter().map(|size| size.named(input)));
    let each = value??.inlined().values()?.first()?.int()?;
    fill(cx, 0, &shape, |_| Some(Dim::from(each)))
}
