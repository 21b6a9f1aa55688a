//! Ops that start and await a transfer.

use ir::{Container, Type, TypeKind};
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

/// The type that a future holds; unknown unless that is one type of plain elements.
pub fn held(future: &Type) -> Option<Type> {
    let body = future.dialect_body(FUTURE)?;
    let tensor = || {
        let mut parts: Vec<_> = body.strip_prefix("tensor<")?.strip_suffix('>')?.split('x').collect();
        let element = Type::named(parts.pop()?)?;
        let size = |part: &str| if part == "?" { Some(None) } else { part.parse().ok().map(Some) };
        Some(Type::shaped_of(Container::Tensor, Some(parts.into_iter().map(size).collect::<Option<_>>()?), element))
    };
    Some(Type::named(body).or_else(tensor).unwrap_or_default())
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
