//! Ops that resample an image.

use ir::{Dim, Shape};

use super::call::{Call, Family};
use super::windows::{gives_image, image, require_filled};
use crate::torch::dtype::FLOATS;
use crate::torch::{ARGUMENT, SIZE};

pub const FAMILIES: &[Family] = &[
    (
        "upsample_nearest1d upsample_nearest2d upsample_bilinear2d upsample_nearest1d.vec upsample_nearest2d.vec \
         upsample_nearest3d.vec upsample_linear1d.vec upsample_bilinear2d.vec upsample_bicubic2d.vec \
         upsample_trilinear3d.vec _upsample_nearest_exact1d.vec _upsample_nearest_exact2d.vec \
         _upsample_nearest_exact3d.vec _upsample_bilinear2d_aa.vec _upsample_bicubic2d_aa.vec",
        |c| resize(c, c.spatial_rank(), ["output_size", "scale_factors"]),
    ),
    ("__interpolate.size_list_scale_list", |c| {
        resize(c, c.input()?.rank().map(|rank| rank.clamp(3, 5) - 2), ["size", "scale_factor"])
    }),
    ("grid_sampler grid_sampler_2d grid_sampler_3d", sample_grid),
    ("torchvision.roi_align torchvision.roi_pool", |c| {
        let input = c.keeps_dtype()?;
        let ([_, channels, ..], [regions, _]) = (c.sizes::<4>(input)?, c.sizes(c.tensor("rois")?)?);
        gives_image(c, &[regions, channels], &[c.int("pooled_height"), c.int("pooled_width")])
    }),
];

fn resize(c: &mut Call<'_, '_>, spatial: Option<usize>, [size, scale]: [&str; 2]) -> Option<()> {
    let (input, spatial) = (c.keeps_dtype()?, spatial?);
    c.rank_within(input, spatial + 2..=spatial + 2)?;
    let (leading, sizes) = image(c, input, spatial)?;
    require_filled(c, input, &[&leading[1..], &sizes].concat())?;
    c.require(ARGUMENT, c.is_given(size)? != c.is_given(scale)?, size, || {
        format!("give one of `{size}` and `{scale}`")
    })?;
    let output = if c.has(size) {
        c.require_length(size, spatial)?;
        c.all_at_least(size, 1)
    } else {
        scaled(c, &sizes, scale)
    };
    gives_image(c, &leading, &output.unwrap_or_else(|| Shape::from_elem(Dim::UNKNOWN, spatial)))
}

fn scaled(c: &mut Call<'_, '_>, sizes: &[Dim], name: &str) -> Option<Shape> {
    let factors = c.arg(name)?.const_floats()?;
    c.require(ARGUMENT, factors.len() == sizes.len(), name, || {
        format!("`{name}` must have {}, not {}", rules::counted(sizes.len(), "entry"), factors.len())
    })?;
    let scale = |(size, factor): (&Dim, f64)| match size.value() {
        Some(size) => Dim::from((size as f64 * factor).floor() as i64).named(format_args!("{size} * {factor}")),
        None if factor.fract() == 0.0 => size.named("input") * Dim::from(factor as i64).named("scale"),
        // Other fractions are rounded as floats, so that no quotient is sure to match.
        None if (factor * 64.0).fract() == 0.0 => (size * (factor * 64.0) as i64).floor_div(64).plain(),
        None => Dim::UNKNOWN,
    };
    let output: Shape = sizes.iter().zip(factors).map(scale).collect();
    c.require(ARGUMENT, !output.iter().any(|size| size.is_below(1)), name, || {
        format!("`{name}` leaves an axis empty")
    })?;
    Some(output)
}

fn sample_grid(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, grid) = (c.keeps_dtype()?, c.tensor("grid")?);
    c.require_dtype(input, FLOATS)?;
    c.same_dtype(&[input, grid])?;
    c.rank_within(input, 4..=5)?;
    let rank = input.rank().or(grid.rank()).filter(|rank| *rank >= 4)?;
    c.rank_within(grid, rank..=rank)?;
    let batch = c.same_size(SIZE, [&input.dim(0), &grid.dim(0)], grid, "the batches of the input and the grid")?;
    let coordinates = [&grid.dim(rank - 1), &Dim::from(rank as i64 - 2)];
    c.same_size(SIZE, coordinates, grid, "the last size of the grid and the number of spatial axes")?;
    let output: Shape = (1..rank - 1).map(|axis| grid.dim(axis).named(grid)).collect();
    gives_image(c, &[batch, input.dim(1)], &output)
}
