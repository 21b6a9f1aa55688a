//! Pieces of custom syntax.

use ir::{Attr, Size, Type};
use ods::Element;
use reader::{Read, Reader, Stop};
use rules::Value;

/// `%value : type`
pub fn typed_operand(r: &mut Reader<'_>) -> Read<Value> {
    let value = r.operand()?;
    r.expect(":")?;
    Ok(value.typed(&r.ty()?))
}

/// `%a, %b : type, type`
pub fn typed_operands(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    let values = r.operands()?;
    r.expect(":")?;
    let types = r.types()?;
    r.with_types(values, &types)
}

/// `^block(%a, %b : type, type)`. Returns what it is passed.
pub fn destination(r: &mut Reader<'_>) -> Read<Vec<Value>> {
    r.successor()?;
    if !r.eat("(") {
        return Ok(Vec::new());
    }
    let passed = if r.at(")") { Vec::new() } else { typed_operands(r)? };
    r.expect(")").map(|()| passed)
}

/// Adds operands to the group that an argument of a directive names.
pub fn add_to_argument(r: &mut Reader<'_>, arguments: &[Element], index: usize, values: Vec<Value>) -> Read<()> {
    let target = r.target(arguments, index)?;
    r.add_to(target, values);
    Ok(())
}

/// Reads the value of the attribute with this name.
pub fn attribute<'a>(r: &mut Reader<'a>, name: &str, read: impl FnOnce(&mut Reader<'a>) -> Read<Attr>) -> Read<()> {
    let start = r.here();
    let value = read(r)?;
    r.set_attr(name, value, start);
    Ok(())
}

/// `@name`, as the op's own.
pub fn symbol_definition(r: &mut Reader<'_>) -> Read<()> {
    attribute(r, "sym_name", |r| Ok(Attr::String(r.symbol_name()?.into())))
}

/// `@name` or `@outer::@inner`
pub fn symbol_reference(r: &mut Reader<'_>) -> Read<Attr> {
    if r.peek() == b'@' { r.attr() } else { r.expected("a symbol `@name`") }
}

/// A type, as the attribute with this name.
pub fn type_attribute(r: &mut Reader<'_>, name: &str) -> Read<Type> {
    let (start, ty) = (r.here(), r.ty()?.ty);
    r.set_attr(name, Attr::Type(ty.clone()), start);
    Ok(ty)
}

/// A case of the enum that the attribute with this name is, without the signs that its own format puts around it.
pub fn bare_case(r: &mut Reader<'_>, name: &str) -> Read<()> {
    let declared = r.def()?.attribute(name).ok_or(Stop::Unknown)?;
    attribute(r, name, |r| r.case(declared))
}

/// Sets a unit attribute if its keyword is there.
pub fn flag(r: &mut Reader<'_>, keyword: &str, name: &str) {
    let start = r.here();
    if r.eat(keyword) {
        r.set_attr(name, Attr::Unit, start);
    }
}

/// One of these words.
pub fn one_of<'w>(r: &mut Reader<'_>, words: &[&'w str]) -> Read<&'w str> {
    match words.iter().find(|word| r.eat(word)) {
        Some(word) => Ok(word),
        None => r.expected(&format!("one of {}", words.join(", "))),
    }
}

/// `%a, %b`, with one operand for each of `count` loops.
pub fn loop_operands(r: &mut Reader<'_>, count: usize) -> Read<Vec<Value>> {
    let (start, values) = (r.here(), r.operands()?);
    if values.len() != count {
        let message =
            format!("there are {}, but {}", rules::counted(count, "loop"), rules::counted(values.len(), "value"));
        return r.fault(if values.is_empty() { r.next_span() } else { r.since(start) }, message);
    }
    Ok(values)
}

/// `2x?xf32` or `*xf32`, as between the brackets of a shaped type.
pub fn shaped_body(sizes: Option<&[Size]>, element: &Type) -> String {
    let spelt = |size: &Size| size.map_or("?x".to_owned(), |size| format!("{size}x"));
    let sizes = sizes.map_or("*x".to_owned(), |sizes| sizes.iter().map(spelt).collect());
    format!("{sizes}{element}")
}
