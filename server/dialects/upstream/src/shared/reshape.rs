//! Reshapes: the element count stays.

use ir::{Dim, Shape};
use rules::{Constraint, Cx, Fix, Op, Span, Value};

use super::operands::declared_sizes;

pub fn element_count(shape: &[Dim]) -> Dim {
    shape.iter().map(Dim::plain).product()
}

/// Demands that two shapes hold the same number of elements.
pub fn same_count(cx: &mut Cx<'_>, constraint: Constraint, input: &[Dim], result: &[Dim], at: Span) -> Option<()> {
    let what = || "the element counts of the input and the result".to_owned();
    cx.same_size(constraint, &element_count(input), &element_count(result), at, what).map(drop)
}

/// The shape that `target` gives, in which one -1 takes the elements that are left. `input` is `None` where it is unranked.
pub fn resolve(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    input: Option<&[Dim]>,
    target: &[Dim],
    at: Span,
) -> Option<Shape> {
    if let Some(negative) = target.iter().find(|size| size.is_below(-1)) {
        return cx.fail(constraint, at, format!("a size of the new shape is {negative}, and only -1 may be negative"));
    }
    let open: Vec<_> = (0..target.len()).filter(|&axis| target[axis].is(-1)).collect();
    cx.require(constraint, open.len() <= 1, at, || {
        format!("the new shape may have -1 once, not {} times", open.len())
    })?;
    // A number that is known only at run time may be the -1.
    let size = |size: &Dim| if size.at_least(0) || !open.is_empty() { size.named("new shape") } else { Dim::UNKNOWN };
    let mut shape: Shape = target.iter().map(size).collect();
    let count = input.map_or(Dim::UNKNOWN, element_count);
    match open.first() {
        Some(&axis) => {
            let others: Dim =
                shape.iter().enumerate().filter(|(other, _)| *other != axis).map(|(_, size)| size.plain()).product();
            cx.require(constraint, !count.modulo(&others).differs(0), at, || {
                format!(
                    "the input has {count} elements, which is no multiple of {others}, the product of the other sizes"
                )
            })?;
            shape[axis] = count.named("elements").floor_div(others.named("other sizes"));
        }
        None => input.map_or(Some(()), |input| same_count(cx, constraint, input, &shape, at))?,
    }
    Some(shape)
}

/// The entries of the new shape, with each 0 replaced by the size that it copies.
pub fn copy_sizes(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    input: &Value,
    operand: &Value,
    entries: &[Dim],
) -> Option<Shape> {
    let count = input.element_count();
    let entry = |(axis, entry): (usize, &Dim)| {
        let (own, has_axis) = (input.dim(axis), input.rank().is_none_or(|rank| axis < rank));
        if entry.is(0) {
            cx.require(constraint, has_axis, operand.span, || {
                format!("a 0 in the new shape copies axis {axis}, which {input} does not have")
            })?;
            return Some(own);
        }
        // A size that turns out to be 0 copies too. That is harmless where the input is empty then.
        let is_literal = entry.differs(0) || !has_axis || entry == &own || count.modulo(entry).is(0);
        Some(if is_literal { entry.clone() } else { Dim::UNKNOWN })
    };
    entries.iter().enumerate().map(entry).collect()
}

/// The fix that makes the declared result the new shape, with -1 for a `?`.
pub fn target_fix(op: &Op<'_>, input: &Value, operand: &Value, target: &[Dim]) -> Option<Fix> {
    let declared = declared_sizes(op, target.len()).filter(|sizes| !sizes.contains(&Some(0)))?;
    let (count, stated) = (input.element_count(), declared.iter().flatten().copied().product::<Dim>());
    let fits = match declared.iter().filter(|size| size.is_none()).count() {
        0 => count.same(&stated) == Some(true),
        open => open == 1 && count.modulo(stated).is(0),
    };
    let sizes: Vec<_> = declared.iter().map(|size| size.unwrap_or(-1)).collect();
    Fix::constant(format!("Change the new shape to {sizes:?}"), op, operand, sizes).filter(|_| fits)
}
