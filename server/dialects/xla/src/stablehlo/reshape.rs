//! Reshapes, and the ops that read and set one size.

use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Fix, Op, Safety, Value};

use super::codes::numbered;
use super::{bounds, broadcast, contents, lists, quantized, results};
use crate::shared::reshape::{element_count, same_count};

numbered! {
    /// The result has the element type of the operand, but for the axis of one quantized along an axis.
    ELEMENT = ["reshape/c1", "dynamic_reshape/c1"], Error;
    /// Operand and result have as many elements.
    COUNT = ["reshape/c2", "dynamic_reshape/c2"], Error;
    /// A quantized axis keeps its size, and the product of the sizes before it.
    QUANTIZED_AXIS = ["reshape/c3", "dynamic_reshape/c3"], Error;
    /// The result has the sizes that the shape operand holds.
    TARGET = "dynamic_reshape/c4", Error;
    /// `dim` is an axis of the operand.
    AXIS = ["get_dimension_size/c1", "set_dimension_size/axis"], Error;
    /// A size is a `tensor<i32>`.
    SIZE_TYPE = ["get_dimension_size/size-type", "set_dimension_size/size-type"], Error;
    /// The result is the operand with the new size on one axis, which is no more than the old size or bound.
    RESIZED = "set_dimension_size/shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["reshape"], reshape);
    dialect.rule(&["dynamic_reshape"], dynamic_reshape);
    dialect.rule(&["get_dimension_size"], get_size);
    dialect.rule(&["set_dimension_size"], set_size);
}

fn keep_element(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
    let Some((from, to)) = quantized::moved(op, cx, constraint, true) else { return Some(()) };
    let (operand, result) = (op.operands.first()?.shape()?, op.result()?);
    let is_verified = op.operands.first()?.ty.has_static_shape() && result.ty.has_static_shape();
    let (shape, constraint) = (result.ty.shape()?, QUANTIZED_AXIS.of(op).error_if(is_verified));
    cx.same_size(constraint, &operand[from], &shape[to], result.at(), || "the sizes of the quantized axes".to_owned())?;
    let (before, after) = (element_count(&operand[..from]), element_count(&shape[..to]));
    let what = || "the products of the sizes before the quantized axes".to_owned();
    cx.same_size(constraint, &before, &after, result.at(), what).map(drop)
}

/// Each way to reach the operand's count by changing one size of the result. Those that copy a size come first.
fn resizing_fixes(operand: &Value, result: &Value) -> Option<Vec<Fix>> {
    const MOST_FIXES: usize = 3;
    let (count, sizes, span) = (operand.ty.element_count()?, result.ty.sizes()?, result.type_span?);
    let resized = |axis: usize| {
        let mut others = sizes.iter().enumerate().filter(|(other, _)| *other != axis);
        let rest = others.try_fold(1i64, |rest, (_, size)| rest.checked_mul((*size)?))?;
        (count.checked_rem(rest)? == 0).then(|| (axis, count / rest))
    };
    let mut options: Vec<_> = (0..sizes.len()).filter_map(resized).collect();
    options.sort_by_key(|(_, size)| !operand.ty.sizes().is_some_and(|own| own.contains(&Some(*size))));
    let fix = |(axis, size): (usize, i64)| {
        let mut sizes = ir::Sizes::from(sizes);
        sizes[axis] = Some(size);
        let ty: Type = result.ty.with_sizes(Some(sizes));
        Fix::retype(Safety::Suggestion, format!("Change the type of {result} to {ty}"), vec![(span, ty)])
    };
    Some(options.into_iter().take(MOST_FIXES).map(fix).collect())
}

/// Holds the operand against the declared result.
fn keep_count(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, result) = (op.operands.first()?, op.result()?);
    let (own, declared) = (operand.element_count(), result.element_count());
    if cx.unify(&own, &declared) {
        return Some(());
    }
    let constraint = COUNT.of(op).error_if(operand.ty.has_static_shape() && result.ty.has_static_shape());
    let fixes = resizing_fixes(operand, result).filter(|_| op.operands.len() == 1).unwrap_or_default();
    let message = format!("{operand} has {} elements, but the result has {}", own.explained(), declared.explained());
    cx.report(constraint, result.at(), message).fixes.extend(fixes);
    None
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    broadcast::require_static_result(op, cx)?;
    keep_count(op, cx);
    keep_element(op, cx, ELEMENT.of(op))?;
    contents::set(op, cx, || contents::of(op.operands.first()?))
}

fn dynamic_reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([operand, tensor], result) = (op.operands.first_chunk()?, op.result()?);
    let is_one_kind = operand.element().quantized().map(|own| own.axis.is_some())
        == result.element().quantized().map(|own| own.axis.is_some());
    keep_element(op, cx, ELEMENT.of(op).error_if(is_one_kind))?;
    let (is_constant, target) = (tensor.constant().is_some(), results::sizes_in(cx, TARGET, tensor)?);
    let constraint = COUNT.of(op).error_if(is_constant && operand.ty.has_static_shape());
    same_count(cx, constraint, &operand.shape()?, &target, tensor.span);
    let is_verified = is_constant || result.ty.rank()? != target.len();
    let fit = |sizes: &[i64]| !operand.element_count().differs(sizes.iter().copied().product::<Dim>());
    let fix = results::shape_tensor_fix(op, tensor, &target, fit);
    if !is_verified && !cx.has_findings() {
        keep_count(op, cx)?;
    }
    results::shape(op, cx, TARGET.error_if(is_verified), 0, target).or_fix(fix);
    Some(())
}

fn get_size(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let operand = op.operands.first()?;
    let axis = lists::axis(op, cx, AXIS.of(op), "dimension", operand)?;
    cx.result_shape(SIZE_TYPE.of(op), 0, Shape::new());
    contents::set(op, cx, || Some(vec![operand.dim(axis)]))
}

fn set_size(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [operand, size] = op.operands.first_chunk()?;
    cx.require_rank(SIZE_TYPE.of(op), size, 0)?;
    let axis = lists::axis(op, cx, AXIS.of(op), "dimension", operand)?;
    let mut greatest = bounds::greatest(&operand.ty)?;
    let mut shape: Shape = operand.shape()?.iter().map(|size| size.named(operand)).collect();
    shape[axis] = size.int().named(size);
    let is_unchanged = shape[axis].same(&greatest[axis]) == Some(true) && size.constant().is_some();
    for other in (0..shape.len()).filter(|other| shape[*other].value().is_some() && (*other != axis || is_unchanged)) {
        greatest[other] = Dim::UNKNOWN;
    }
    results::at_most(op, cx, RESIZED, 0, &greatest)?;
    results::baseline(op, cx, RESIZED, 0, operand.element());
    if !is_unchanged {
        results::shape(op, cx, RESIZED.warning(), 0, shape.clone());
        shape[axis] = Dim::UNKNOWN;
    }
    results::shape(op, cx, RESIZED, 0, shape);
    Some(())
}
