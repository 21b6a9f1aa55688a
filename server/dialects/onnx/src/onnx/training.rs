//! Losses and optimizers.

use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::attributes::{length, one_of};
use super::operands::{given, keeps_element, optional_result, scalar_result};
use super::{ATTRIBUTE, OPERAND_SHAPE, OPTIONAL, RESULT_SHAPE};
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, require_shape};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"], loss);
    dialect.rule(&["Adagrad", "Momentum"], |op, cx| optimizer(op, cx, 3));
    dialect.rule(&["Adam"], |op, cx| optimizer(op, cx, 4));
    dialect.rule(&["Gradient"], gradient);
}

fn loss(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [scores, labels, _] = op.operands.as_slice() else { return None };
    let weights = given(op, "weight").or(given(op, "weights"));
    keeps_element(op, cx, [scores].into_iter().chain(weights));
    optional_result(op, cx, 1, named_shape(scores).as_deref(), Some(scores.element()));
    let is_reduced = one_of(op, cx, ATTRIBUTE.warning(), "reduction", &["none", "sum", "mean"])? != "none";
    match named_shape(labels) {
        _ if is_reduced => scalar_result(cx),
        shape => optional_result(op, cx, 0, shape.as_deref(), None),
    }
    rank_within(cx, OPERAND_SHAPE.warning(), scores, 2..=ANY_RANK)?;
    let mut shape = named_shape(scores)?;
    let classes = shape.remove(1).named("classes");
    if !is_reduced {
        cx.result_shape(RESULT_SHAPE, 0, &shape);
    }
    require_shape(cx, OPERAND_SHAPE.warning(), Some(labels), &shape)?;
    require_shape(cx, OPERAND_SHAPE.warning(), weights, &[classes])
}

/// The inputs are the parameters, their gradients and each kind of state. All but the gradients come out updated.
fn optimizer(op: &Op<'_>, cx: &mut Cx<'_>, kinds: usize) -> Option<()> {
    let inputs = op.operands_of("inputs");
    let count = inputs.len() / kinds;
    cx.require(
        OPTIONAL.warning(),
        inputs.len() == count * kinds && op.results.len() == inputs.len() - count,
        op.span,
        || {
            let (inputs, results) = (counted(inputs.len(), "input"), counted(op.results.len(), "result"));
            format!(
                "{} has {kinds} inputs and {} results for each parameter, not {inputs} and {results}",
                op.name,
                kinds - 1
            )
        },
    )?;
    for (index, input) in inputs[..count].iter().chain(&inputs[2 * count..]).enumerate() {
        optional_result(op, cx, index, named_shape(input).as_deref(), Some(input.element()));
    }
    Some(())
}

fn gradient(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for (index, input) in op.operands.iter().take(length(op, "xs")?).enumerate() {
        optional_result(op, cx, index, named_shape(input).as_deref(), None);
    }
    Some(())
}
