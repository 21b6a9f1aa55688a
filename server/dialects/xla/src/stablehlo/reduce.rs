//! Reductions over whole axes and over windows.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::codes::numbered;
use super::lists::List;
use super::reducer::{self, Start};
use super::windows::Windows;
use super::{elements, results, types};
use crate::shared::axes;

numbered! {
    /// The inputs have one shape.
    INPUT_SHAPES = ["reduce/c1", "reduce_window/c2"], Error;
    /// There are as many initial values and results as inputs, and at least one.
    INPUT_COUNT = ["reduce/c3", "reduce_window/c1"], Error;
    /// `dimensions` names axes of the inputs.
    AXIS_RANGE = "reduce/c4", Error;
    /// `dimensions` names no axis twice.
    AXES_UNIQUE = "reduce/c5", Error;
    /// The results have the shape of the inputs without the reduced axes.
    REDUCED_SHAPE = "reduce/c7", Error;
    /// The results have the element types that the region returns.
    ELEMENT = ["reduce/c8", "reduce_window/c16", "select_and_scatter/c12"], Error;
    /// The window has a size for each axis of the input.
    WINDOW_RANK = ["reduce_window/c4", "select_and_scatter/c4"], Error;
    /// The sizes of the window are positive.
    WINDOW_SIZES = ["reduce_window/c5", "select_and_scatter/c5"], Error;
    /// The results have one shape.
    RESULT_SHAPES = "reduce_window/c14", Error;
    /// The result has an element for each place of the window on the dilated and padded input.
    POOLED_SHAPE = "reduce_window/c15", Error;
    /// The source has the element type of the operand.
    SOURCE_ELEMENT = "select_and_scatter/c1", Error;
    /// The source has an element for each place of the window on the padded operand.
    SOURCE_SHAPE = "select_and_scatter/c2", Error;
    /// The first region takes two scalars of the operand's element type, and returns `tensor<i1>`.
    SELECT = "select_and_scatter/c9", Error;
    /// The result has the shape of the operand.
    SCATTERED_SHAPE = "select_and_scatter/c11", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    reducer::install(dialect);
    dialect.rule(&["reduce"], reduce);
    dialect.rule(&["reduce_window"], reduce_window);
    dialect.rule(&["select_and_scatter"], select_and_scatter);
}

fn inputs<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o [Value]> {
    let inputs = op.operands_of("inputs");
    cx.require(INPUT_COUNT.of(op), !inputs.is_empty(), op.span, || "there is nothing to reduce".to_owned())?;
    results::require_count(op, cx, INPUT_COUNT.of(op), inputs.len())?;
    types::require_shape_of_first(cx, INPUT_SHAPES.of(op), inputs).map(|()| inputs)
}

fn claim_elements(op: &Op<'_>, cx: &mut Cx<'_>, inputs: &[Value], sizes: &[Dim]) -> Option<()> {
    let accumulators = reducer::accumulators(op, cx, 0, inputs, Start::Values(op.operands_of("init_values"), sizes))?;
    for (index, element) in accumulators.iter().enumerate() {
        results::baseline(op, cx, ELEMENT.of(op), index, element);
    }
    Some(())
}

fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, dims) = (inputs(op, cx)?, List::of(op, "dimensions")?);
    let reduced = dims.axes(cx, AXIS_RANGE, inputs[0].rank()?)?;
    dims.require_unique(cx, AXES_UNIQUE)?;
    let kept = |shape: &[Dim]| axes::reduce(shape, &reduced, false);
    claim_elements(op, cx, inputs, &kept(&inputs[0].shape()?))?;
    (0..inputs.len()).try_for_each(|index| results::derived(op, cx, REDUCED_SHAPE, index, &inputs[0], kept).map(drop))
}

fn window(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) -> Option<(Shape, Windows)> {
    let sizes = List::of(op, "window_dimensions")?;
    sizes.require_one_per_axis(cx, WINDOW_RANK.of(op), input)?;
    sizes.require_at_least(cx, WINDOW_SIZES.of(op), 1)?;
    let kernel: Shape = sizes.values.into_iter().map(Dim::from).collect();
    Windows::of(op, cx, &kernel).map(|windows| (kernel, windows))
}

fn reduce_window(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let inputs = inputs(op, cx)?;
    let (kernel, windows) = window(op, cx, &inputs[0])?;
    claim_elements(op, cx, inputs, &kernel)?;
    inputs.iter().enumerate().try_for_each(|(index, input)| {
        let constraint = if index == 0 { POOLED_SHAPE } else { RESULT_SHAPES };
        let fix = op.results[index]
            .ty
            .sizes()
            .filter(|_| inputs.len() == 1)
            .and_then(|wanted| windows.padding_fix(op, &input.shape()?, wanted));
        results::derived(op, cx, constraint, index, input, |shape| windows.over(shape))?.or_fix(fix);
        Some(())
    })
}

fn select_and_scatter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [operand, source, initial] = op.operands.first_chunk()?;
    if elements::differ_beyond_precision(operand.element(), source.element()) {
        return cx.same_element(SOURCE_ELEMENT, [operand, source]);
    }
    let places = window(op, cx, operand)?.1.over(&operand.shape()?);
    cx.require_rank(SOURCE_SHAPE, source, places.len())?;
    for (axis, count) in places.iter().enumerate() {
        cx.same_size(SOURCE_SHAPE, count, &source.dim(axis), source.at(), || {
            format!("the places of the window on axis {axis} and the size of {source}")
        })?;
    }
    if let Some(select) = op.region(0) {
        let clash = |a: &ir::Type, b: &ir::Type| {
            a.shape_clashes(b) || elements::differ_beyond_precision(a.element(), b.element())
        };
        types::require_arguments(cx, SELECT, select, &vec![types::scalar(operand.element()); 2], clash)?;
        types::require_predicate(cx, SELECT, select)?;
    }
    let start = Start::Values(std::slice::from_ref(initial), &[]);
    let accumulators = reducer::accumulators(op, cx, 1, std::slice::from_ref(source), start)?;
    results::baseline(op, cx, ELEMENT.of(op), 0, accumulators.first()?);
    results::shape_of(op, cx, SCATTERED_SHAPE, 0, operand)
}
