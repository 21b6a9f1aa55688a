//! Claims on results that respect bounds and quantization.

use ir::{Dim, Shape, Type};
use ods::Trait;
use rules::{Claim, Constraint, Cx, Fix, Op, Value, counted};

use super::{bounds, elements};

pub fn require_count(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, count: usize) -> Option<()> {
    cx.require(constraint, op.results.len() == count, op.span, || {
        format!("the op gives {}, not {}", counted(count, "result"), op.results.len())
    })
}

/// The verifier looks at the bounds of a result only where the op infers its types.
fn for_bounds(op: &Op<'_>, constraint: Constraint) -> Constraint {
    if op.has_trait(Trait::InferTypeOpInterface) { constraint } else { constraint.warning() }
}

pub fn shape<'c>(
    op: &Op<'_>,
    cx: &'c mut Cx<'_>,
    constraint: Constraint,
    index: usize,
    mut shape: Shape,
) -> &'c mut Claim {
    if let Some((result, bounds)) = op.results.get(index).and_then(|result| Some((result, bounds::of(&result.ty)?))) {
        bounds::require_within(cx, for_bounds(op, constraint), &shape, result);
        let has_rank = bounds.len() == shape.len();
        // No type has both a number and a bound on one axis.
        let both = shape.iter_mut().zip(bounds).filter(|(size, bound)| size.value().is_some() && bound.is_some());
        both.filter(|_| has_rank).for_each(|(size, _)| *size = Dim::UNKNOWN);
    }
    cx.result_shape(constraint, index, shape)
}

/// Demands that the static sizes of a result not exceed what the bounds of the operands leave room for.
pub fn at_most(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, index: usize, greatest: &[Dim]) -> Option<()> {
    let result = op.results.get(index)?;
    let Some(declared) = result.ty.shape().filter(|shape| shape.len() == greatest.len()) else { return Some(()) };
    let Some(axis) = (0..declared.len()).find(|&axis| declared[axis].exceeds(&greatest[axis])) else { return Some(()) };
    let message = format!("axis {axis} is at most {}, not {}", greatest[axis].explained(), declared[axis]);
    cx.fail(for_bounds(op, constraint), result.at(), message)
}

/// Keeps the greatest size only of those axes whose size is not a number, and so is not checked anyway.
pub fn where_open(greatest: Shape, shape: &[Dim]) -> Shape {
    greatest
        .into_iter()
        .zip(shape)
        .map(|(most, size)| if size.value().is_some() { Dim::UNKNOWN } else { most })
        .collect()
}

/// Claims a shape that grows with that of one operand, so that `formula` serves its bounds too.
pub fn derived<'c>(
    op: &Op<'_>,
    cx: &'c mut Cx<'_>,
    constraint: Constraint,
    index: usize,
    operand: &Value,
    formula: impl Fn(&[Dim]) -> Shape,
) -> Option<&'c mut Claim> {
    let inferred = formula(&operand.shape()?);
    if bounds::of(&operand.ty).is_some() {
        at_most(op, cx, constraint, index, &where_open(formula(&bounds::greatest(&operand.ty)?), &inferred))?;
    }
    Some(shape(op, cx, constraint, index, inferred))
}

pub fn shape_of(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, index: usize, operand: &Value) -> Option<()> {
    derived(op, cx, constraint, index, operand, |shape| shape.iter().map(|size| size.named(operand)).collect())
        .map(drop)
}

/// Claims an element type, up to scales and zero points.
pub fn baseline(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, index: usize, element: &Type) {
    if op.results.get(index).is_some_and(|result| elements::baselines_differ(result.element(), element)) {
        cx.result_element(constraint, index, element);
    }
}

/// Claims the type of a value of any kind, up to dynamic sizes, scales and zero points.
pub fn like(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, index: usize, value: &Value) -> Option<()> {
    if value.rank().is_none() || op.results.get(index)?.ty.shaped().is_none() {
        cx.result_type(constraint, index, &value.ty);
        return Some(());
    }
    baseline(op, cx, constraint, index, value.element());
    shape_of(op, cx, constraint, index, value)
}

/// The sizes that a shape tensor holds, none of them negative.
pub fn sizes_in(cx: &mut Cx<'_>, constraint: Constraint, tensor: &Value) -> Option<Shape> {
    let sizes = tensor.ints()?;
    if let Some(negative) = sizes.iter().find(|size| size.is_below(0)) {
        let constraint = if tensor.constant().is_some() { constraint } else { constraint.warning() };
        return cx.fail(constraint, tensor.span, format!("{tensor} holds the negative size {negative}"));
    }
    Some(sizes.iter().map(|size| size.named(tensor)).collect())
}

/// The declared sizes of the first result where it has this rank, with `fallback` for each `?`.
pub fn declared_sizes(op: &Op<'_>, fallback: &[Dim]) -> Option<Vec<i64>> {
    let declared = op.result()?.ty.sizes().filter(|sizes| ir::is_explaining() && sizes.len() == fallback.len())?;
    declared.iter().zip(fallback).map(|(size, fallback)| size.or(fallback.value())).collect()
}

/// The fix that makes a constant shape tensor hold the declared sizes, if those `fit` the other operands.
pub fn shape_tensor_fix(op: &Op<'_>, tensor: &Value, sizes: &[Dim], fit: impl FnOnce(&[i64]) -> bool) -> Option<Fix> {
    let declared = declared_sizes(op, sizes).filter(|declared| fit(declared))?;
    Fix::constant(format!("Change {tensor} to {declared:?}"), op, tensor, declared)
}
