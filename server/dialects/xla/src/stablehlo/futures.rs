//! Ops that start and await a transfer.

use ir::{Attr, Structure, Type};
use itertools::Itertools;
use reader::Behaviour;
use reader::{Read, Reader, Stop};
use rules::{Cx, Op, Value};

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

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.type_syntax(&["future"], members);
    dialect.rule(&["async_start"], start);
    dialect.rule(&["async_done"], done);
}

/// `<type, ...>`
fn members(r: &mut Reader<'_>) -> Read<Structure> {
    let types = r.delimited("<", ">", |r| r.plain_type().map(Attr::Type)).map_err(|_| Stop::Unknown)?;
    Ok([("types", Attr::Array(types.into()))].into())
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
    let member = Some(Attr::Type(returned.ty.clone())).filter(|_| !returned.ty.is_unknown())?;
    let future = Structure::from([("types", Attr::Array([member].into()))]);
    cx.result_type(STARTED, 0, &future.spelt(types::FUTURE_TYPE, Some(&returned.ty.to_string())));
    Some(())
}

fn done(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    results::like(
        op,
        cx,
        AWAITED,
        0,
        &Value {
            name: "future".into(),
            ty: types::held(&op.operands.first()?.ty).exactly_one().ok()?.clone(),
            ..Value::default()
        },
    )
}
