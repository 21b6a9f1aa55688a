//! What ops cost.

use ir::Dim;
use reader::Behaviour;
use rules::{Cost, Op};

use super::operands::given;
use crate::shared::costs::{self, convolution, elements_beside, product, size_from_end, transposed_convolution};

pub fn install(dialect: &mut Behaviour) {
    dialect.macs(&["Conv", "ConvInteger", "DeformConv"], |op| convolution(op, op.operands.get(1)?, 0));
    dialect.macs(&["QLinearConv"], |op| convolution(op, op.operand("w")?, 0));
    dialect.macs(&["ConvTranspose"], |op| transposed_convolution(op.operand("X")?, op.operand("W")?, 0));
    dialect
        .macs(&["MatMul", "MatMulInteger", "QLinearMatMul"], |op| product(op, size_from_end(op.operands.first()?, 1)?));
    dialect.macs(&["Gemm"], |op| product(op, op.operand("B")?.dim(usize::from(op.flag("transB")))));
    dialect.macs(&["Einsum"], |op| costs::einsum(op, op.case("equation")?, &op.operands));
    dialect.macs(&["RNN", "GRU", "LSTM"], recurrent);
    dialect.macs(&["Attention"], attention);
    dialect.macs(&["Custom"], |_| None);
    dialect.cost(&["If"], |_, _| Some(Cost::Branches));
    dialect.cost(&["Loop"], |op, _| Some(Cost::Repeats(loop_rounds(op).unwrap_or_default())));
    dialect.cost(&["Scan"], |op, _| Some(Cost::Repeats(scan_rounds(op).unwrap_or_default())));
}

/// Each step of each sequence meets each weight once.
fn recurrent(op: &Op<'_>) -> Option<Dim> {
    let weights = op.operand("W")?.element_count() + op.operand("R")?.element_count();
    Some(elements_beside(op.operand("X")?, 2)? * weights)
}

/// Each element of the queries and of the result meets each key once.
fn attention(op: &Op<'_>) -> Option<Dim> {
    let past = given(op, "past_key").map_or(0.into(), |past| past.dim(2));
    let keys = size_from_end(op.operand("K")?, 2)? + past;
    Some((op.operand("Q")?.element_count() + op.result()?.element_count()) * keys)
}

/// The count holds only where no condition can end the loop before it.
fn loop_rounds(op: &Op<'_>) -> Option<Dim> {
    let is_true = |value: &rules::Value| value.splat().is_some_and(|flag| flag.float() != 0.0);
    if let Some(initial) = given(op, "cond") {
        let body = op.region(0)?;
        let next = body.yielded()?.first()?;
        (is_true(initial) && (is_true(next) || next.is_use_of(body.args.get(1)?))).then_some(())?;
    }
    Some(given(op, "M")?.int())
}

fn scan_rounds(op: &Op<'_>) -> Option<Dim> {
    let axis = op.ints("scan_input_axes").and_then(|axes| axes.last().copied()).unwrap_or(0);
    let input = op.operands.last()?;
    Some(input.dim(usize::try_from(if axis < 0 { axis + input.rank()? as i64 } else { axis }).ok()?))
}
