use ods::Target;
use reader::{Read, Reader, Stop};

use super::bit_vectors;

/// `%a, %b {attributes} : type`
pub(super) fn comparison(r: &mut Reader<'_>) -> Read<()> {
    let operands = r.operands()?;
    r.attr_dict()?;
    r.expect(":")?;
    let ty = r.ty()?;
    r.add_operands("inputs", operands.into_iter().map(|operand| operand.typed(&ty)))
}

/// `-42 {attributes}`, of any width.
pub(super) fn integer(r: &mut Reader<'_>) -> Read<()> {
    r.eat("-");
    if r.number().is_none() {
        return r.expected("an integer");
    }
    r.attr_dict()
}

/// `#smt.bv<5> : type {attributes}`
pub(super) fn bit_vector(r: &mut Reader<'_>) -> Read<()> {
    if r.name(b'#') != Some("#smt.bv") {
        return Err(Stop::Unknown);
    }
    r.balanced()?;
    r.expect(":")?;
    let ty = r.ty()?;
    r.add_results([ty]);
    r.attr_dict()
}

/// `3 times %input {attributes} : type`
pub(super) fn repeat(r: &mut Reader<'_>) -> Read<()> {
    let count = r.int()?;
    r.expect("times")?;
    let input = r.operand()?;
    r.attr_dict()?;
    r.expect(":")?;
    let ty = r.ty()?;
    let repeated = bit_vectors::width(&ty.ty).and_then(|width| width.checked_mul(count)).map(bit_vectors::of_width);
    r.add_to(Target::Operand(0), [input.typed(&ty)]);
    r.add_results([repeated.unwrap_or_default().into()]);
    Ok(())
}
