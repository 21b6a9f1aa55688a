//! Fourier transforms.

use ir::{Dim, Type};

use super::call::{Call, Family};
use crate::shared::operands::named_shape;
use crate::torch::dtype::{self, INEXACT, REALS};
use crate::torch::{ARGUMENT, WINDOW};

pub const FAMILIES: &[Family] = &[
    ("fft_fft fft_ifft fft_rfft", transform),
    ("_fft_c2c _fft_r2c _fft_c2r", over_axes),
    ("stft stft.center", short_time),
];

fn transform(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, is_real) = (c.input()?, c.name == "fft_rfft");
    if is_real {
        c.require_dtype(input, REALS)?;
    }
    let part = c.op.result()?.ty.element().complex_part().cloned().unwrap_or_else(|| c.default_float());
    let is_inexact = dtype::kind(input.element()).is_none() || (INEXACT.admits)(input.element());
    c.dtype(&dtype::complex(if is_inexact { input.element() } else { &part }));
    let mut shape = c.shape_from(input, 1)?;
    let axis = c.dim("dim", shape.len())?;
    let points = c.int_or("n", &shape[axis]);
    c.require(ARGUMENT, !points.is_below(1), "n", || format!("a transform needs 1 point or more, not {points}"))?;
    shape[axis] = if is_real { points.floor_div(2) + 1 } else { points };
    c.shape(&shape)
}

/// Only the last of the axes changes its size.
fn over_axes(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, gives_reals) = (c.input()?, c.name == "_fft_c2r");
    c.dtype(&if gives_reals { dtype::real(input.element()) } else { dtype::complex(input.element()) });
    let mut shape = c.shape_from(input, 1)?;
    let last = *c.dims("dim", shape.len())?.last()?;
    if gives_reals {
        shape[last] = c.at_least("last_dim_size", 1)?;
    } else if c.flag("onesided")? {
        shape[last] = shape[last].floor_div(2) + 1;
    }
    c.shape(&shape)
}

fn short_time(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, points) = (c.input()?, c.at_least("n_fft", 1)?);
    c.require_dtype(input, INEXACT)?;
    c.rank_within(input, 1..=2)?;
    let (hop, covered) = (c.int_or("hop_length", points.floor_div(4)), c.int_or("win_length", &points));
    c.require(WINDOW, !hop.is_below(1), "hop_length", || format!("`hop_length` must be 1 or more, not {hop}"))?;
    c.require(WINDOW, !covered.is_below(1) && !covered.exceeds(&points), "win_length", || {
        format!("`win_length` must be 1 to {points}, not {covered}")
    })?;
    c.require_shape("window", std::slice::from_ref(&covered))?;
    let own = c.promoted(&c.all_tensors());
    let is_complex = dtype::kind(&own)? == dtype::Kind::Complex;
    let is_one_sided = if c.has("onesided") { c.flag("onesided")? } else { !is_complex };
    let gives_complex = if c.has("return_complex") { c.flag("return_complex")? } else { is_complex };
    let outcome: fn(&Type) -> Type = if gives_complex { dtype::complex } else { dtype::real };
    c.dtype(&outcome(&own));
    let mut shape = named_shape(input)?;
    let padding = match (c.flag("center")?, c.flag("align_to_window")?) {
        (true, _) => points.floor_div(2) * 2,
        (false, true) => &points - &covered,
        (false, false) => Dim::from(0),
    };
    let length = shape.pop()? + padding;
    c.require(WINDOW, !points.exceeds(&length), "n_fft", || {
        format!("`n_fft` is {points}, but the signal has {length} samples")
    })?;
    shape.push(if is_one_sided { points.floor_div(2) + 1 } else { points.clone() });
    shape.push((length - points).floor_div(hop.named("hop_length")) + 1);
    shape.extend((!gives_complex).then(|| Dim::from(2)));
    c.shape(&shape)
}
