//! The sizes of a matrix product, which ops of three dialects compute.

use ir::{Dim, Shape};
use rules::{Constraint, Cx, Op, Value};

use crate::shared::{costs, operands};

/// An operand of a product, with the sizes of the matrix that it stands for.
pub struct Factor<'a> {
    pub value: &'a Value,
    pub shape: Shape,
}

impl<'a> Factor<'a> {
    pub fn of(value: &'a Value) -> Option<Factor<'a>> {
        Some(Factor { value, shape: value.shape()? })
    }
}

/// `[M, N]` of `[M, K]` and `[K, N]`, each perhaps behind a batch.
pub fn shape(cx: &mut Cx<'_>, constraint: Constraint, a: &Factor<'_>, b: &Factor<'_>) -> Option<Shape> {
    operands::rank_within(cx, constraint, a.value, 2..=3)?;
    cx.require_rank(constraint, b.value, a.shape.len())?;
    let (([_, columns], [rows, _]), at) = ((a.shape.last_chunk()?, b.shape.last_chunk()?), b.value.at());
    cx.same_size(constraint, columns, rows, at, || format!("the columns of {} and the rows of {}", a.value, b.value))?;
    let mut shape = Shape::new();
    if a.shape.len() == 3 {
        let what = || format!("the batches of {} and {}", a.value, b.value);
        shape.push(cx.same_size(constraint, &a.shape[0], &b.shape[0], at, what)?);
    }
    shape.push(a.shape[a.shape.len() - 2].named(format_args!("rows of {}", a.value)));
    shape.push(b.shape.last()?.named(format_args!("columns of {}", b.value)));
    Some(shape)
}

/// Checks the operands `a` and `b`, and says the shape of the result.
pub fn into_result(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
    let shape = shape(cx, constraint, &Factor::of(op.operand("a")?)?, &Factor::of(op.operand("b")?)?)?;
    cx.result_shape(constraint, 0, shape);
    Some(())
}

pub fn macs(op: &Op<'_>) -> Option<Dim> {
    costs::product(op, op.operand("a")?.shape()?.pop()?)
}
