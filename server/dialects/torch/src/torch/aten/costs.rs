//! The multiply-accumulates of convolutions, products and attention.

use ir::Dim;
use reader::Behaviour;
use rules::{Op, Value};

use super::convolution::CONVOLUTIONS;
use super::products::without_ellipses;
use crate::shared::costs::{self, size_from_end};
use crate::torch::values::integer;

type Count = fn(&Op<'_>) -> Option<Dim>;

const COUNTS: &[(&str, Count)] = &[
    (CONVOLUTIONS, convolution),
    ("conv_tbc", |op| costs::convolution(op, op.operand("weight")?, 2)),
    ("convolution_backward", convolution_backward),
    ("matmul mm bmm mv dot linear _int_mm _scaled_mm _scaled_mm_v2", |op| over_last_axis(op, op.operands.first()?)),
    ("addmm baddbmm", |op| over_last_axis(op, op.operands.get(1)?)),
    ("addbmm", |op| Some(over_last_axis(op, op.operands.get(1)?)? * op.operands.get(1)?.dim(0))),
    ("outer", |op| costs::product(op, 1.into())),
    ("bilinear", |op| costs::convolution(op, op.operand("weight")?, 0)),
    ("einsum", |op| {
        let tensors = op.operand("tensors")?.members()?;
        costs::einsum(op, &without_ellipses(op.operand("equation")?.constant()?.as_str()?, &tensors)?, &tensors)
    }),
    ("scaled_dot_product_attention", attention),
];

pub fn install(dialect: &mut Behaviour) {
    for (names, count) in COUNTS {
        names.split_whitespace().for_each(|name| dialect.macs(&[&format!("aten.{name}")], *count));
    }
    dialect.macs(&["hop_flex_attention"], attention);
}

/// Of a `torch.operator` with this name.
pub fn of_operator(name: &str, op: &Op<'_>) -> Option<Dim> {
    if name.contains("_scaled_dot_product") { attention(op) } else { Some(0.into()) }
}

fn over_last_axis(op: &Op<'_>, factor: &Value) -> Option<Dim> {
    costs::product(op, size_from_end(factor, 1)?)
}

fn is_transposed(op: &Op<'_>) -> Option<bool> {
    op.operand("transposed").map_or(Some(op.name.contains("transpose")), |flag| Some(integer(flag).value()? != 0))
}

fn convolution(op: &Op<'_>) -> Option<Dim> {
    let (input, weight) = (op.operand("input")?, op.operand("weight")?);
    if is_transposed(op)? { costs::transposed_convolution(input, weight, 0) } else { costs::convolution(op, weight, 0) }
}

/// The gradients of the input and of the weight each cost what the convolution did.
fn convolution_backward(op: &Op<'_>) -> Option<Dim> {
    let wanted: i64 = op.operand("output_mask")?.const_ints()?.iter().take(2).sum();
    let outer = op.operand(if is_transposed(op)? { "input" } else { "grad_output" })?;
    Some(costs::transposed_convolution(outer, op.operand("weight")?, 0)? * wanted)
}

fn attention(op: &Op<'_>) -> Option<Dim> {
    let ([query, key, value], result) = (op.operands.first_chunk()?, op.result()?);
    let queries = costs::elements_beside(result, result.rank()?.checked_sub(1)?)?;
    Some(costs::attention(&queries, &size_from_end(key, 2)?, &size_from_end(query, 1)?, &size_from_end(value, 1)?))
}
