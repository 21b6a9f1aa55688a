use ir::{Container, Dim, Type};
use ods::Trait;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, Value, codes};

use crate::shared::flow;

rules::constraints! {
    /// The condition is one `i1`, or has the shape of the values that it chooses from.
    CONDITION = "arith.select/condition", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["select"], syntax);
    dialect.rule(&["select"], select);
    // These would teach that both values have one size, but a single `i1` chooses between whole tensors.
    dialect.amend(&["select"], |def| {
        def.traits.retain(|known| *known != Trait::Elementwise);
        def.relations.clear();
    });
}

/// `%condition, %true, %false : type`, or `: condition type, type`
fn syntax(r: &mut Reader<'_>) -> Read<()> {
    let condition = r.operand()?;
    r.expect(",")?;
    let if_true = r.operand()?;
    r.expect(",")?;
    let if_false = r.operand()?;
    r.attr_dict()?;
    r.expect(":")?;
    let first = r.ty()?;
    let (condition_type, ty) = if r.eat(",") { (first, r.ty()?) } else { (Type::int(1).into(), first) };
    r.add_operands("condition", [condition.typed(&condition_type)])?;
    r.add_operands("true_value", [if_true.typed(&ty)])?;
    r.add_operands("false_value", [if_false.typed(&ty)])?;
    r.add_results([ty]);
    Ok(())
}

fn select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [condition, if_true, if_false] = op.operands.as_slice() else { return None };
    cx.require_type(codes::MISMATCH, if_false, &if_true.ty, &format!("must have the type of {if_true},"))?;
    if if_true.ty.differs(&op.result()?.ty) {
        cx.result_type(codes::MISMATCH, 0, &if_true.ty).exact();
        return None;
    }
    if condition.ty.shaped().is_some() {
        return by_element(condition, if_true, if_false, cx);
    }
    match condition.int().value() {
        Some(0) => flow::join(cx, codes::MISMATCH, 0, &[if_false]),
        Some(_) => flow::join(cx, codes::MISMATCH, 0, &[if_true]),
        None => flow::join(cx, codes::MISMATCH, 0, &[if_true, if_false]),
    }
    Some(())
}

fn by_element(condition: &Value, if_true: &Value, if_false: &Value, cx: &mut Cx<'_>) -> Option<()> {
    if !if_true.ty.is_foreign() {
        let is_whole = if_true.ty.container() == Some(Container::MemRef);
        let expected = if is_whole { Type::int(1) } else { if_true.ty.with_element(Type::int(1)) };
        cx.require_type(CONDITION, condition, &expected, &format!("to choose from {} takes", if_true.ty))?;
    }
    let shape = cx.same_shape(CONDITION, [if_true, if_false, condition])?;
    cx.result_shape(CONDITION, 0, shape.iter().map(Dim::plain));
    Some(())
}
