//! Constant scalars and tensors.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op};

use super::{CAST, dtype};

pub fn install(dialect: &mut Behaviour) {
    let scalars = ["constant.int", "constant.float", "constant.number", "constant.bool", "constant.str"];
    dialect.rule(&scalars, |op, cx| {
        cx.result_constant(0, op.attr("value")?);
        Some(())
    });
    dialect.rule(&["vtensor.literal"], value_literal);
    dialect.rule(&["tensor.literal"], |op, cx| {
        let ty = op.attr("value")?.ty()?;
        cx.result_element(CAST, 0, &dtype::from_builtin(ty.element()));
        cx.result_shape(CAST, 0, ty.shape()?);
        Some(())
    });
}

/// Its type says all that its value does.
fn value_literal(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let elements = op.attr("value")?.as_elements()?;
    let ty = op.result()?.ty.with_sizes(Some(elements.ty.sizes()?.into()));
    cx.result_type(CAST, 0, &ty.with_element(dtype::from_builtin(elements.ty.element())));
    cx.result_constant(0, &Attr::Elements(elements.inlined().into()));
    Some(())
}
