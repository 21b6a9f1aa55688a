//! `tosa.slice`

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements;
use super::lists::List;
use super::releases::is_current;
use crate::shared::slice::require_within;
use crate::shared::{refit, reverse};

rules::constraints! {
    /// `start` and `size` have an entry for each axis of the input.
    LENGTH = "tosa.slice/length", Error;
    /// The slice is not empty and lies within the input. A size of -1 takes the rest of its axis.
    BOUNDS = "tosa.slice/bounds", Warning;
    /// The result has the sizes of the slice.
    RESULT_SHAPE = "tosa.slice/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["slice"], slice);
    dialect.refit(&["slice"], |op, refit| {
        let (starts, sizes) = (List::of(op, 1, "start")?, List::of(op, 2, "size")?);
        let kept_whole = refit::whole_axes(refit, op.operands.first()?, &starts.numbers()?, &sizes.numbers()?);
        sizes.refit(op, refit, kept_whole);
        Some(())
    });
}

fn slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, is_current) = (op.operands.first()?, is_current(cx));
    elements::pass_on(op, cx, input);
    let (starts, sizes) = (List::of(op, 1, "start")?, List::of(op, 2, "size")?);
    let (rank, is_ranked) = (input.rank().unwrap_or(sizes.values.len()), input.rank().is_some());
    starts.require_rank(cx, LENGTH.error_if(is_ranked), rank)?;
    sizes.require_rank(cx, LENGTH, rank)?;
    let fix = || sizes.change(op, "the size", || reverse::slice_sizes(op, input, &starts.values, &sizes.values));
    let size = |axis| length(cx, input, axis, &starts, &sizes);
    let shape = (0..rank).map(size).collect::<Option<Shape>>().unwrap_or_else(|| {
        cx.offer(fix());
        Shape::from_elem(Dim::UNKNOWN, rank)
    });
    cx.result_shape(RESULT_SHAPE.error_if(is_current && is_ranked), 0, shape).unverified_axes(0..rank).or_fix(fix());
    let axis = starts.values.iter().position(|start| start.is(-1)).filter(|_| !cx.has_findings())?;
    starts.fail(cx, BOUNDS, format!("the slice of axis {axis} starts at -1, but TOSA does not count from the end"))
}

fn length(cx: &mut Cx<'_>, input: &Value, axis: usize, starts: &List<'_>, sizes: &List<'_>) -> Option<Dim> {
    let (whole, size) = (input.dim(axis), sizes.values.get(axis)?);
    // Shape inference takes -1 for a number that is not known.
    let start = starts.values.get(axis).filter(|start| !start.is(-1)).cloned().unwrap_or_default();
    if size.is(0) || size.is_below(-1) {
        return sizes.fail(
            cx,
            BOUNDS,
            format!("the size of the slice of axis {axis} is {size}, but must be positive or -1"),
        );
    }
    let (least, length) = match size {
        _ if size.is(-1) => (Dim::from(1), whole.named("input") - start.named("start")),
        _ if size.at_least(0) => (size.clone(), size.named("size")),
        _ => (Dim::from(1), Dim::UNKNOWN),
    };
    let at = if start.is_below(0) || start.at_least(&whole) { starts.at } else { sizes.at };
    require_within(cx, BOUNDS, axis, &whole, [&start, &least, &1.into()], at)?;
    Some(length)
}
