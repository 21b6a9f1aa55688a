//! Ops whose regions say how stored elements combine.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value};
use upstream_dialects::shared::flow;

use super::iteration::TERMINATOR;
use crate::shared::regions::{require_arguments, require_types, types_of};

rules::constraints! {
    /// A region takes the operands that are present in its case, and yields one value: of the result type, or `i1` to
    /// select. An `identity` passes on an operand of the result type.
    REGION = "sparse_tensor/semiring", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["binary"], binary);
    dialect.rule(&["unary"], |op, cx| {
        let result = &op.result()?.ty;
        optional_case(op, cx, 0, &op.operands, result);
        optional_case(op, cx, 1, &[], result)
    });
    dialect.rule(&["reduce"], |op, cx| case(op, cx, 0, op.operands.get(..2)?, &op.result()?.ty));
    dialect.rule(&["select"], |op, cx| case(op, cx, 0, &op.operands, &Type::int(1)));
}

fn case(op: &Op<'_>, cx: &mut Cx<'_>, index: usize, present: &[Value], result: &Type) -> Option<()> {
    let region = op.region(index)?;
    require_arguments(cx, REGION, region, &types_of(present))?;
    let yielded = flow::yielded(op, cx, REGION, region, TERMINATOR)?;
    require_types(cx, REGION, yielded, std::slice::from_ref(result), "the region yields")
}

/// An empty region leaves the element out.
fn optional_case(op: &Op<'_>, cx: &mut Cx<'_>, index: usize, present: &[Value], result: &Type) -> Option<()> {
    op.region(index).filter(|region| region.block_count > Some(0))?;
    case(op, cx, index, present, result)
}

fn binary(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = &op.result()?.ty;
    optional_case(op, cx, 0, &op.operands, result);
    for (side, (operand, identity)) in op.operands.iter().zip(["left_identity", "right_identity"]).enumerate() {
        optional_case(op, cx, side + 1, std::slice::from_ref(operand), result);
        if op.flag(identity) && op.region(side + 1)?.block_count == Some(0) {
            cx.require_type(REGION, operand, result, "`identity` passes it on as")?;
        }
    }
    Some(())
}
