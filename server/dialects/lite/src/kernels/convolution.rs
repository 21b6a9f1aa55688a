//! Convolutions and pools. Images are NHWC.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Fix, Op, Refit, Safety, Value};

use super::codes::{CHANNELS, OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE, WINDOW};
use super::{Dialect, NHWC, elements};
use crate::shared::operands::{naturals, require_shape, require_size, sizes};
use crate::shared::window::Window;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["conv_2d"], convolution);
    dialect.rule(&["depthwise_conv_2d"], depthwise);
    dialect.rule(&["transpose_conv"], transposed);
    dialect.rule(&["average_pool_2d", "max_pool_2d"], pool);
    dialect.refit(&["transpose_conv"], refit_output_shape);
}

/// An attribute that the op lacks counts as 1.
fn positive(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool, name: &str) -> Option<i64> {
    let value = op.attr(name).map_or(Some(1), ir::Attr::as_int)?;
    cx.require(WINDOW.of(op).error_if(is_verified), value > 0, op.attr_span(name), || {
        format!("`{name}` must be positive, not {value}")
    })?;
    Some(value)
}

/// The verifier computes a window only from static sizes.
fn is_computed(op: &Op<'_>, axis: usize, kernel: &Dim) -> bool {
    kernel.value().is_some() && op.operands.first().is_some_and(|input| input.dim(axis).value().is_some())
}

/// The window on axis 1 or 2.
fn window(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool, axis: usize, kernel: Dim) -> Option<Window> {
    let is_verified = is_verified && is_computed(op, axis, &kernel);
    let [stride, dilation] = [["stride_h", "dilation_h_factor"], ["stride_w", "dilation_w_factor"]][axis - 1];
    let (stride, dilation) = (positive(op, cx, is_verified, stride)?, positive(op, cx, is_verified, dilation)?);
    Some(Window { kernel, stride, dilation, padding: (0.into(), 0.into()) })
}

fn slide(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool, axis: usize, window: &Window) -> Option<Dim> {
    let input = op.operands.first()?;
    let size = input.dim(axis);
    if op.case("padding")? == "SAME" {
        return Some(window.output_padded_to_fit(&size));
    }
    let travel = window.travel(&size);
    if !travel.is_below(0) {
        return Some(window.output(&size));
    }
    // The verifier rounds towards 0, and admits an empty result.
    let is_negative = (travel + window.stride + window.stride).is_below(1);
    let (name, extent) = (NHWC[axis], window.extent().explained());
    let message = format!("on axis {axis} ({name}) the kernel covers {extent}, but the input has {size}");
    cx.report(WINDOW.of(op).error_if(is_verified && is_negative), input.at(), message);
    (!is_negative).then(|| Dim::from(0).named("positions of the kernel"))
}

fn image_result(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool, kernel: [Dim; 2], channels: Dim) -> Option<()> {
    let input = op.operands.first()?;
    let [height, width] = kernel;
    let windows = [window(op, cx, is_verified, 1, height)?, window(op, cx, is_verified, 2, width)?];
    let (height, width) = (slide(op, cx, is_verified, 1, &windows[0])?, slide(op, cx, is_verified, 2, &windows[1])?);
    let batch = input.dim(0).named("input");
    cx.result_shape(RESULT_SHAPE.of(op).error_if(is_verified), 0, [batch, height, width, channels])
        .axis_names(NHWC)
        .or_fix(other_padding(op, &windows));
    Some(())
}

/// The fix that takes the other kind of padding, where that gives the declared sizes.
fn other_padding(op: &Op<'_>, windows: &[Window; 2]) -> Option<Fix> {
    let (input, result) = (op.operands.first()?, op.result().filter(|_| ir::is_explaining())?);
    let gives_declared = |output: fn(&Window, &Dim) -> Dim| {
        (1..).zip(windows).all(|(axis, window)| !output(window, &input.dim(axis)).differs(result.dim(axis)))
    };
    let other =
        match (op.case("padding")?, gives_declared(Window::output), gives_declared(Window::output_padded_to_fit)) {
            ("SAME", true, false) => "\"VALID\"",
            ("VALID", false, true) => "\"SAME\"",
            _ => return None,
        };
    Some(Fix::edit(
        Safety::Suggestion,
        format!("Change the padding to {other}"),
        vec![(op.attr_span("padding"), other.to_owned())],
    ))
}

pub(crate) fn require_bias(op: &Op<'_>, cx: &mut Cx<'_>, bias: &Value, channels: &Dim) -> Option<()> {
    let is_shared = bias.rank() == Some(1) && !bias.dim(0).differs(1);
    let channels = [channels.named("output channels")];
    require_shape(cx, CHANNELS.of(op), Some(bias).filter(|_| !is_shared), &channels)
}

/// The filter is output channels, kernel, input channels.
fn convolution(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, filter, bias] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let [.., channels] = sizes::<4>(cx, OPERAND_SHAPE.of(op), input)?;
    let [filters, height, width, taken] = sizes(cx, OPERAND_SHAPE.of(op), filter)?;
    let is_verified = input.rank().is_some() && filter.rank().is_some();
    image_result(op, cx, is_verified, [height, width], filters.named("filters"))?;
    // A filter that takes a whole fraction of the channels makes groups.
    let is_wrong = channels.modulo(&taken).differs(0) || filters.modulo(channels.floor_div(&taken)).differs(0);
    cx.require(CHANNELS.of(op), !is_wrong, filter.at(), || {
        format!("the {filters} filters of {filter} take {taken} channels each, but {input} has {channels}")
    })?;
    require_bias(op, cx, bias, &filters)
}

/// The filter is 1, kernel, output channels.
fn depthwise(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, filter, bias] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let [.., channels] = sizes::<4>(cx, OPERAND_SHAPE.of(op).warning(), input)?;
    let [_, height, width, filters] = sizes(cx, OPERAND_SHAPE.of(op).warning(), filter)?;
    require_size(cx, OPERAND_SHAPE.of(op).warning(), filter, 0, &1.into())?;
    if Dialect::of(op) == Dialect::Tfl {
        // The kernel derives the multiplier from the shapes, whatever the attribute says.
        image_result(op, cx, false, [height, width], filters.named("filter"))?;
        cx.require(CHANNELS.of(op), !filters.modulo(&channels).differs(0), filter.at(), || {
            format!("{filter} has {filters} channels, which is no multiple of the {channels} of {input}")
        })?;
        return require_bias(op, cx, bias, &filters);
    }
    let multiplied = channels.named("input channels") * Dim::from(op.int("depth_multiplier")).named("depth_multiplier");
    let filters =
        filters.named("filter").best(&require_size(cx, CHANNELS.of(op), filter, 3, &multiplied).unwrap_or_default());
    image_result(op, cx, false, [height, width], filters.clone())?;
    require_bias(op, cx, bias, &filters)
}

pub(crate) fn transposed(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [output_shape, _, input] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let shape = naturals(cx, OPERAND_VALUE.of(op).warning(), output_shape)?;
    cx.result_shape(RESULT_SHAPE.of(op), 0, shape).axis_names(NHWC);
    Some(())
}

fn pool(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    elements::keep(op, cx, input);
    let [.., channels] = sizes::<4>(cx, OPERAND_SHAPE.of(op).warning(), input)?;
    let kernel = [positive(op, cx, false, "filter_height")?, positive(op, cx, false, "filter_width")?];
    image_result(op, cx, false, kernel.map(Dim::from), channels.named("input"))
}

/// The stated shape of a transposed convolution follows its input: by the stride, on a spatial axis.
pub(crate) fn refit_output_shape(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let [output_shape, _, input] = op.operands.first_chunk()?;
    let mut sizes = output_shape.const_ints()?;
    let strides = ["stride_d", "stride_h", "stride_w"].into_iter().filter_map(|name| op.int(name));
    let factors: Vec<_> = std::iter::once(1).chain(strides).collect();
    for (axis, old, new) in refit.resized_axes(input) {
        if let Some((size, factor)) = sizes.get_mut(axis).zip(factors.get(axis)) {
            *size = size.checked_add(new.checked_sub(old)?.checked_mul(*factor)?)?;
        }
    }
    refit.set_contents(op, output_shape, sizes)
}
