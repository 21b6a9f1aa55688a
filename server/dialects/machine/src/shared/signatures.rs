//! The parameters and results of functions and calls, each with its attributes.

use ir::{Attr, Type};
use reader::{Read, Reader};
use rules::{NamedAttr, Span, Value, Written};

/// A parameter or a result. It has no name in a declaration.
pub type Parameter = (Value, Vec<NamedAttr>);

/// `%name: type {attributes}`, or the same without a name.
pub fn parameter(r: &mut Reader<'_>) -> Read<Parameter> {
    if r.at_operand() {
        return r.argument();
    }
    let value = Value::default().typed(&r.ty()?);
    let attrs = if r.at("{") { r.dictionary()? } else { Vec::new() };
    r.optional_location().map(|()| (value, attrs))
}

/// What follows `->`: one type, or parameters in parentheses.
pub fn results(r: &mut Reader<'_>) -> Read<Vec<Parameter>> {
    if r.at("(") { r.delimited("(", ")", parameter) } else { Ok(vec![(Value::default().typed(&r.ty()?), Vec::new())]) }
}

pub fn written(parameters: &[Parameter]) -> Vec<Written> {
    parameters.iter().map(|(value, _)| Written { ty: value.ty.clone(), span: value.type_span }).collect()
}

pub fn types(parameters: &[Parameter]) -> Vec<Type> {
    parameters.iter().map(|(value, _)| value.ty.clone()).collect()
}

/// Sets `arg_attrs` and `res_attrs`, where there are any.
pub fn set_attributes(r: &mut Reader<'_>, inputs: &[Parameter], results: &[Parameter], start: Span) {
    let dictionary = |(_, attrs): &Parameter| {
        Attr::Dictionary(attrs.iter().map(|attr| (attr.name.clone(), attr.value.clone())).collect())
    };
    for (name, parameters) in [("arg_attrs", inputs), ("res_attrs", results)] {
        if parameters.iter().any(|(_, attrs)| !attrs.is_empty()) {
            r.set_attr(name, Attr::Array(parameters.iter().map(dictionary).collect()), start);
        }
    }
}

/// `@name`, as the symbol that the op defines.
pub fn symbol(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    let name = r.symbol_name()?;
    r.set_attr("sym_name", Attr::String(name.into()), start);
    Ok(())
}

/// An optional `keyword(@symbol)`, as the attribute of that name.
pub fn symbol_clause(r: &mut Reader<'_>, keyword: &str) -> Read<()> {
    if !r.eat(keyword) {
        return Ok(());
    }
    r.expect("(")?;
    let start = r.here();
    let symbol = if r.peek() == b'@' { r.attr()? } else { return r.expected("a symbol `@name`") };
    r.set_attr(keyword, symbol, start);
    r.expect(")")
}

/// An optional keyword, as the unit attribute `name`.
pub fn flag(r: &mut Reader<'_>, keyword: &str, name: &str) -> bool {
    let start = r.here();
    let is_there = r.eat(keyword);
    if is_there {
        r.set_attr(name, Attr::Unit, start);
    }
    is_there
}
