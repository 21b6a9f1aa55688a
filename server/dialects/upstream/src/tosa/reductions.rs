//! Ops that reduce one axis.

use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::elements::{self, Domain, RESULT_ELEMENT};
use super::releases::is_current;
use crate::shared::axes;

rules::constraints! {
    /// `axis` is an axis of the input, counted from 0.
    AXIS = "tosa/axis", Error;
    /// The result has the shape of the input, with 1 on the reduced axis.
    REDUCE_RESULT = "tosa.reduce/result-shape", Error;
    /// The result has the shape of the input without `axis`.
    ARGMAX_RESULT = "tosa.argmax/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["reduce_max", "reduce_min", "reduce_prod", "reduce_product", "reduce_sum"], reduce);
    dialect.rule(&["reduce_all", "reduce_any"], |op, cx| {
        elements::require_domain(op, cx, op.operands.first()?, Domain::Booleans);
        reduce(op, cx)
    });
    dialect.rule(&["argmax", "argmin"], argmax);
}

/// The op's `axis`, as one of `tensor`.
pub(super) fn axis_of(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, tensor: &Value) -> Option<usize> {
    let (axis, at) = (op.int("axis")?, op.attr_span("axis"));
    match tensor.rank() {
        Some(rank) => axes::axis(cx, constraint, axis, rank, at, "`axis`"),
        None if axis < 0 => cx.fail(constraint, at, format!("`axis` is {axis}, but TOSA counts axes from 0")),
        None => usize::try_from(axis).ok(),
    }
}

fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    cx.result_element(RESULT_ELEMENT, 0, input.element());
    let ranked = if input.rank().is_some() { input } else { result };
    // LLVM 19 lets a scalar be reduced along axis 0.
    let reduced = match ranked.rank() == Some(0) && op.int("axis") == Some(0) {
        true => None,
        false => Some(axis_of(op, cx, AXIS, ranked)?),
    };
    let shape = input.shape().or_else(|| Some(Shape::from_elem(Dim::UNKNOWN, result.rank()?)))?;
    cx.result_shape(REDUCE_RESULT, 0, axes::reduce(&shape, reduced.as_slice(), true));
    Some(())
}

fn argmax(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, element) = (op.operands.first()?, op.result()?.element());
    if element.is_float() || element.quantized().is_some() {
        cx.result_element(RESULT_ELEMENT, 0, &Type::int(32));
    }
    let axis = axis_of(op, cx, AXIS.error_if(input.rank().is_some()), input)?;
    let constraint = ARGMAX_RESULT.error_if(is_current(cx));
    cx.result_shape(constraint, 0, axes::reduce(&input.shape()?, &[axis], false));
    Some(())
}
