//! What convolutions, pools and unfolds have in common: lists with a number for each spatial axis.

use ir::{Dim, Shape};
use rules::{Value, counted};

use super::call::{Call, Outcome, listed};
use crate::shared::window::Window;
use crate::torch::{SIZE, WINDOW};

/// A list with a number of at least `least` for each of `count` axes. One number stands for all.
pub fn per_axis(c: &mut Call<'_, '_>, name: &str, count: usize, least: i64) -> Option<Shape> {
    let Some(list) = c.list(name) else { return Some(Shape::from_elem(Dim::UNKNOWN, count)) };
    c.require(WINDOW, list.len() == 1 || list.len() == count, name, || {
        let wanted = if count == 1 { counted(1, "entry") } else { format!("1 or {count} entries") };
        format!("`{name}` must have {wanted}, not {}", list.len())
    })?;
    c.require(WINDOW, !list.iter().any(|entry| entry.is_below(least)), name, || {
        format!("each entry of `{name}` must be {least} or more, but it is {}", listed(&list))
    })?;
    Some(list.iter().cycle().take(count).cloned().collect())
}

/// The window on each axis, where its stride and its dilation are known.
pub fn windows(c: &mut Call<'_, '_>, kernel: &[Dim], padding: &[Dim], strides: &[Dim]) -> Option<Vec<Option<Window>>> {
    let count = kernel.len();
    let dilations =
        if c.has("dilation") { per_axis(c, "dilation", count, 1)? } else { Shape::from_elem(1.into(), count) };
    let window = |(kernel, padding, stride, dilation): (&Dim, &Dim, &Dim, Dim)| {
        let padding = (padding.clone(), padding.clone());
        Some(Window { kernel: kernel.plain(), stride: stride.value()?, dilation: dilation.value()?, padding })
    };
    Some(itertools::izip!(kernel, padding, strides, dilations).map(window).collect())
}

/// Demands that the window on an axis have at least one position.
pub fn require_fits(c: &mut Call<'_, '_>, input: &Value, window: &Window, size: &Dim, output: Dim) -> Option<Dim> {
    c.require_of(WINDOW, !output.is_below(1), input, || {
        let padded = size.plain() + &window.padding.0 + &window.padding.1;
        format!("the kernel covers {} elements, but the padded axis of {input} has {padded}", window.extent().plain())
    })?;
    Some(output)
}

/// The leading and the spatial sizes of a tensor that has channels, and perhaps a batch, before its spatial axes.
pub fn image(c: &mut Call<'_, '_>, input: &Value, spatial: usize) -> Option<(Shape, Shape)> {
    c.rank_within(input, spatial + 1..=spatial + 2)?;
    let mut leading = input.shape()?;
    let sizes = leading.drain(leading.len() - spatial..).collect();
    Some((leading.iter().map(|size| size.named(input)).collect(), sizes))
}

/// Demands that none of these sizes of the input be 0.
pub fn require_filled(c: &mut Call<'_, '_>, input: &Value, sizes: &[Dim]) -> Option<()> {
    c.require_of(SIZE, !sizes.iter().any(|size| size.is(0)), input, || {
        format!("only the batch of {input} may be empty")
    })
}

/// Says that each result has these leading and spatial sizes.
pub fn gives_image(c: &mut Call<'_, '_>, leading: &[Dim], spatial: &[Dim]) -> Option<()> {
    let names: &[&str] = match (leading.len(), spatial.len()) {
        (2, 1) => &["N", "C", "L"],
        (2, 2) => &["N", "C", "H", "W"],
        (2, 3) => &["N", "C", "D", "H", "W"],
        _ => &[],
    };
    if matches!(c.outcome, Outcome::HasGradient(_)) {
        return c.shape(&[leading, spatial].concat());
    }
    for result in 0..c.op.results.len() {
        if let Some(claim) = c.claim_shape(result, &[leading, spatial].concat()) {
            claim.axis_names(names);
        }
    }
    Some(())
}
