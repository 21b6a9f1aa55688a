//! Reads the destinations of branches.

use ir::{Attr, Elements, ElementsData, Scalar, Type};
use ods::Element;
use reader::{Read, Reader};

/// `%a, %b : type, type`. Returns how many there are.
pub fn typed_operands(r: &mut Reader<'_>, group: &str) -> Read<usize> {
    let operands = r.operands()?;
    r.expect(":")?;
    let types = r.types()?;
    r.add_operands(group, r.with_types(operands, &types)?)?;
    Ok(types.len())
}

/// `^block(operands : types)`. Returns how many operands there are.
pub fn destination(r: &mut Reader<'_>, group: &str) -> Read<Scalar> {
    r.successor()?;
    if !r.eat("(") {
        return Ok(Scalar::Int(0));
    }
    let count = typed_operands(r, group)?;
    r.expect(")").map(|()| Scalar::Int(count as i64))
}

/// `[1: ^block(operands : types), ...]`
pub fn switch_cases(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    let segments = r.delimited("[", "]", |r| {
        // The value may be wider than 64 bits, and no rule needs it.
        r.eat("-");
        if r.number().is_none() {
            return r.expected("the number of a case");
        }
        r.expect(":")?;
        destination(r, "caseOperands")
    })?;
    if !segments.is_empty() {
        let ty = Type::tensor([Some(segments.len() as i64)], Type::UNKNOWN);
        r.set_attr("case_values", Attr::Elements(Elements { ty, data: ElementsData::NotRead }.into()), start);
    }
    r.set_attr("case_operand_segments", Attr::DenseArray(Type::int(32), segments.into()), start);
    Ok(())
}

/// `[^block(operands : types), ...]`
pub fn indirect_destinations(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let start = r.here();
    let segments = r.delimited("[", "]", |r| destination(r, "succOperands"))?;
    r.set_attr("indbr_operand_segments", Attr::DenseArray(Type::int(32), segments.into()), start);
    Ok(())
}
