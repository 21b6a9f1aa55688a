use reader::Behaviour;
use rules::{Cx, Op};

use super::operands::once_ranked;
use super::{ELEMENT_TYPES, EQUATION, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::einsum::{output_shape, parse};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Einsum"], einsum);
}

fn einsum(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let at = op.attr_span("equation");
    let (terms, output) =
        parse(op.case("equation")?, op.operands.len()).map_or_else(|fault| cx.fail(EQUATION, at, fault), Some)?;
    cx.same_element(ELEMENT_TYPES.error_if(true), &op.operands)?;
    cx.result_element(RESULT_ELEMENT, 0, op.operands.first()?.element());
    let shape = output_shape(&terms, &output, &op.operands)
        .unwrap_or_else(|fault| cx.fail(once_ranked(op, EQUATION), at, fault))?;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}
