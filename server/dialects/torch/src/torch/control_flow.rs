//! Branches and loops of TorchScript.

use ir::Dim;
use reader::Behaviour;
use rules::{Cost, Cx, Op, RunCondition};

use super::REGION;
use super::values::integer;
use crate::shared::flow;

pub fn install(dialect: &mut Behaviour) {
    dialect.run_condition(&["prim.If"], condition);
    dialect.rule(&["prim.If"], branch);
    dialect.rule(&["prim.Loop"], repeat);
    dialect.cost(&["prim.If"], |_, _| Some(Cost::Branches));
    dialect.cost(&["prim.Loop"], |op, _| trips(op).map(Cost::Repeats));
}

fn condition(op: &Op<'_>, region: usize) -> RunCondition {
    op.operands.first().map_or(RunCondition::Open, |flag| flag.run_condition(region == 0))
}

fn branch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    flow::branches(op, cx, REGION, "torch.prim.If.yield", condition)
}

fn repeat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inits, body) = (op.operands_of("iterArgsInit"), op.region(0)?);
    cx.require_passes(REGION, inits, op.span, &op.results, op.name)?;
    let args = body.args.get(1..)?;
    cx.require_passes(REGION, inits, op.span, args, "the body")?;
    let (passed, at) = flow::yielded(op, cx, REGION, body, "torch.prim.Loop.condition")?;
    let yields = passed.get(1..)?;
    cx.require_passes(REGION, yields, at, &op.results, op.name)?;
    flow::counted_loop(cx, REGION, inits, (args, yields), &trips(op).unwrap_or_default());
    Some(())
}

/// Where its condition always holds, the loop runs as often as it may.
fn trips(op: &Op<'_>) -> Option<Dim> {
    let conditions = [op.operand("initialCondition")?, op.region(0)?.yielded()?.first()?];
    conditions.iter().all(|flag| flag.int().is(1)).then_some(integer(op.operand("maxTripCount")?).max(0))
}
