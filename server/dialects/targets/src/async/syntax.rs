use ir::{Attr, Structure};
use ods::{Element, Target};
use reader::{Read, Reader};
use rules::Written;

use super::{VALUE, payload, token};

/// `<f32>`
pub fn value_type(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let held = r.plain_type()?;
    r.expect(">").map(|()| [("valueType", Attr::Type(held))].into())
}

pub fn awaited_type(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let awaited = r.ty()?;
    let result = awaited.ty.is_named(VALUE).then(|| payload(&awaited.ty).cloned().unwrap_or_default());
    r.add_types(r.target(arguments, 1)?, result.map(Written::from));
    r.add_types(r.target(arguments, 0)?, [awaited]);
    Ok(())
}

/// `[%token] (%value as %held: !async.value<f32>) -> !async.value<f32> attributes {...} { body }`
pub fn execute(r: &mut Reader<'_>) -> Read<()> {
    if r.at("[") {
        let dependencies = r.delimited("[", "]", Reader::operand)?;
        r.add_operands("dependencies", dependencies)?;
    }
    let mut arguments = Vec::new();
    if r.at("(") {
        arguments = r.delimited("(", ")", |r| {
            let operand = r.operand()?;
            r.expect("as")?;
            let argument = r.operand()?;
            r.optional_location()?;
            r.expect(":")?;
            let written = r.ty()?;
            r.add_operands("bodyOperands", [operand.typed(&written)])?;
            Ok(argument.typed(&payload(&written.ty).cloned().unwrap_or_default().into()))
        })?;
    }
    let results = if r.eat("->") { r.result_types()? } else { Vec::new() };
    r.add_types(Target::Result(0), [token().into()]);
    r.add_types(Target::Result(1), results);
    r.attr_dict_with_keyword()?;
    r.region(arguments)
}
