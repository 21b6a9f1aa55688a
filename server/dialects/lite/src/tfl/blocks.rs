//! Ops that move blocks between the spatial axes and the batch or the channels, or spread elements apart.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::{OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE};
use crate::kernels::codes::SAME_ELEMENT;
use crate::kernels::{NHWC, elements, per_axis};
use crate::shared::operands::{naturals, require_shape, sizes, unknown_sizes};
use crate::shared::window::{dilated, padded};

rules::constraints! {
    /// A size that is cut into blocks is a multiple of the block's.
    BLOCKS = "tfl/blocks", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["space_to_depth"], space_to_depth);
    dialect.rule(&["depth_to_space"], depth_to_space);
    dialect.rule(&["space_to_batch_nd"], space_to_batch);
    dialect.rule(&["batch_to_space_nd"], batch_to_space);
    dialect.rule(&["dilate"], dilate);
}

fn divide(cx: &mut Cx<'_>, input: &Value, axis: usize, size: &Dim, block: &Dim) -> Option<Dim> {
    cx.require(BLOCKS, !size.modulo(block).differs(0), input.at(), || {
        format!("on axis {axis} of {input}, {} is no multiple of {}", size.explained(), block.explained())
    })?;
    Some(size.floor_div(block))
}

fn image_and_block(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<([Dim; 4], Dim)> {
    let input = op.operands.first()?;
    elements::keep(op, cx, input);
    let image = sizes(cx, OPERAND_SHAPE, input)?.map(|size| size.named("input"));
    Some((image, Dim::from(op.int("block_size")?).named("block_size")))
}

fn space_to_depth(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, ([batch, height, width, channels], block)) = (op.operands.first()?, image_and_block(op, cx)?);
    let (height, width) = (divide(cx, input, 1, &height, &block)?, divide(cx, input, 2, &width, &block)?);
    cx.result_shape(RESULT_SHAPE, 0, [batch, height, width, &channels * &(&block * &block)]).axis_names(NHWC);
    Some(())
}

fn depth_to_space(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, ([batch, height, width, channels], block)) = (op.operands.first()?, image_and_block(op, cx)?);
    let channels = divide(cx, input, 3, &channels, &(&block * &block))?;
    cx.result_shape(RESULT_SHAPE, 0, [batch, &height * &block, &width * &block, channels]).axis_names(NHWC);
    Some(())
}

/// For each spatial axis, the size of a block, and for each a pair of amounts to pad or to crop.
fn blocks_and_amounts(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<(Shape, Shape)> {
    let [input, block_shape, table] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let spatial = input.rank()?.checked_sub(2)?;
    let rows = Dim::from(spatial as i64).named("spatial axes");
    require_shape(cx, OPERAND_SHAPE, Some(block_shape), std::slice::from_ref(&rows))?;
    require_shape(cx, OPERAND_SHAPE, Some(table), &[rows, 2.into()])?;
    let mut contents = |list: &Value, count: usize| match list.ints() {
        Some(_) => naturals(cx, OPERAND_VALUE, list),
        None => Some(unknown_sizes(count)),
    };
    Some((contents(block_shape, spatial)?, contents(table, 2 * spatial)?))
}

fn space_to_batch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, (blocks, amounts)) = (op.operands.first()?, blocks_and_amounts(op, cx)?);
    let mut shape = Shape::from_iter([input.dim(0).named("input") * blocks.iter().product::<Dim>()]);
    for (axis, block, pair) in itertools::izip!(1.., &blocks, amounts.chunks_exact(2)) {
        shape.push(divide(cx, input, axis, &padded(&input.dim(axis), &pair[0], &pair[1]), block)?);
    }
    shape.push(input.dim(shape.len()).named("input"));
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn batch_to_space(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, (blocks, crops)) = (op.operands.first()?, blocks_and_amounts(op, cx)?);
    let mut shape = Shape::from_iter([divide(cx, input, 0, &input.dim(0), &blocks.iter().product::<Dim>())?]);
    for (axis, block, pair) in itertools::izip!(1.., &blocks, crops.chunks_exact(2)) {
        shape.push(&input.dim(axis).named("input") * block - &pair[0] - &pair[1]);
    }
    shape.push(input.dim(shape.len()).named("input"));
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn dilate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, list, filler] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    elements::agree(op, cx, SAME_ELEMENT.tfl, [input, filler])?;
    let factors = per_axis(cx, OPERAND_SHAPE, list, input)?;
    let size =
        |(axis, factor): (usize, &Dim)| factor.value().map(|by| dilated(&input.dim(axis), by)).unwrap_or_default();
    cx.result_shape(RESULT_SHAPE, 0, factors.iter().enumerate().map(size));
    Some(())
}
