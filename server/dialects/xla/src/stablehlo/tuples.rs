//! Ops that build tuples and take them apart.

use ir::TypeKind;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::codes::numbered;
use super::results;

numbered! {
    /// The result is the tuple of the operands' types.
    PACKED = "tuple/c1", Error;
    /// The index is that of a member of the tuple.
    INDEX = "get_tuple_element/c1", Error;
    /// The result has the type of that member.
    MEMBER = "get_tuple_element/c2", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["tuple"], pack);
    dialect.rule(&["get_tuple_element"], member);
}

fn pack(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let members = op.operands.iter().map(|operand| Some(operand.ty.clone()).filter(|ty| !ty.is_unknown()));
    cx.result_type(PACKED, 0, &TypeKind::Tuple(members.collect::<Option<_>>()?).into());
    Some(())
}

fn member(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (tuple, index) = (op.operands.first()?, op.int("index")?);
    let members = tuple.ty.tuple()?;
    let Some(ty) = usize::try_from(index).ok().and_then(|index| members.get(index)) else {
        let message = format!("the index is {index}, but {tuple} has {}", counted(members.len(), "member"));
        return cx.fail(INDEX, op.attr_span("index"), message);
    };
    results::like(op, cx, MEMBER, 0, &Value { name: "member".into(), ty: ty.clone(), ..Value::default() })
}
