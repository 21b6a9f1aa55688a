//! Padding. Its list has a pair for each padded axis, from the last axis backwards.

use ir::{Dim, Shape};
use rules::counted;

use super::call::{Call, Family};
use super::windows::{image, require_filled};
use crate::shared::window::padded;
use crate::torch::ARGUMENT;

pub const FAMILIES: &[Family] = &[
    ("constant_pad_nd", |c| pad(c, "pad", Some("constant"))),
    ("pad", |c| pad(c, "pad", c.text("mode"))),
    ("reflection_pad1d reflection_pad2d reflection_pad3d", |c| pad(c, "padding", Some("reflect"))),
    ("replication_pad1d replication_pad2d replication_pad3d", |c| pad(c, "padding", Some("replicate"))),
];

fn pad(c: &mut Call<'_, '_>, name: &str, mode: Option<&str>) -> Option<()> {
    let input = c.keeps_dtype()?;
    c.require(
        ARGUMENT,
        matches!(mode, None | Some("constant" | "reflect" | "replicate" | "circular")),
        "mode",
        || format!("`mode` is constant, reflect, replicate or circular, not \"{}\"", mode.unwrap_or("")),
    )?;
    c.spatial_rank().map_or(Some(()), |spatial| c.require_length(name, 2 * spatial))?;
    let (amounts, sizes) = (c.list(name)?, input.shape()?);
    c.require(ARGUMENT, amounts.len() % 2 == 0 && amounts.len() <= 2 * sizes.len(), name, || {
        format!(
            "`{name}` has {}, but needs a pair for each of at most {}",
            counted(amounts.len(), "entry"),
            counted(sizes.len(), "axis")
        )
    })?;
    if matches!(mode, Some("reflect" | "replicate" | "circular")) {
        let (leading, spatial) = image(c, input, (amounts.len() / 2).clamp(1, 3))?;
        c.require_length(name, 2 * spatial.len())?;
        if mode != Some("circular") {
            require_filled(c, input, &[&leading[leading.len() - 1..], &spatial].concat())?;
        }
    }
    let mut shape: Shape = sizes.iter().map(|size| size.named("input")).collect();
    for (axis, pair) in (0..sizes.len()).rev().zip(amounts.chunks(2)) {
        let size = &sizes[axis];
        shape[axis] = padded(size, &pair[0], &pair[1]);
        let kept = size + pair[0].min(0) + pair[1].min(0);
        let least: &Dim = if mode == Some("constant") && !kept.is_unknown() { &kept } else { &shape[axis] };
        c.require(ARGUMENT, !least.is_below(0), name, || {
            format!("this cuts more from axis {axis} than its {size} elements")
        })?;
        let most = match mode {
            Some("reflect") => size - 1,
            Some("circular") => size.clone(),
            _ => continue,
        };
        c.require(ARGUMENT, !pair.iter().any(|amount| amount.exceeds(&most)), name, || {
            format!(
                "axis {axis} has {size} elements, so this mode pads it by {most} at most, not by {}",
                pair[0].max(&pair[1])
            )
        })?;
    }
    c.shape(&shape)
}
