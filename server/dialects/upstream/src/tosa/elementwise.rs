//! Ops that work element by element.

use ir::{Attr, Shape, Signedness, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements::{self, Domain, ELEMENT, RESULT_ELEMENT, stored};
use super::ranks;
use super::releases::{is_current, is_newest};
use crate::shared::operands::broadcast_up_to;

rules::constraints! {
    /// On each axis, the sizes of the operands are equal or 1.
    BROADCAST = "tosa.elementwise/broadcast", Error;
    /// The result of an elementwise op has the shape that its operands broadcast to.
    RESULT_SHAPE = "tosa.elementwise/result-shape", Error;
    /// A product of floats is not shifted, and one of integers by 0 to 63 bits.
    SHIFT = "tosa.mul/shift", Error;
    /// The bounds of a clamp are numbers of the element type, and the lower does not exceed the upper.
    BOUNDS = "tosa.clamp/bounds", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["abs", "logical_not", "cos", "sin"], unary);
    dialect.rule(&["bitwise_not", "clz"], |op, cx| within(Domain::Integers, unary, op, cx));
    dialect.rule(&["ceil", "exp", "floor", "log", "reciprocal", "rsqrt", "tanh"], |op, cx| {
        within(Domain::Floats, unary, op, cx)
    });
    dialect.rule(&["erf", "sigmoid"], |op, cx| within(Domain::Floats, activation, op, cx));
    dialect.rule(&["add", "sub", "maximum", "minimum", "int_div", "intdiv"], binary);
    dialect.rule(&["logical_and", "logical_or", "logical_xor"], binary);
    dialect.rule(&["pow"], |op, cx| within(Domain::Floats, binary, op, cx));
    dialect.rule(
        &[
            "arithmetic_right_shift",
            "logical_left_shift",
            "logical_right_shift",
            "bitwise_and",
            "bitwise_or",
            "bitwise_xor",
        ],
        |op, cx| within(Domain::Integers, binary, op, cx),
    );
    dialect.rule(&["equal", "greater", "greater_equal"], comparison);
    dialect.rule(&["select"], select);
    dialect.rule(&["mul"], mul);
    dialect.rule(&["negate"], negate);
    dialect.rule(&["clamp"], clamp);
    dialect.rule(&["cast"], cast);
    dialect.rule(&["identity"], identity);
}

fn within(domain: Domain, rule: rules::Rule, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    elements::require_domain(op, cx, op.operands.first()?, domain);
    rule(op, cx)
}

/// Says that the result has the shape of the input.
pub(super) fn keep_shape(cx: &mut Cx<'_>, is_verified: bool, input: &Value) -> Option<()> {
    cx.result_shape(RESULT_SHAPE.error_if(is_verified), 0, input.shape()?.iter().map(|size| size.named(input)));
    Some(())
}

/// Checks the operands against each other, and gives their shape.
fn broadcast_shape(op: &Op<'_>, operands: &[Value], cx: &mut Cx<'_>) -> Option<Shape> {
    let is_current = is_current(cx);
    if is_current {
        ranks::require_equal(op, operands, cx)?;
    }
    // Only in LLVM 19 may an operand add leading axes.
    broadcast_up_to(cx, BROADCAST, operands, if is_current { Some(0) } else { op.result()?.ty.rank() })
}

fn broadcast(op: &Op<'_>, operands: &[Value], cx: &mut Cx<'_>) -> Option<()> {
    let shape = broadcast_shape(op, operands, cx)?;
    require_unstretched(op, operands, cx);
    // LLVM 19 looks only at as many trailing axes of the result as the operands have.
    let has_spare_axes = op.result()?.ty.sizes().is_some_and(|sizes| {
        let mut pairs = sizes.iter().rev().zip(shape.iter().rev());
        sizes.len() > shape.len() && pairs.all(|(declared, size)| !size.differs(*declared))
    });
    let is_verified = !has_spare_axes || is_current(cx);
    cx.result_shape(RESULT_SHAPE.error_if(is_verified), 0, shape);
    Some(())
}

/// The verifier leaves out operands without a rank, so it does not let them stretch a 1.
fn require_unstretched(op: &Op<'_>, operands: &[Value], cx: &mut Cx<'_>) -> Option<()> {
    let (unranked, result) = (operands.iter().find(|value| value.ty.rank().is_none())?, op.result()?);
    let sizes_at = |back: usize| operands.iter().filter_map(move |value| value.ty.sizes()?.iter().rev().nth(back));
    let is_stretched = |(back, size): &(usize, &ir::Size)| {
        size.is_some_and(|size| size != 1) && sizes_at(*back).count() > 0 && sizes_at(*back).all(|own| *own == Some(1))
    };
    let (back, _) = result.ty.sizes()?.iter().rev().enumerate().find(is_stretched)?;
    let axis = result.ty.rank()? - 1 - back;
    cx.fail(
        BROADCAST,
        result.at(),
        format!(
            "{unranked} has no declared rank, so axis {axis} of the result must be 1 like the other operands, or `?`"
        ),
    )
}

fn unary(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_element(RESULT_ELEMENT, 0, op.operands.first()?.element());
    broadcast(op, op.operands.get(..1)?, cx)
}

/// LLVM 19 checks less of these than of other unary ops.
fn activation(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if is_current(cx) {
        return unary(op, cx);
    }
    let input = op.operands.first()?;
    elements::keep(op, cx, false, input);
    if op.name == "tosa.erf" { keep_shape(cx, false, input) } else { broadcast(op, &op.operands, cx) }
}

fn binary(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.same_element(ELEMENT, &op.operands)?;
    cx.result_element(RESULT_ELEMENT, 0, op.operands.first()?.element());
    broadcast(op, &op.operands, cx)
}

fn comparison(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.same_element(ELEMENT, &op.operands)?;
    cx.result_element(RESULT_ELEMENT, 0, &Type::int(1));
    broadcast(op, &op.operands, cx)
}

fn select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [_, on_true, on_false] = op.operands.first_chunk()?;
    elements::require_same(cx, on_true, on_false)?;
    elements::pass_on(op, cx, on_true);
    broadcast(op, &op.operands, cx)
}

fn mul(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let factors @ [a, b] = op.operands.first_chunk()?;
    let is_current = is_current(cx);
    // A product of integers may be wider than its factors.
    let widths = stored(a).int_width().zip(stored(op.result()?).int_width());
    let is_quantized = |value: &Value| value.element().quantized().is_some();
    let is_verified = is_current || !is_quantized(op.result()?) || !factors.iter().any(is_quantized);
    elements::require_alike(cx, is_verified, a, b)?;
    if widths.is_none_or(|(factor, product)| product < factor) {
        elements::keep(op, cx, is_verified, a);
    }
    let (shift, at) = match op.operands.get(2) {
        Some(shift) => (elements::require_single(cx, shift).map(|()| shift.int().value())?, shift.span),
        None => (op.int("shift"), op.attr_span("shift")),
    };
    match shift.unwrap_or(0) {
        0 => {}
        shift if a.element().is_float() => {
            cx.report(
                SHIFT.error_if(is_current),
                at,
                format!("the shift of a product of floats must be 0, not {shift}"),
            );
        }
        1..=63 => {}
        shift => drop(cx.report(SHIFT.warning(), at, format!("the shift must be from 0 to 63, not {shift}"))),
    }
    if !is_current {
        return broadcast(op, factors, cx);
    }
    let shape = broadcast_shape(op, factors, cx)?;
    let rank = shape.len();
    cx.result_shape(RESULT_SHAPE, 0, shape).unverified_axes(0..rank);
    Some(())
}

fn negate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Some([input, input_zero, output_zero]) = op.operands.first_chunk() else { return unary(op, cx) };
    elements::keep(op, cx, true, input);
    keep_shape(cx, true, input);
    elements::require_zero_point(cx, input_zero, input)?;
    elements::require_zero_point(cx, output_zero, input)
}

fn clamp(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    let element = stored(input);
    if !is_current(cx) {
        elements::keep(op, cx, true, input);
        broadcast(op, &op.operands, cx);
        return old_bounds(op, cx, &element);
    }
    unary(op, cx);
    let names = ["min_val", "max_val"];
    for name in names {
        let own = op.attr(name)?.ty()?;
        let is_storage = input.element().quantized().is_some() && own.int_width() == element.int_width();
        cx.require(BOUNDS, is_storage || !own.differs(&element), op.attr_span(name), || {
            format!("`{name}` must be of {element} like {input}, not {own}")
        })?;
        let is_nan = op.attr(name)?.as_scalar().is_some_and(|bound| bound.float().is_nan());
        cx.require(BOUNDS, !is_nan, op.attr_span(name), || format!("`{name}` must not be NaN"))?;
    }
    if element.is_float() {
        // Two bounds that differ as written may round to one value.
        let round = |bound: f64| if element.bit_width() == Some(64) { bound } else { f64::from(bound as f32) };
        return ordered_bounds(op, cx, true, names, |bound| Some(round(bound.as_scalar()?.float())));
    }
    ordered_bounds(op, cx, true, names, integer_bound)
}

/// LLVM 19 has bounds for integers, and bounds for floats that may be wider than the elements.
fn old_bounds(op: &Op<'_>, cx: &mut Cx<'_>, element: &Type) -> Option<()> {
    if !element.is_float() {
        return ordered_bounds(op, cx, false, ["min_int", "max_int"], Attr::as_int);
    }
    let (lower, upper) = (op.attr("min_fp")?.ty()?, op.attr("max_fp")?.ty()?);
    let fits = lower == upper && (upper == element || upper.bit_width() > element.bit_width());
    cx.require(BOUNDS, fits, op.attr_span("max_fp"), || {
        format!("`min_fp` and `max_fp` must both be of {element} or of one wider type, not {lower} and {upper}")
    })?;
    ordered_bounds(op, cx, false, ["min_fp", "max_fp"], |bound| Some(bound.as_scalar()?.float()))
}

/// The number that the bits of an attribute stand for: `255 : i8` is -1.
fn integer_bound(bound: &Attr) -> Option<i128> {
    let Attr::Int(value, ty) = bound else { return None };
    let spare = 128u32.checked_sub(ty.int_width().filter(|width| *width > 0)?)?;
    let is_unsigned = ty.signedness() == Some(Signedness::Unsigned) || ty.is_int(1);
    Some(if is_unsigned { *value } else { value << spare >> spare })
}

fn ordered_bounds<T: PartialOrd + std::fmt::Display>(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    is_verified: bool,
    [lower, upper]: [&str; 2],
    read: impl Fn(&Attr) -> Option<T>,
) -> Option<()> {
    let (least, most) = (read(op.attr(lower)?)?, read(op.attr(upper)?)?);
    let is_reversed = least > most;
    cx.require(BOUNDS.error_if(is_verified), !is_reversed, op.attr_span(lower), || {
        format!("`{lower}` is {least}, which is above `{upper}`, {most}")
    })
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, is_current) = (op.operands.first()?, is_current(cx));
    let may_be_unsigned = !input.element().is_float() && !input.element().is_int(1);
    let is_wrong = !may_be_unsigned && op.flag("input_unsigned") && is_newest(cx);
    cx.require(ELEMENT, !is_wrong, input.at(), || {
        format!("`input_unsigned` needs an input of integers, not {}", input.element())
    })?;
    keep_shape(cx, is_current, input)
}

fn identity(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::keep(op, cx, false, input);
    keep_shape(cx, false, input)
}
