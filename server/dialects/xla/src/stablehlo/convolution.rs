//! Convolutions, with constant or computed padding.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::codes::{Family, numbered};
use super::types::divided;
use super::windows::Windows;
use super::{dot, layouts, lists, quantized, results};

numbered! {
    /// Input and kernel have one rank.
    RANKS = ["convolution/c1", "dynamic_conv/c1"], Error;
    /// The batch of the input is a multiple of `batch_group_count`.
    BATCH_GROUPS = ["convolution/c10", "dynamic_conv/c10"], Error;
    /// The features of the input are a multiple of `feature_group_count`.
    FEATURE_GROUPS = ["convolution/c11", "dynamic_conv/c11"], Error;
    /// The kernel has as many input features as one group of the input.
    KERNEL_FEATURES = ["convolution/c14", "dynamic_conv/c14"], Error;
    /// The output features of the kernel are a multiple of `batch_group_count`.
    KERNEL_BATCH_GROUPS = ["convolution/c15", "dynamic_conv/c15"], Error;
    /// The output features of the kernel are a multiple of `feature_group_count`.
    KERNEL_FEATURE_GROUPS = ["convolution/c16", "dynamic_conv/c16"], Error;
    /// `feature_group_count` is positive.
    FEATURE_GROUP_COUNT = ["convolution/c21", "dynamic_conv/c21"], Error;
    /// `batch_group_count` is positive.
    BATCH_GROUP_COUNT = ["convolution/c22", "dynamic_conv/c22"], Error;
    /// At most one of the two group counts is above 1.
    ONE_GROUPING = ["convolution/c23", "dynamic_conv/c23"], Error;
    /// The result has the batch of one group, the output features of the kernel, and a position for each place of the
    /// kernel on the dilated and padded input.
    SHAPE = ["convolution/c25", "dynamic_conv/c25"], Error;
    /// The result has the rank of the input.
    RESULT_RANK = ["convolution/c26", "dynamic_conv/c26"], Error;
    /// Input and kernel have one element type, unless they are quantized.
    ELEMENTS = ["convolution/c27", "dynamic_conv/c27"], Error;
    /// A kernel that is quantized along an axis is so along its output features.
    KERNEL_QUANTIZATION = "convolution/c29", Error;
    /// A result that is quantized along an axis is so along its features.
    RESULT_QUANTIZATION = ["convolution/c30", "dynamic_conv/c30"], Error;
    /// No spatial size of the kernel is 0.
    EMPTY_KERNEL = "convolution/empty-kernel", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["convolution", "dynamic_conv"], convolution);
}

/// Checks the groups, and gives the batch and the features of the result.
fn grouped(op: &Op<'_>, cx: &mut Cx<'_>, [batch, features]: [Dim; 2], [taken, given]: [Dim; 2]) -> Option<[Dim; 2]> {
    let [input, kernel] = op.operands.first_chunk()?;
    let mut count = |constraint: &Family, name| Some((lists::at_least(op, cx, constraint.of(op), name, 1)?, name));
    let feature_groups = count(&FEATURE_GROUP_COUNT, "feature_group_count")?;
    let batch_groups = count(&BATCH_GROUP_COUNT, "batch_group_count")?;
    cx.require(
        ONE_GROUPING.of(op),
        feature_groups.0 == 1 || batch_groups.0 == 1,
        op.attr_span(batch_groups.1),
        || "the batch and the features cannot both be split into groups".to_owned(),
    )?;
    let batch = divided(cx, BATCH_GROUPS.of(op), (&batch, "batch"), batch_groups, input.at())?;
    let group = divided(cx, FEATURE_GROUPS.of(op), (&features, "features"), feature_groups, input.at())?;
    cx.same_size(KERNEL_FEATURES.of(op), &group, &taken, kernel.at(), || {
        format!("the features in a group of {input} and the input features of {kernel}")
    })?;
    divided(cx, KERNEL_BATCH_GROUPS.of(op), (&given, "output features"), batch_groups, kernel.at())?;
    divided(cx, KERNEL_FEATURE_GROUPS.of(op), (&given, "output features"), feature_groups, kernel.at())?;
    Some([batch, given.named("output features")])
}

fn axis_names(result: &[usize]) -> &'static [&'static str] {
    match result {
        [0, 2, 1] => &["N", "W", "C"],
        [0, 1, 2] => &["N", "C", "W"],
        [0, 3, 1, 2] => &["N", "H", "W", "C"],
        [0, 1, 2, 3] => &["N", "C", "H", "W"],
        [0, 4, 1, 2, 3] => &["N", "D", "H", "W", "C"],
        [0, 1, 2, 3, 4] => &["N", "C", "D", "H", "W"],
        _ => &[],
    }
}

fn convolution(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (both @ [input, kernel], result) = (op.operands.first_chunk()?, op.result()?);
    cx.require_rank(RANKS.of(op), kernel, input.rank()?)?;
    let [input_axes, kernel_axes, result_axes] = layouts::of(op, cx, input)?;
    let sizes = |value: &Value, axes: &[usize]| axes.iter().map(|axis| value.dim(*axis)).collect::<Shape>();
    let (input_sizes, kernel_sizes) = (sizes(input, &input_axes), sizes(kernel, &kernel_axes));
    let leading = grouped(op, cx, input_sizes.first_chunk()?.clone(), kernel_sizes.first_chunk()?.clone())?;
    dot::require_precisions(op, cx)?;
    if both.iter().all(|value| value.element().quantized().is_none()) {
        cx.same_element(ELEMENTS.of(op), both)?;
    }
    if quantized::is_used(op) {
        quantized::require_axis(cx, KERNEL_QUANTIZATION, kernel, kernel_axes[1] as i64, "its output features")?;
        quantized::require_axis(cx, RESULT_QUANTIZATION.of(op), result, result_axes[1] as i64, "its features")?;
        quantized::product(op, cx)?;
    }
    let windows = Windows::of(op, cx, &kernel_sizes[2..])?;
    let padding = op.operand("padding");
    let constraint = EMPTY_KERNEL.error_if(padding.is_none_or(|padding| padding.constant().is_some()));
    cx.require(constraint, !kernel_sizes[2..].iter().any(|size| size.is(0)), kernel.at(), || {
        format!("a spatial size of {kernel} is 0")
    })?;

    let mut shape = Shape::from_elem(Dim::UNKNOWN, result_axes.len());
    for (axis, size) in result_axes.iter().zip(leading.into_iter().chain(windows.over(&input_sizes[2..]))) {
        shape[*axis] = size;
    }
    let constraint = if result.ty.rank() == Some(shape.len()) { SHAPE } else { RESULT_RANK }.of(op);
    // Padding mends only the spatial sizes.
    let is_spatial = |declared: &&[ir::Size]| {
        ir::is_explaining()
            && declared.len() == shape.len()
            && result_axes[..2].iter().all(|axis| !shape[*axis].differs(declared[*axis]))
    };
    let fix = result.ty.sizes().filter(is_spatial).and_then(|declared| {
        let wanted: ir::Sizes = result_axes[2..].iter().map(|axis| declared[*axis]).collect();
        windows.padding_fix(op, &input_sizes[2..], &wanted)
    });
    results::shape(op, cx, constraint.error_if(padding.is_none()), 0, shape)
        .axis_names(axis_names(&result_axes))
        .or_fix(fix);
    Some(())
}
