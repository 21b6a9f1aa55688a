mod syntax;

use ir::{Attr, Structure, Type};
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op, Value};
use upstream_dialects::func;
use upstream_dialects::shared::flow;

use crate::shared::symbols;

pub const DIALECT: DialectSpec = DialectSpec { name: "async", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// The body takes what the operands hold, and yields what the results hold.
    BODY = "async.execute/body", Error;
    /// Awaiting a value gives what it holds, and awaiting a token gives nothing.
    AWAITED = "async.await/result", Error;
    /// A function returns async values, perhaps led by one token, and one without a body is not public.
    FUNCTION = "async.func/signature", Error;
    /// A function returns what the values of its signature hold.
    RETURN = "async.return/signature", Error;
    /// A call names an `async.func`, and passes and takes the types of its signature.
    CALL = "async.call/signature", Error;
}

const TOKEN: &str = "async.token";
const VALUE: &str = "async.value";

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_syntax(&["value"], syntax::value_type);
    dialect.directive("AwaitResultType", syntax::awaited_type);
    dialect.syntax(&["execute"], syntax::execute);
    dialect.syntax(&["func"], func::syntax::function);
    dialect.rule(&["execute"], execute);
    dialect.rule(&["await"], awaited);
    dialect.rule(&["func"], function);
    dialect.rule(&["call"], |op, cx| symbols::call(op, cx, CALL, "async.func"));
}

fn token() -> Type {
    Structure::default().named(TOKEN)
}

fn payload(ty: &Type) -> Option<&Type> {
    ty.parameter("valueType").filter(|_| ty.is_named(VALUE)).and_then(Attr::as_type)
}

/// What these async values hold. No fix can write their types, which stand inside others.
fn payloads(values: &[Value]) -> Vec<Value> {
    let held = |value: &Value| Value { ty: payload(&value.ty).cloned().unwrap_or_default(), ..Value::default() };
    values.iter().map(held).collect()
}

fn execute(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    cx.require_passes(BODY, &body.args, op.span, &payloads(op.operands_of("bodyOperands")), "the list of operands")?;
    let (yielded, at) = flow::yielded(op, cx, BODY, body, "async.yield")?;
    cx.require_passes(BODY, yielded, at, &payloads(op.results_of("bodyResults")), "the list of results")
}

fn awaited(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let operand = op.operand("operand")?;
    if operand.ty.is_named(TOKEN) {
        return cx.require(AWAITED, op.results.is_empty(), op.span, || {
            format!("{operand} is a token, which holds no value")
        });
    }
    let held = payload(&operand.ty)?;
    cx.require(AWAITED, !op.results.is_empty(), op.span, || format!("awaiting {operand} gives a {held}"))?;
    cx.result_type(AWAITED, 0, held);
    Some(())
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (_, results) = op.signature()?;
    cx.require(FUNCTION, !results.is_empty(), op.span, || "an async function returns a token or values".to_owned())?;
    let values = &results[usize::from(results[0].ty.is_named(TOKEN))..];
    if let Some(other) = values.iter().find(|value| !value.ty.is_unknown() && !value.ty.is_named(VALUE)) {
        return cx.fail(
            FUNCTION,
            other.at(),
            format!("the results are async values, perhaps led by a token, not {}", other.ty),
        );
    }
    let is_public = op.case("sym_visibility").is_none_or(|visibility| visibility == "public");
    cx.require(FUNCTION, op.region(0)?.block_count != Some(0) || !is_public, op.attr_span("sym_name"), || {
        "a function without a body must be `private`".to_owned()
    })?;
    symbols::entry_block(op, cx, FUNCTION)?;
    symbols::returns(op, cx, RETURN, &["async.return"], &payloads(values))
}
