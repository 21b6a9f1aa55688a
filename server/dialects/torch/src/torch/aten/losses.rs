//! Losses. Each gives a scalar, unless its `reduction` is 0.

use ir::{Dim, Shape};
use rules::Value;

use super::call::{Call, Family, Outcome};
use crate::shared::axes;
use crate::shared::operands::named_shape;
use crate::torch::dtype::{self, Domain, FLOATS, Kind, NUMBERS};
use crate::torch::{BROADCAST, CHANNELS, DTYPE, SIZE};

pub const FAMILIES: &[Family] = &[
    ("mse_loss smooth_l1_loss huber_loss", |c| {
        let own = c.promoted(&c.all_tensors());
        require_inexact(c, &own)?;
        by_element(c, &own)
    }),
    ("l1_loss", |c| {
        let own = c.promoted(&c.all_tensors());
        c.all_tensors().into_iter().try_for_each(|tensor| c.require_dtype(tensor, NUMBERS))?;
        if c.number("reduction") == Some(MEAN) {
            require_inexact(c, &own)?;
        }
        let is_summed_wide = dtype::kind(&own) == Some(Kind::Integer) && c.number("reduction")? != NONE;
        by_element(c, &if is_summed_wide { dtype::long() } else { dtype::real(&own) })
    }),
    ("kl_div", |c| {
        c.all_tensors().into_iter().try_for_each(|tensor| c.require_dtype(tensor, FLOATS))?;
        by_element(c, &c.promoted(&c.all_tensors()))
    }),
    ("poisson_nll_loss", |c| by_element(c, &c.inexact(&c.promoted(&c.all_tensors())))),
    ("binary_cross_entropy", |c| {
        let (input, target) = (c.keeps_dtype()?, c.tensor("target")?);
        c.require_dtype(input, FLOATS)?;
        c.same_dtype(&[input, target])?;
        let shape = named_shape(input);
        gives_loss(c, shape.clone())?;
        // It drops the axes of size 1 of both before it pairs them.
        if input.rank() == target.rank() {
            c.broadcast(&[input, target])?;
        }
        c.require_stretches(c.tensor("weight"), &shape?)
    }),
    ("binary_cross_entropy_with_logits", |c| {
        let (input, target) = (c.input()?, c.tensor("target")?);
        c.require_dtype(input, FLOATS)?;
        c.require_dtype(target, FLOATS)?;
        by_element(c, target.element())
    }),
    ("cosine_embedding_loss", cosine),
    ("nll_loss_forward nll_loss2d_forward", batch_likelihood),
    ("cross_entropy_loss", |c| {
        let (input, target) = (c.keeps_dtype()?, c.tensor("target")?);
        // A target of floats has a probability for each class.
        if dtype::kind(target.element())? != Kind::Float {
            return likelihood(c);
        }
        let each = classified(c, input);
        c.require_shape("target", &input.shape()?)?;
        gives_loss(c, each)
    }),
];

const NONE: i64 = 0;
const MEAN: i64 = 1;
const SUM: i64 = 2;

const CLASSES: Domain =
    Domain { description: "the dtype si64 or ui8", admits: |own| [dtype::long(), dtype::named("ui8")].contains(own) };

fn require_inexact(c: &mut Call<'_, '_>, own: &ir::Type) -> Option<()> {
    let (input, name) = (c.input()?, c.name);
    let holds = dtype::kind(own).is_none_or(|kind| kind >= Kind::Float);
    c.require_of(DTYPE, holds, input, || format!("{name} needs {}, not {own}", FLOATS.description))
}

/// `each` is the shape of the losses before they are reduced.
fn gives_loss(c: &mut Call<'_, '_>, each: Option<Shape>) -> Option<()> {
    match c.number("reduction")? {
        NONE => c.shape(&each?),
        // The gradient of a reduced loss may be a list of one.
        MEAN | SUM if matches!(c.outcome, Outcome::HasGradient(_)) => {
            c.require_count(SIZE, "grad_output", &1.into(), "loss")
        }
        MEAN | SUM => c.shape(&[]),
        _ => None,
    }
}

fn by_element(c: &mut Call<'_, '_>, own: &ir::Type) -> Option<()> {
    c.dtype(own);
    let each = c.broadcast(&c.all_tensors());
    gives_loss(c, each)
}

/// Checks the weights of the classes, and returns the shape of the input without that axis.
fn classified(c: &mut Call<'_, '_>, input: &Value) -> Option<Shape> {
    c.require_dtype(input, FLOATS)?;
    let shape = c.shape_from(input, 1)?;
    let axis = usize::from(shape.len() > 1);
    c.tensor("weight").map_or(Some(()), |weight| c.rank_within(weight, 0..=1))?;
    c.require_count(CHANNELS, "weight", &shape[axis], "class")?;
    Some(axes::reduce(&shape, &[axis], false))
}

pub fn batch_likelihood(c: &mut Call<'_, '_>) -> Option<()> {
    c.rank_within(c.input()?, if c.spatial_rank().is_some() { 4..=4 } else { 1..=2 })?;
    likelihood(c)
}

fn likelihood(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, target) = (c.keeps_dtype()?, c.tensor("target")?);
    c.dtype_of(1, input.element());
    c.shape_of(1, &[]);
    c.require_dtype(target, CLASSES)?;
    c.same_dtype(&c.tensors(&["self", "weight"]))?;
    let each = classified(c, input);
    match each.as_deref() {
        // A single sample may have its class in a list.
        Some([]) if target.rank() == Some(1) => c.require_shape("target", &[Dim::from(1)])?,
        Some(each) => c.require_shape("target", each)?,
        None => {}
    }
    gives_loss(c, each)
}

fn cosine(c: &mut Call<'_, '_>) -> Option<()> {
    let (left, right, target) = (c.input()?, c.tensor("input2")?, c.tensor("target")?);
    c.dtype(&dtype::promote(&c.inexact(left.element()), &c.inexact(right.element())));
    c.rank_within(target, 0..=1)?;
    let rank = target.rank()?;
    [left, right].into_iter().try_for_each(|input| c.rank_within(input, rank + 1..=rank + 1))?;
    let pairs = c.broadcast(&[left, right])?;
    let each = c.cx.broadcast_shapes(BROADCAST, &pairs[..rank], &target.shape()?, target.at());
    gives_loss(c, each)
}
