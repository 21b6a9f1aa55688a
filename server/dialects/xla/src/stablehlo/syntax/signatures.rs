//! Short forms of an op's type. Most give way to `(operands) -> result` where the types differ.

use ods::{Element, Target};
use reader::{Read, Reader};
use rules::Written;

/// Reads `(operands) -> result`, or else the short form, which gives the types of the operands and of the result.
fn short_or_full(r: &mut Reader<'_>, short: impl FnOnce(&mut Reader<'_>) -> Read<(Vec<Written>, Written)>) -> Read<()> {
    let full = match r.peek() {
        b'(' => Some(r.function_type()?),
        b'!' => r.attempt(Reader::function_type),
        _ => None,
    };
    let (operands, results) = match full {
        Some(full) => full,
        None => short(r).map(|(operands, result)| (operands, vec![result]))?,
    };
    r.add_types(Target::Operands, operands);
    r.add_results(results);
    Ok(())
}

pub(super) fn one_for_all(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    short_or_full(r, |r| r.ty().map(|ty| (vec![ty.clone(); r.op().operands.len()], ty)))
}

/// The type of the result.
pub(super) fn complex(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    short_or_full(r, |r| {
        let start = r.here();
        let result = r.ty()?;
        let part = match result.ty.element().complex_part() {
            Some(part) if result.ty.is_tensor() => result.ty.with_element(part.clone()),
            _ if result.ty.is_unknown() => result.ty.clone(),
            _ => return r.fault(r.since(start), format!("expected a tensor of complex numbers, not {}", result.ty)),
        };
        Ok((vec![part.into(); 2], result))
    })
}

/// The type of the condition, then that of the rest.
pub(super) fn select(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    short_or_full(r, |r| {
        let condition = r.ty()?;
        r.expect(",")?;
        r.ty().map(|ty| (vec![condition, ty.clone(), ty.clone()], ty))
    })
}

/// One type for each operand and its result.
pub(super) fn pairwise(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let types = r.types()?;
    r.add_types(Target::Operands, types.clone());
    r.add_results(types);
    Ok(())
}

/// The type of the result. The operands keep those of their definitions, so that a stale tuple can be corrected.
pub(super) fn tuple(r: &mut Reader<'_>, _: &[Element]) -> Read<()> {
    let ty = r.ty()?;
    r.add_results([ty]);
    Ok(())
}
