//! The custom form of binary ops.

use ods::Target;
use reader::{Behaviour, Read, Reader};
use rules::{codes, counted};

use super::Dialect;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.syntax(&["add", "div", "greater", "mul", "pow", "sub"], binary);
}

/// `%a, %b {attributes} : type`, or `(%a, %b) {attributes} : (types) -> type`
pub(crate) fn binary(r: &mut Reader<'_>) -> Read<()> {
    let has_signature = r.at("(");
    let operands = if has_signature { r.delimited("(", ")", Reader::operand)? } else { r.separated(Reader::operand)? };
    r.prop_dict()?;
    r.attr_dict()?;
    r.expect(":")?;
    let (mut inputs, results) = if has_signature {
        r.function_type()?
    } else {
        let ty = r.ty()?;
        (vec![ty.clone(); operands.len()], vec![ty])
    };
    // Every release rejects this, so it is no mere difference of syntax.
    if inputs.len() != operands.len() && Dialect::of(r.op()) == Dialect::Tfl {
        let message = format!("{} for {}", counted(inputs.len(), "type"), counted(operands.len(), "operand"));
        let at = r.op().span;
        r.complain(codes::MISMATCH, at, message);
        inputs.resize_with(operands.len(), Default::default);
    }
    r.add_to(Target::Operands, operands);
    r.add_types(Target::Operands, inputs);
    r.add_results(results);
    Ok(())
}
