//! The members of structs and arrays, and shuffles of vectors.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op};

use super::types::member_at;
use crate::shared::vectors::is_scalable;

rules::constraints! {
    /// Each index of a position picks a member of the struct or the array before it.
    POSITION = "llvm/position", Error;
    /// What is put into an aggregate or taken from it has the type of that member.
    MEMBER_TYPE = "llvm/member-type", Error;
    /// The mask of a shuffle picks elements of the two vectors, and only the first if they are scalable.
    MASK = "llvm.shufflevector/mask", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["extractvalue"], extract);
    dialect.rule(&["insertvalue"], insert);
    dialect.rule(&["shufflevector"], shuffle);
}

fn member(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Type> {
    match member_at(&op.operand("container")?.ty, &op.ints("position")?) {
        Ok(ty) => Some(ty),
        Err(reason) => cx.fail(POSITION, op.attr_span("position"), reason),
    }
}

fn extract(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = member(op, cx)?;
    cx.result_type(MEMBER_TYPE, 0, &member);
    Some(())
}

fn insert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (member, value) = (member(op, cx)?, op.operand("value")?);
    cx.require_type(MEMBER_TYPE, value, &member, "the member at this position is")
}

fn shuffle(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (vector, mask, at) = (&op.operand("v1")?.ty, op.ints("mask")?, op.attr_span("mask"));
    let length = vector.element_count()?;
    require!(cx, MASK.warning(), !mask.is_empty(), at, "the mask picks at least one element")?;
    let is_splat = mask.iter().all(|index| *index == 0);
    require!(cx, MASK, is_splat || !is_scalable(vector), at, "the mask for a scalable vector has only zeros")?;
    cx.result_type(MASK.warning(), 0, &vector.with_sizes(Some([Some(mask.len() as i64)].into_iter().collect())));
    let beyond = mask.iter().find(|index| **index / 2 >= length)?;
    cx.fail(MASK.warning(), at, format!("the two vectors have {length} elements each, so there is none at {beyond}"))
}
