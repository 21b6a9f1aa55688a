//! How element types relate.

use ir::{Type, TypeKind};
use rules::{Constraint, Cx, Value};

/// Whether two element types differ in more than their scales, zero points and quantized axes.
pub fn baselines_differ(a: &Type, b: &Type) -> bool {
    match a.quantized().zip(b.quantized()) {
        Some((a, b)) => {
            (&a.storage, a.storage_range, &a.expressed, a.axis.is_some())
                != (&b.storage, b.storage_range, &b.expressed, b.axis.is_some())
        }
        None => a.differs(b),
    }
}

/// Demands that the element types of the values agree, up to scales and zero points.
pub fn require_one_baseline<'v>(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    values: impl IntoIterator<Item = &'v Value>,
) -> Option<()> {
    let mut values = values.into_iter();
    let Some(first) = values.next() else { return Some(()) };
    match values.find(|value| baselines_differ(first.element(), value.element())) {
        Some(other) => cx.same_element(constraint, [first, other]),
        None => Some(()),
    }
}

/// A type that is not read may be anything.
pub fn is_opaque(element: &Type) -> bool {
    element.is_unknown() || element.is_foreign()
}

/// Whether a reduction may accumulate `from` in `to`: they are of one kind, and `to` is no narrower unless it is a float.
pub fn may_promote(from: &Type, to: &Type) -> bool {
    let is_no_narrower = from.bit_width() <= to.bit_width();
    match (from.kind(), to.kind()) {
        (TypeKind::Float(_), TypeKind::Float(_)) => true,
        (TypeKind::Integer { .. }, TypeKind::Integer { .. }) | (TypeKind::Complex(_), TypeKind::Complex(_)) => {
            is_no_narrower
        }
        _ => match from.quantized().zip(to.quantized()) {
            Some((from, to)) => is_no_narrower && from.expressed == to.expressed,
            None => is_opaque(from) || is_opaque(to),
        },
    }
}

/// Whether two element types differ in more than the precision of a float.
pub fn differ_beyond_precision(a: &Type, b: &Type) -> bool {
    a.differs(b) && !(a.is_float() && b.is_float())
}

/// The type of the parts of a complex type; any other type itself.
pub fn real(element: &Type) -> &Type {
    element.complex_part().unwrap_or(element)
}

pub fn complex(part: &Type) -> Type {
    if part.is_unknown() { Type::UNKNOWN } else { TypeKind::Complex(part.clone()).into() }
}

/// The `stablehlo.convert` that gives a value another element type.
pub fn cast(value: &Value, ty: &Type) -> Option<String> {
    let is_plain = |ty: &Type| ty.rank().is_some() && ty.element().quantized().is_none() && !is_opaque(ty.element());
    let is_admitted = |ty: &Type| {
        let has_odd_width = ty.element().int_width().is_some_and(|width| !width.is_power_of_two() || width > 64);
        is_plain(ty) && !has_odd_width && ty.element().signedness() != Some(ir::Signedness::Signed)
    };
    (is_admitted(&value.ty) && is_admitted(ty)).then(|| format!("stablehlo.convert {value} : ({}) -> {ty}", value.ty))
}
