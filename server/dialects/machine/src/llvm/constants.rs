//! Constants.

use ir::{Attr, Elements, ElementsData, Type};
use reader::Behaviour;
use rules::{Cx, Op, Span};

use super::types::{array, array_of, is_unread, lacks_zero, members};
use crate::shared::vectors::{is_scalable, is_vector};

rules::constraints! {
    /// The value of a constant is of the kind of its type, and has as many elements.
    VALUE = "llvm.mlir.constant/value", Error;
    /// A target's own type has a zero only if the target says so.
    ZERO = "llvm.mlir.zero/type", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["mlir.constant"], constant);
    dialect.rule(&["mlir.zero"], |op, cx| {
        let result = op.result()?;
        require!(cx, ZERO, !lacks_zero(&result.ty), result.at(), "{} has no zero", result.ty)
    });
}

/// The bytes of a string that is written with escapes.
pub fn byte_count(text: &str) -> i64 {
    let (mut bytes, mut count) = (text.bytes(), 0);
    while let Some(byte) = bytes.next() {
        if byte == b'\\' && bytes.next().is_some_and(|first| first.is_ascii_hexdigit()) {
            bytes.next();
        }
        count += 1;
    }
    count
}

/// What is wrong with this type for a string.
pub fn string_fault(text: &str, ty: &Type) -> Option<String> {
    let count = byte_count(text);
    // The bytes may have a sign.
    let byte = array(ty).map(|(_, element)| element).filter(|element| element.int_width() == Some(8));
    let expected = array_of(count, byte.cloned().unwrap_or(Type::int(8)));
    (!is_unread(ty) && ty.differs(&expected)).then(|| format!("a string of {count} bytes is {expected}, not {ty}"))
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (value, result) = (op.attr("value")?, op.result()?);
    let (ty, at) = (&result.ty, result.at());
    if is_unread(ty) || *value == Attr::Opaque {
        return None;
    }
    match value {
        Attr::String(text) => cx.fail(VALUE, at, string_fault(text, ty)?),
        _ if ty.is_named("llvm.struct") => struct_constant(value, ty, op.attr_span("value"), cx),
        _ if ty.is_named("llvm.target") => cx.fail(VALUE, at, format!("{ty} has no constants")),
        Attr::Int(..) => require!(cx, VALUE, ty.int_width().is_some(), at, "an integer cannot be a constant of {ty}"),
        Attr::Float(_, written) => require_float(written, ty, at, cx),
        Attr::Elements(elements) => elements_constant(elements, ty, at, cx),
        Attr::Array(values) => array_constant(values, ty, at, cx),
        // It may be elements that a dialect keeps elsewhere.
        Attr::Dialect(own) if !own.name.starts_with("llvm.") => None,
        _ => cx.fail(VALUE, op.attr_span("value"), "a constant is a number, a string, an array or elements"),
    }
}

/// The count and the type of the scalars in nested arrays and vectors.
fn flattened(ty: &Type) -> Option<(i64, &Type)> {
    match array(ty) {
        Some((length, element)) => flattened(element).and_then(|(count, own)| Some((length.checked_mul(count)?, own))),
        None if is_vector(ty) => Some((ty.element_count()?, ty.element())),
        None => (!is_unread(ty)).then_some((1, ty)),
    }
}

fn holds_scalable(ty: &Type) -> bool {
    array(ty).map_or_else(|| is_scalable(ty), |(_, element)| holds_scalable(element))
}

/// An integer of the same width may stand for a float that LLVM lacks.
fn require_float(written: &Type, ty: &Type, at: Span, cx: &mut Cx<'_>) -> Option<()> {
    let (_, scalar) = flattened(ty)?;
    let fits = match scalar.int_width() {
        Some(width) => written.bit_width()? == width,
        None => !scalar.is_float() || scalar == written,
    };
    require!(cx, VALUE, fits, at, "the value is of {written}, which does not fit {scalar}")
}

fn elements_constant(elements: &Elements, ty: &Type, at: Span, cx: &mut Cx<'_>) -> Option<()> {
    let (count, scalar) = flattened(ty)?;
    if holds_scalable(ty) {
        let is_varied = matches!(&elements.data, ElementsData::List(all) if all.iter().any(|own| *own != all[0]));
        return require!(cx, VALUE, !is_varied, at, "all elements of a scalable vector have one value");
    }
    require!(cx, VALUE, is_vector(ty) || array(ty).is_some(), at, "elements make a vector or an array, not {ty}")?;
    let (given, written) = (elements.ty.element_count()?, elements.ty.element());
    require!(cx, VALUE, given == count, at, "the value has {given} elements, but {ty} has {count}")?;
    if written.is_float() {
        return require_float(written, ty, at, cx);
    }
    let fits = written.int_width().is_none() || scalar.int_width().is_some();
    require!(cx, VALUE, fits, at, "the value is of {written}, which does not fit {scalar}")
}

fn struct_constant(value: &Attr, ty: &Type, at: Span, cx: &mut Cx<'_>) -> Option<()> {
    let members = members(ty)?;
    let Some(values) = value.as_array().filter(|values| values.len() == members.len()) else {
        return cx.fail(VALUE, at, format!("a constant of {ty} is an array `[...]` of {} numbers", members.len()));
    };
    for (index, (value, member)) in values.iter().zip(&members).enumerate() {
        let fits = matches!(value, Attr::Int(_, own) | Attr::Float(_, own) if !own.differs(member));
        require!(cx, VALUE, fits, at, "member {index} must be a number of the type {member}, not {value}")?;
    }
    Some(())
}

fn array_constant(values: &[Attr], ty: &Type, at: Span, cx: &mut Cx<'_>) -> Option<()> {
    let Some((length, element)) = array(ty) else {
        return cx.fail(VALUE, at, format!("an array `[...]` is a struct or an array of structs, not {ty}"));
    };
    require!(
        cx,
        VALUE,
        length == values.len() as i64,
        at,
        "the value has {} elements, but {ty} has {length}",
        values.len()
    )?;
    for value in values.iter().filter(|value| !matches!(value, Attr::Dialect(_) | Attr::Opaque)) {
        match (value.as_array(), members(element)) {
            (Some(inner), None) if array(element).is_some() => array_constant(inner, element, at, cx)?,
            (Some(inner), Some(members)) => {
                require!(
                    cx,
                    VALUE,
                    inner.len() == members.len(),
                    at,
                    "{value} lacks the {} members of {element}",
                    members.len()
                )?;
            }
            _ => require!(
                cx,
                VALUE,
                is_unread(element),
                at,
                "an array `[...]` holds structs: write numbers as `dense<...>`"
            )?,
        }
    }
    Some(())
}
