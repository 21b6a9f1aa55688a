//! Ops that reorder axes or elements, or take diagonals.

use ir::{Dim, Shape};

use super::call::{Call, Family};
use crate::shared::axes;
use crate::shared::operands::{ANY_RANK, named_shape, unknown_sizes};
use crate::torch::{CHANNELS, DIM, SIZE};

pub const FAMILIES: &[Family] = &[
    ("permute permute_copy", permute),
    ("transpose.int transpose_copy.int swapaxes swapdims", |c| {
        move_axes(c, ["dim0", "dim1"], |shape, a, b| shape.swap(a, b))
    }),
    ("movedim.int", |c| {
        move_axes(c, ["source", "destination"], |shape, from, to| {
            let size = shape.remove(from);
            shape.insert(to, size);
        })
    }),
    ("t t_copy", |c| c.rank_within(c.input()?, 0..=2).and_then(|()| reverse_axes(c))),
    ("numpy_T", reverse_axes),
    ("flip", |c| {
        let rank = c.like_input()?.rank()?;
        c.dims("dims", rank).map(drop)
    }),
    ("flipud fliplr", |c| {
        let input = c.like_input()?;
        c.rank_within(input, if c.name == "fliplr" { 2 } else { 1 }..=ANY_RANK)
    }),
    ("roll", |c| {
        let (input, dims) = (c.like_input()?, c.list("dims")?);
        c.require_length("shifts", dims.len().max(1))?;
        input.element_count().differs(0).then_some(())?;
        c.each_dim("dims", input.rank()?).map(drop)
    }),
    ("rot90", rotate),
    ("pixel_shuffle", |c| {
        let (shape, factor) = image_and_factor(c, "upscale_factor")?;
        let [batch @ .., channels, height, width] = shape.as_slice() else { return None };
        let channels = divided(c, CHANNELS, channels, &(&factor * &factor), "the channels")?;
        c.shape(&[batch, &[channels, height * &factor, width * &factor]].concat())
    }),
    ("pixel_unshuffle", |c| {
        let (shape, factor) = image_and_factor(c, "downscale_factor")?;
        let [batch @ .., channels, height, width] = shape.as_slice() else { return None };
        let (height, width) =
            (divided(c, SIZE, height, &factor, "the height")?, divided(c, SIZE, width, &factor, "the width")?);
        c.shape(&[batch, &[channels * &factor * &factor, height, width]].concat())
    }),
    ("channel_shuffle", |c| {
        let (shape, groups) = image_and_factor(c, "groups")?;
        divided(c, CHANNELS, &shape[1], &groups, "the channels")?;
        c.shape(&shape)
    }),
    ("diagonal diagonal_copy", |c| {
        c.keeps_dtype()?;
        let shape = diagonal(c)?;
        c.shape(&shape)
    }),
    ("diagonal_scatter", |c| {
        c.like_input()?;
        let shape = diagonal(c)?;
        c.require_shape("src", &shape)
    }),
    ("diag_embed", |c| {
        let input = c.keeps_dtype()?;
        let mut shape = c.shape_from(input, 1)?;
        let [a, b] = plane(c, shape.len() + 1)?;
        let side = side_for(&shape.pop()?, &c.int("offset"));
        [a.min(b), a.max(b)].into_iter().for_each(|axis| shape.insert(axis, side.clone()));
        c.shape(&shape)
    }),
    ("diag", |c| {
        let (input, offset) = (c.keeps_dtype()?, c.int("diagonal"));
        c.rank_within(input, 1..=2)?;
        match named_shape(input)?.as_slice() {
            [rows, columns] => c.shape(&[diagonal_length(rows, columns, &offset)]),
            other => c.shape(&[side_for(&other[0], &offset), side_for(&other[0], &offset)]),
        }
    }),
];

fn permute(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, result) = (c.keeps_dtype()?, c.op.result()?);
    let shape = input.shape().or_else(|| Some(unknown_sizes(c.list("dims")?.len())))?;
    c.is_verified = c.name == "permute" && input.ty.rank().and(result.ty.rank()).is_some();
    c.require_length("dims", shape.len())?;
    let order = c.dims("dims", shape.len())?;
    c.shape(&order.into_iter().map(|axis| shape[axis].named(format_args!("input axis {axis}"))).collect::<Shape>())
}

fn move_axes(c: &mut Call<'_, '_>, [from, to]: [&str; 2], change: fn(&mut Shape, usize, usize)) -> Option<()> {
    let sizes = c.keeps_dtype()?.shape()?.into_iter().enumerate();
    let mut shape: Shape = sizes.map(|(axis, size)| size.named(format_args!("input axis {axis}"))).collect();
    let (from, to) = (c.dim(from, shape.len())?, c.dim(to, shape.len())?);
    if !shape.is_empty() {
        change(&mut shape, from, to);
    }
    c.shape(&shape)
}

fn reverse_axes(c: &mut Call<'_, '_>) -> Option<()> {
    let shape: Shape = named_shape(c.keeps_dtype()?)?.into_iter().rev().collect();
    c.shape(&shape)
}

fn rotate(c: &mut Call<'_, '_>) -> Option<()> {
    let input = c.keeps_dtype()?;
    c.is_verified = c.list("dims").is_some();
    c.require_length("dims", 2)?;
    let mut shape = c.shape_from(input, 2)?;
    c.is_verified = false;
    let plane = c.dims("dims", shape.len())?;
    if c.number("k")? % 2 != 0 {
        shape.swap(plane[0], plane[1]);
    }
    c.shape(&shape)
}

fn image_and_factor(c: &mut Call<'_, '_>, name: &str) -> Option<(Shape, Dim)> {
    let (input, factor) = (c.keeps_dtype()?, c.at_least(name, 1)?);
    Some((c.shape_from(input, 3)?, factor))
}

/// Demands that a size of the input be a multiple of `divisor`.
pub fn divided(
    c: &mut Call<'_, '_>,
    constraint: rules::Constraint,
    size: &Dim,
    divisor: &Dim,
    what: &str,
) -> Option<Dim> {
    let input = c.input()?;
    c.require_of(constraint, !size.modulo(divisor).differs(0), input, || {
        format!("{what} of {input} must be a multiple of {}, not {size}", divisor.explained())
    })?;
    Some(size.floor_div(divisor))
}

/// The two axes that `dim1` and `dim2` name.
fn plane(c: &mut Call<'_, '_>, rank: usize) -> Option<[usize; 2]> {
    let [a, b] = [c.strict_dim("dim1", rank)?, c.strict_dim("dim2", rank)?];
    c.require(DIM, a != b, "dim2", || format!("`dim1` and `dim2` are both axis {a}"))?;
    Some([a, b])
}

fn diagonal_length(rows: &Dim, columns: &Dim, offset: &Dim) -> Dim {
    match offset.value() {
        Some(0) => rows.min(columns),
        Some(1..) => rows.min(columns - offset.named("offset")).max(0),
        Some(_) => (rows + offset.named("offset")).min(columns).max(0),
        None => Dim::UNKNOWN,
    }
}

/// The side of the square that has a diagonal of this length.
fn side_for(length: &Dim, offset: &Dim) -> Dim {
    length + Dim::from(offset.value().and_then(i64::checked_abs)).named("offset")
}

fn diagonal(c: &mut Call<'_, '_>) -> Option<Shape> {
    let input = c.input()?.shape()?;
    let [a, b] = plane(c, input.len())?;
    let mut shape = axes::reduce(&input, &[a, b], false);
    shape.push(diagonal_length(&input[a], &input[b], &c.int("offset")));
    Some(shape)
}
