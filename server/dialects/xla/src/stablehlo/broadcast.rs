//! Ops that repeat a tensor along new or unit axes.

use ir::{Dim, Shape, Size, Sizes};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value};

use super::codes::numbered;
use super::lists::List;
use super::{bounds, contents, quantized, results};

numbered! {
    /// The result has the element type of the operand, but for the axis and scales of one quantized along an axis.
    ELEMENT = ["broadcast_in_dim/c1", "dynamic_broadcast_in_dim/c1"], Error;
    /// `dims` has an entry for each axis of the operand.
    AXIS_COUNT = ["broadcast_in_dim/c2", "dynamic_broadcast_in_dim/c2"], Error;
    /// `dims` names axes of the result.
    AXIS_RANGE = ["broadcast_in_dim/c3", "dynamic_broadcast_in_dim/c3"], Error;
    /// `dims` names no axis twice.
    AXES_UNIQUE = ["broadcast_in_dim/c4", "dynamic_broadcast_in_dim/c4"], Error;
    /// Each size of the operand is 1, or that of the axis which it becomes.
    SIZES = ["broadcast_in_dim/c5", "dynamic_broadcast_in_dim/c5"], Error;
    /// A quantized axis moves as `dims` says, and where it had size 1, its one scale is repeated.
    QUANTIZED_AXIS = ["broadcast_in_dim/c6", "dynamic_broadcast_in_dim/c6"], Error;
    /// The result has the sizes that the shape operand holds.
    TARGET = "dynamic_broadcast_in_dim/c7", Error;
    /// No axis is listed twice as known to expand, or known not to.
    HINTS_UNIQUE = "dynamic_broadcast_in_dim/c8", Error;
    /// The axes that are known to expand are axes of the operand.
    EXPANDING = "dynamic_broadcast_in_dim/c9", Error;
    /// The axes that are known not to expand are axes of the operand.
    NOT_EXPANDING = "dynamic_broadcast_in_dim/c10", Error;
    /// The result has `sizes`, none of them negative, and then the sizes of the operand.
    LEADING = "broadcast/shape", Error;
    /// The result is static, or has one dynamic size, which has a bound.
    STATIC_RESULT = ["broadcast_in_dim/static-result", "reshape/static-result"], Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["broadcast"], leading);
    dialect.rule(&["broadcast_in_dim"], in_dim);
    dialect.stretch(&["broadcast_in_dim"], operand_sizes);
    dialect.rule(&["dynamic_broadcast_in_dim"], dynamic_in_dim);
}

pub fn require_static_result(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    let dynamic = result.ty.sizes()?.iter().filter(|size| size.is_none()).count();
    let is_bounded = || bounds::of(&result.ty).is_some_and(|bounds| bounds.iter().flatten().count() == 1);
    cx.require(STATIC_RESULT.of(op), dynamic == 0 || dynamic == 1 && is_bounded(), result.at(), || {
        let dynamic_op = op.name.replace('.', ".dynamic_");
        format!("the result must be static or have one bounded `?`; {dynamic_op} takes sizes at run time")
    })
}

fn leading(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, sizes) = (op.operands.first()?, List::of(op, "broadcast_sizes")?);
    sizes.require_at_least(cx, LEADING, 0)?;
    let new = sizes.values.iter().map(|size| Dim::from(*size).named("sizes"));
    results::shape(op, cx, LEADING, 0, new.chain(operand.shape()?.iter().map(|size| size.named(operand))).collect());
    Some(())
}

/// For each axis of the operand, the axis of a result of this rank that it becomes.
fn placement(op: &Op<'_>, cx: &mut Cx<'_>, element: Constraint, rank: usize) -> Option<Vec<usize>> {
    let (operand, result, dims) = (op.operands.first()?, op.result()?, List::of(op, "broadcast_dimensions")?);
    dims.require_one_per_axis(cx, AXIS_COUNT.of(op), operand)?;
    dims.require_unique(cx, AXES_UNIQUE.of(op))?;
    let axes = dims.axes(cx, AXIS_RANGE.of(op), rank)?;
    if let Some((from, _)) = quantized::moved(op, cx, element, false) {
        let constraint = QUANTIZED_AXIS.of(op);
        quantized::require_axis(cx, constraint, result, dims.values[from], "where the operand's goes")?;
        let (own, repeated) = (&operand.element().quantized()?.parameters, &result.element().quantized()?.parameters);
        let is_repeated = !operand.dim(from).is(1) || repeated.iter().all(|parameter| Some(parameter) == own.first());
        cx.require(constraint, is_repeated, result.at(), || {
            format!("each scale and zero point of the result must be the one that {operand} has")
        })?;
    }
    Some(axes)
}

/// The sizes that the operand forces on the result. One that may be 1 forces none.
fn forced(operand: &Value, axes: &[usize], rank: usize) -> Shape {
    let mut shape = Shape::from_elem(Dim::UNKNOWN, rank);
    for (from, to) in axes.iter().enumerate().filter(|(from, _)| operand.dim(*from).differs(1)) {
        shape[*to] = operand.dim(from).named(format_args!("axis {from} of {operand}"));
    }
    shape
}

fn repeat_contents(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    contents::set(op, cx, || {
        let ints = contents::of(op.operands.first()?)?;
        let count = op.result()?.ty.element_count()? as usize;
        if let [only] = ints.as_slice() {
            Some(vec![only.clone(); count])
        } else {
            (op.operands[0].rank()? == 1).then_some(ints)
        }
    })
}

fn in_dim(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, result) = (op.operands.first()?, op.result()?);
    require_static_result(op, cx)?;
    let declared = result.ty.sizes()?;
    let shape = forced(operand, &placement(op, cx, ELEMENT.of(op), declared.len())?, declared.len());
    if let Some(axis) = (0..shape.len()).find(|&axis| declared[axis].is_none() && shape[axis].value().is_some()) {
        return cx.fail(SIZES.of(op), result.at(), format!("axis {axis} is {}, not ?", shape[axis].explained()));
    }
    cx.result_shape(SIZES.of(op), 0, shape);
    repeat_contents(op, cx)
}

/// An axis of size 1 fits any result.
fn operand_sizes(op: &Op<'_>, result: &[Size]) -> Option<Sizes> {
    let (own, dims) = (op.operands.first()?.ty.sizes()?, List::of(op, "broadcast_dimensions")?);
    let size = |(own, axis): (&Size, &i64)| match own {
        Some(1) => Some(*own),
        _ => result.get(usize::try_from(*axis).ok()?).copied(),
    };
    own.iter().zip(&dims.values).map(size).collect()
}

fn dynamic_in_dim(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([operand, tensor], rank) = (op.operands.first_chunk()?, op.result()?.ty.rank()?);
    let axes = placement(op, cx, ELEMENT.of(op).error_if(!quantized::is_used(op)), rank)?;
    let expanding = List::of(op, "known_expanding_dimensions")?;
    let steady = List::of(op, "known_nonexpanding_dimensions")?;
    expanding.require_apart(cx, HINTS_UNIQUE, &steady)?;
    expanding.axes(cx, EXPANDING, axes.len())?;
    steady.axes(cx, NOT_EXPANDING, axes.len())?;

    let (is_constant, forced) = (tensor.constant().is_some(), forced(operand, &axes, rank));
    let target = results::sizes_in(cx, TARGET, tensor)?;
    if target.len() == rank {
        let constraint = SIZES.of(op).error_if(is_constant && operand.ty.has_static_shape());
        forced.iter().zip(&target).enumerate().try_for_each(|(axis, (size, wanted))| {
            cx.same_size(constraint, size, wanted, tensor.span, || format!("the sizes for axis {axis}")).map(drop)
        });
    }
    let fit = |sizes: &[i64]| forced.iter().zip(sizes).all(|(forced, size)| !forced.differs(*size));
    let fix = results::shape_tensor_fix(op, tensor, &target, fit);
    results::shape(op, cx, SIZES.of(op), 0, forced);
    results::shape(op, cx, TARGET.error_if(is_constant), 0, target).or_fix(fix);
    Some(())
}
