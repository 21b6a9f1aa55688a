//! Ops that change how elements are stored, and the constants that they start from.

use reader::Behaviour;
use rules::{Cx, Op, codes};

use super::RESULT_SHAPE;
use crate::kernels::codes::RESULT_ELEMENT;
use crate::kernels::constants::constant;
use crate::kernels::elementwise::{keep_shape, unary};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["densify"], unary);
    dialect.rule(&["fake_quant"], |op, cx| {
        unary(op, cx);
        cx.require(codes::ATTRIBUTE, !op.flag("narrow_range"), op.attr_span("narrow_range"), || {
            "`narrow_range` must be false".to_owned()
        })
    });
    dialect.rule(&["dequantize", "NumericVerify"], keep_shape);
    dialect.rule(&["quantize"], |op, cx| {
        keep_shape(op, cx);
        stated_element(op, cx)
    });
    dialect.rule(&["pseudo_sparse_const"], constant);
    dialect.rule(&["pseudo_qconst", "pseudo_sparse_qconst"], quantized_constant);
}

fn stated_element(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_element(RESULT_ELEMENT.tfl.warning(), 0, op.type_attr("qtype")?.element());
    Some(())
}

fn quantized_constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    stated_element(op, cx);
    cx.result_shape(RESULT_SHAPE, 0, op.type_attr("qtype")?.shape()?);
    Some(())
}
