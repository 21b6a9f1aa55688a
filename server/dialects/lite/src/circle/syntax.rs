//! The custom form of the six ops that have one.

use ods::Target;
use reader::{Behaviour, Read, Reader};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.syntax(&["add", "div", "greater", "mul", "pow", "sub"], binary);
}

/// `%a, %b {attributes} : type`, or `(%a, %b) {attributes} : (types) -> type`
fn binary(r: &mut Reader<'_>) -> Read<()> {
    let has_signature = r.at("(");
    let operands = if has_signature { r.delimited("(", ")", Reader::operand)? } else { r.separated(Reader::operand)? };
    r.prop_dict()?;
    r.attr_dict()?;
    r.expect(":")?;
    let (inputs, results) = if has_signature {
        r.function_type()?
    } else {
        let ty = r.ty()?;
        (vec![ty.clone(); operands.len()], vec![ty])
    };
    r.add_to(Target::Operands, operands);
    r.add_types(Target::Operands, inputs);
    r.add_results(results);
    Ok(())
}
