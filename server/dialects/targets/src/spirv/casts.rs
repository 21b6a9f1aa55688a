//! Conversions between numbers, and between pointers.

use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::types::{COOPERATIVE_MATRIX, POINTER, component, is_unread, is_vector, pointee, storage_class, total_bits};

rules::constraints! {
    /// A conversion keeps the kind of container, and one within a kind of number changes the width, or for floats the format.
    CONVERSION = "spirv/conversion", Error;
    /// A bitcast gives another type of as many bits, and a pointer only for a pointer.
    BITCAST = "spirv.Bitcast/types", Error;
    /// A pointer goes between `Generic` and `Workgroup`, `CrossWorkgroup` or `Function` with its pointee, or to and from a signless integer.
    POINTER_CAST = "spirv/pointer-cast", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect
        .rule(&["ConvertFToS", "ConvertFToU", "ConvertSToF", "ConvertUToF"], |op, cx| same_container(op, cx).map(drop));
    dialect.rule(&["FConvert", "SConvert", "UConvert"], resize);
    dialect.rule(&["Bitcast"], bitcast);
    dialect.rule(&["PtrCastToGeneric"], |op, cx| generic_cast(cx, op.result()?, op.operands.first()?));
    dialect.rule(&["GenericCastToPtr", "GenericCastToPtrExplicit"], |op, cx| {
        generic_cast(cx, op.operands.first()?, op.result()?)
    });
    dialect.rule(&["ConvertPtrToU"], |op, cx| address(cx, op.result()?));
    dialect.rule(&["ConvertUToPtr"], |op, cx| address(cx, op.operands.first()?));
}

fn ends<'o>(op: &'o Op<'_>) -> Option<[&'o Value; 2]> {
    Some([op.operands.first()?, op.result()?]).filter(|ends| !ends.iter().any(|end| is_unread(&end.ty)))
}

fn same_container<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<[&'o Value; 2]> {
    let [operand, result] = ends(op)?;
    let kind = |value: &Value| (is_vector(&value.ty), value.ty.is_named(COOPERATIVE_MATRIX));
    let shape = |value: &Value| ["rows", "columns"].map(|name| super::types::number(&value.ty, name));
    cx.require(CONVERSION, kind(operand) == kind(result) && shape(operand) == shape(result), result.at(), || {
        format!("{} cannot be converted to {}, element by element", operand.ty, result.ty)
    })?;
    Some([operand, result])
}

fn resize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [operand, result] = same_container(op, cx)?;
    let (from, to) = (component(&operand.ty), component(&result.ty));
    // The next release also converts between two floats of one width.
    let bits = from.bit_width().filter(|_| !(from.is_float() && from.differs(to)))?;
    cx.require(CONVERSION, to.bit_width()? != bits, result.at(), || {
        format!("{} changes the width, but both sides have {bits} bits", op.name)
    })
}

fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [operand, result] = ends(op)?;
    let (from, to, at) = (&operand.ty, &result.ty, result.at());
    cx.require(BITCAST, from.same(to) != Some(true), at, || format!("{operand} already is {to}"))?;
    cx.require(BITCAST, from.is_named(POINTER) == to.is_named(POINTER), at, || {
        format!("only a pointer is cast to a pointer, but this casts {from} to {to}")
    })?;
    let (before, after) = (total_bits(from)?, total_bits(to)?);
    cx.require(BITCAST, before == after, at, || format!("{from} has {before} bits, but {to} has {after}"))
}

fn generic_cast(cx: &mut Cx<'_>, generic: &Value, specific: &Value) -> Option<()> {
    let (wide, narrow) = (storage_class(&generic.ty)?, storage_class(&specific.ty)?);
    cx.require(POINTER_CAST, wide == "Generic", generic.at(), || format!("this points into Generic, not {wide}"))?;
    cx.require(POINTER_CAST, ["Workgroup", "CrossWorkgroup", "Function"].contains(&narrow), specific.at(), || {
        format!("this points into Workgroup, CrossWorkgroup or Function, not {narrow}")
    })?;
    let (first, second) = (pointee(&generic.ty)?, pointee(&specific.ty)?);
    cx.require(POINTER_CAST, !first.differs(second), specific.at(), || {
        format!("the pointers point to {first} and {second}, not to one type")
    })
}

fn address(cx: &mut Cx<'_>, integer: &Value) -> Option<()> {
    cx.require(POINTER_CAST, integer.ty.signedness()? == ir::Signedness::Signless, integer.at(), || {
        format!("an address is a signless integer, not {}", integer.ty)
    })
}
