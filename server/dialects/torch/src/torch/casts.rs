//! Ops that give a value another type.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Fix, Op, Value};

use super::types::{MUTABLE_TENSOR, VALUE_TENSOR, is_subtype, renamed};
use super::values::{forward, forward_under};
use super::{CAST, dtype};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["tensor_static_info_cast"], |op, cx| {
        forward_under(op, cx, [CAST; 2], 0, op.operands.first()?);
        Some(())
    });
    dialect.rule(&["copy.to_tensor"], |op, cx| copy(op, cx, MUTABLE_TENSOR));
    dialect.rule(&["copy.to_vtensor"], |op, cx| copy(op, cx, VALUE_TENSOR));
    dialect.rule(&["overwrite.tensor.contents"], |op, cx| {
        let ty = renamed(&op.operand("value")?.ty, MUTABLE_TENSOR)?;
        cx.require_type(CAST, op.operand("overwritten")?, &ty, "what overwrites it calls for")
    });
    dialect.rule(&["derefine"], |op, cx| widen(op, cx, [op.operands.first()?, op.result()?]));
    dialect.rule(&["prim.unchecked_cast"], |op, cx| widen(op, cx, [op.result()?, op.operands.first()?]));
}

fn copy(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<()> {
    let input = op.operands.first()?;
    cx.result_type(CAST, 0, &renamed(&input.ty, name)?);
    cx.result_element(CAST.warning(), 0, input.element());
    cx.result_shape(CAST.warning(), 0, input.shape()?);
    Some(())
}

fn widen(op: &Op<'_>, cx: &mut Cx<'_>, [narrow, wide]: [&Value; 2]) -> Option<()> {
    cx.require(CAST, is_subtype(&narrow.ty, &wide.ty) != Some(false), op.result()?.at(), || {
        format!("{} is no case of {}", narrow.ty, wide.ty)
    })?;
    forward(op, cx, 0, op.operands.first()?);
    Some(())
}

/// The fix that converts an operand to another dtype.
pub fn conversion(op: &Op<'_>, operand: &Value, to: &Type) -> Option<Fix> {
    let (number, ty) = (dtype::number_of(to)?, operand.ty.with_element(to.clone()));
    let ops = format!(
        "%{{dtype}} = torch.constant.int {number}\n\
         %{{converted}} = torch.prims.convert_element_type {operand}, %{{dtype}} : {}, !torch.int -> {ty}",
        operand.ty
    );
    Fix::insert_before(format!("Convert {operand} to {to}"), op, &ops, operand, "%{converted}", &ty)
}
