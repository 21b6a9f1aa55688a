//! Ops of other frameworks that the specification leaves out. The verifier does not look at their shapes.

use ir::Shape;
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::numbered;
use super::results;
use crate::shared::{axes, einsum};

numbered! {
    /// The equation has a term for each operand and a letter for each axis, and each letter stands for one size.
    EQUATION = ["einsum/equation", "unary_einsum/equation"], Warning;
    /// The result has the sizes of the letters behind `->`.
    SHAPE = ["einsum/shape", "unary_einsum/shape"], Warning;
    /// `dim` is an axis of the operand, and the batch comes before it.
    SELECTED_AXIS = "torch_index_select/axis", Warning;
    /// The result is the operand, with the axes of the index behind its batch in the place of `dim`.
    SELECTED_TYPE = "torch_index_select/type", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["einsum", "unary_einsum"], by_equation);
    dialect.rule(&["torch_index_select"], index_select);
}

fn by_equation(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let equation = op.attr("einsum_config")?.as_str()?;
    let shape = einsum::parse(equation, op.operands.len())
        .and_then(|(terms, output)| einsum::output_shape(&terms, &output, &op.operands));
    let shape = match shape {
        Ok(shape) => shape?,
        // Here `...` may stand for other numbers of axes in each term.
        Err(_) if equation.contains("...") => return None,
        Err(fault) => return cx.fail(EQUATION.of(op), op.attr_span("einsum_config"), fault),
    };
    results::shape(op, cx, SHAPE.of(op), 0, shape);
    Some(())
}

fn index_select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [operand, index] = op.operands.first_chunk()?;
    let (own, picked) = (operand.shape()?, index.shape()?);
    let axis = axes::wrapped_axis(cx, SELECTED_AXIS, op.int("dim")?, own.len(), op.attr_span("dim"), "dim")?;
    let batch = op.int("batch_dims").map(|count| if count < 0 { count + picked.len() as i64 } else { count })?;
    let Some(batch) = usize::try_from(batch).ok().filter(|batch| *batch <= axis.min(picked.len())) else {
        let message = format!("the batch must have 0 to {} axes, not {batch}", axis.min(picked.len()));
        return cx.fail(SELECTED_AXIS, op.attr_span("batch_dims"), message);
    };
    let mut shape: Shape = own.iter().map(|size| size.named(operand)).collect();
    shape.remove(axis);
    shape.insert_many(axis, picked[batch..].iter().map(|size| size.named(index)));
    results::baseline(op, cx, SELECTED_TYPE, 0, operand.element());
    results::shape(op, cx, SELECTED_TYPE, 0, shape);
    Some(())
}
