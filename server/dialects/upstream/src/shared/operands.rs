//! What many ops demand of an operand, and what the text declares of a result.

use std::ops::RangeInclusive;

use ir::{Dim, Shape, Size};
use itertools::Itertools;
use rules::{Constraint, Cx, Op, Value};

pub const ANY_RANK: usize = usize::MAX;

pub fn unknown_sizes(rank: usize) -> Shape {
    std::iter::repeat_n(Dim::UNKNOWN, rank).collect()
}

/// The sizes of a value, each labelled with its name.
pub fn named_shape(value: &Value) -> Option<Shape> {
    Some(value.shape()?.iter().map(|size| size.named(value)).collect())
}

/// Demands a rank of a value whose rank is known.
pub fn rank_within(cx: &mut Cx<'_>, constraint: Constraint, value: &Value, ranks: RangeInclusive<usize>) -> Option<()> {
    let Some(rank) = value.rank().filter(|rank| !ranks.contains(rank)) else { return Some(()) };
    let wanted = match ranks.into_inner() {
        (least, ANY_RANK) => format!("{least} or more"),
        (least, most) => (least..=most).join(" or "),
    };
    cx.fail(constraint, value.at(), format!("{value} must have rank {wanted}, not {rank}"))
}

/// The sizes of a value that must have rank `N`.
pub fn sizes<const N: usize>(cx: &mut Cx<'_>, constraint: Constraint, value: &Value) -> Option<[Dim; N]> {
    cx.require_rank(constraint, value, N)?;
    Some(std::array::from_fn(|axis| value.dim(axis)))
}

/// Demands the size of one axis, and returns the better known of the two.
pub fn require_size(cx: &mut Cx<'_>, constraint: Constraint, value: &Value, axis: usize, size: &Dim) -> Option<Dim> {
    require_named_size(cx, constraint, value, (axis, None), size)
}

/// As [`require_size`], for an axis that may have a name in the op's layout.
pub fn require_named_size(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    value: &Value,
    (axis, name): (usize, Option<&str>),
    size: &Dim,
) -> Option<Dim> {
    let own = value.dim(axis);
    if cx.unify(&own, size) {
        return Some(size.best(&own));
    }
    let message = format!("{} of {value} must be {}, not {own}", axis_label(axis, name), size.explained());
    cx.report(constraint, value.at(), message).axis = value.type_span.map(|_| axis);
    None
}

pub fn axis_label(axis: usize, name: Option<&str>) -> String {
    name.map_or_else(|| format!("axis {axis}"), |name| format!("axis {axis} ({name})"))
}

/// Demands a shape of an operand, if it is given.
pub fn require_shape(cx: &mut Cx<'_>, constraint: Constraint, value: Option<&Value>, shape: &[Dim]) -> Option<()> {
    let Some(value) = value else { return Some(()) };
    cx.require_rank(constraint, value, shape.len())?;
    shape.iter().enumerate().try_for_each(|(axis, size)| require_size(cx, constraint, value, axis, size).map(drop))
}

/// Demands that an operand, if it is given, broadcast to a shape without changing that.
pub fn require_stretches(cx: &mut Cx<'_>, constraint: Constraint, value: Option<&Value>, target: &[Dim]) -> Option<()> {
    let Some((value, shape)) = value.and_then(|value| Some((value, value.shape()?))) else { return Some(()) };
    let fits = |(own, size): (&Dim, &Dim)| !own.differs(1) || cx.unify(own, size);
    let holds = shape.len() <= target.len() && shape.iter().rev().zip(target.iter().rev()).all(fits);
    cx.require(constraint, holds, value.at(), || {
        format!(
            "{value} must broadcast to [{}], but has the shape [{}]",
            target.iter().join(", "),
            shape.iter().join(", ")
        )
    })
}

/// The sizes that the text declares for the result, where it has this rank. Only fixes ask for them.
pub fn declared_sizes<'o>(op: &'o Op<'_>, rank: usize) -> Option<&'o [Size]> {
    op.result()?.ty.sizes().filter(|sizes| ir::is_explaining() && sizes.len() == rank)
}

/// A size of the result on which implementations disagree: `usual`, unless the text declares `other`.
pub fn either(op: &Op<'_>, axis: usize, usual: Dim, other: Dim) -> Dim {
    let declared = op.result().and_then(|result| *result.ty.sizes()?.get(axis)?);
    if declared.is_some() && declared == other.value() && declared != usual.value() { other } else { usual }
}

/// The contents of an operand that holds sizes or counts.
pub fn naturals(cx: &mut Cx<'_>, constraint: Constraint, operand: &Value) -> Option<Shape> {
    let values = operand.ints()?;
    match values.iter().find(|value| value.is_below(0)) {
        Some(low) => cx.fail(constraint, operand.span, format!("{operand} holds {low}, which is negative")),
        None => Some(values.iter().map(|value| value.named(operand)).collect()),
    }
}

/// Demands that constant indices lie within the axes of `data` that they run through in turn.
pub fn require_indices(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    data: &Value,
    indices: &Value,
    axes: std::ops::Range<usize>,
) -> Option<()> {
    let values = indices.const_ints().or_else(|| Some(vec![indices.splat()?.int()?; axes.len()])).unwrap_or_default();
    for (index, axis) in values.into_iter().zip(axes.cycle()) {
        let (size, from_start) = (data.dim(axis), if index < 0 { !index } else { index });
        cx.require(constraint, !Dim::from(from_start).at_least(&size), indices.span, || {
            format!("{indices} holds the index {index}, but axis {axis} of {data} has {size} elements")
        })?;
    }
    Some(())
}

/// The shape to which operands broadcast. One of unknown rank may stretch each 1, and add leading axes up to `rank`.
pub fn broadcast_up_to(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    operands: &[Value],
    rank: Option<usize>,
) -> Option<Shape> {
    let shape = cx.broadcast(constraint, operands.iter().filter(|value| value.rank().is_some()))?;
    if operands.iter().all(|value| value.rank().is_some()) {
        return Some(shape);
    }
    operands.iter().find_map(Value::rank)?;
    let leading = rank?.saturating_sub(shape.len());
    let sizes = shape.into_iter().map(|size| if size.differs(1) { size } else { Dim::UNKNOWN });
    Some(std::iter::repeat_n(Dim::UNKNOWN, leading).chain(sizes).collect())
}
