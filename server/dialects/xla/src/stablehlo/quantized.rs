//! Sums and products of quantized tensors, and ops that move a quantized axis.

use ir::{Quantized, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::codes::numbered;
use super::elements;

numbered! {
    /// Operands and result are all quantized, or none is.
    ALL_QUANTIZED = "add/c2", Error;
    /// The quantized operands have one storage type; in a sum, so has the result.
    STORAGE = ["add/c3", "dot_general/c17", "convolution/c31", "dynamic_conv/c31"], Error;
    /// Operands and result have one expressed type.
    EXPRESSED = ["add/c4", "dot_general/c18", "convolution/c32", "dynamic_conv/c32"], Error;
    /// The result is quantized along an axis exactly where an operand is.
    SUM_GRANULARITY = "add/c5", Error;
    /// The result is quantized along the same axis as the left operand.
    LEFT_AXIS = "add/c6", Error;
    /// The result is quantized along the same axis as the right operand.
    RIGHT_AXIS = "add/c7", Error;
    /// Where any type is quantized, the right operand is, and the result is exactly where the left operand is.
    PRODUCT_KINDS = ["dot_general/c14", "convolution/c28", "dynamic_conv/c28"], Error;
    /// The result is quantized along an axis only where the right operand is.
    PRODUCT_GRANULARITY = ["dot_general/c19", "convolution/c33", "dynamic_conv/c33"], Error;
    /// Where only the right operand is quantized, the left one and the result have its expressed type.
    HYBRID = ["dot_general/c20", "convolution/c34", "dynamic_conv/c34"], Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
}

fn of(value: &Value) -> Option<&Quantized> {
    value.element().quantized()
}

/// The axis along which the scales of a value vary.
pub fn axis(value: &Value) -> Option<i64> {
    of(value)?.axis
}

pub fn is_used(op: &Op<'_>) -> bool {
    op.operands.iter().chain(&op.results).any(|value| of(value).is_some())
}

/// The operands and the result of a binary op, unless one has a type that is not read.
fn parts<'o>(op: &'o Op<'_>) -> Option<[&'o Value; 3]> {
    let parts = [op.operands.first()?, op.operands.get(1)?, op.result()?];
    parts.iter().all(|value| !elements::is_opaque(value.element())).then_some(parts)
}

fn require_same(cx: &mut Cx<'_>, constraint: Constraint, values: &[&Value], (part, noun): Part) -> Option<()> {
    let (first, own) = (values.first()?, part(of(values.first()?)?));
    values.iter().try_for_each(|value| {
        let other = part(of(value)?);
        cx.require(constraint, own == other, value.at(), || {
            format!("{first} and {value} must have one {noun} type, but have {own} and {other}")
        })
    })
}

type Part = (fn(&Quantized) -> Type, &'static str);
const STORED: Part = (|quantized| quantized.declared_storage.clone(), "storage");
const STANDS_FOR: Part = (|quantized| quantized.expressed.clone(), "expressed");

/// Demands that a value, if it is quantized along an axis, be so along this one. `what` names the axis.
pub fn require_axis(cx: &mut Cx<'_>, constraint: Constraint, value: &Value, wanted: i64, what: &str) -> Option<()> {
    let Some(own) = axis(value).filter(|own| *own != wanted) else { return Some(()) };
    cx.fail(constraint, value.at(), format!("{value} must be quantized along axis {wanted} ({what}), not {own}"))
}

pub fn sum(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let values @ [lhs, rhs, result] = parts(op)?;
    if let Some(plain) = values.iter().find(|value| of(value).is_none()) {
        return cx.fail(ALL_QUANTIZED, plain.at(), format!("{plain} must be quantized, as the rest of the op is"));
    }
    require_same(cx, STORAGE.of(op), &values, STORED)?;
    require_same(cx, EXPRESSED.of(op), &values, STANDS_FOR)?;
    let range = |value| of(value).map(|quantized| (&quantized.storage, quantized.storage_range));
    cx.require(STORAGE.of(op), range(lhs) == range(result), result.at(), || {
        format!("the result must store the same range of integers as {lhs}")
    })?;
    let has_axis = axis(lhs).or(axis(rhs)).is_some();
    cx.require(SUM_GRANULARITY, has_axis == axis(result).is_some(), result.at(), || match has_axis {
        true => "an operand is quantized along an axis, so the result must be".to_owned(),
        false => "no operand is quantized along an axis, so the result cannot be".to_owned(),
    })?;
    [(LEFT_AXIS, lhs), (RIGHT_AXIS, rhs)].into_iter().try_for_each(|(constraint, operand)| {
        axis(operand).map_or(Some(()), |wanted| require_axis(cx, constraint, result, wanted, "that of the operand"))
    })
}

/// What convolutions and dot products have in common.
pub fn product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let values @ [lhs, rhs, result] = parts(op)?;
    let Some(weights) = of(rhs) else {
        return cx.fail(
            PRODUCT_KINDS.of(op),
            rhs.at(),
            format!("{rhs} must be quantized, as other types of the op are"),
        );
    };
    cx.require(PRODUCT_KINDS.of(op), of(lhs).is_some() == of(result).is_some(), result.at(), || {
        format!("{lhs} and the result must both be quantized, or neither")
    })?;
    if of(lhs).is_none() {
        return [lhs, result].into_iter().try_for_each(|value| {
            cx.require(HYBRID.of(op), *value.element() == weights.expressed, value.at(), || {
                format!("{value} must hold {}, which {rhs} expresses, not {}", weights.expressed, value.element())
            })
        });
    }
    require_same(cx, STORAGE.of(op), &[lhs, rhs], STORED)?;
    require_same(cx, EXPRESSED.of(op), &values, STANDS_FOR)?;
    cx.require(PRODUCT_GRANULARITY.of(op), weights.axis.is_some() || axis(result).is_none(), result.at(), || {
        format!("{rhs} has one scale, so the result cannot be quantized along an axis")
    })
}

/// Claims the element type of the operand for the result, but for the axis of a type that is quantized along one.
/// Gives both axes then. `keeps_scales`: the op does not repeat elements along that axis.
pub fn moved(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, keeps_scales: bool) -> Option<(usize, usize)> {
    let (operand, result) = (op.operands.first()?, op.result()?);
    let axes =
        axis(operand).zip(axis(result)).filter(|_| !elements::baselines_differ(operand.element(), result.element()));
    let Some((from, to)) = axes else {
        cx.result_element(constraint, 0, operand.element());
        return None;
    };
    cx.require(constraint, !keeps_scales || of(operand)?.parameters == of(result)?.parameters, result.at(), || {
        format!("the result must have the scales and zero points of {operand}")
    })?;
    let within = |axis: i64, value: &Value| usize::try_from(axis).ok().filter(|axis| Some(*axis) < value.rank());
    within(from, operand).zip(within(to, result))
}
