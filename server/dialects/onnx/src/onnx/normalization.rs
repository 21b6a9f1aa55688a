use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::attributes::{axis, data_type, distinct_axes, int_within, positive};
use super::elementwise::like_first;
use super::operands::{image_result, keeps_element, named, optional_result, require_stretches};
use super::{ATTRIBUTE, AXIS, BROADCAST, CHANNELS, ELEMENT_TYPES, OPERAND_SHAPE};
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, require_shape};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Softmax", "SoftmaxV11", "LogSoftmax", "Hardmax"], along_axis);
    dialect.rule(&["LpNormalization"], |op, cx| {
        along_axis(op, cx)?;
        int_within(op, cx, ATTRIBUTE, "p", 1..=2).map(drop)
    });
    dialect.rule(&["MeanVarianceNormalization"], |op, cx| {
        like_first(op, cx)?;
        distinct_axes(cx, &op.ints("axes")?, op.operand("X")?.rank()?, op.attr_span("axes")).map(drop)
    });
    dialect.rule(&["LRN"], |op, cx| {
        like_image(op, cx, op.operand("X")?);
        positive(op, cx, ATTRIBUTE.warning(), "size").map(drop)
    });
    dialect.rule(&["BatchNormalization", "BatchNormalizationInferenceMode"], batch);
    dialect.rule(&["InstanceNormalization"], instance);
    dialect.rule(&["GroupNormalization", "GroupNormalizationV18"], group);
    dialect.rule(&["LayerNormalization", "RMSLayerNormalization"], layer);
}

fn along_axis(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    like_first(op, cx)?;
    axis(op, cx, AXIS.error_if(op.name != "onnx.SoftmaxV11"), op.operand("input")?.rank()?).map(drop)
}

fn like_image(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) -> Option<()> {
    keeps_element(op, cx, [input]);
    image_result(cx, &named_shape(input)?);
    Some(())
}

fn channels_of(input: &Value) -> Dim {
    input.dim(1).named(format_args!("channels of {input}"))
}

fn batch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, parameters) = op.operands.split_first()?;
    like_image(op, cx, input);
    let channels = if input.rank() == Some(1) { 1.into() } else { channels_of(input) };
    parameters
        .iter()
        .try_for_each(|each| require_shape(cx, CHANNELS.warning(), Some(each), std::slice::from_ref(&channels)))?;
    let (mean, shape) = (parameters.get(2)?, [parameters.iter().fold(channels, |best, each| best.best(&each.dim(0)))]);
    (1..3).for_each(|index| optional_result(op, cx, index, Some(&shape), Some(mean.element())));
    Some(())
}

fn instance(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, parameters) = op.operands.split_first()?;
    let is_verified = input.rank().is_some();
    like_image(op, cx, input);
    rank_within(cx, OPERAND_SHAPE, input, 3..=ANY_RANK)?;
    for parameter in parameters {
        require_shape(cx, CHANNELS.error_if(is_verified), Some(parameter), &[channels_of(input)])?;
        cx.same_element(ELEMENT_TYPES.error_if(is_verified && parameter.rank().is_some()), [input, parameter])?;
    }
    Some(())
}

fn group(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, parameters) = op.operands.split_first()?;
    like_image(op, cx, input);
    rank_within(cx, OPERAND_SHAPE.warning(), input, 2..=ANY_RANK)?;
    let (channels, groups) = (channels_of(input), positive(op, cx, ATTRIBUTE.warning(), "num_groups")?);
    cx.require(CHANNELS.warning(), !channels.modulo(groups).differs(0), input.at(), || {
        format!("the {channels} channels of {input} do not divide into {groups} groups")
    })?;
    let shape = [if op.name.ends_with("V18") { Dim::from(groups).named("groups") } else { channels }];
    parameters.iter().try_for_each(|parameter| require_shape(cx, CHANNELS.warning(), Some(parameter), &shape))
}

fn layer(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    like_first(op, cx)?;
    let mut shape = named_shape(input)?;
    let axis = axis(op, cx, AXIS, shape.len())?;
    for parameter in named(op, &["Scale", "B"]) {
        // The verifier lets a parameter stretch a size of 1 in the input.
        cx.broadcast(BROADCAST, [input, parameter].into_iter().filter(|value| value.rank().is_some()))?;
        require_stretches(cx, BROADCAST.error_if(parameter.rank() > input.rank()), Some(parameter), &shape)?;
    }
    shape[axis..].fill(Dim::from(1).named("normalized"));
    let declared = |index: usize| op.results.get(index).map(Value::element);
    let stash = op.int("stash_type").and_then(data_type);
    for index in 1..op.results.len() {
        // onnx-mlir gives the statistics the element type of the input.
        let element = stash.as_ref().filter(|_| declared(index) != Some(input.element()));
        optional_result(op, cx, index, Some(&shape), element);
    }
    Some(())
}
