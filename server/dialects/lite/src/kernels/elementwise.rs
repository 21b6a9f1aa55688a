//! Ops that work element by element, or keep the shape of their input.

use ir::{Dim, Shape, Signedness, Size};
use ods::Trait;
use reader::Behaviour;
use rules::{Cx, Op, Value, codes};

use super::codes::{AXIS, BROADCAST, OPERAND_SHAPE, RESULT_SHAPE, SAME_ELEMENT};
use super::{Dialect, elements, mnemonic, once_static};
use crate::arith::integers;
use crate::shared::axes;
use crate::shared::contents::{Contents, fill, has_contents};
use crate::shared::operands::{broadcast_up_to, named_shape, require_shape, require_size};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["cos", "exp", "floor", "log", "logical_not", "neg", "rsqrt", "sign", "sin", "sqrt"], unary);
    dialect.rule(&["hard_swish", "leaky_relu", "log_softmax", "logistic", "relu", "relu6", "softmax", "tanh"], unary);
    dialect.rule(&["cast"], cast);
    dialect.rule(&["cumsum"], cumulative_sum);
    dialect.rule(&["add"], |op, cx| arithmetic(mixed(op, cx)?, op, cx, |a, b| a + b));
    dialect.rule(&["sub"], |op, cx| arithmetic(alike(op, cx)?, op, cx, |a, b| a - b));
    dialect.rule(&["mul"], |op, cx| arithmetic(alike(op, cx)?, op, cx, |a, b| a * b));
    dialect.rule(&["div"], |op, cx| arithmetic(alike(op, cx)?, op, cx, quotient));
    dialect.rule(&["minimum"], |op, cx| arithmetic(mixed(op, cx)?, op, cx, |a, b| a.min(b)));
    dialect.rule(&["maximum"], |op, cx| arithmetic(mixed(op, cx)?, op, cx, |a, b| a.max(b)));
    dialect.rule(&["pow"], |op, cx| mixed(op, cx).map(drop));
    dialect.rule(&["floor_mod"], |op, cx| arithmetic(uniform(op, cx)?, op, cx, |a, b| a.modulo(b)));
    dialect.rule(&["equal", "greater"], comparison);
    dialect.rule(&["prelu"], prelu);
    dialect.rule(&["select"], select);
    dialect.rule(&["select_v2"], |op, cx| {
        require_alike_choices(op, cx)?;
        broadcast(op, cx).map(drop)
    });
}

pub(crate) fn unary(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    elements::keep(op, cx, op.operands.first()?);
    keep_shape(op, cx)
}

/// Says that the result has the shape of the first operand.
pub(crate) fn keep_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_verified = match Dialect::of(op) {
        Dialect::Circle => !matches!(mnemonic(op), "cumsum" | "floor" | "sign"),
        Dialect::Tfl => {
            op.has_trait(Trait::SameOperandsAndResultShape) || op.has_trait(Trait::SameOperandsAndResultType)
        }
    };
    cx.result_shape(RESULT_SHAPE.of(op).error_if(is_verified), 0, named_shape(op.operands.first()?)?);
    Some(())
}

pub(crate) fn comparison(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    elements::agree(op, cx, SAME_ELEMENT.of(op), &op.operands)?;
    broadcast(op, cx).map(drop)
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    cx.result_shape(RESULT_SHAPE.of(op), 0, named_shape(input)?);
    let is_signless = |value: &Value| value.element().signedness() == Some(Signedness::Signless);
    (is_signless(input) && is_signless(op.result()?)).then_some(())?;
    integers::convert(op, cx, !input.element().is_int(1))
}

fn cumulative_sum(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, axis] = op.operands.first_chunk()?;
    unary(op, cx)?;
    axes::wrapped_axis(cx, AXIS.of(op).warning(), axis.int().value()?, input.rank()?, axis.span, "the axis").map(drop)
}

fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    let (is_verified, result) = (mnemonic(op) != "right_shift", op.result()?);
    let shape = broadcast_up_to(cx, BROADCAST.of(op).error_if(is_verified), &op.operands, result.ty.rank())?;
    // TFLite's verifier admits further leading axes, and any size for a 0.
    let is_rejected = |sizes: &[Size]| {
        let clashes = |(size, own): (&Dim, &Size)| !size.is(0) && size.differs(*own);
        sizes.len() < shape.len() || shape.iter().rev().zip(sizes.iter().rev()).any(clashes)
    };
    let is_error = Dialect::of(op) == Dialect::Circle || is_verified && result.ty.sizes().is_some_and(is_rejected);
    cx.result_shape(RESULT_SHAPE.of(op).error_if(is_error), 0, &shape);
    Some(shape)
}

/// For ops whose verifier admits operands of two element types.
pub(crate) fn mixed(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    // The table demands attributes only of the generic form.
    if let Some(missing) = op.def()?.attributes.first().filter(|_| op.attrs.is_empty()) {
        let message = format!("{} needs the attribute `{}`", op.name, missing.name);
        op.dialect?.allow_for_other_releases(cx.report(codes::MISSING_ATTRIBUTE, op.span, message));
    }
    let [lhs, rhs] = op.operands.first_chunk()?;
    if lhs.element() == rhs.element() {
        elements::keep(op, cx, lhs);
    } else if Dialect::of(op) == Dialect::Tfl {
        elements::agree(op, cx, SAME_ELEMENT.of(op).warning(), &op.operands);
    }
    broadcast(op, cx)
}

fn alike(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    elements::agree(op, cx, SAME_ELEMENT.of(op), &op.operands)?;
    mixed(op, cx)
}

/// For ops whose verifier compares the element type of the result too.
pub(crate) fn uniform(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    elements::agree(op, cx, SAME_ELEMENT.of(op), &op.operands)?;
    elements::keep(op, cx, op.operands.first()?);
    broadcast(op, cx)
}

fn quotient(a: &Dim, b: &Dim) -> Dim {
    if a.at_least(0) && b.at_least(1) { a.floor_div(b) } else { Dim::UNKNOWN }
}

/// Models compute their shapes with these ops.
pub(crate) fn arithmetic(shape: Shape, op: &Op<'_>, cx: &mut Cx<'_>, combine: fn(&Dim, &Dim) -> Dim) -> Option<()> {
    let ([lhs, rhs], element) = (op.operands.first_chunk()?, op.result()?.element());
    let is_plain = || op.case("fused_activation_function").is_none_or(|activation| activation == "NONE");
    ((element.is_int(32) || element.is_int(64)) && op.operands.iter().any(has_contents) && is_plain()).then_some(())?;
    let (lhs, rhs) = (Contents::of(lhs)?, Contents::of(rhs)?);
    let fits = |int: &Dim| element.is_int(64) || int.value().is_none_or(|number| i32::try_from(number).is_ok());
    fill(cx, 0, &shape, |position| Some(combine(&lhs.at(&position)?, &rhs.at(&position)?)).filter(fits))
}

fn prelu(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, alpha] = op.operands.first_chunk()?;
    if input.ty.has_static_shape() && alpha.ty.has_static_shape() {
        let (rank, own) = (input.rank()?, alpha.rank()?);
        cx.require(OPERAND_SHAPE.of(op), own + 1 == rank, alpha.at(), || {
            format!("the rank of {alpha} must be one less than that of {input}, which is {rank}, but is {own}")
        })?;
        for axis in (0..own).filter(|axis| alpha.dim(*axis).differs(1)) {
            let size = input.dim(axis + 1).named(format_args!("axis {} of {input}", axis + 1));
            require_size(cx, OPERAND_SHAPE.of(op), alpha, axis, &size)?;
        }
    }
    let constraint = match Dialect::of(op) {
        Dialect::Circle => RESULT_SHAPE.circle,
        Dialect::Tfl => once_static(RESULT_SHAPE.tfl, [input, op.result()?]),
    };
    named_shape(input).map(|shape| cx.result_shape(constraint, 0, shape));
    uniform(op, cx).map(drop)
}

fn require_alike_choices(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let choices = op.operands.get(1..)?;
    elements::agree(op, cx, SAME_ELEMENT.of(op), choices)?;
    elements::keep(op, cx, choices.first()?);
    Some(())
}

/// The condition is one for all, one for each row, or one for each element.
fn select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (condition, choices) = op.operands.split_first()?;
    require_alike_choices(op, cx)?;
    let shape = cx.same_shape(OPERAND_SHAPE.of(op).warning(), choices)?;
    let shape: Shape = shape.iter().map(|size| size.named(&choices[0])).collect();
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, &shape);
    match condition.rank()? {
        0 => Some(()),
        1 => require_shape(cx, OPERAND_SHAPE.of(op).warning(), Some(condition), shape.get(..1).unwrap_or_default()),
        _ => require_shape(cx, OPERAND_SHAPE.of(op).warning(), Some(condition), &shape),
    }
}
