//! Linear algebra, and measures of distance.

use ir::{Dim, Shape};

use super::attention::matrices;
use super::call::{Call, Family};
use super::reductions::{in_inexact_dtype, reduce};
use crate::shared::axes;
use crate::torch::dtype::{self, INEXACT, Kind, NUMBERS};
use crate::torch::{ARGUMENT, BROADCAST, DIM, SIZE};

pub const FAMILIES: &[Family] = &[
    ("linalg_det", |c| squares(c).and_then(|(batch, _)| c.shape(&batch))),
    ("linalg_slogdet", |c| {
        c.dtype_of(1, &dtype::real(c.input()?.element()));
        squares(c).and_then(|(batch, _)| c.shapes(&batch))
    }),
    ("_linalg_det", |c| {
        c.result_like(1, c.input()?);
        c.dtype_of(2, &dtype::named("si32"));
        let (batch, side) = squares(c)?;
        c.shape_of(2, &[&batch[..], &[side]].concat());
        c.shape(&batch)
    }),
    ("linalg_qr", decompose),
    ("linalg_norm", norm),
    ("linalg_cross", cross),
    ("trace", |c| {
        let own = c.input()?.element();
        c.dtype(&if dtype::kind(own) == Some(Kind::Integer) { dtype::long() } else { own.clone() });
        c.rank_within(c.input()?, 2..=2)?;
        c.shape(&[])
    }),
    ("renorm", |c| {
        let input = c.like_input()?;
        c.is_verified = input.ty.rank().is_some() && !input.element().is_unknown();
        c.require_dtype(input, INEXACT)?;
        let rank = c.shape_from(input, 2)?.len();
        let (order, most) = (c.scalar("p"), c.scalar("maxnorm"));
        c.require(ARGUMENT, order.is_none_or(|order| order > 0.0), "p", || "`p` must be positive".to_owned())?;
        c.is_verified &= order.is_some();
        c.require(ARGUMENT, most.is_none_or(|most| most >= 0.0), "maxnorm", || {
            "`maxnorm` cannot be negative".to_owned()
        })?;
        c.is_verified &= most.is_some();
        c.dim("dim", rank).map(drop)
    }),
    ("_cdist_forward", |c| {
        let (left, right) = (c.keeps_dtype()?, c.tensor("x2")?);
        let ((batch, [rows, width]), (other, [columns, own])) = (matrices(c, left)?, matrices(c, right)?);
        c.same_size(SIZE, [&width, &own], right, "the lengths of the vectors")?;
        let batch = c.cx.broadcast_shapes(BROADCAST, &batch, &other, right.at())?;
        c.shape(&[&batch[..], &[rows, columns]].concat())
    }),
    ("_pdist_forward", |c| {
        let input = c.keeps_dtype()?;
        let [rows, _] = c.sizes(input)?;
        c.shape(&[(&rows * (&rows - 1)).floor_div(2)])
    }),
    ("cosine_similarity", |c| {
        let tensors = c.all_tensors();
        c.dtype(&c.promoted(&tensors));
        tensors.iter().try_for_each(|tensor| c.require_dtype(tensor, dtype::REALS))?;
        let shape = c.broadcast(&tensors)?;
        let axis = c.dim("dim", shape.len())?;
        c.shape(&axes::reduce(&shape, &[axis], false))
    }),
];

fn inexact_matrices(c: &mut Call<'_, '_>) -> Option<(Shape, [Dim; 2])> {
    let input = c.keeps_dtype()?;
    c.require_dtype(input, INEXACT)?;
    matrices(c, input)
}

/// The batch of the input, and the side of its square matrices.
fn squares(c: &mut Call<'_, '_>) -> Option<(Shape, Dim)> {
    let (batch, [rows, columns]) = inexact_matrices(c)?;
    Some((batch, c.same_size(SIZE, [&rows, &columns], c.input()?, "the rows and the columns of a square matrix")?))
}

fn decompose(c: &mut Call<'_, '_>) -> Option<()> {
    c.dtype_of(1, c.input()?.element());
    let (batch, [rows, columns]) = inexact_matrices(c)?;
    let (inner, mode) = (rows.min(&columns), c.text("mode")?);
    let inner = match mode {
        "reduced" | "r" => inner,
        "complete" => rows.clone(),
        _ => return c.cx.fail(ARGUMENT, c.at("mode"), format!("`mode` is reduced, complete or r, not \"{mode}\"")),
    };
    c.shape_of(1, &[&batch[..], &[inner.clone(), columns]].concat());
    if mode == "r" { c.shape(&[0.into()]) } else { c.shape(&[&batch[..], &[rows, inner]].concat()) }
}

fn norm(c: &mut Call<'_, '_>) -> Option<()> {
    c.require_dtype(c.input()?, INEXACT)?;
    in_inexact_dtype(c, dtype::real)?;
    if let Some(count) = c.list("dim").map(|axes| axes.len()) {
        c.require(DIM, matches!(count, 1 | 2), "dim", || format!("a norm is over 1 or 2 axes, not {count}"))?;
    } else if !c.has("dim") && c.is_given("ord")? {
        c.rank_within(c.input()?, 1..=2)?;
    }
    reduce(c)
}

fn cross(c: &mut Call<'_, '_>) -> Option<()> {
    let (left, right) = (c.keeps_dtype()?, c.tensor("other")?);
    c.is_verified = [left, right].iter().all(|own| own.ty.rank().is_some() && !own.element().is_unknown());
    c.same_dtype(&[left, right])?;
    c.require_dtype(left, NUMBERS)?;
    let rank = left.rank()?;
    c.rank_within(right, rank..=rank)?;
    let axis = c.strict_dim("dim", rank)?;
    for factor in [left, right] {
        c.same_size(SIZE, [&factor.dim(axis), &3.into()], factor, "the size along `dim` and the length of a vector")?;
    }
    let constraint = c.level(BROADCAST);
    let mut shape = c.cx.broadcast(constraint, [left, right])?;
    shape[axis] = 3.into();
    c.is_verified = false;
    c.shape(&shape)
}
