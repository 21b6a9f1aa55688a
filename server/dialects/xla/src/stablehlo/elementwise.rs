//! Ops that work element by element.

use ir::{Attr, Signedness, Type};
use ods::{OpDef, Trait};
use reader::Behaviour;
use rules::{Comparison, Constraint, Cx, Op, Value};

use super::codes::numbered;
use super::{bounds, contents, elements, lists, quantized, results};

numbered! {
    /// Operands and result have one type, up to dynamic sizes, scales and zero points.
    SAME_TYPE = [
        "multiply/c1", "subtract/c1", "divide/c1", "maximum/c1", "minimum/c1", "exponential/c1", "negate/c1",
        "rsqrt/c1", "sqrt/c1", "tanh/c1", "and/c1", "or/c1", "xor/c1", "not/c1", "atan2/c1", "cbrt/c1", "ceil/c1",
        "cosine/c1", "count_leading_zeros/c1", "exponential_minus_one/c1", "floor/c1", "log/c1", "log_plus_one/c1",
        "logistic/c1", "popcnt/c1", "power/c1", "reduce_precision/c1", "remainder/c1", "round_nearest_afz/c1",
        "round_nearest_even/c1", "shift_left/c1", "shift_right_arithmetic/c1", "shift_right_logical/c1", "sign/c1",
        "sine/c1", "tan/c1", "cross-replica-sum/type",
    ], Error;
    /// Operands and result have one shape, and one element type unless they are quantized.
    ADD = "add/c1", Error;
    /// Tolerances are not negative, and are zero in the modes `DEFAULT` and `HIGHEST`.
    ACCURACY = "exponential/result-accuracy", Error;
    /// The exponent has at least one bit.
    EXPONENT_BITS = "reduce_precision/c2", Error;
    /// The bits of the mantissa are not negative.
    MANTISSA_BITS = "reduce_precision/c3", Error;
    /// Operands and result have one shape.
    SHAPE = ["compare/c2", "abs/c1", "real/c1", "imag/c1", "is_finite/c1", "complex/c2"], Error;
    /// The result has the element type of the operand, or of its parts if that is complex.
    REAL_ELEMENT = ["abs/c2", "real/c2", "imag/c2"], Error;
    /// The real and the imaginary part have one type.
    COMPLEX_PARTS = "complex/c1", Error;
    /// The result holds complex numbers of the element type of the operands.
    COMPLEX_ELEMENT = "complex/c3", Error;
    /// The operands have one element type, up to scales and zero points.
    OPERAND_ELEMENTS = ["compare/c1", "clamp/c3"], Error;
    /// Floats are compared as `FLOAT` or `TOTALORDER`, and integers as `SIGNED` or `UNSIGNED`.
    COMPARE_TYPE = "compare/c3", Warning;
    /// The condition has rank 0, or the shape of the values that it chooses from.
    CONDITION = "select/c1", Error;
    /// Both choices and the result have one type.
    CHOICES = "select/c2", Error;
    /// The lower limit has rank 0, or the shape of the operand.
    LOWER_LIMIT = "clamp/c1", Error;
    /// The upper limit has rank 0, or the shape of the operand.
    UPPER_LIMIT = "clamp/c2", Error;
    /// The result has the type of the operand.
    CLAMPED = "clamp/c4", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    let names = SAME_TYPE.0.iter().filter_map(|member| member.code.split(['.', '/']).nth(1)).collect::<Vec<_>>();
    let rules: [(&[&str], rules::Rule); 6] = [
        (&names, uniform),
        (&["add"], add),
        (&["reduce_precision"], reduce_precision),
        (&["abs", "real", "imag"], real_valued),
        (&["complex"], complex),
        (&["compare"], compare),
    ];
    for (names, rule) in rules {
        dialect.rule(names, rule);
        dialect.amend(names, leave_shapes_to_rule);
    }
    dialect.rule(&["is_finite"], |op, cx| one_shape(op, cx, SHAPE.of(op), &op.operands));
    dialect.rule(&["select"], select);
    dialect.rule(&["clamp"], clamp);
}

/// These are most ops of a model, and the traits would only repeat the rule.
pub fn leave_shapes_to_rule(def: &mut OpDef) {
    def.traits.retain(|known| !matches!(known, Trait::Elementwise | Trait::SameOperandsAndResultShape));
}

/// Demands one shape of the values and the first result.
pub fn one_shape(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, values: &[Value]) -> Option<()> {
    let shape = cx.same_shape(constraint, values)?;
    for value in values.iter().filter(|value| bounds::of(&value.ty).is_some()) {
        bounds::require_within(cx, constraint, &shape, value)?;
        // The verifier infers no bounds unless the first value has some.
        let constraint = constraint.error_if(bounds::of(&values[0].ty).is_some());
        results::at_most(op, cx, constraint, 0, &results::where_open(bounds::greatest(&value.ty)?, &shape))?;
    }
    results::shape(op, cx, constraint, 0, shape.iter().map(|size| size.named(&values[0])).collect());
    Some(())
}

/// Demands one type of the operands and the result, up to dynamic sizes, scales and zero points.
pub fn one_type(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
    elements::require_one_baseline(cx, constraint, &op.operands)?;
    results::baseline(op, cx, constraint, 0, op.operands.first()?.element());
    one_shape(op, cx, constraint, &op.operands)
}

fn uniform(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    one_type(op, cx, SAME_TYPE.of(op))?;
    contents::elementwise(op, cx);
    accuracy(op.attr("result_accuracy")?, op, cx)
}

fn accuracy(attr: &Attr, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (mode, at) = (attr.field("mode")?.case()?, op.attr_span("result_accuracy"));
    for name in ["atol", "rtol", "ulps"] {
        let tolerance = attr.field(name).and_then(Attr::as_scalar).map_or(0.0, |value| value.float());
        cx.require(ACCURACY, !tolerance.is_sign_negative(), at, || format!("{name} is negative: {tolerance}"))?;
        cx.require(ACCURACY, tolerance == 0.0 || !matches!(mode, "DEFAULT" | "HIGHEST"), at, || {
            format!("{name} must be 0 in the mode {mode}, not {tolerance}")
        })?;
    }
    Some(())
}

fn add(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if quantized::is_used(op) {
        quantized::sum(op, cx)?;
        return one_shape(op, cx, ADD, &op.operands);
    }
    one_type(op, cx, ADD)?;
    contents::elementwise(op, cx)
}

fn reduce_precision(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    lists::at_least(op, cx, EXPONENT_BITS, "exponent_bits", 1)?;
    lists::at_least(op, cx, MANTISSA_BITS, "mantissa_bits", 0)?;
    one_type(op, cx, SAME_TYPE.of(op))
}

fn real_valued(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    results::baseline(op, cx, REAL_ELEMENT.of(op), 0, elements::real(op.operands.first()?.element()));
    one_shape(op, cx, SHAPE.of(op), &op.operands)?;
    contents::elementwise(op, cx)
}

fn complex(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.same_element(COMPLEX_PARTS, &op.operands)?;
    cx.same_shape(COMPLEX_PARTS, &op.operands)?;
    cx.result_element(COMPLEX_ELEMENT, 0, &elements::complex(op.operands.first()?.element()));
    one_shape(op, cx, SHAPE.of(op), &op.operands)
}

/// Lets a branch on the answer know that two sizes are equal.
fn note_equality(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let direction = op.case("comparison_direction").filter(|direction| matches!(*direction, "EQ" | "NE"))?;
    let scalar = |value: &Value| (value.rank()? == 0).then(|| contents::of(value)?.pop())?;
    let (left, right) = (scalar(op.operands.first()?)?, scalar(op.operands.get(1)?)?);
    cx.result_comparison(0, Comparison { left, right, is_equality: direction == "EQ" });
    Some(())
}

fn compare(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    elements::require_one_baseline(cx, OPERAND_ELEMENTS.of(op), &op.operands)?;
    cx.result_element(SHAPE.of(op), 0, &Type::int(1));
    one_shape(op, cx, SHAPE.of(op), &op.operands)?;
    contents::elementwise(op, cx);
    note_equality(op, cx);
    let (kind, element) = (op.case("compare_type")?, op.operands.first()?.element());
    let fitting: &[&str] = match element.signedness() {
        Some(Signedness::Unsigned) => &["UNSIGNED"],
        Some(_) => &["SIGNED", "UNSIGNED"],
        None if elements::real(element).is_float() => &["FLOAT", "TOTALORDER"],
        None => return None,
    };
    cx.require(COMPARE_TYPE, kind == "NOTYPE" || fitting.contains(&kind), op.attr_span("compare_type"), || {
        format!("{element} is compared as {}, not as {kind}", fitting.join(" or "))
    })
}

fn scalar_or_like(cx: &mut Cx<'_>, constraint: Constraint, value: &Value, like: &Value) -> Option<()> {
    if value.rank()? == 0 { Some(()) } else { cx.same_shape(constraint, [like, value]).map(drop) }
}

fn select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (condition, choices) = op.operands.split_first()?;
    cx.same_element(CHOICES, choices)?;
    results::baseline(op, cx, CHOICES, 0, choices.first()?.element());
    one_shape(op, cx, CHOICES, choices)?;
    scalar_or_like(cx, CONDITION, condition, choices.first()?)?;
    contents::elementwise(op, cx)
}

fn clamp(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [least, operand, most] = op.operands.as_slice() else { return None };
    elements::require_one_baseline(cx, OPERAND_ELEMENTS.of(op), [operand, least, most])?;
    scalar_or_like(cx, LOWER_LIMIT, least, operand)?;
    scalar_or_like(cx, UPPER_LIMIT, most, operand)?;
    results::like(op, cx, CLAMPED, 0, operand)?;
    contents::elementwise(op, cx)
}
