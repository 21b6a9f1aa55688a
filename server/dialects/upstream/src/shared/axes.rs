//! Ops that pick, reorder, join or drop axes.

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::{Constraint, Cx, Span, Value};

/// An axis in `0..rank`. `what` names the attribute or operand that gives it.
pub fn axis(cx: &mut Cx<'_>, constraint: Constraint, axis: i64, rank: usize, at: Span, what: &str) -> Option<usize> {
    let index = usize::try_from(axis).ok().filter(|index| *index < rank);
    index.or_else(|| {
        cx.fail(constraint, at, format!("{what} is {axis}, but rank {rank} has {}", range_of_axes(0, rank)))
    })
}

/// An axis in `-rank..rank`, where a negative one counts from the end.
pub fn wrapped_axis(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    axis: i64,
    rank: usize,
    at: Span,
    what: &str,
) -> Option<usize> {
    let index = usize::try_from(if axis < 0 { axis + rank as i64 } else { axis }).ok().filter(|index| *index < rank);
    index.or_else(|| {
        cx.fail(
            constraint,
            at,
            format!("{what} is {axis}, but rank {rank} has {}", range_of_axes(-(rank as i64), rank)),
        )
    })
}

fn range_of_axes(first: i64, rank: usize) -> String {
    if rank == 0 { "no axes".to_owned() } else { format!("the axes {first} to {}", rank - 1) }
}

/// Axes in `0..rank`, none twice.
pub fn distinct(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    axes: &[i64],
    rank: usize,
    at: Span,
    what: &str,
) -> Option<Vec<usize>> {
    if let Some(outside) = axes.iter().find(|axis| !(0..rank as i64).contains(axis)) {
        return cx.fail(
            constraint,
            at,
            format!("{what} has {outside}, but rank {rank} has {}", range_of_axes(0, rank)),
        );
    }
    if let Some((_, twice)) = axes.iter().enumerate().find(|(position, axis)| axes[..*position].contains(axis)) {
        return cx.fail(constraint, at, format!("{what} has axis {twice} twice"));
    }
    Some(axes.iter().map(|&axis| axis as usize).collect())
}

/// The shape whose axis `i` is axis `order[i]` of `shape`.
pub fn permute(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    shape: &[Dim],
    order: &[i64],
    at: Span,
    what: &str,
) -> Option<Shape> {
    cx.require(constraint, order.len() == shape.len(), at, || {
        format!("{what} has {}, but the input has rank {}", rules::counted(order.len(), "entry"), shape.len())
    })?;
    let order = distinct(cx, constraint, order, shape.len(), at, what)?;
    Some(order.into_iter().map(|axis| shape[axis].named(format_args!("input axis {axis}"))).collect())
}

/// The shape with these axes of size 1, or without them.
pub fn reduce(shape: &[Dim], axes: &[usize], keeps_axes: bool) -> Shape {
    let size = |(axis, size): (usize, &Dim)| match axes.contains(&axis) {
        true => keeps_axes.then(|| Dim::from(1).named("reduced")),
        false => Some(size.named("input")),
    };
    shape.iter().enumerate().filter_map(size).collect()
}

/// The shape of values joined along an axis, which is below their rank. They agree in rank and on the other axes.
pub fn concat(cx: &mut Cx<'_>, constraint: Constraint, values: &[Value], axis: usize) -> Option<Shape> {
    let (first, mut shape) = values.iter().find_map(|value| Some((value, value.shape()?)))?;
    for (value, other) in values.iter().filter_map(|value| Some((value, value.shape()?))) {
        cx.require(constraint, other.len() == shape.len(), value.at(), || {
            format!("{first} and {value} must have one rank, but have {} and {}", shape.len(), other.len())
        })?;
        for index in (0..shape.len()).filter(|index| *index != axis).collect_vec() {
            let what = || format!("the sizes of {first} and {value} on axis {index}");
            shape[index] = cx.same_size(constraint, &shape[index], &other[index], value.at(), what)?;
        }
    }
    *shape.get_mut(axis)? = values.iter().map(|value| value.dim(axis).named(value)).sum();
    Some(shape)
}

/// Demands that the sizes of the parts add up to that of the axis.
pub fn require_parts(cx: &mut Cx<'_>, constraint: Constraint, parts: &[Dim], whole: &Dim, at: Span) -> Option<()> {
    if let Some(negative) = parts.iter().find(|part| part.is_below(0)) {
        return cx.fail(constraint, at, format!("a part has the size {negative}, which is negative"));
    }
    let holds = cx.unify(&parts.iter().sum(), whole);
    cx.require(constraint, holds, at, || {
        format!("the parts add up to {}, but the axis has {whole} elements", parts.iter().sum::<Dim>().explained())
    })
}

/// Axes in `-rank..rank`, none twice.
pub fn distinct_wrapped(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    list: &[i64],
    rank: usize,
    at: Span,
) -> Option<Vec<usize>> {
    let wrap = |&axis: &i64| Some(wrapped_axis(cx, constraint, axis, rank, at, "an axis")? as i64);
    let wrapped: Vec<_> = list.iter().map(wrap).collect::<Option<_>>()?;
    distinct(cx, constraint, &wrapped, rank, at, "the list")
}

/// The shape without these axes, which have the size 1.
pub fn squeeze(cx: &mut Cx<'_>, constraint: Constraint, input: &Value, axes: &[usize], at: Span) -> Option<Shape> {
    if let Some(&axis) = axes.iter().find(|axis| !cx.unify(&input.dim(**axis), &1.into())) {
        let message = format!("axis {axis} of {input} is {}, and only a size of 1 can be squeezed", input.dim(axis));
        return cx.fail(constraint, at, message);
    }
    Some(reduce(&input.shape()?, axes, false))
}

/// The shape with a size of 1 at each of these distinct axes, which are counted in the result.
pub fn unsqueeze(mut shape: Shape, axes: Vec<usize>) -> Shape {
    axes.into_iter().sorted().for_each(|axis| shape.insert(axis, Dim::from(1).named("new axis")));
    shape
}
