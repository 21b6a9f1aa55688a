use ir::Attr;
use ods::Element;
use reader::{Read, Reader};

use crate::pdl::ranges::{element_name, range_of};

/// `%element : type in %range { body } {attributes} -> ^next`
pub(super) fn foreach(r: &mut Reader<'_>) -> Read<()> {
    let (element, _) = r.argument()?;
    r.expect("in")?;
    let (range, ty) = (r.operand()?, element_name(&element.ty).map(range_of).unwrap_or_default());
    r.add_operands("values", [range.typed(&ty.into())])?;
    r.region(vec![element])?;
    r.attr_dict()?;
    r.expect("->")?;
    r.successor()
}

/// `-> <inferred>`, `-> (%types : types)`, or nothing.
pub(super) fn result_types(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    if !r.eat("->") {
        return Ok(());
    }
    let start = r.here();
    if r.eat("<") {
        r.expect("inferred")?;
        r.expect(">")?;
        r.set_attr("inferredResultTypes", Attr::Unit, start);
        return Ok(());
    }
    r.expect("(")?;
    let operands = r.operands()?;
    r.expect(":")?;
    let types = r.types()?;
    r.add_operands("inputResultTypes", r.with_types(operands, &types)?)?;
    r.expect(")")
}
