//! Convolutions, with constant or computed padding.

use ir::{Attr, Dim, Shape};
use itertools::Itertools;
use sema::{Behaviour, Cx, Op, Span, Value};

use super::codes::{Family, numbered};
use super::lists::{self, List, Record};
use super::types::divided;
use super::windows::Windows;
use super::{dot, quantized, results};

numbered! {
    /// Input and kernel have one rank.
    RANKS = ["convolution/c1", "dynamic_conv/c1"], Error;
    /// The batch of the input is a multiple of `batch_group_count`.
    BATCH_GROUPS = ["convolution/c10", "dynamic_conv/c10"], Error;
    /// The features of the input are a multiple of `feature_group_count`.
    FEATURE_GROUPS = ["convolution/c11", "dynamic_conv/c11"], Error;
    /// The layout of the input has two spatial axes fewer than its rank.
    INPUT_SPATIAL = ["convolution/c12", "dynamic_conv/c12"], Error;
    /// The layout of the input has `b`, `f` and each spatial axis once.
    INPUT_LAYOUT = ["convolution/c13", "dynamic_conv/c13"], Error;
    /// The kernel has as many input features as one group of the input.
    KERNEL_FEATURES = ["convolution/c14", "dynamic_conv/c14"], Error;
    /// The output features of the kernel are a multiple of `batch_group_count`.
    KERNEL_BATCH_GROUPS = ["convolution/c15", "dynamic_conv/c15"], Error;
    /// The output features of the kernel are a multiple of `feature_group_count`.
    KERNEL_FEATURE_GROUPS = ["convolution/c16", "dynamic_conv/c16"], Error;
    /// The layout of the kernel has two spatial axes fewer than its rank.
    KERNEL_SPATIAL = ["convolution/c17", "dynamic_conv/c17"], Error;
    /// The layout of the kernel has `i`, `o` and each spatial axis once.
    KERNEL_LAYOUT = ["convolution/c18", "dynamic_conv/c18"], Error;
    /// The layout of the result has two spatial axes fewer than its rank.
    RESULT_SPATIAL = ["convolution/c19", "dynamic_conv/c19"], Error;
    /// The layout of the result has `b`, `f` and each spatial axis once.
    RESULT_LAYOUT = ["convolution/c20", "dynamic_conv/c20"], Error;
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
    KERNEL_QUANTIZATION = ["convolution/c29", "dynamic_conv/c29"], Error;
    /// A result that is quantized along an axis is so along its features.
    RESULT_QUANTIZATION = ["convolution/c30", "dynamic_conv/c30"], Error;
    /// No spatial size of the kernel is 0.
    EMPTY_KERNEL = "convolution/empty-kernel", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["convolution", "dynamic_conv"], convolution);
}

/// The input, the kernel or the result.
struct Part {
    noun: &'static str,
    /// How a layout writes the two axes that are not spatial.
    letters: [&'static str; 2],
    /// How the `raw` form names those two, and the spatial ones.
    fields: [&'static str; 3],
    count: Family,
    layout: Family,
}

const PARTS: [Part; 3] = [
    Part {
        noun: "the layout of the input",
        letters: ["b", "f"],
        fields: ["input_batch_dimension", "input_feature_dimension", "input_spatial_dimensions"],
        count: INPUT_SPATIAL,
        layout: INPUT_LAYOUT,
    },
    Part {
        noun: "the layout of the kernel",
        letters: ["i", "o"],
        fields: ["kernel_input_feature_dimension", "kernel_output_feature_dimension", "kernel_spatial_dimensions"],
        count: KERNEL_SPATIAL,
        layout: KERNEL_LAYOUT,
    },
    Part {
        noun: "the layout of the result",
        letters: ["b", "f"],
        fields: ["output_batch_dimension", "output_feature_dimension", "output_spatial_dimensions"],
        count: RESULT_SPATIAL,
        layout: RESULT_LAYOUT,
    },
];

impl Part {
    /// The places of the two letters and then of the spatial axes, in a layout such as `b, 0, 1, f`.
    fn places(&self, op: &Op<'_>, cx: &mut Cx<'_>, layout: &str, at: Span) -> Option<Vec<i64>> {
        let entries = layout.split(',').map(str::trim).collect_vec();
        let spatial = (0..entries.len().saturating_sub(2)).map(|axis| axis.to_string());
        let place = |name: String| match entries.iter().position(|entry| *entry == name) {
            Some(place) => Some(place as i64),
            None => cx.fail(self.layout.of(op), at, format!("{} lacks `{name}`", self.noun)),
        };
        self.letters.into_iter().map(String::from).chain(spatial).map(place).collect()
    }

    fn axes(&self, op: &Op<'_>, cx: &mut Cx<'_>, places: Vec<i64>, input: &Value, at: Span) -> Option<Vec<usize>> {
        let list = List { name: self.noun, values: places, at };
        list.require_one_per_axis(cx, self.count.of(op), input)?;
        list.require_unique(cx, self.layout.of(op))?;
        list.axes(cx, self.layout.of(op), input.rank()?)
    }
}

/// For each part, the axes that [`Part::places`] lists.
fn layouts(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) -> Option<[Vec<usize>; 3]> {
    let (attr, at) = (op.attr("dimension_numbers")?, op.attr_span("dimension_numbers"));
    let Attr::Dialect(written) = attr else { return None };
    let places: Vec<_> = if written.body.trim_start().starts_with("raw") {
        let numbers = PARTS.iter().flat_map(|part| [part.fields[0], part.fields[1]]).collect_vec();
        let record = Record::checked(cx, attr, at, &PARTS.each_ref().map(|part| part.fields[2]), &numbers)?;
        let places = |&Part { fields: [first, second, spatial], .. }: &Part| {
            [record.number(first), record.number(second)].into_iter().chain(record.list(spatial).values).collect()
        };
        PARTS.iter().map(places).collect()
    } else {
        let text = written.body.lines().filter_map(|line| line.split("//").next()).join(" ");
        let Some(("", input, "x", kernel, "->", result, "")) = text.split(['[', ']']).map(str::trim).collect_tuple()
        else {
            return cx.fail(lists::FIELDS, at, "expected three layouts, such as `[b, 0, f]x[0, i, o]->[b, 0, f]`");
        };
        PARTS
            .iter()
            .zip([input, kernel, result])
            .map(|(part, layout)| part.places(op, cx, layout, at))
            .collect::<Option<_>>()?
    };
    let axes = PARTS.iter().zip(places).map(|(part, places)| part.axes(op, cx, places, input, at));
    axes.collect::<Option<Vec<_>>>()?.try_into().ok()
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
    let [input_axes, kernel_axes, result_axes] = layouts(op, cx, input)?;
    let sizes = |value: &Value, axes: &[usize]| axes.iter().map(|axis| value.dim(*axis)).collect::<Shape>();
    let (input_sizes, kernel_sizes) = (sizes(input, &input_axes), sizes(kernel, &kernel_axes));
    let leading = grouped(op, cx, input_sizes.first_chunk()?.clone(), kernel_sizes.first_chunk()?.clone())?;
    dot::require_precisions(op, cx)?;
    if both.iter().all(|value| value.element().quantized().is_none()) {
        cx.same_element(ELEMENTS.of(op), both)?;
    }
    if quantized::is_used(op) {
        quantized::require_axis(cx, KERNEL_QUANTIZATION.of(op), kernel, kernel_axes[1] as i64, "its output features")?;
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
    results::shape(op, cx, constraint.error_if(padding.is_none()), 0, shape).axis_names(axis_names(&result_axes));
    Some(())
}
