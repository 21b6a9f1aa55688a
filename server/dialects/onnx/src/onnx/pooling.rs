use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::attributes::length;
use super::operands::{given, image_result, keeps_element, optional_result};
use super::sliding::{Sliding, list};
use super::{OPERAND_SHAPE, UNSUPPORTED, WINDOW};
use crate::shared::operands::{ANY_RANK, rank_within, require_shape, unknown_sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["AveragePool", "LpPool", "MaxPool", "MaxPoolSingleOut"], pool);
    dialect.rule(&["GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool"], global_pool);
    dialect.rule(&["MaxUnpool"], unpool);
}

/// The window that `kernel_shape` describes, and the spatial sizes of the input.
pub fn read_pool(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, is_verified: bool) -> Option<(Sliding, Shape)> {
    let (constraint, at) = (WINDOW.error_if(is_verified), op.attr_span("kernel_shape"));
    let count = length(op, "kernel_shape")?;
    cx.require(constraint, count > 0, at, || "`kernel_shape` needs a size for each spatial axis".to_owned())?;
    rank_within(cx, OPERAND_SHAPE.error_if(is_verified), input, 3..=ANY_RANK)?;
    let count = input.rank().map_or(count, |rank| rank - 2);
    let kernel: Shape = list(op, cx, constraint, "kernel_shape", count, 1)?.into_iter().map(Dim::from).collect();
    Some((Sliding::read(op, cx, constraint, &kernel)?, (0..count).map(|axis| input.dim(axis + 2)).collect()))
}

fn batch_and_channels(input: &Value) -> Shape {
    Shape::from_iter([input.dim(0).named("batch"), input.dim(1).named("channels")])
}

fn pool(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    let is_single_out = op.name == "onnx.MaxPoolSingleOut";
    cx.require(UNSUPPORTED, !(is_single_out && op.flag("storage_order")), op.attr_span("storage_order"), || {
        "onnx-mlir has no column-major `storage_order`".to_owned()
    })?;
    keeps_element(op, cx, [input]);
    let (sliding, spatial) = read_pool(op, cx, input, is_single_out || op.name == "onnx.AveragePool")?;
    let mut shape = batch_and_channels(input);
    let is_rest_right = op.result().is_some_and(|result| (0..2).all(|axis| !result.dim(axis).differs(&shape[axis])));
    shape.extend(sliding.output(op, cx, &spatial)?);
    image_result(cx, &shape).or_fix(sliding.padding_fix(op, &spatial).filter(|_| is_rest_right));
    optional_result(op, cx, 1, Some(&shape), Some(&Type::int(64)));
    Some(())
}

fn global_pool(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    keeps_element(op, cx, [input]);
    rank_within(cx, OPERAND_SHAPE.warning(), input, 2..=ANY_RANK)?;
    let mut shape = batch_and_channels(input);
    shape.resize(input.rank()?, Dim::from(1).named("pooled"));
    image_result(cx, &shape);
    Some(())
}

fn unpool(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    keeps_element(op, cx, [input]);
    let (sliding, spatial) = read_pool(op, cx, input, false)?;
    cx.same_shape(OPERAND_SHAPE.warning(), [input, op.operand("I")?]);
    let mut shape = batch_and_channels(input);
    let rank = spatial.len() + 2;
    match given(op, "output_shape") {
        Some(sizes) => {
            require_shape(cx, OPERAND_SHAPE.warning(), Some(sizes), &[Dim::from(rank as i64).named("rank")])?;
            shape = sizes.ints().map_or_else(|| unknown_sizes(rank), Shape::from);
        }
        None => shape.extend(sliding.windows.iter().zip(&spatial).map(|(window, input)| {
            window.spread(input) - window.padding.0.named("before") - window.padding.1.named("after")
        })),
    }
    image_result(cx, &shape);
    Some(())
}
