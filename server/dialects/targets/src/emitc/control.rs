//! Ops with regions: loops, branches and expressions.

use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Region, counted};
use upstream_dialects::shared::flow;

use super::types::may_be_integer;

rules::constraints! {
    /// The body takes one argument, of the type of the bounds.
    LOOP_VARIABLE = "emitc.for/variable", Error;
    /// A statement yields nothing, an expression its result, and the condition of a `do` one `i1` from an expression.
    YIELD = "emitc.yield/values", Error;
    /// A switch is on an integer, and has one region for each of its distinct cases.
    CASES = "emitc.switch/cases", Error;
    /// The regions of a `do` take no arguments, and its body has no terminator.
    DO_BODY = "emitc.do/body", Error;
    /// An expression holds only ops that are expressions of C, and yields the result of one.
    EXPRESSION = "emitc.expression/body", Error;
}

/// The ops of the dialect that no expression may hold.
const STATEMENTS: [&str; 14] = [
    "assign",
    "class",
    "declare_func",
    "do",
    "expression",
    "field",
    "file",
    "for",
    "func",
    "global",
    "if",
    "include",
    "switch",
    "verbatim",
];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["for"], counted_loop);
    dialect.rule(&["if"], statements);
    dialect.rule(&["switch"], switch);
    dialect.rule(&["do"], do_while);
    dialect.rule(&["expression"], expression);
    dialect.host_rule(|op, cx| {
        cx.require(EXPRESSION, cx.parent().name != "emitc.expression", op.span, || {
            format!("an expression holds only operators of C, not {}", op.name)
        })
    });
}

/// Demands that the op not be a statement in an expression.
pub(super) fn placement(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_statement = || op.name.strip_prefix("emitc.").is_some_and(|name| STATEMENTS.contains(&name));
    cx.require(EXPRESSION, cx.parent().name != "emitc.expression" || !is_statement(), op.span, || {
        format!("{} is a statement, which no expression can hold", op.name)
    })
}

fn statements(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let exits = op.regions.iter().flat_map(|region| &region.exits).filter(|exit| exit.name == "emitc.yield");
    let value = exits.filter_map(|exit| exit.operands.as_ref()?.first()).next()?;
    cx.fail(YIELD, value.span, format!("{} has no result, so its regions yield nothing", op.name))
}

fn counted_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (body, lower) = (op.region(0)?, op.operand("lowerBound")?);
    let [variable] = &body.args[..] else {
        let message = format!("the body takes the loop's variable, not {}", counted(body.args.len(), "argument"));
        return cx.fail(LOOP_VARIABLE, op.span, message);
    };
    cx.require_type(LOOP_VARIABLE, variable, &lower.ty, "the bounds are")?;
    statements(op, cx)
}

fn switch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (selector, cases, regions) = (op.operand("arg")?, op.ints("cases")?, op.regions.len().saturating_sub(1));
    cx.require(CASES, may_be_integer(&selector.ty), selector.at(), || format!("C cannot switch on {}", selector.ty))?;
    cx.require(CASES, cases.len() == regions, op.span, || {
        format!("there are {} for {}", counted(regions, "region"), counted(cases.len(), "case"))
    })?;
    if let Some(twice) = cases.iter().duplicates().next() {
        return cx.fail(CASES, op.span, format!("the case {twice} is given twice"));
    }
    statements(op, cx)
}

fn do_while(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(argument) = op.regions.iter().find_map(|region| region.args.first()) {
        return cx.fail(DO_BODY, argument.span, "the regions of emitc.do take no arguments");
    }
    if let Some(exit) = op.region(0).and_then(Region::exit).filter(|exit| exit.is_terminator == Some(true)) {
        return cx.fail(DO_BODY, exit.span, "the body of emitc.do has no terminator");
    }
    let (yielded, at) = flow::yielded(op, cx, YIELD, op.region(1)?, "emitc.yield")?;
    let [condition] = yielded else { return cx.fail(YIELD, at, "the condition yields one value") };
    cx.require_type(YIELD, condition, &ir::Type::int(1), "a condition is")?;
    cx.require(YIELD, condition.producer()? == "emitc.expression", condition.span, || {
        format!("{condition} must be the result of an emitc.expression")
    })
}

fn expression(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    let (yielded, at) = flow::yielded(op, cx, YIELD, body, "emitc.yield")?;
    cx.require_passes(YIELD, yielded, at, &op.results, "the expression")?;
    let root = yielded.first()?;
    cx.require(EXPRESSION, root.producer()?.starts_with("emitc."), root.span, || {
        format!("{root} must be the result of an op of the expression")
    })
}
