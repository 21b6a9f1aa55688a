use ir::Attr;
use ods::Target;
use reader::{Read, Reader, Stop};
use rules::{Value, Written};

use crate::shared::clauses::{arrow_results, indexed};

/// `: type, type`
fn two_types(r: &mut Reader<'_>) -> Read<[Written; 2]> {
    r.attr_dict()?;
    r.expect(":")?;
    let first = r.ty()?;
    r.expect(",")?;
    Ok([first, r.ty()?])
}

fn optional_operand(r: &mut Reader<'_>) -> Read<Option<Value>> {
    r.eat(",").then(|| r.operand()).transpose()
}

/// `%lhs, %rhs`
fn two_operands(r: &mut Reader<'_>) -> Read<[Value; 2]> {
    let lhs = r.operand()?;
    r.expect(",")?;
    Ok([lhs, r.operand()?])
}

fn add_first_two(r: &mut Reader<'_>, values: [Value; 2], types: &[Written; 2]) {
    for (slot, (value, ty)) in values.into_iter().zip(types).enumerate() {
        r.add_to(Target::Operand(slot), [value.typed(ty)]);
    }
}

/// The custom form writes the kind of each loop as a string.
fn iterator_types(kinds: &[Attr]) -> Attr {
    let kind = |kind: &Attr| match kind {
        Attr::String(case) => Attr::dialect("vector.iterator_type", case, Vec::new()),
        other => other.clone(),
    };
    Attr::Array(kinds.iter().map(kind).collect())
}

/// `{indexing_maps = ..., iterator_types = ...} %lhs, %rhs, %acc {attributes} : type, type into type`
pub(super) fn contract(r: &mut Reader<'_>) -> Read<()> {
    let start = r.here();
    let entries = match r.attr()? {
        Attr::Dictionary(entries) => entries,
        Attr::Opaque => return Err(Stop::Unknown),
        _ => return r.fault(r.since(start), "expected a dictionary with `indexing_maps` and `iterator_types`"),
    };
    for (name, value) in entries.iter() {
        let kinds = value.as_array().filter(|_| name == "iterator_types");
        r.set_attr(name, kinds.map_or_else(|| value.clone(), iterator_types), start);
    }
    let factors = two_operands(r)?;
    r.expect(",")?;
    let accumulator = r.operand()?;
    let types = two_types(r)?;
    // The compiler passes over any further types.
    while r.eat(",") {
        r.ty()?;
    }
    r.expect("into")?;
    let result = r.ty()?;
    add_first_two(r, factors, &types);
    r.add_operands("acc", [accumulator.typed(&result)])?;
    r.add_results([result]);
    Ok(())
}

/// `%lhs, %rhs, %acc {attributes} : type, type`
pub(super) fn outerproduct(r: &mut Reader<'_>) -> Read<()> {
    let (factors, accumulator) = (two_operands(r)?, optional_operand(r)?);
    let types = two_types(r)?;
    add_first_two(r, factors, &types);
    r.add_operands("acc", accumulator)
}

/// `%mask, %passthru { op } {attributes} : type -> results`
pub(super) fn mask(r: &mut Reader<'_>) -> Read<()> {
    let (mask, passthru) = (r.operand()?, optional_operand(r)?);
    r.region(Vec::new())?;
    r.attr_dict()?;
    r.expect(":")?;
    let mask_type = r.ty()?;
    let results = if r.eat("->") { r.result_types()? } else { Vec::new() };
    r.add_operands("mask", [mask.typed(&mask_type)])?;
    r.add_operands("passthru", passthru.map(|value| value.typed(&results.first().cloned().unwrap_or_default())))?;
    r.add_results(results);
    Ok(())
}

/// `(%lane)[32] args(%values : types) -> (types) { body } {attributes}`, which LLVM 20 moves to `gpu`.
pub(super) fn warp_execute(r: &mut Reader<'_>) -> Read<()> {
    let lane = r.delimited("(", ")", Reader::operand)?;
    r.add_operands("laneid", lane)?;
    r.delimited("[", "]", Reader::int)?;
    if r.eat("args") {
        r.expect("(")?;
        let values = r.operands()?;
        r.expect(":")?;
        let types = r.types()?;
        r.add_operands("args", r.with_types(values, &types)?)?;
        r.expect(")")?;
    }
    arrow_results(r)?;
    r.region(Vec::new())?;
    r.attr_dict()
}

/// `%base[...], %padding, %mask {attributes} : type, vector`
pub(super) fn transfer_read(r: &mut Reader<'_>) -> Read<()> {
    let (base, indices) = indexed(r)?;
    r.expect(",")?;
    let (padding, mask) = (r.operand()?, optional_operand(r)?);
    let [base_type, vector] = two_types(r)?;
    r.add_to(Target::Operand(0), [base.typed(&base_type)]);
    r.add_operands("indices", indices)?;
    r.add_operands("padding", [padding])?;
    r.add_operands("mask", mask)?;
    r.add_results([vector]);
    Ok(())
}

/// `%vector, %base[...], %mask {attributes} : vector, type`
pub(super) fn transfer_write(r: &mut Reader<'_>) -> Read<()> {
    let vector = r.operand()?;
    r.expect(",")?;
    let ((base, indices), mask) = (indexed(r)?, optional_operand(r)?);
    let types = two_types(r)?;
    add_first_two(r, [vector, base], &types);
    r.add_operands("indices", indices)?;
    r.add_operands("mask", mask)?;
    let [_, base_type] = types;
    if base_type.ty.is_unknown() || base_type.ty.is_foreign() {
        return Err(Stop::Unknown);
    }
    if base_type.ty.shaped().is_none() {
        let message = format!("expected a memref or a tensor to write into, not {}", base_type.ty);
        return r.fault(base_type.span.unwrap_or_default(), message);
    }
    r.add_results(base_type.ty.is_tensor().then_some(base_type));
    Ok(())
}
