//! The atomic ops that OpenACC and OpenMP share.

use ir::{Container, Type};
use rules::{Constraint, Cx, Op, Value, counted};

use super::regions::require_yields;

/// What a memref points to. Other pointers do not say.
fn pointee(address: &Value) -> Option<&Type> {
    (address.ty.container() == Some(Container::MemRef)).then(|| address.element())
}

pub fn read(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
    let (source, target) = (op.operand("x")?, op.operand("v")?);
    let is_same = source.name == target.name && source.number.unwrap_or(0) == target.number.unwrap_or(0);
    cx.require(constraint, !is_same, target.span, || format!("an atomic read cannot store {source} to itself"))
}

pub fn write(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
    let address = op.operand("x")?;
    cx.require_type(constraint, op.operand("expr")?, pointee(address)?, &format!("{address} points to"))
}

pub fn update(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, terminator: &str) -> Option<()> {
    let (address, body) = (op.operand("x")?, op.region(0)?);
    let [old] = &body.args[..] else {
        return cx.fail(
            constraint,
            op.span,
            format!("the region takes the old value, not {}", counted(body.args.len(), "argument")),
        );
    };
    if let Some(pointee) = pointee(address) {
        cx.require_type(constraint, old, pointee, &format!("{address} points to"))?;
    }
    require_yields(cx, constraint, body, terminator, &old.ty)
}
