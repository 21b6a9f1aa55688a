//! Ops that start and await a transfer.

use ir::{Type, TypeKind};
use sema::{Behaviour, Cx, Op, Value};

use super::codes::numbered;
use super::{results, types};

numbered! {
    /// The region holds one op and a return.
    BODY_LENGTH = "async_start/c1", Error;
    /// The op in the region is a collective or a slice.
    BODY_OP = "async_start/c2", Error;
    /// The region takes the types of the operands.
    ARGUMENTS = "async_start/c3", Error;
    /// The result is a future of the one value that the region returns.
    STARTED = "async_start/c4", Error;
    /// The result has the type that the future holds.
    AWAITED = "async_done/c1", Error;
}

const FUTURE: &str = "stablehlo.future";

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["async_start"], start);
    dialect.rule(&["async_done"], done);
}

/// A member of a future that is plainly no ranked tensor.
pub fn stray_member(future: &Type) -> Option<&str> {
    let mut depth = 0;
    let is_separator = |char| {
        depth += i32::from(char == '<') - i32::from(char == '>');
        char == ',' && depth == 0
    };
    let mut members = future.dialect_body(FUTURE)?.split(is_separator).map(str::trim);
    members.find(|member| {
        Type::named(member).is_some() || ["tensor<*", "tuple<", "memref<"].iter().any(|lead| member.starts_with(lead))
    })
}

/// The type that a future holds, if that is one tensor of plain elements.
fn held(future: &Type) -> Option<Type> {
    let inside = future.dialect_body(FUTURE)?.strip_prefix("tensor<")?.strip_suffix('>')?;
    let (sizes, element) = inside.split_at(inside.find(|char: char| char.is_alphabetic() && char != 'x')?);
    Some(Type::tensor(ir::read_sizes(&sizes.trim_end_matches('x').replace('x', ","))?, Type::named(element)?))
}

fn start(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    const ASYNCHRONOUS: [&str; 10] = [
        "all_gather",
        "all_reduce",
        "all_to_all",
        "collective_broadcast",
        "collective_permute",
        "collective_reduce",
        "reduce_scatter",
        "slice",
        "dynamic_slice",
        "dynamic_update_slice",
    ];
    let body = op.region(0)?;
    let taken: Vec<_> = op.operands.iter().map(|operand| operand.ty.clone()).collect();
    types::require_arguments(cx, ARGUMENTS, body, &taken, Type::differs)?;
    let returned = types::returned(cx, STARTED, body, 1)??.first()?;
    let producer = returned.producer()?;
    cx.require(BODY_LENGTH, !producer.is_empty(), returned.span, || {
        format!("the region must return the result of its one op, not the argument {returned}")
    })?;
    let is_admitted = producer.strip_prefix("stablehlo.").is_some_and(|name| ASYNCHRONOUS.contains(&name));
    cx.require(BODY_OP, is_admitted, returned.definition.as_ref()?.span, || {
        format!("only a collective or a slice can run asynchronously, not {producer}")
    })?;
    let body = Some(returned.ty.to_string().into()).filter(|_| !returned.ty.is_unknown())?;
    cx.result_type(STARTED, 0, &TypeKind::Dialect { name: FUTURE.into(), body: Some(body) }.into());
    Some(())
}

fn done(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    results::like(
        op,
        cx,
        AWAITED,
        0,
        &Value { name: "future".into(), ty: held(&op.operands.first()?.ty)?, ..Value::default() },
    )
}
