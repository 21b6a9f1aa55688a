//! Ops that give the same elements another shape, or repeat them.

use ir::{Dim, Shape};
use rules::Value;

use super::call::{Call, Family, listed};
use crate::shared::operands::named_shape;
use crate::shared::{axes, reshape};
use crate::torch::dtype::{self, COMPLEX_PARTS, COMPLEXES};
use crate::torch::{ARGUMENT, BROADCAST, DIM, ELEMENT_COUNT, SIZE};

pub const FAMILIES: &[Family] = &[
    ("view view_copy _unsafe_view _reshape_alias _reshape_alias_copy", |c| view(c, "size")),
    ("reshape", |c| view(c, "shape")),
    ("reshape_as view_as", |c| {
        let (input, like) = (c.keeps_dtype()?, c.tensor("other")?);
        let shape = named_shape(like)?;
        c.shape(&shape)?;
        reshape::same_count(c.cx, ELEMENT_COUNT, &input.shape()?, &shape, like.at())
    }),
    ("flatten.using_ints", |c| flatten(c, ["start_dim", "end_dim"])),
    ("prims.collapse", |c| flatten(c, ["start", "end"])),
    ("unflatten.int", |c| {
        let sizes = c.list("sizes");
        c.require(ARGUMENT, sizes.as_ref().is_none_or(|sizes| !sizes.is_empty()), "sizes", || {
            "`sizes` is empty".to_owned()
        })?;
        unflatten(c, sizes, "sizes")
    }),
    ("prims.split_dim", |c| {
        unflatten(c, Some([c.int("outer_length"), (-1).into()].into_iter().collect()), "outer_length")
    }),
    ("unsqueeze unsqueeze_copy", |c| {
        let shape = same_elements(c)?;
        let axis = c.strict_dim("dim", shape.len() + 1)?;
        c.shape(&axes::unsqueeze(shape, vec![axis]))
    }),
    ("squeeze squeeze_copy", |c| squeeze(c, |_, rank| Some((0..rank).collect()))),
    ("squeeze.dim squeeze_copy.dim", |c| squeeze(c, |c, rank| Some(vec![c.dim("dim", rank)?]))),
    ("squeeze.dims", |c| squeeze(c, |c, rank| c.dims("dim", rank))),
    ("prims.squeeze", |c| {
        let rank = same_elements(c)?.len();
        let (listed, input, at) = (c.dims("dimensions", rank)?, c.input()?, c.at("dimensions"));
        let shape = axes::squeeze(c.cx, SIZE, input, &listed, at)?;
        c.shape(&shape)
    }),
    ("atleast_1d atleast_2d", |c| {
        let shape = same_elements(c)?;
        c.shape(&with_leading_ones(shape, c.spatial_rank()?))
    }),
    ("expand expand_copy broadcast_to", |c| expand(c, c.list("size"), "size")),
    ("expand_as", |c| expand(c, c.tensor("other")?.shape(), "other")),
    ("repeat", |c| repeat(c, "repeats")),
    ("tile", |c| repeat(c, "dims")),
    ("repeat_interleave.self_int", repeat_each),
    ("repeat_interleave.Tensor", |c| {
        let input = c.keeps_dtype()?;
        c.require_dtype(input, dtype::INDICES)?;
        c.rank_within(input, 1..=1)?;
        let size = c.at_least("output_size", 0)?;
        c.shape(&[size])
    }),
    ("as_strided as_strided_copy resize", |c| {
        c.keeps_dtype()?;
        let shape = strided(c)?;
        c.shape(&shape)
    }),
    ("view.dtype view_copy.dtype", reinterpret),
    ("view_as_real", |c| {
        let input = c.input()?;
        c.require_dtype(input, COMPLEXES)?;
        c.dtype(&dtype::real(input.element()));
        c.shape(&[&named_shape(input)?[..], &[2.into()]].concat())
    }),
    ("view_as_complex", |c| {
        let input = c.input()?;
        c.require_dtype(input, COMPLEX_PARTS)?;
        c.dtype(&dtype::complex(input.element()));
        let mut shape = c.shape_from(input, 1)?;
        c.same_size(SIZE, [&shape.pop()?, &2.into()], input, "the last size and the number of parts")?;
        c.shape(&shape)
    }),
];

/// For an op that keeps the elements in their order. Returns the shape of the input.
fn same_elements(c: &mut Call<'_, '_>) -> Option<Shape> {
    let input = c.keeps_dtype()?;
    c.keeps_contents(input);
    named_shape(input)
}

/// The argument `size`, where `stride` and `storage_offset` go with it.
pub fn strided(c: &mut Call<'_, '_>) -> Option<Shape> {
    let shape = c.all_at_least("size", 0)?;
    c.require_length("stride", shape.len())?;
    c.at_least("storage_offset", 0)?;
    c.all_at_least("stride", 0);
    Some(shape)
}

pub fn with_leading_ones(mut shape: Shape, rank: usize) -> Shape {
    shape.insert_many(0, std::iter::repeat_n(Dim::from(1), rank.saturating_sub(shape.len())));
    shape
}

/// The shape that `target`, with at most one -1, gives to these elements.
fn resolve(c: &mut Call<'_, '_>, input: Option<&[Dim]>, target: &[Dim], name: &str) -> Option<Shape> {
    let is_ambiguous = target.iter().any(|size| size.is(-1)) && target.iter().any(|size| size.is(0));
    c.require(ELEMENT_COUNT, !is_ambiguous, name, || {
        format!("beside a 0, the -1 of {} could be any size", listed(target))
    })?;
    let at = c.at(name);
    reshape::resolve(c.cx, ELEMENT_COUNT, input, target, at)
}

fn view(c: &mut Call<'_, '_>, name: &str) -> Option<()> {
    let (input, target) = (same_elements(c), c.list(name)?);
    let fix = reshape::target_fix(c.op, c.input()?, c.arg(name)?, &target);
    let Some(shape) = resolve(c, input.as_deref(), &target, name) else {
        c.cx.offer(fix);
        return None;
    };
    c.claim_shape(0, &shape)?.or_fix(fix);
    Some(())
}

fn flatten(c: &mut Call<'_, '_>, [first, last]: [&str; 2]) -> Option<()> {
    let shape = with_leading_ones(same_elements(c)?, 1);
    let (start, end) = (c.dim(first, shape.len())?, c.dim(last, shape.len())?);
    c.require(DIM, start <= end, first, || {
        format!("`{first}` is axis {start}, which comes after `{last}`, axis {end}")
    })?;
    c.shape(&[&shape[..start], &[shape[start..=end].iter().product()], &shape[end + 1..]].concat())
}

fn unflatten(c: &mut Call<'_, '_>, sizes: Option<Shape>, name: &str) -> Option<()> {
    let shape = same_elements(c)?;
    let axis = c.strict_dim("dim", shape.len())?;
    let parts = resolve(c, Some(&shape[axis..=axis]), &sizes?, name)?;
    c.shape(&[&shape[..axis], &parts, &shape[axis + 1..]].concat())
}

/// Of the chosen axes, those of size 1 go. Where that depends on a dynamic size, the declared rank tells.
fn squeeze(c: &mut Call<'_, '_>, choose: fn(&mut Call<'_, '_>, usize) -> Option<Vec<usize>>) -> Option<()> {
    let shape = same_elements(c)?;
    let mut dropped = choose(c, shape.len())?;
    dropped.retain(|axis| shape.get(*axis).is_some_and(|size| !size.differs(1)));
    let open = dropped.iter().filter(|axis| !shape[**axis].is(1)).count();
    if open > 0 {
        match (c.op.result()?.ty.rank()? + dropped.len()).checked_sub(shape.len())? {
            0 => {}
            kept if kept == open => dropped.retain(|axis| shape[*axis].is(1)),
            _ => return None,
        }
    }
    c.shape(&axes::reduce(&shape, &dropped, false))
}

fn require_covers(c: &mut Call<'_, '_>, input: &Value, count: usize, name: &str) -> Option<()> {
    let rank = input.rank().unwrap_or(0);
    c.require(ARGUMENT, count >= rank, name, || {
        format!("`{name}` gives {}, but {input} has rank {rank}", rules::counted(count, "size"))
    })
}

fn expand(c: &mut Call<'_, '_>, target: Option<Shape>, name: &str) -> Option<()> {
    let (input, target) = (c.keeps_dtype()?, target?);
    require_covers(c, input, target.len(), name)?;
    let new_axes = input.rank().map(|rank| target.len() - rank);
    let mut shape = Shape::new();
    for (axis, size) in target.iter().enumerate() {
        let is_new = new_axes.is_some_and(|count| axis < count);
        let own = new_axes.map_or(Dim::UNKNOWN, |count| axis.checked_sub(count).map_or(1.into(), |own| input.dim(own)));
        c.require(ARGUMENT, !size.is_below(if is_new { 0 } else { -1 }), name, || {
            format!("axis {axis} cannot be {size}: only -1 may be negative, and only for an axis that {input} has")
        })?;
        // A number that is known only at run time may be the -1.
        let is_size = size.at_least(0) || is_new || name == "other";
        let fits = !is_size || !own.differs(1) || c.cx.unify(&own, size);
        c.require(BROADCAST, fits, name, || {
            format!("axis {axis} cannot grow from {own} to {size}: only a size of 1 can")
        })?;
        shape.push(match own.differs(1) || size.is(-1) {
            true => own.named(input),
            false if is_size => size.named(name),
            false => Dim::UNKNOWN,
        });
    }
    c.shape(&shape)
}

fn repeat(c: &mut Call<'_, '_>, name: &str) -> Option<()> {
    let (input, counts) = (c.keeps_dtype()?, c.all_at_least(name, 0)?);
    if c.name == "repeat" {
        require_covers(c, input, counts.len(), name)?;
    }
    let shape = with_leading_ones(named_shape(input)?, counts.len());
    let counts = with_leading_ones(counts, shape.len());
    c.shape(&shape.iter().zip(counts).map(|(size, count)| size * count).collect::<Shape>())
}

fn repeat_each(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, count) = (c.keeps_dtype()?, c.at_least("repeats", 0)?);
    let (mut shape, axis) = match c.is_given("dim")? {
        true => (named_shape(input)?, c.strict_dim("dim", input.rank()?)?),
        false => (Shape::from_elem(input.element_count().named("elements"), 1), 0),
    };
    let (size, stated) = (&shape[axis] * count, c.int("output_size"));
    shape[axis] = c.same_size(ARGUMENT, [&size, &stated], input, "the repeated size and `output_size`")?;
    c.shape(&shape)
}

/// The last axis takes up the difference in width.
fn reinterpret(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, to) = (c.input()?, c.dtype_or(&ir::Type::UNKNOWN));
    c.dtype(&to);
    let [old, new] = [input.element().bit_width()?, to.bit_width()?].map(|bits| i64::from(bits.div_ceil(8)));
    let mut shape = c.shape_from(input, usize::from(old != new))?;
    if let Some(last) = shape.last_mut().filter(|_| old != new) {
        let bytes = &*last * Dim::from(old).named("bytes");
        c.require_of(SIZE, !bytes.modulo(new).differs(0), input, || {
            format!("the last axis of {input} has {bytes} bytes, which is no multiple of {new}, the width of {to}")
        })?;
        *last = bytes.floor_div(Dim::from(new).named("bytes"));
    }
    c.shape(&shape)
}
