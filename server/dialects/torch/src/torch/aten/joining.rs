//! Ops on a list of tensors.

use std::sync::Arc;

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::Value;

use super::call::{Call, Family};
use super::views::with_leading_ones;
use crate::shared::{axes, contents};
use crate::torch::{ARGUMENT, SIZE, dtype};

pub const FAMILIES: &[Family] = &[
    ("cat concat concatenate", |c| {
        let tensors = joined(c)?;
        tensors.iter().try_for_each(|tensor| c.rank_within(tensor, 1..=usize::MAX))?;
        concatenate(c, tensors, |c, rank| c.dim("dim", rank))
    }),
    ("hstack", |c| {
        let tensors =
            joined(c)?.iter().map(|tensor| reshaped(tensor, |shape| with_leading_ones(shape, 1))).collect_vec();
        match tensors[0].rank()? {
            1 => concatenate(c, tensors, |_, _| Some(0)),
            _ => concatenate(c, tensors, |_, _| Some(1)),
        }
    }),
    ("column_stack", |c| {
        let column = |shape: Shape| match shape.len() {
            0 | 1 => [shape.iter().product(), Dim::from(1)].into_iter().collect(),
            _ => shape,
        };
        let tensors = joined(c)?.iter().map(|tensor| reshaped(tensor, column)).collect();
        concatenate(c, tensors, |_, _| Some(1))
    }),
    ("stack", |c| {
        let tensors = joined(c)?;
        let mut shape = c.cx.same_shape(SIZE, &tensors)?;
        let axis = c.strict_dim("dim", shape.len() + 1)?;
        shape.insert(axis, Dim::from(tensors.len() as i64).named("tensors"));
        c.shape(&shape)
    }),
    ("broadcast_tensors", |c| {
        let tensors = c.members("tensors")?;
        let shape = c.broadcast(&tensors.iter().collect_vec())?;
        c.pieces(tensors.iter().map(|tensor| (tensor, shape.clone())))
    }),
    ("meshgrid meshgrid.indexing", meshgrid),
];

/// The tensors, whose common dtype is that of the result.
fn joined(c: &mut Call<'_, '_>) -> Option<Vec<Value>> {
    let tensors = c.members("tensors").filter(|all| all.iter().all(|tensor| tensor.ty.shaped().is_some()))?;
    c.dtype(&tensors.iter().map(|tensor| tensor.element().clone()).reduce(|a, b| dtype::promote(&a, &b))?);
    Some(tensors)
}

fn reshaped(tensor: &Value, change: impl Fn(Shape) -> Shape) -> Value {
    let mut changed = Value { ty: tensor.ty.with_sizes(None), ..tensor.clone() };
    Arc::make_mut(changed.facts.get_or_insert_default()).shape = tensor.shape().map(change);
    changed
}

fn concatenate(
    c: &mut Call<'_, '_>,
    mut tensors: Vec<Value>,
    axis_in: fn(&mut Call<'_, '_>, usize) -> Option<usize>,
) -> Option<()> {
    // A tensor of the shape [0] goes with any other.
    let highest = tensors.iter().filter_map(Value::rank).max()?;
    let is_skipped = |size: Dim| size.is(0) || highest > 1 && !size.differs(0);
    tensors.retain(|tensor| tensor.rank() != Some(1) || !is_skipped(tensor.dim(0)));
    if tensors.is_empty() {
        return c.shape(&[0.into()]);
    }
    let axis = axis_in(c, tensors.iter().find_map(Value::rank)?)?;
    let shape = axes::concat(c.cx, SIZE, &tensors, axis)?;
    contents::join(c.cx, &shape, &tensors, axis);
    c.shape(&shape)
}

fn meshgrid(c: &mut Call<'_, '_>) -> Option<()> {
    let tensors = c.members("tensors")?;
    c.same_dtype(&tensors.iter().collect_vec())?;
    tensors.iter().try_for_each(|tensor| c.rank_within(tensor, 0..=1))?;
    let mut shape: Shape = tensors.iter().map(Value::element_count).collect();
    let indexing = if c.has("indexing") { c.text("indexing")? } else { "ij" };
    c.require(ARGUMENT, matches!(indexing, "ij" | "xy"), "indexing", || {
        format!("`indexing` is ij or xy, not \"{indexing}\"")
    })?;
    if indexing == "xy" && shape.len() > 1 {
        shape.swap(0, 1);
    }
    c.pieces(tensors.iter().map(|tensor| (tensor, shape.clone())))
}
