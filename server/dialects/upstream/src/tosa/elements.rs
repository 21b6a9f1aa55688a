//! Element types, zero points and accumulators.

use ir::{Scalar, Type, TypeKind};
use itertools::Itertools;
use rules::{Cx, Op, Value};

use super::releases::is_current;

rules::constraints! {
    /// Operands have the element types that the op is defined for, and agree in them where it says so.
    ELEMENT = "tosa/element-type", Error;
    /// The element type of a result follows from those of the operands.
    RESULT_ELEMENT = "tosa/result-element", Error;
    /// A zero point is one value of the type of its tensor, and is 0 unless that type is `i8`.
    ZERO_POINT = "tosa/zero-point", Error;
    /// `acc_type` is an accumulator that the specification gives for the type of the input.
    ACCUMULATOR = "tosa/accumulator", Error;
}

/// The element type, with a quantized one replaced by what stores it. Unknown for a type of another dialect.
pub(super) fn stored(value: &Value) -> Type {
    match value.element().kind() {
        TypeKind::Dialect { .. } => {
            value.element().quantized().and_then(|own| own.storage.int_width()).map_or(Type::UNKNOWN, Type::int)
        }
        _ => value.element().clone(),
    }
}

/// Releases disagree on whether the storage of a quantized type has a sign, so only its width counts.
pub(super) fn are_stored_differently(a: &Value, b: &Value) -> bool {
    let is_quantized = a.element().quantized().or(b.element().quantized()).is_some();
    let (a, b) = (stored(a), stored(b));
    a.differs(&b) && !(is_quantized && a.int_width() == b.int_width())
}

/// Demands that two operands be stored alike. Only an error ends the rule.
pub(super) fn require_alike(cx: &mut Cx<'_>, is_verified: bool, a: &Value, b: &Value) -> Option<()> {
    if are_stored_differently(a, b) {
        cx.same_element(ELEMENT.error_if(is_verified), [a, b]);
        return (!is_verified).then_some(());
    }
    Some(())
}

/// Says that the results are stored like `input`.
pub(super) fn keep(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool, input: &Value) {
    for (index, _) in op.results.iter().enumerate().filter(|(_, result)| are_stored_differently(input, result)) {
        cx.result_element(RESULT_ELEMENT.error_if(is_verified), index, input.element());
    }
}

/// For operands whose values an op only moves. Since LLVM 22, they have the same quantization too.
pub(super) fn require_same(cx: &mut Cx<'_>, a: &Value, b: &Value) -> Option<()> {
    if is_current(cx) && is_comparable(a, b) {
        cx.same_element(ELEMENT, [a, b])
    } else {
        require_alike(cx, false, a, b)
    }
}

/// As [`require_same`], for the results of such an op.
pub(super) fn pass_on(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) {
    if !is_current(cx) {
        return keep(op, cx, false, input);
    }
    for (index, _) in op.results.iter().enumerate().filter(|(_, result)| is_comparable(input, result)) {
        cx.result_element(RESULT_ELEMENT, index, input.element());
    }
}

/// The verifier passes over types that are quantized along an axis.
fn is_comparable(a: &Value, b: &Value) -> bool {
    [a, b].iter().all(|value| {
        !stored(value).is_unknown() && value.element().quantized().is_none_or(|quantized| quantized.axis.is_none())
    })
}

/// Says that the result is stored as one of these types, of which the first is usual.
pub(super) fn result_among(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool, names: &[&str]) -> Option<()> {
    if !is_among(op.result()?, names) {
        cx.result_element(RESULT_ELEMENT.error_if(is_verified), 0, &Type::named(names.first()?)?);
    }
    Some(())
}

/// Whether a value may be stored as one of these types.
pub(super) fn is_among(value: &Value, names: &[&str]) -> bool {
    let own = stored(value);
    own.is_unknown() || names.iter().any(|name| is(&own, name))
}

fn is(ty: &Type, name: &str) -> bool {
    match ty.float() {
        Some(kind) => kind.name == name,
        None => ty.int_width().is_some_and(|width| name.strip_prefix('i').and_then(|n| n.parse().ok()) == Some(width)),
    }
}

/// The types in which the specification sums products of an element type. Empty where it does not have the type.
pub(super) fn accumulators(input: &Type) -> &'static [&'static str] {
    match (input.int_width(), input.float().map(|kind| kind.name)) {
        (Some(8), _) => &["i32"],
        (Some(16), _) => &["i48"],
        (_, Some("f16" | "f8E4M3FN" | "f8E5M2")) => &["f16", "f32"],
        (_, Some("bf16" | "f32")) => &["f32"],
        _ => &[],
    }
}

pub(super) fn require_accumulator(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    is_verified: bool,
    input: &Value,
    allowed: &[&str],
) -> Option<()> {
    let Some(own) = op.type_attr("acc_type").filter(|own| !own.is_unknown()) else { return Some(()) };
    let Some(usual) = allowed.first().filter(|_| !allowed.iter().any(|name| is(own, name))) else { return Some(()) };
    let at = op.attr_span("acc_type");
    let message = format!("{} accumulates in {}, not {own}", input.element(), allowed.iter().join(" or "));
    let edit = vec![(at, (*usual).to_owned())];
    cx.report(ACCUMULATOR.error_if(is_verified), at, message).fix(rules::Fix::edit(
        rules::Safety::Suggestion,
        format!("Accumulate in {usual}"),
        edit,
    ));
    (!is_verified).then_some(())
}

/// Demands the shape `1` of a zero point, a shift or a fill value.
pub(super) fn require_single(cx: &mut Cx<'_>, value: &Value) -> Option<()> {
    let is_single = value.ty.sizes().is_none_or(|sizes| sizes.iter().all(|size| *size == Some(1)));
    cx.require(rules::codes::TYPE_CONSTRAINT, is_single, value.at(), || {
        format!("{value} must hold one value, as tensor<1x{}> does, but is {}", value.element(), value.ty)
    })
}

pub(super) fn require_zero_point(cx: &mut Cx<'_>, zero_point: &Value, tensor: &Value) -> Option<()> {
    require_single(cx, zero_point)?;
    if are_stored_differently(zero_point, tensor) {
        let (own, wanted) = (zero_point.element(), stored(tensor));
        let fix = cx.cast_fix(zero_point, &wanted);
        let message = format!("the zero point of {tensor} must be of {wanted}, not {own}");
        cx.report(ZERO_POINT, zero_point.at(), message).fixes.extend(fix);
        return None;
    }
    let is_free = zero_point.element().int_width() == Some(8);
    match nonzero(zero_point).filter(|_| !is_free) {
        Some(value) => refuse_zero_point(cx, zero_point, value, "0"),
        None => Some(()),
    }
}

/// The value of a constant, unless it is 0.
pub(super) fn nonzero(constant: &Value) -> Option<f64> {
    constant.splat().map(Scalar::float).filter(|value| *value != 0.0)
}

pub(super) fn refuse_zero_point(cx: &mut Cx<'_>, zero_point: &Value, value: f64, allowed: &str) -> Option<()> {
    let message = format!("a zero point of {} must be {allowed}, not {value}", zero_point.element());
    let finding = cx.report(ZERO_POINT, zero_point.span, message);
    finding.links.extend(zero_point.definition.as_ref().map(|definition| (definition.span, "defined here".to_owned())));
    None
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Domain {
    Integers,
    Floats,
    Booleans,
}

/// Warns of an operand for whose kind of element the specification does not define the op.
pub(super) fn require_domain(op: &Op<'_>, cx: &mut Cx<'_>, value: &Value, domain: Domain) {
    let element = value.element();
    let (is_outside, name) = match domain {
        Domain::Integers => (element.is_float(), "integers"),
        Domain::Floats => (element.int_width().is_some(), "floats"),
        Domain::Booleans => (element.is_float() || element.int_width().is_some_and(|width| width != 1), "i1"),
    };
    // An op that only borrows the rule has types of its own.
    if is_outside && op.name.starts_with("tosa.") {
        cx.report(ELEMENT.warning(), value.at(), format!("{} is defined for {name}, not {element}", op.name));
    }
}
