use ir::{Attr, Type};
use reader::{Read, Reader};
use rules::{NamedAttr, Value, Written};

/// `private @name(%x: type {attrs}) -> (type {attrs}) attributes {...} { body }`
pub fn function(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    if let Some(visibility) = ["private", "public", "nested"].into_iter().find(|word| r.eat(word)) {
        r.set_attr("sym_visibility", Attr::String(visibility.into()), start);
    }
    let arguments = head(r)?;
    body(r, arguments)
}

/// `@name(%x: type {attrs}) -> (type {attrs})`. Returns the arguments that have names.
pub fn head(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    let start = r.here();
    let name = r.symbol_name()?;
    r.set_attr("sym_name", Attr::String(name.into()), start);

    let start = r.here();
    let inputs = r.delimited("(", ")", |r| if r.at_operand() { r.argument() } else { unnamed(r) })?;
    let results = match r.eat("->") {
        true if r.at("(") => r.delimited("(", ")", unnamed)?,
        true => vec![(Value::default().typed(&r.ty()?), Vec::new())],
        false => Vec::new(),
    };
    let [input_types, result_types] = [&inputs, &results].map(|values| {
        values.iter().map(|(value, _)| Written { ty: value.ty.clone(), span: value.type_span }).collect::<Vec<_>>()
    });
    let plain = |types: &[Written]| types.iter().map(|written| written.ty.clone()).collect();
    r.set_attr("function_type", Attr::Type(Type::function(plain(&input_types), plain(&result_types))), start);
    r.set_signature_spans(&input_types, &result_types);
    for (name, values) in [("arg_attrs", &inputs), ("res_attrs", &results)] {
        if values.iter().any(|(_, attrs)| !attrs.is_empty()) {
            r.set_attr(name, Attr::Array(values.iter().map(|(_, attrs)| dictionary(attrs)).collect()), start);
        }
    }
    Ok(inputs.into_iter().map(|(value, _)| value).filter(|value| !value.name.is_empty()).collect())
}

/// `attributes {...} { body }`, both optional.
pub fn body(r: &mut Reader<'_>, arguments: Vec<Value>) -> Read<()> {
    r.attr_dict_with_keyword()?;
    if r.at_braces() {
        r.region(arguments)?;
    }
    Ok(())
}

fn unnamed(r: &mut Reader<'_>) -> Read<(Value, Vec<NamedAttr>)> {
    let value = Value::default().typed(&r.ty()?);
    let attrs = if r.at("{") { r.dictionary()? } else { Vec::new() };
    r.optional_location().map(|()| (value, attrs))
}

fn dictionary(attrs: &[NamedAttr]) -> Attr {
    Attr::Dictionary(attrs.iter().map(|attr| (attr.name.clone(), attr.value.clone())).collect())
}

/// `%callee(%operands) : (inputs) -> results`
pub fn call_indirect(r: &mut Reader<'_>) -> Read<()> {
    let callee = r.operand()?;
    let operands = r.delimited("(", ")", Reader::operand)?;
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) = r.function_type()?;
    let plain = |types: &[Written]| types.iter().map(|written| written.ty.clone()).collect();
    r.add_operands("callee", [callee.typed(&Type::function(plain(&inputs), plain(&results)).into())])?;
    r.add_operands("callee_operands", r.with_types(operands, &inputs)?)?;
    r.add_results(results);
    Ok(())
}
