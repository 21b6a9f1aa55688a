//! Ops on data that has one scale for each block of its last axis.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value, codes};

use super::elements::{self, Domain};
use super::lists::List;
use super::reshape::NEW_SHAPE;
use super::{NHWC, convolution, has_ranked_result, ranks};
use crate::shared::reshape::resolve;

rules::constraints! {
    /// The last axis of the data is whole blocks, and the scales have the shape of the data with one entry a block.
    BLOCKS = "tosa.block_scaled/blocks", Error;
    /// The operands of a product have the same channels, and the second has the batch of the first or 1.
    SIZES = "tosa.block_scaled/sizes", Error;
    /// A cast keeps the shape of the data, and a reshape gives the new one. A product has the rows of both operands.
    RESULT_SHAPE = "tosa.block_scaled/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["cast_to_block_scaled"], cast_to);
    dialect.rule(&["cast_from_block_scaled"], cast_from);
    dialect.rule(&["matmul_t_block_scaled"], product);
    dialect.rule(&["conv2d_block_scaled"], convolution);
    dialect.rule(&["reshape_block_scaled"], reshape);
}

fn block_size(op: &Op<'_>) -> Option<i64> {
    op.case("block_size")?.strip_prefix("BLOCK_SIZE_")?.parse().ok()
}

/// The shape of the scales for data of this shape.
fn scale_shape(op: &Op<'_>, cx: &mut Cx<'_>, data: &Value, shape: &[Dim]) -> Option<Shape> {
    let (block, (last, leading)) = (block_size(op)?, shape.split_last()?);
    if last.modulo(block).differs(0) {
        // The verifier of a cast looks at its input alone.
        let is_verified = op.name != "tosa.cast_to_block_scaled" || op.operands.contains(data);
        let message =
            format!("the last axis of {data} has the size {last}, which is no multiple of the block size {block}");
        cx.report(BLOCKS.error_if(is_verified), data.at(), message);
        (!is_verified).then_some(())?;
    }
    let blocks = last.named(data).floor_div(Dim::from(block).named("block size"));
    Some(leading.iter().map(|size| size.named(data)).chain([blocks]).collect())
}

/// The shape of the data, with what its scales tell of it.
fn scaled_shape(op: &Op<'_>, cx: &mut Cx<'_>, data: &Value, scale: &Value, mut shape: Shape) -> Option<Shape> {
    let wanted = scale_shape(op, cx, data, &shape)?;
    cx.require_rank(BLOCKS, scale, shape.len())?;
    for (axis, (size, wanted)) in shape.iter_mut().zip(&wanted).enumerate() {
        let what = || format!("the size of {scale} on axis {axis} and the one that {data} needs");
        let known = cx.same_size(BLOCKS, &scale.dim(axis), wanted, scale.at(), what)?;
        if axis + 1 < data.rank().or(scale.rank()).unwrap_or(0) {
            *size = size.best(&known);
        }
    }
    Some(shape)
}

fn cast_to(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::require_domain(op, cx, input, Domain::Floats);
    let (data, scale) = (op.results.first()?, op.results.get(1)?);
    let Some(shape) = input.shape() else { return scaled_shape(op, cx, data, scale, data.shape()?).map(drop) };
    let scales = scale_shape(op, cx, input, &shape)?;
    cx.result_shape(RESULT_SHAPE, 0, shape.iter().map(|size| size.named(input)));
    // The verifier holds the scales against the data that it declares as a result.
    let unverified = (0..shape.len()).filter(|axis| data.dim(*axis).is_unknown());
    cx.result_shape(RESULT_SHAPE.error_if(data.rank().is_some()), 1, scales).unverified_axes(unverified);
    let declared = data.ty.shape().filter(|_| !input.ty.has_static_shape() && !input.ty.shape_clashes(&data.ty))?;
    let only_declared =
        declared.iter().zip(&shape).map(|(own, size)| if size.value().is_some() { Dim::UNKNOWN } else { own.clone() });
    scale.rank().filter(|rank| *rank == shape.len())?;
    scaled_shape(op, cx, data, scale, only_declared.collect()).map(drop)
}

fn cast_from(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [data, scale] = op.operands.first_chunk()?;
    elements::require_domain(op, cx, op.result()?, Domain::Floats);
    let shape = scaled_shape(op, cx, data, scale, data.shape()?)?;
    let unverified = (0..shape.len()).filter(|axis| data.dim(*axis).is_unknown());
    cx.result_shape(RESULT_SHAPE, 0, shape.iter().map(|size| size.named(data))).unverified_axes(unverified);
    Some(())
}

fn product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [a, a_scale, b, b_scale] = op.operands.first_chunk()?;
    ranks::require(cx, 3, &op.operands)?;
    elements::require_alike(cx, true, a, b)?;
    elements::require_domain(op, cx, op.result()?, Domain::Floats);
    let channels = cx.same_size(SIZES, &a.dim(2), &b.dim(2), b.at(), || format!("the channels of {a} and {b}"))?;
    let [left, right] = [(a, a_scale), (b, b_scale)].map(|(data, scale)| {
        scaled_shape(op, cx, data, scale, Shape::from_iter([data.dim(0), data.dim(1), channels.clone()]))
    });
    let (left, right) = (left?, right?);
    let mut batch = left[0].named(a);
    if right[0].differs(1) {
        batch =
            cx.same_size(SIZES, &batch, &right[0].named(b), b.at(), || format!("unless {b} has 1, the batch sizes"))?;
    }
    cx.result_shape(RESULT_SHAPE, 0, [batch, left[1].named(a), right[1].named(b)])
        .axis_names(&["N", "H", "W"])
        .unverified_axes(left[0].is_unknown().then_some(0));
    Some(())
}

fn convolution(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let tensors @ [input, input_scale, weight, weight_scale] = op.operands.first_chunk()?;
    ranks::require(cx, 4, tensors)?;
    elements::require_alike(cx, true, input, weight)?;
    elements::keep(op, cx, true, op.operand("bias")?);
    cx.same_size(SIZES, &input.dim(3), &weight.dim(3), weight.at(), || {
        format!("the channels of {input} and {weight}")
    })?;
    let [_, weights] = [(input, input_scale), (weight, weight_scale)]
        .map(|(data, scale)| scaled_shape(op, cx, data, scale, (0..4).map(|axis| data.dim(axis)).collect()));
    let weights = weights.filter(|_| !cx.has_findings())?;
    let sizes = convolution::slide(op, cx, NHWC, |axis| weights[axis].clone())?;
    convolution::result(op, cx, NHWC, sizes, weights[0].named("filters"))
}

/// Checks a list that is one tensor, or data and its scales, with a result for each.
pub(super) fn tensor_list<'v>(op: &Op<'_>, cx: &mut Cx<'_>, list: &'v [Value]) -> Option<&'v [Value]> {
    let wanted = if block_size(op).is_some_and(|size| size != 1) { 2 } else { 1 };
    cx.require(codes::COUNT, list.len() == wanted && op.results.len() == wanted, op.span, || {
        let what = if wanted == 2 { "data and scales" } else { "one tensor" };
        format!("with this block size, {} takes and gives {what}", op.name)
    })?;
    if let [data, scale] = list
        && let Some(shape) = data.shape().filter(|shape| !shape.is_empty())
    {
        scaled_shape(op, cx, data, scale, shape)?;
    }
    Some(list)
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (list, target) = (tensor_list(op, cx, op.operands_of("input"))?, List::named(op, "new_value_shape")?);
    for (index, value) in list.iter().enumerate() {
        cx.result_element(elements::RESULT_ELEMENT, index, value.element());
    }
    let input = list.first()?.shape();
    let is_verified = input.is_some() && target.is_constant() && has_ranked_result(op);
    // The verifier holds each number in the result against its entry, even one of -1.
    let sizes = op.result()?.ty.sizes().unwrap_or_default();
    let clash = target.values.iter().zip(sizes).position(|(entry, size)| entry.differs(*size));
    let given: Dim = target.values.iter().filter(|size| size.exceeds(0)).product();
    let is_counted = target.values.iter().all(|size| size.exceeds(0)) || given.exceeds(list.first()?.element_count());
    let is_rejected = is_verified && (is_counted || clash.is_some() || sizes.len() != target.values.len());
    let shape = resolve(cx, NEW_SHAPE.error_if(is_rejected), input.as_deref(), &target.values, target.at)?;
    if let Some(axis) = clash.filter(|axis| target.values[*axis].is(-1)) {
        let message = format!("the new shape has -1 on axis {axis}, so the result must have `?` there");
        return cx.fail(RESULT_SHAPE.error_if(is_verified), op.result()?.at(), message);
    }
    // So no fix may write a number there.
    let size = |(size, entry): (Dim, &Dim)| if entry.is(-1) { Dim::UNKNOWN } else { size };
    let shape: Shape = shape.into_iter().zip(&target.values).map(size).collect();
    cx.result_shape(RESULT_SHAPE.error_if(is_verified), 0, &shape);
    let scales = scale_shape(op, cx, op.result().filter(|_| list.len() == 2 && input.is_some())?, &shape)?;
    cx.result_shape(RESULT_SHAPE.error_if(is_verified), 1, scales);
    Some(())
}
