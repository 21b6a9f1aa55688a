use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, RunCondition, counted};

use crate::shared::flow;

rules::constraints! {
    /// Each branch of `if`, `index_switch` or `execute_region` yields values of the op's result types.
    YIELD = "scf/branch-results", Error;
    /// A switch has one region for each case, and no case twice.
    CASES = "scf.index_switch/cases", Error;
    /// The region has a block, and takes no arguments.
    REGION = "scf.execute_region/region", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.run_condition(&["if"], if_guard);
    dialect.rule(&["if"], |op, cx| flow::branches(op, cx, YIELD, "scf.yield", if_guard));
    dialect.run_condition(&["index_switch"], switch_guard);
    dialect.rule(&["index_switch"], index_switch);
    dialect.rule(&["execute_region"], execute_region);
}

fn if_guard(op: &Op<'_>, region: usize) -> RunCondition {
    op.operands.first().map_or(RunCondition::Open, |condition| condition.run_condition(region == 0))
}

/// The default region comes first.
fn switch_guard(op: &Op<'_>, region: usize) -> RunCondition {
    let (Some(chosen), Some(cases)) = (op.operands.first().map(|arg| arg.int()), op.ints("cases")) else {
        return RunCondition::Open;
    };
    match region.checked_sub(1).and_then(|case| cases.get(case)) {
        Some(&case) => RunCondition::equal(&chosen, &case.into()),
        None if cases.iter().any(|&case| chosen.is(case)) => RunCondition::Never,
        None => RunCondition::Open,
    }
}

fn index_switch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (cases, regions) = (op.ints("cases")?, op.regions.len().saturating_sub(1));
    cx.require(CASES, cases.len() == regions, op.span, || {
        format!("there are {} for {}", counted(regions, "region"), counted(cases.len(), "case"))
    })?;
    if let Some(twice) = cases.iter().duplicates().next() {
        let region = cases.iter().rposition(|case| case == twice).and_then(|case| op.regions.get(case + 1))?;
        return cx.fail(CASES, region.span, format!("there already is a case {twice}"));
    }
    flow::branches(op, cx, YIELD, "scf.yield", switch_guard)
}

fn execute_region(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    cx.require(REGION, body.block_count != Some(0), body.span, || "the region must have a block".to_owned())?;
    if let Some(first) = body.args.first() {
        return cx.fail(REGION, first.span, "the region takes no arguments");
    }
    let mut yields = Vec::new();
    for exit in body.exits.iter().filter(|exit| exit.name == "scf.yield") {
        let values = exit.operands.as_deref()?;
        cx.require_passes(YIELD, values, exit.span, &op.results, op.name)?;
        yields.push(values);
    }
    // An op that we do not know may leave the region too.
    let is_complete = body.exits.iter().all(|exit| exit.is_terminator.is_some());
    for result in (0..op.results.len()).filter(|_| is_complete) {
        flow::join(cx, YIELD, result, &yields.iter().map(|values| &values[result]).collect_vec());
    }
    Some(())
}
