//! Ops that move or repeat elements.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety, Value, counted};

use super::attributes::{int_within, one_of, positive};
use super::elementwise::like_first;
use super::operands::{given, image_result, keeps_element, once_ranked};
use super::{ATTRIBUTE, AXIS, BROADCAST, OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE, UNSUPPORTED};
use crate::shared::axes::{permute, wrapped_axis};
use crate::shared::contents::{Contents, fill};
use crate::shared::operands::{
    ANY_RANK, declared_sizes, named_shape, naturals, rank_within, require_shape, sizes, unknown_sizes,
};
use crate::shared::refit;
use crate::shared::reshape::same_count;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Transpose"], transpose);
    dialect.rule(&["Expand"], expand);
    dialect.refit(&["Expand"], |op, own| refit::broadcast_to(op, own, op.operands.first(), op.operands.get(1)?));
    dialect.stretch(&["Expand"], refit::broadcast_sizes);
    dialect.rule(&["Tile"], tile);
    dialect.rule(&["DepthToSpace"], depth_to_space);
    dialect.rule(&["SpaceToDepth"], space_to_depth);
    dialect.rule(&["ReverseSequence"], reverse_sequence);
    dialect.rule(&["ShapeTransform"], shape_transform);
}

/// The shape in the order of `perm`, which reverses the axes by default, and that order.
pub fn permuted(op: &Op<'_>, cx: &mut Cx<'_>, shape: &[Dim]) -> Option<(Shape, Vec<i64>)> {
    let (at, rank) = (op.attr_span("perm"), shape.len());
    let mut order = op.ints("perm").unwrap_or_else(|| (0..rank as i64).rev().collect());
    for axis in order.iter_mut().take(rank) {
        *axis =
            wrapped_axis(cx, AXIS.error_if(op.name == "onnx.Transpose"), *axis, rank, at, "an entry of `perm`")? as i64;
    }
    Some((permute(cx, AXIS.warning(), shape, &order, at, "`perm`")?, order))
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("data")?;
    keeps_element(op, cx, [input]);
    let (shape, order) = permuted(op, cx, &input.shape()?)?;
    cx.result_shape(RESULT_SHAPE, 0, &shape).or_fix(order_fix(op, input));
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |position| {
        let mut source = position.clone();
        order.iter().zip(position).for_each(|(axis, index)| source[*axis as usize] = index);
        contents.at(&source)
    })
}

/// The fix that orders the axes as the declared result has them. Axes of one size stay in their order.
fn order_fix(op: &Op<'_>, input: &Value) -> Option<Fix> {
    let (declared, written) = (declared_sizes(op, input.rank()?)?, op.written("perm")?);
    let mut order = Vec::new();
    for size in declared {
        order.push((0..declared.len()).find(|axis| !order.contains(axis) && input.dim(*axis).value() == *size)?);
    }
    let edit = (written.span, format!("{order:?}"));
    Some(Fix::edit(Safety::Suggestion, format!("Change `perm` to {order:?}"), vec![edit]))
}

fn expand(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, operand] = op.operands.as_slice() else { return None };
    cx.require_rank(OPERAND_SHAPE, operand, 1)?;
    keeps_element(op, cx, [input]);
    let target = naturals(cx, OPERAND_VALUE.warning(), operand)?;
    let shape = cx.broadcast_shapes(BROADCAST.warning(), &named_shape(input)?, &target, operand.span)?;
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |position| contents.at(&position))
}

fn tile(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, operand] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [input]);
    let shape = input.shape().or_else(|| Some(unknown_sizes(operand.ints()?.len())))?;
    let rank = Dim::from(shape.len() as i64).named(format_args!("rank of {input}"));
    require_shape(cx, OPERAND_SHAPE.warning(), Some(operand), &[rank])?;
    let repeats = naturals(cx, OPERAND_VALUE.warning(), operand).unwrap_or_else(|| unknown_sizes(shape.len()));
    cx.result_shape(
        RESULT_SHAPE,
        0,
        shape.iter().zip(repeats).map(|(size, times)| size.named("input") * times.named("repeats")),
    );
    Some(())
}

/// The sizes of the image, and that of a block.
fn image_and_block(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<([Dim; 4], Dim)> {
    let input = op.operand("input")?;
    keeps_element(op, cx, [input]);
    let image = sizes(cx, OPERAND_SHAPE, input)?.map(|size| size.named("input"));
    Some((image, Dim::from(positive(op, cx, once_ranked(op, ATTRIBUTE), "blocksize")?).named("blocksize")))
}

fn in_blocks(op: &Op<'_>, cx: &mut Cx<'_>, what: &str, size: &Dim, block: &Dim) -> Option<Dim> {
    cx.require(OPERAND_SHAPE, !size.modulo(block).differs(0), op.operand("input")?.at(), || {
        format!("{what} must be a multiple of {}, but is {size}", block.explained())
    })?;
    Some(size.floor_div(block))
}

fn depth_to_space(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([batch, channels, height, width], block) = image_and_block(op, cx)?;
    let channels = in_blocks(op, cx, "axis 1 (C)", &channels, &(&block * &block))?;
    image_result(cx, &[batch, channels, height * &block, width * &block]);
    one_of(op, cx, once_ranked(op, ATTRIBUTE), "mode", &["DCR", "CRD"]).map(drop)
}

fn space_to_depth(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([batch, channels, height, width], block) = image_and_block(op, cx)?;
    let height = in_blocks(op, cx, "axis 2 (H)", &height, &block)?;
    let width = in_blocks(op, cx, "axis 3 (W)", &width, &block)?;
    image_result(cx, &[batch, channels * &block * &block, height, width]);
    Some(())
}

fn reverse_sequence(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    like_first(op, cx);
    rank_within(cx, OPERAND_SHAPE, input, 2..=ANY_RANK)?;
    let batch_axis = int_within(op, cx, AXIS.warning(), "batch_axis", 0..=1)?;
    require_shape(cx, OPERAND_SHAPE, given(op, "sequence_lens"), &[input.dim(batch_axis as usize).named("batch")])?;
    int_within(op, cx, AXIS.warning(), "time_axis", 1 - batch_axis..=1 - batch_axis).map(drop)
}

/// The result is the least box that holds the image of the input under an affine map.
fn shape_transform(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operand("input")?, op.result()?);
    let (map, at) = (op.attr("index_map")?.as_map()?, op.attr_span("index_map"));
    cx.require(UNSUPPORTED, map.symbols == 0, at, || "onnx-mlir takes no `index_map` with symbols".to_owned())?;
    cx.require(UNSUPPORTED, input.ty.has_static_shape(), input.at(), || {
        format!("onnx-mlir needs the shape of {input} to be static")
    })?;
    keeps_element(op, cx, [input]);
    let shape = input.shape()?;
    if result.ty.has_static_shape() {
        same_count(cx, RESULT_SHAPE.error_if(true), &shape, &result.ty.shape()?, result.at())?;
    }
    cx.require(ATTRIBUTE.warning(), map.dims == shape.len(), at, || {
        format!("`index_map` takes {}, but {input} has rank {}", counted(map.dims, "index"), shape.len())
    })?;
    // The map loses no element and leaves no gap, so the last element goes to the last position.
    let last: Shape = shape.iter().map(|size| (size - 1).plain()).collect();
    let image: Shape = map.results.iter().map(|expr| (expr.evaluate(&last, &[]) + 1).plain()).collect();
    let is_dense = image.iter().product::<Dim>() == input.element_count();
    cx.result_shape(RESULT_SHAPE, 0, if is_dense { image } else { unknown_sizes(image.len()) });
    Some(())
}
