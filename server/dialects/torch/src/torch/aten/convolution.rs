//! Convolutions, and the ops that unfold an image into patches and back.

use ir::{Dim, Shape};
use rules::Value;

use super::call::{Call, Family, listed};
use super::rearranging::divided;
use super::windows::{gives_image, image, per_axis, require_filled, require_fits, windows};
use crate::shared::window::Window;
use crate::torch::{ARGUMENT, CHANNELS, SIZE, WINDOW};

pub const FAMILIES: &[Family] = &[
    (CONVOLUTIONS, convolution),
    ("conv_tbc", |c| {
        let (input, weight) = (c.keeps_dtype()?, c.tensor("weight")?);
        let ([length, batch, channels], [kernel, taken, filters]) = (c.sizes(input)?, c.sizes(weight)?);
        c.same_size(CHANNELS, [&channels, &taken], weight, "the channels of the input and the weight")?;
        c.require_shape("bias", std::slice::from_ref(&filters))?;
        c.shape(&[length + c.int("pad").named("pad") * 2 - kernel + 1, batch, filters])
    }),
    ("im2col", |c| {
        let input = c.keeps_dtype()?;
        let (mut shape, sizes) = image(c, input, 2)?;
        require_filled(c, input, &[&shape[shape.len() - 1..], &sizes].concat())?;
        let (area, count) = patches(c, &sizes)?;
        let values = shape.pop()? * area;
        c.shape(&[&shape[..], &[values, count]].concat())
    }),
    ("col2im", fold),
];

pub const CONVOLUTIONS: &str = "convolution _convolution _convolution.deprecated conv1d conv2d conv3d conv1d.padding \
    conv2d.padding conv3d.padding conv_transpose1d conv_transpose2d.input conv_transpose3d.input";

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Forward,
    Transposed,
}

fn convolution(c: &mut Call<'_, '_>) -> Option<()> {
    // The other ops convert a bias on some devices.
    let checks_bias = matches!(c.name, "conv1d" | "conv2d" | "conv3d");
    let dtype = c.same_dtype(&c.tensors(&["input", "weight", "bias"][..2 + usize::from(checks_bias)]))?;
    c.dtype(&dtype);
    convolved(c)
}

pub fn convolved(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, weight) = (c.input()?, c.tensor("weight")?);
    let spatial = c.spatial_rank().or_else(|| weight.rank().or(input.rank()).map(|rank| rank.max(3) - 2))?;
    c.rank_within(weight, spatial + 2..=spatial + 2)?;
    // Only the ops that name their rank take an input without a batch.
    c.rank_within(input, spatial + 2 - usize::from(c.spatial_rank().is_some())..=spatial + 2)?;
    let is_transposed = c.name.contains("transpose") || c.flag("transposed")?;
    let direction = if is_transposed { Direction::Transposed } else { Direction::Forward };
    let (mut leading, sizes) = image(c, input, spatial)?;
    let channels = leading.pop()?;
    leading.push(filters(c, &channels, weight, direction)?);
    let kernel: Shape = (2..spatial + 2).map(|axis| weight.dim(axis)).collect();
    let strides = per_axis(c, "stride", spatial, 1)?;
    c.all_at_least("output_padding", 0);
    let output = match (c.arg("padding")?.ty.is_named("torch.str"), direction) {
        (true, _) => padded_by_name(c, &sizes, &kernel, &strides)?,
        (false, Direction::Forward) => {
            let padding = per_axis(c, "padding", spatial, 0)?;
            let windows = windows(c, &kernel, &padding, &strides)?;
            slid(c, &sizes, &windows)?
        }
        (false, Direction::Transposed) => spread(c, &sizes, &kernel, &strides)?,
    };
    gives_image(c, &leading, &output)
}

/// Checks the channels against the weight, the groups and the bias, and returns those of the result.
fn filters(c: &mut Call<'_, '_>, channels: &Dim, weight: &Value, direction: Direction) -> Option<Dim> {
    let (groups, [outer, inner]) = (c.at_least("groups", 1)?, [0, 1].map(|axis| weight.dim(axis).named(weight)));
    let is_grouped = !outer.modulo(&groups).differs(0) && !outer.is_below(&groups);
    c.require_of(CHANNELS, is_grouped, weight, || {
        format!("axis 0 of {weight} must be a positive multiple of {}, not {outer}", groups.explained())
    })?;
    let inner = if groups.is(1) { inner } else { inner * groups };
    let (taken, given) = if direction == Direction::Transposed { (outer, inner) } else { (inner, outer) };
    c.same_size(CHANNELS, [channels, &taken], weight, "the channels that the input has and the weight takes")?;
    if let Some(bias) = c.tensor("bias") {
        c.rank_within(bias, 1..=1)?;
        c.require_count(CHANNELS, "bias", &given, "channel of the result")?;
    }
    Some(if channels.is(0) { 0.into() } else { given })
}

/// The number of positions on each axis.
fn slid(c: &mut Call<'_, '_>, sizes: &[Dim], windows: &[Option<Window>]) -> Option<Shape> {
    let input = c.input()?;
    let output = |(size, window): (&Dim, &Option<Window>)| match window {
        Some(window) => require_fits(c, input, window, size, window.output(size)),
        None => Some(Dim::UNKNOWN),
    };
    sizes.iter().zip(windows).map(output).collect()
}

fn padded_by_name(c: &mut Call<'_, '_>, sizes: &[Dim], kernel: &[Dim], strides: &[Dim]) -> Option<Shape> {
    let windows = windows(c, kernel, &Shape::from_elem(0.into(), sizes.len()), strides)?;
    match c.text("padding")? {
        "valid" => slid(c, sizes, &windows),
        "same" => {
            c.require(WINDOW, !strides.iter().any(|stride| stride.differs(1)), "stride", || {
                format!("the padding \"same\" needs strides of 1, not {}", listed(strides))
            })?;
            Some(sizes.iter().map(|size| size.named("input")).collect())
        }
        other => c.cx.fail(ARGUMENT, c.at("padding"), format!("`padding` is same or valid, not \"{other}\"")),
    }
}

fn spread(c: &mut Call<'_, '_>, sizes: &[Dim], kernel: &[Dim], strides: &[Dim]) -> Option<Shape> {
    let (padding, extras) = (per_axis(c, "padding", sizes.len(), 0)?, per_axis(c, "output_padding", sizes.len(), 0)?);
    let (input, windows) = (c.input()?, windows(c, kernel, &padding, strides)?);
    let output = |(size, window, extra): (&Dim, Option<Window>, Dim)| {
        let Some(window) = window else { return Some(Dim::UNKNOWN) };
        c.require(WINDOW, !extra.at_least(window.stride.max(window.dilation)), "output_padding", || {
            format!("`output_padding` is {extra}, but must be below the stride or the dilation")
        })?;
        let output = window.spread(size) - window.padding.0.named("padding") * 2 + extra.named("output_padding");
        c.require_of(WINDOW, !output.is_below(0), input, || {
            format!("the padding leaves the size {}", output.explained())
        })?;
        Some(output)
    };
    itertools::izip!(sizes, windows, extras).map(output).collect()
}

/// The elements of one patch of an image of these sizes, and the number of patches.
fn patches(c: &mut Call<'_, '_>, sizes: &[Dim]) -> Option<(Dim, Dim)> {
    ["kernel_size", "dilation", "padding", "stride"].into_iter().try_for_each(|name| c.require_length(name, 2))?;
    let kernel = per_axis(c, "kernel_size", 2, 1)?;
    let (padding, strides) = (per_axis(c, "padding", 2, 0)?, per_axis(c, "stride", 2, 1)?);
    let windows = windows(c, &kernel, &padding, &strides)?;
    Some((kernel.iter().product::<Dim>().named("kernel"), slid(c, sizes, &windows)?.iter().map(Dim::plain).product()))
}

fn fold(c: &mut Call<'_, '_>) -> Option<()> {
    let input = c.keeps_dtype()?;
    c.require_length("output_size", 2)?;
    let ((mut leading, columns), sizes) = (image(c, input, 1)?, c.list("output_size")?);
    let (area, count) = patches(c, &sizes)?;
    c.same_size(SIZE, [&columns[0], &count], input, "the last size of the input and the number of patches")?;
    let channels = divided(c, CHANNELS, &leading.pop()?, &area, "the values in each patch")?;
    leading.push(channels);
    gives_image(c, &leading, &sizes)
}
