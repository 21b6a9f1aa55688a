//! Ops that run a region on single elements.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::numbered;
use super::lists::List;
use super::{results, types};
use crate::shared::axes;

numbered! {
    /// There is at least one input.
    INPUT_COUNT = ["sort/c1", "map/c2"], Error;
    /// There is a result for each input, of its element type.
    SORTED_TYPES = "sort/c2", Error;
    /// Inputs and results have one shape.
    SHAPES = ["sort/c3", "map/c1"], Error;
    /// `dimension` is an axis of the inputs; a negative one counts from the end.
    SORTED_AXIS = "sort/c4", Error;
    /// The comparator takes two scalars of each input in turn, and returns `tensor<i1>`.
    COMPARATOR = "sort/c5", Error;
    /// `dimensions` lists all axes in order.
    MAPPED_AXES = "map/c3", Error;
    /// The region takes a scalar of each input, and returns a scalar of the result.
    COMPUTATION = "map/c4", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["sort"], sort);
    dialect.rule(&["map"], map);
}

fn shared_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<ir::Shape> {
    cx.require(INPUT_COUNT.of(op), !op.operands.is_empty(), op.span, || format!("{} needs an input", op.name))?;
    cx.same_shape(SHAPES.of(op), &op.operands)
}

fn sort(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let rank = shared_shape(op, cx)?.len();
    results::require_count(op, cx, SORTED_TYPES, op.operands.len())?;
    axes::wrapped_axis(cx, SORTED_AXIS, op.int("dimension")?, rank, op.attr_span("dimension"), "dimension")?;
    for (index, input) in op.operands.iter().enumerate() {
        results::baseline(op, cx, SORTED_TYPES, index, input.element());
        results::shape_of(op, cx, SHAPES.of(op), index, input)?;
    }
    let scalars: Vec<_> =
        op.operands.iter().flat_map(|input| std::iter::repeat_n(types::scalar(input.element()), 2)).collect();
    types::require_arguments(cx, COMPARATOR, op.region(0)?, &scalars, Type::differs)?;
    types::require_predicate(cx, COMPARATOR, op.region(0)?)
}

fn map(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (shape, dims) = (shared_shape(op, cx)?, List::of(op, "dimensions")?);
    let all: Vec<_> = (0..shape.len() as i64).collect();
    cx.require(MAPPED_AXES, dims.values == all, dims.at, || {
        format!("dimensions must be {all:?}, not {:?}", dims.values)
    })?;
    results::shape(op, cx, SHAPES.of(op), 0, shape.iter().map(|size| size.named("inputs")).collect());
    let scalars: Vec<_> = op.operands.iter().map(|input| types::scalar(input.element())).collect();
    // The verifier takes a vector or a buffer of rank 0 for a scalar.
    let clash = |own: &Type, scalar: &Type| match own.rank() {
        Some(0) => own.element().differs(scalar.element()),
        _ => own.differs(scalar),
    };
    types::require_arguments(cx, COMPUTATION, op.region(0)?, &scalars, clash)?;
    let returned = types::returned(cx, COMPUTATION, op.region(0)?, 1)??.first()?;
    types::require_returned_scalar(cx, COMPUTATION, returned, returned.element())?;
    results::baseline(op, cx, COMPUTATION, 0, returned.element());
    Some(())
}
