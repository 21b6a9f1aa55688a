//! Ops that read or write at the places that a tensor names.

use ir::{Dim, Shape};
use rules::{Value, counted};

use super::call::{Call, Family};
use super::views::with_leading_ones;
use crate::shared::operands::{named_shape, require_indices};
use crate::torch::dtype::{self, BOOLS, Domain, INDICES, LONGS};
use crate::torch::values::is_none;
use crate::torch::{ARGUMENT, BROADCAST, INDEX, RANK, SIZE};

pub const FAMILIES: &[Family] = &[
    ("index.Tensor index.Tensor_hacked_twin _unsafe_index.Tensor", |c| {
        c.keeps_dtype()?;
        let shape = indexed(c)?;
        c.shape(&shape)
    }),
    ("index_put index_put.hacked_twin _unsafe_index_put.hacked_twin _index_put_impl", |c| {
        let (input, values) = (c.like_input()?, c.tensor("values")?);
        let shape = indexed(c)?;
        if values.element_count().differs(1) {
            c.same_dtype(&[input, values])?;
        }
        c.require_stretches(Some(values), &with_leading_ones(shape, values.rank()?))
    }),
    ("index_select", |c| {
        let input = c.keeps_dtype()?;
        let shape = picked(c, input)?;
        c.shape(&shape)
    }),
    ("index_add index_copy index_fill.int_Scalar index_fill.int_Tensor", |c| {
        let input = c.like_input()?;
        let shape = picked(c, input)?;
        let source = c.tensor("source").filter(|source| source.rank() > Some(0) && !shape.is_empty())?;
        c.same_dtype(&[input, source])?;
        c.require_shape("source", &shape)
    }),
    ("gather", |c| {
        let (input, index) = (c.keeps_dtype()?, c.tensor("index")?);
        c.shape(&named_shape(index)?)?;
        let axis = c.dim("dim", input.rank()?)?;
        require_addresses(c, input, Some(axis))
    }),
    ("scatter.src scatter.value scatter.reduce scatter_add scatter_reduce.two", |c| {
        let input = c.like_input()?;
        c.same_dtype(&c.tensors(&["self", "src"]))?;
        let axis = c.dim("dim", input.rank()?)?;
        require_addresses(c, input, Some(axis))?;
        require_addresses(c, c.tensor("src")?, None)
    }),
    ("embedding", |c| {
        let (weight, indices) = (c.keeps_dtype()?, c.tensor("indices")?);
        c.require_dtype(indices, INDICES)?;
        let [_, width] = c.sizes(weight)?;
        require_indices(c.cx, INDEX, weight, indices, 0..1)?;
        c.shape(&[&named_shape(indices)?[..], &[width]].concat())
    }),
    ("embedding_bag.padding_idx _embedding_bag", |c| {
        let weight = c.keeps_dtype()?;
        let ([_, width], [offsets]) = (c.sizes(weight)?, c.sizes(c.tensor("offsets")?)?);
        c.shape(&[offsets - c.int("include_last_offset"), width])
    }),
    ("one_hot", |c| {
        let (input, classes) = (c.input()?, c.at_least("num_classes", -1)?);
        c.require(ARGUMENT, !classes.is(0), "num_classes", || "`num_classes` cannot be 0".to_owned())?;
        c.dtype(&dtype::long());
        c.require_dtype(input, LONGS)?;
        c.shape(&[&named_shape(input)?[..], &[if classes.at_least(0) { classes } else { Dim::UNKNOWN }]].concat())
    }),
    ("bucketize.Tensor", |c| {
        c.dtype(
            &c.flag("out_int32").map(|narrow| dtype::named(if narrow { "si32" } else { "si64" })).unwrap_or_default(),
        );
        c.rank_within(c.tensor("boundaries")?, 1..=1)?;
        c.shape(&named_shape(c.input()?)?)
    }),
    ("nonzero nonzero_static", |c| {
        c.dtype(&dtype::long());
        let (count, rank) = (c.at_least("size", 0)?, c.input()?.rank().map(|rank| rank as i64));
        c.shape(&[count, Dim::from(rank).named("rank")])
    }),
    ("masked_select", |c| {
        c.keeps_dtype()?;
        c.require_dtype(c.tensor("mask")?, BOOLS)?;
        c.shape(&[Dim::UNKNOWN])?;
        c.broadcast(&c.all_tensors()).map(drop)
    }),
    ("bincount", |c| {
        c.require_dtype(c.input()?, dtype::INTEGRAL)?;
        c.rank_within(c.input()?, 1..=1)?;
        if c.is_given("weights") == Some(false) {
            c.dtype(&dtype::long());
        }
        c.shape(&[Dim::UNKNOWN])
    }),
    ("unique_consecutive unique_dim", |c| {
        let input = c.keeps_dtype()?;
        if !c.is_given("dim")? {
            return c.shape(&[Dim::UNKNOWN]);
        }
        let mut shape = named_shape(input)?;
        let axis = c.dim("dim", shape.len())?;
        *shape.get_mut(axis)? = Dim::UNKNOWN;
        c.shape(&shape)
    }),
    ("multinomial", multinomial),
];

const ADDRESSES: Domain =
    Domain { description: "the dtype si64, si32, i1 or ui8", admits: |own| (INDICES.admits)(own) || is_mask(own) };

fn is_mask(own: &ir::Type) -> bool {
    own.is_int(1) || *own == dtype::named("ui8")
}

/// The shape of `input[indices]`, as NumPy's advanced indexing gives it.
fn indexed(c: &mut Call<'_, '_>) -> Option<Shape> {
    let (input, indices) = (c.input()?, c.members("indices")?);
    let (shape, mut taken, mut picked, mut next) = (named_shape(input)?, Vec::new(), Shape::new(), 0);
    for index in &indices {
        let (first, is_given) = (next, !is_none(index));
        let own = if is_given { index.shape().filter(|_| !index.element().is_unknown())? } else { Shape::new() };
        let is_masked = is_given && is_mask(index.element());
        next += if is_masked { own.len() } else { 1 };
        c.require(RANK, next <= shape.len(), "indices", || {
            format!("this indexes {}, but {input} has rank {}", counted(next, "axis"), shape.len())
        })?;
        if !is_given {
            continue;
        }
        c.require_dtype(index, ADDRESSES)?;
        for (axis, size) in own.iter().enumerate().filter(|_| is_masked) {
            c.same_size(SIZE, [size, &shape[first + axis]], index, "the sizes of a mask and of its tensor")?;
        }
        (next > first).then_some(())?;
        let own = if is_masked { Shape::from_elem(Dim::UNKNOWN, 1) } else { named_shape(index)? };
        picked = c.cx.broadcast_shapes(BROADCAST, &picked, &own, index.at())?;
        taken.extend(first..next);
    }
    // Where the indexed axes are not side by side, what they give comes first.
    let (first, last) = (*taken.first()?, *taken.last()?);
    let place = if last + 1 - first == taken.len() { first } else { 0 };
    let mut rest: Shape =
        (0..shape.len()).filter(|axis| !taken.contains(axis)).map(|axis| shape[axis].clone()).collect();
    rest.insert_many(place, picked);
    Some(rest)
}

/// The shape of the slices along `dim` that `index` names.
fn picked(c: &mut Call<'_, '_>, input: &Value) -> Option<Shape> {
    let index = c.tensor("index")?;
    c.require_dtype(index, INDICES)?;
    c.rank_within(index, 0..=1)?;
    let mut shape = named_shape(input)?;
    let axis = c.dim("dim", shape.len())?;
    require_indices(c.cx, INDEX, input, index, axis..axis + 1)?;
    shape.get_mut(axis).into_iter().for_each(|size| *size = index.element_count().named(index));
    Some(shape)
}

/// Demands that each place of `index` be one of `tensor` too, but for one axis.
fn require_addresses(c: &mut Call<'_, '_>, tensor: &Value, free_axis: Option<usize>) -> Option<()> {
    let index = c.tensor("index").filter(|index| !index.element_count().is(0))?;
    c.require_dtype(index, INDICES)?;
    let [own, room] = [index.shape()?, tensor.shape()?].map(|shape| with_leading_ones(shape, 1));
    c.require_of(RANK, own.len() == room.len(), index, || {
        format!("{index} must have the rank of {tensor}, {}, not {}", room.len(), own.len())
    })?;
    (0..own.len()).filter(|axis| Some(*axis) != free_axis).try_for_each(|axis| {
        c.require_of(SIZE, !own[axis].exceeds(&room[axis]), index, || {
            format!("axis {axis} of {index} is {}, which is more than the {} of {tensor}", own[axis], room[axis])
        })
    })
}

fn multinomial(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, count) = (c.input()?, c.at_least("num_samples", 1)?);
    c.dtype(&dtype::long());
    c.require_dtype(input, dtype::FLOATS)?;
    c.rank_within(input, 1..=2)?;
    let mut shape = named_shape(input)?;
    let categories = std::mem::replace(shape.last_mut()?, count.clone());
    c.require(ARGUMENT, c.flag("replacement") != Some(false) || !count.exceeds(&categories), "num_samples", || {
        format!("without replacement, {categories} categories cannot give {count} samples")
    })?;
    c.shape(&shape)
}
