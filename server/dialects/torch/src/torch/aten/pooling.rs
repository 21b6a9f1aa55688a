//! Pools with a window, adaptive ones, and unpooling.

use ir::{Dim, Shape};

use super::call::{Call, Family};
use super::windows::{gives_image, image, per_axis, require_filled, require_fits, windows};
use crate::shared::operands::{ANY_RANK, named_shape};
use crate::shared::window::Window;
use crate::torch::dtype::{self, FLOATS, INEXACT, LONGS, REAL_NUMBERS};
use crate::torch::{ARGUMENT, WINDOW};

pub const FAMILIES: &[Family] = &[
    (
        "max_pool1d max_pool2d max_pool3d max_pool1d_with_indices max_pool2d_with_indices max_pool3d_with_indices \
         avg_pool1d avg_pool2d avg_pool3d",
        pool,
    ),
    (
        "adaptive_avg_pool1d adaptive_avg_pool2d adaptive_avg_pool3d _adaptive_avg_pool2d _adaptive_avg_pool3d \
         adaptive_max_pool1d adaptive_max_pool2d adaptive_max_pool3d",
        adaptive,
    ),
    ("max_unpool2d max_unpool3d", unpool),
];

pub fn pool(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, spatial) = (c.keeps_dtype()?, c.spatial_rank()?);
    c.dtype_of(1, &dtype::long());
    c.require_dtype(input, REAL_NUMBERS)?;
    c.require(ARGUMENT, !c.int("divisor_override").is(0), "divisor_override", || "this divides by 0".to_owned())?;
    let (kernel, padding) = (per_axis(c, "kernel_size", spatial, 1)?, per_axis(c, "padding", spatial, 0)?);
    // torch-mlir's lowering of ONNX appends the dilations of an average pool to its strides.
    let has_dilations = c.list("stride").is_some_and(|strides| spatial > 1 && strides.len() == 2 * spatial);
    (!(has_dilations && c.name.starts_with("avg"))).then_some(())?;
    let has_stride = c.list("stride").is_none_or(|strides| !strides.is_empty());
    let strides = if has_stride { per_axis(c, "stride", spatial, 1)? } else { kernel.clone() };
    for (kernel, padding) in kernel.iter().zip(&padding) {
        c.require(WINDOW, !(padding * 2).exceeds(kernel), "padding", || {
            format!("the padding is {padding}, which is more than half of the kernel size, {kernel}")
        })?;
    }
    let windows = windows(c, &kernel, &padding, &strides)?;
    let (leading, sizes) = image(c, input, spatial)?;
    require_filled(c, input, &[&leading[leading.len() - 1..], &sizes].concat())?;
    let output = |(size, window): (&Dim, Option<Window>)| match (window, c.flag("ceil_mode")) {
        (Some(window), Some(_)) if c.name == "avg_pool3d" && size.is_below(&window.kernel) => {
            require_fits(c, input, &Window { padding: (0.into(), 0.into()), ..window }, size, 0.into())
        }
        (Some(window), Some(false)) => require_fits(c, input, &window, size, window.output(size)),
        (Some(window), Some(true)) => require_fits(c, input, &window, size, rounded_up(&window, size)),
        _ => Some(Dim::UNKNOWN),
    };
    let output: Shape = sizes.iter().zip(windows).map(output).collect::<Option<_>>()?;
    gives_image(c, &leading, &output)
}

/// The last window may hang over the end, but does not start in the padding there.
fn rounded_up(window: &Window, size: &Dim) -> Dim {
    window.output_rounded_up(size).min((size + &window.padding.0).ceil_div(window.stride))
}

fn adaptive(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, spatial) = (c.keeps_dtype()?, c.spatial_rank()?);
    c.dtype_of(1, &dtype::long());
    c.require_dtype(input, if c.name.contains("avg") { INEXACT } else { FLOATS })?;
    c.require_length("output_size", spatial)?;
    let output = c.all_at_least("output_size", 0)?;
    // These average over the last axes where one element is left, whatever the rank.
    if c.name.starts_with("adaptive_avg") && spatial > 1 && output.iter().all(|size| !size.differs(1)) {
        c.rank_within(input, spatial..=ANY_RANK)?;
        let shape = named_shape(input)?;
        return gives_image(c, &shape[..shape.len() - spatial], &output);
    }
    let (leading, sizes) = image(c, input, spatial)?;
    require_filled(c, input, &sizes)?;
    gives_image(c, &leading, &output)
}

fn unpool(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, spatial) = (c.keeps_dtype()?, c.spatial_rank()?);
    c.require_dtype(c.tensor("indices")?, LONGS)?;
    ["output_size", "stride", "padding"].into_iter().try_for_each(|name| c.require_length(name, spatial))?;
    c.all_at_least("stride", 1);
    let (output, (leading, _)) = (c.all_at_least("output_size", 0)?, image(c, input, spatial)?);
    c.require_shape("indices", &input.shape()?)?;
    gives_image(c, &leading, &output)
}
