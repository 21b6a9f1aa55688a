//! Ops that cut one axis: into a range, an element, windows or several pieces.

use ir::{Dim, Shape};
use rules::Value;

use super::call::{Call, Family};
use super::views::strided;
use crate::shared::contents::{Contents, fill};
use crate::shared::operands::named_shape;
use crate::shared::{axes, slice};
use crate::torch::{ARGUMENT, ELEMENT_COUNT, INDEX, dtype};

pub const FAMILIES: &[Family] = &[
    ("slice.Tensor slice_copy.Tensor", |c| take(c, sliced)),
    ("slice_scatter", |c| put(c, sliced)),
    ("select.int select_copy.int", |c| take(c, selected)),
    ("select_scatter", |c| put(c, selected)),
    ("as_strided_scatter", |c| put(c, strided)),
    ("narrow narrow.Tensor", |c| take(c, narrowed)),
    ("unfold unfold_copy", |c| take(c, unfolded)),
    ("split.Tensor split_copy.Tensor", |c| {
        let (_, size) = cut_axis(c)?;
        let each = c.at_least("split_size", i64::from(size.differs(0)))?;
        split_evenly(c, &size, &each)
    }),
    ("chunk", |c| {
        let ((_, size), count) = (cut_axis(c)?, c.at_least("chunks", 1)?);
        match size.is(0) {
            true => split(c, (0..count.value()?).map(|_| size.clone())),
            false => split_evenly(c, &size, &size.ceil_div(count)),
        }
    }),
    ("split.sizes", |c| split_as_listed(c, "split_size")),
    ("split_with_sizes split_with_sizes_copy", |c| split_as_listed(c, "split_sizes")),
    ("tensor_split.sections", |c| {
        let ((_, size), count) = (cut_axis(c)?, c.at_least("sections", 1)?.value()?);
        split(c, (0..count).map(|index| (&size + (count - 1 - index)).floor_div(count)))
    }),
    ("unbind.int unbind_copy.int", |c| {
        let (input, (axis, size)) = (c.input()?, cut_axis(c)?);
        let shape = axes::reduce(&input.shape()?, &[axis], false);
        c.pieces((0..size.value()?).map(|_| (input, shape.clone())))
    }),
];

/// Gives the shape of a part of the input.
type Part = fn(&mut Call<'_, '_>) -> Option<Shape>;

fn take(c: &mut Call<'_, '_>, part: Part) -> Option<()> {
    c.keeps_dtype()?;
    let shape = part(c)?;
    c.shape(&shape)
}

fn put(c: &mut Call<'_, '_>, part: Part) -> Option<()> {
    c.like_input()?;
    let shape = part(c)?;
    c.require_shape("src", &shape)
}

/// The axis that `dim` names, and its size.
fn cut_axis(c: &mut Call<'_, '_>) -> Option<(usize, Dim)> {
    let shape = c.shape_from(c.input()?, 1)?;
    let axis = c.dim("dim", shape.len())?;
    Some((axis, shape[axis].clone()))
}

fn with_size(input: &Value, axis: usize, size: Dim) -> Option<Shape> {
    let mut shape = named_shape(input)?;
    shape[axis] = size;
    Some(shape)
}

/// Says the contents of a part of a short list of sizes.
fn follow_contents(c: &mut Call<'_, '_>, shape: &[Dim], start: &Dim, step: i64) -> Option<()> {
    let list = Contents::known(c.input()?).filter(|list| list.sizes.len() == 1 && !c.has("src"))?.values;
    let start = if start.value()? < 0 { (start + list.len() as i64).max(0) } else { start.clone() };
    fill(c.cx, 0, shape, |position| {
        let index = &start + Dim::from(position.first().map_or(0, |index| *index as i64)) * step;
        list.get(usize::try_from(index.value()?).ok()?).cloned()
    })
}

fn sliced(c: &mut Call<'_, '_>) -> Option<Shape> {
    let (step, (axis, size)) = (c.at_least("step", 1)?.value(), cut_axis(c)?);
    let (start, end) = (c.int_or("start", 0), c.int_or("end", i64::MAX));
    let length = step.map_or(Dim::UNKNOWN, |step| slice::clamped_length(&size.plain(), &start, &end, step));
    let shape = with_size(c.input()?, axis, length)?;
    step.and_then(|step| follow_contents(c, &shape, &start, step));
    Some(shape)
}

fn selected(c: &mut Call<'_, '_>) -> Option<Shape> {
    let (input, (axis, size), index) = (c.input()?, cut_axis(c)?, c.int("index"));
    let is_outside = index.at_least(&size) || (&index + &size).is_below(0);
    c.require(INDEX, !is_outside, "index", || {
        format!("`index` is {index}, but axis {axis} of {input} has {size} elements")
    })?;
    follow_contents(c, &[], &index, 1);
    Some(axes::reduce(&input.shape()?, &[axis], false))
}

fn narrowed(c: &mut Call<'_, '_>) -> Option<Shape> {
    if let Some(start) = c.tensor("start") {
        c.rank_within(start, 0..=0)?;
        c.require_dtype(start, dtype::INTEGRAL)?;
    }
    let (length, (axis, size)) = (c.at_least("length", 0)?, cut_axis(c)?);
    let (start, at) = (c.int("start"), c.at("start"));
    let start = match start.is_below(0) {
        true => (start + &size).plain(),
        false if start.at_least(0) => start,
        false => 0.into(),
    };
    slice::require_within(c.cx, INDEX, axis, &size, [&start, &length.plain(), &1.into()], at)?;
    with_size(c.input()?, axis, length)
}

fn unfolded(c: &mut Call<'_, '_>) -> Option<Shape> {
    let (window, step) = (c.at_least("size", 0)?, c.at_least("step", 1)?);
    let mut shape = named_shape(c.input()?)?;
    let axis = c.dim("dimension", shape.len())?;
    let size = shape.get(axis).cloned().unwrap_or(1.into());
    c.require(ARGUMENT, !window.exceeds(&size), "size", || {
        format!("`size` is {window}, but axis {axis} has {size} elements")
    })?;
    shape.get_mut(axis).into_iter().for_each(|own| *own = (&size - &window).floor_div(&step) + 1);
    shape.push(window);
    Some(shape)
}

fn split(c: &mut Call<'_, '_>, sizes: impl Iterator<Item = Dim>) -> Option<()> {
    let (input, (axis, _)) = (c.input()?, cut_axis(c)?);
    c.pieces(sizes.filter_map(|size| Some((input, with_size(input, axis, size)?))))
}

/// The last piece takes what is left.
fn split_evenly(c: &mut Call<'_, '_>, size: &Dim, each: &Dim) -> Option<()> {
    let count = if size.is(0) { 1 } else { size.ceil_div(each).value()? };
    split(c, (1..=count).map(|place| if place < count { each.clone() } else { size - each * (count - 1) }))
}

fn split_as_listed(c: &mut Call<'_, '_>, name: &str) -> Option<()> {
    let ((_, size), parts, at) = (cut_axis(c)?, c.list(name)?, c.at(name));
    axes::require_parts(c.cx, ELEMENT_COUNT, &parts, &size, at)?;
    split(c, parts.into_iter())
}
