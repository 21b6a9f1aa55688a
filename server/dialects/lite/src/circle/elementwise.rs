//! Ops that work element by element, or keep the shape of their input.

use ir::{Dim, Shape, Signedness};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, codes};

use super::elements::{self, SAME_ELEMENT};
use super::{AXIS, BROADCAST, NHWC, OPERAND_SHAPE, RESULT_SHAPE, UNSUPPORTED};
use crate::arith::integers;
use crate::shared::axes;
use crate::shared::contents::{Contents, fill, has_contents};
use crate::shared::operands::{broadcast_up_to, named_shape, require_shape, require_size};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["cos", "exp", "log", "logical_not", "neg", "sin", "sqrt"], |op, cx| unary(op, cx, true, false));
    dialect.rule(
        &["hard_swish", "leaky_relu", "log_softmax", "logistic", "relu", "relu6", "rsqrt", "softmax", "tanh"],
        |op, cx| unary(op, cx, true, true),
    );
    dialect.rule(&["floor", "sign"], |op, cx| unary(op, cx, false, false));
    dialect.rule(&["cast"], cast);
    dialect.rule(&["cumsum"], cumulative_sum);
    dialect.rule(&["instance_norm"], instance_norm);
    dialect.rule(&["add"], |op, cx| arithmetic(mixed(op, cx, 4)?, op, cx, |a, b| a + b));
    dialect.rule(&["sub"], |op, cx| arithmetic(alike(op, cx, 5)?, op, cx, |a, b| a - b));
    dialect.rule(&["mul"], |op, cx| arithmetic(alike(op, cx, 4)?, op, cx, |a, b| a * b));
    dialect.rule(&["div"], |op, cx| arithmetic(alike(op, cx, 5)?, op, cx, quotient));
    dialect.rule(&["minimum"], |op, cx| arithmetic(mixed(op, cx, 5)?, op, cx, |a, b| a.min(b)));
    dialect.rule(&["maximum"], |op, cx| arithmetic(mixed(op, cx, 5)?, op, cx, |a, b| a.max(b)));
    dialect.rule(&["pow"], |op, cx| mixed(op, cx, 4).map(drop));
    dialect.rule(&["floor_mod"], |op, cx| arithmetic(uniform(op, cx)?, op, cx, |a, b| a.modulo(b)));
    dialect.rule(&["equal", "greater"], |op, cx| {
        cx.same_element(SAME_ELEMENT, &op.operands)?;
        broadcast(op, cx, 4).map(drop)
    });
    dialect.rule(&["prelu"], prelu);
    dialect.rule(&["select"], select);
    dialect.rule(&["select_v2"], |op, cx| {
        require_alike_choices(op, cx)?;
        broadcast(op, cx, 5).map(drop)
    });
}

fn unary(op: &Op<'_>, cx: &mut Cx<'_>, verifies_shape: bool, verifies_element: bool) -> Option<()> {
    let input = op.operands.first()?;
    elements::keep(op, cx, verifies_element, input);
    cx.result_shape(RESULT_SHAPE.error_if(verifies_shape), 0, named_shape(input)?);
    Some(())
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    cx.result_shape(RESULT_SHAPE, 0, named_shape(input)?);
    let is_signless = |value: &Value| value.element().signedness() == Some(Signedness::Signless);
    (is_signless(input) && is_signless(op.result()?)).then_some(())?;
    integers::convert(op, cx, !input.element().is_int(1))
}

fn cumulative_sum(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, axis] = op.operands.first_chunk()?;
    unary(op, cx, false, true)?;
    axes::wrapped_axis(cx, AXIS.warning(), axis.int().value()?, input.rank()?, axis.span, "the axis").map(drop)
}

fn instance_norm(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, factors) = op.operands.split_first()?;
    elements::keep(op, cx, true, input);
    cx.result_shape(RESULT_SHAPE.warning(), 0, named_shape(input)?).axis_names(NHWC);
    let channels = input.dim(3).named(format_args!("channels of {input}"));
    let mut per_channel = factors.iter().filter(|factor| factor.dim(0).differs(1));
    per_channel.try_for_each(|factor| require_size(cx, OPERAND_SHAPE.warning(), factor, 0, &channels).map(drop))
}

/// The runtime broadcasts up to `most_rank`.
fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>, most_rank: usize) -> Option<Shape> {
    let shape = broadcast_up_to(cx, BROADCAST, &op.operands, op.result()?.ty.rank())?;
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    let is_beyond = shape.len() > most_rank
        && op.operands.iter().all(|operand| operand.ty.has_static_shape())
        && !op.operands.iter().map(|operand| operand.ty.sizes()).all_equal();
    cx.require(UNSUPPORTED, !is_beyond, op.span, || {
        format!("the runtime broadcasts the operands of {} up to rank {most_rank}, not {}", op.name, shape.len())
    })?;
    Some(shape)
}

/// For ops whose operands may have two element types.
fn mixed(op: &Op<'_>, cx: &mut Cx<'_>, most_rank: usize) -> Option<Shape> {
    // The table demands attributes only of the generic form.
    if let Some(missing) = op.def()?.attributes.first().filter(|_| op.attrs.is_empty()) {
        cx.report(codes::MISSING_ATTRIBUTE, op.span, format!("{} needs the attribute `{}`", op.name, missing.name));
    }
    let [lhs, rhs] = op.operands.first_chunk()?;
    if lhs.element() == rhs.element() {
        elements::keep(op, cx, false, lhs);
    }
    broadcast(op, cx, most_rank)
}

fn alike(op: &Op<'_>, cx: &mut Cx<'_>, most_rank: usize) -> Option<Shape> {
    cx.same_element(SAME_ELEMENT, &op.operands)?;
    mixed(op, cx, most_rank)
}

/// For ops whose verifier compares the element type of the result too.
fn uniform(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    cx.same_element(SAME_ELEMENT, &op.operands)?;
    elements::keep(op, cx, true, op.operands.first()?);
    broadcast(op, cx, 4)
}

fn quotient(a: &Dim, b: &Dim) -> Dim {
    if a.at_least(0) && b.at_least(1) { a.floor_div(b) } else { Dim::UNKNOWN }
}

/// Models compute their shapes with these ops.
fn arithmetic(shape: Shape, op: &Op<'_>, cx: &mut Cx<'_>, combine: fn(&Dim, &Dim) -> Dim) -> Option<()> {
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
        cx.require(OPERAND_SHAPE, own + 1 == rank, alpha.at(), || {
            format!("the rank of {alpha} must be one less than that of {input}, which is {rank}, but is {own}")
        })?;
        for axis in (0..own).filter(|axis| alpha.dim(*axis).differs(1)) {
            let size = input.dim(axis + 1).named(format_args!("axis {} of {input}", axis + 1));
            require_size(cx, OPERAND_SHAPE, alpha, axis, &size)?;
        }
    }
    named_shape(input).map(|shape| cx.result_shape(RESULT_SHAPE, 0, shape));
    uniform(op, cx).map(drop)
}

fn require_alike_choices(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let choices = op.operands.get(1..)?;
    cx.same_element(SAME_ELEMENT, choices)?;
    elements::keep(op, cx, true, choices.first()?);
    Some(())
}

/// The condition is one for all, one for each row, or one for each element.
fn select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (condition, choices) = op.operands.split_first()?;
    require_alike_choices(op, cx)?;
    let shape = cx.same_shape(OPERAND_SHAPE.warning(), choices)?;
    let shape: Shape = shape.iter().map(|size| size.named(&choices[0])).collect();
    cx.result_shape(RESULT_SHAPE.warning(), 0, &shape);
    match condition.rank()? {
        0 => Some(()),
        1 => require_shape(cx, OPERAND_SHAPE.warning(), Some(condition), shape.get(..1).unwrap_or_default()),
        _ => require_shape(cx, OPERAND_SHAPE.warning(), Some(condition), &shape),
    }
}
