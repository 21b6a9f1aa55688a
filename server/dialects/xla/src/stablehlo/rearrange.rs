//! Ops that reorder and join elements.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::numbered;
use super::lists::{self, List};
use super::{bounds, contents, quantized, results};
use crate::shared::axes;

numbered! {
    /// The result has the element type of the operand, but for the axis of one quantized along an axis.
    TRANSPOSED_ELEMENT = "transpose/c1", Error;
    /// `dims` names each axis of the operand once.
    PERMUTATION = "transpose/c2", Error;
    /// Axis `i` of the result is axis `dims[i]` of the operand.
    TRANSPOSED_SHAPE = "transpose/c3", Error;
    /// A quantized axis moves with the permutation.
    TRANSPOSED_QUANTIZATION = "transpose/c4", Error;
    /// The result has the type of the operand.
    REVERSED_TYPE = "reverse/c1", Error;
    /// `dims` names no axis twice.
    REVERSED_ONCE = "reverse/c2", Error;
    /// `dims` names axes of the operand.
    REVERSED_AXES = "reverse/c3", Error;
    /// The inputs have one element type.
    INPUT_ELEMENTS = "concatenate/c1", Error;
    /// The inputs have one shape, but for the axis along which they are joined.
    INPUT_SHAPES = "concatenate/c2", Error;
    /// There is at least one input.
    INPUT_COUNT = "concatenate/c3", Error;
    /// `dim` is an axis of the inputs.
    JOINED_AXIS = "concatenate/c4", Error;
    /// The result has the element type of the inputs.
    JOINED_ELEMENT = "concatenate/c5", Error;
    /// The result has the shape of the inputs, with the sum of their sizes along `dim`.
    JOINED_SHAPE = "concatenate/c6", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["transpose"], transpose);
    dialect.rule(&["reverse"], reverse);
    dialect.rule(&["concatenate"], concatenate);
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, order) = (op.operands.first()?, List::of(op, "permutation")?);
    let shape = axes::permute(cx, PERMUTATION, &operand.shape()?, &order.values, order.at, order.name)?;
    if let Some((from, _)) = quantized::moved(op, cx, TRANSPOSED_ELEMENT, true) {
        let to = order.values.iter().position(|axis| *axis == from as i64)? as i64;
        quantized::require_axis(cx, TRANSPOSED_QUANTIZATION, op.result()?, to, "where the operand's goes")?;
    }
    if bounds::of(&operand.ty).is_some() {
        let greatest = axes::permute(cx, PERMUTATION, &bounds::greatest(&operand.ty)?, &order.values, order.at, "")?;
        results::at_most(op, cx, TRANSPOSED_SHAPE, 0, &results::where_open(greatest, &shape))?;
    }
    results::shape(op, cx, TRANSPOSED_SHAPE, 0, shape);
    Some(())
}

fn reverse(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, dims) = (op.operands.first()?, List::of(op, "dimensions")?);
    dims.require_unique(cx, REVERSED_ONCE)?;
    dims.axes(cx, REVERSED_AXES, operand.rank()?)?;
    cx.result_element(REVERSED_TYPE, 0, operand.element());
    results::shape_of(op, cx, REVERSED_TYPE, 0, operand)
}

fn concatenate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let inputs = op.operands.as_slice();
    let Some(first) = inputs.first() else { return cx.fail(INPUT_COUNT, op.span, "there is nothing to join") };
    cx.same_element(INPUT_ELEMENTS, inputs)?;
    let axis = lists::axis(op, cx, JOINED_AXIS, "dimension", first)?;
    let shape = axes::concat(cx, INPUT_SHAPES, inputs, axis)?;
    if inputs.iter().any(|input| bounds::of(&input.ty).is_some()) {
        let each: Vec<_> = inputs.iter().map(|input| bounds::greatest(&input.ty)).collect::<Option<_>>()?;
        let most = |index: usize| {
            let sizes = each.iter().map(|greatest| &greatest[index]);
            if index == axis { sizes.sum() } else { Dim::from(sizes.filter_map(Dim::value).min()) }
        };
        let greatest: Shape = (0..shape.len()).map(most).collect();
        let mut across = shape.clone();
        across[axis] = Dim::UNKNOWN;
        inputs.iter().try_for_each(|input| bounds::require_within(cx, INPUT_SHAPES, &across, input))?;
        results::at_most(op, cx, JOINED_SHAPE, 0, &results::where_open(greatest, &shape))?;
    }
    cx.result_element(JOINED_ELEMENT, 0, first.element());
    results::shape(op, cx, JOINED_SHAPE, 0, shape);
    contents::set(op, cx, || {
        Some(inputs.iter().map(contents::of).collect::<Option<Vec<_>>>().filter(|_| axis == 0)?.concat())
    })
}
