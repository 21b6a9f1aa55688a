//! The operands of a structured op.

use ir::Container;
use rules::{Cx, Op, Value};

use super::OPERANDS;

/// The inputs and the outputs.
pub(super) fn groups<'o>(op: &'o Op<'_>) -> (&'o [Value], &'o [Value]) {
    op.operands.split_at(op.operands.partition_point(|operand| operand.slot == 0))
}

pub(super) fn require_one_container(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let find = |container| op.operands.iter().find(|operand| operand.ty.container() == Some(container));
    let Some((memref, tensor)) = find(Container::MemRef).zip(find(Container::Tensor)) else { return Some(()) };
    let message = format!("{} works on tensors or on memrefs, but {tensor} is a tensor and {memref} a memref", op.name);
    cx.fail(OPERANDS, memref.at(), message)
}
