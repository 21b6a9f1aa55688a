//! Loops, branches, and ops that wrap others.

use reader::Behaviour;
use rules::{Constraint, Cost, Cx, Op, RunCondition, Span, Value, counted};

use crate::shared::{costs, flow};

rules::constraints! {
    /// The operands of a loop, the arguments of both regions, what the body yields and the results agree in number and type.
    CARRIED = "tfl.while/carried", Error;
    /// The condition of a loop yields one `i1`.
    CONDITION = "tfl.while/condition", Warning;
    /// A branch or a wrapped region yields the results of its op.
    YIELDED = "tfl/yielded", Error;
}

const YIELD: &str = "tfl.yield";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["while"], while_loop);
    dialect.rule(&["if"], branches);
    dialect.run_condition(&["if"], run_condition);
    dialect.rule(&["control_node"], control_node);
    dialect.macs(&["custom"], |_| None);
    dialect.cost(&["if", "poly_call"], |_, _| Some(Cost::Branches));
    dialect.cost(&["while"], |op, producers| {
        let rounds = costs::counted_rounds(op, producers, is_below, |sum| sum.name == "tfl.add");
        Some(Cost::Repeats(rounds.unwrap_or_default()))
    });
}

fn run_condition(op: &Op<'_>, region: usize) -> RunCondition {
    op.operands.first().map_or(RunCondition::Open, |flag| flag.run_condition(region == 0))
}

fn is_below<'o>(comparison: &'o Op<'_>) -> Option<[&'o Value; 2]> {
    let [left, right] = comparison.operands.first_chunk()?;
    match comparison.name {
        "tfl.less" => Some([left, right]),
        "tfl.greater" => Some([right, left]),
        _ => None,
    }
}

/// As [`Cx::require_passes`], where a `?` fits any size and types of other dialects may have parameters or not.
fn require_fits(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    (passed, at): (&[Value], Span),
    receivers: &[Value],
    receiver: &str,
) -> Option<()> {
    if passed.len() != receivers.len() {
        return cx.require_passes(constraint, passed, at, receivers, receiver);
    }
    let clashes = |(value, other): &(&Value, &Value)| {
        let is_plain = [value, other].iter().all(|own| own.element().dialect_name().is_none());
        value.ty.shape_clashes(&other.ty) || is_plain && value.element().differs(other.element())
    };
    let (passed, receivers): (Vec<_>, Vec<_>) =
        passed.iter().zip(receivers).filter(clashes).map(|(value, other)| (value.clone(), other.clone())).unzip();
    cx.require_passes(constraint, &passed, at, &receivers, receiver)
}

fn while_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(CARRIED, op.operands.len() == op.results.len(), op.span, || {
        format!("the loop has {}, but {}", counted(op.operands.len(), "operand"), counted(op.results.len(), "result"))
    })?;
    let (condition, body) = (op.region(0)?, op.region(1)?);
    let is_verified = condition.args.len() != body.args.len()
        || condition.args.iter().zip(&body.args).any(|(own, other)| own.ty.shape_clashes(&other.ty));
    require_fits(cx, CARRIED.error_if(is_verified), (&condition.args, condition.span), &body.args, "the body")?;
    require_fits(cx, CARRIED.warning(), (&op.operands, op.span), &condition.args, "the condition")?;
    let (flags, at) = flow::yielded(op, cx, YIELDED, condition, YIELD)?;
    let is_flag = |flag: &Value| !flag.element_count().differs(1) && flag.element().is_int(1);
    cx.require(CONDITION, matches!(flags, [flag] if is_flag(flag)), at, || {
        "the condition must yield one tensor that holds one i1".to_owned()
    })?;
    let (next, at) = flow::yielded(op, cx, YIELDED, body, YIELD)?;
    require_fits(cx, CARRIED.warning(), (next, at), &body.args, "the next round")?;
    require_fits(cx, CARRIED.warning(), (next, at), &op.results, op.name)?;
    flow::conditional_loop(cx, CARRIED, &op.operands, [(&body.args, &body.args), (&body.args, next)]);
    Some(())
}

/// The verifier does not compare what a branch yields with the results.
fn branches(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let mut possible = Vec::new();
    for (index, region) in op.regions.iter().enumerate().filter(|(_, region)| region.block_count != Some(0)) {
        let (values, at) = flow::yielded(op, cx, YIELDED, region, YIELD)?;
        require_fits(cx, YIELDED.warning(), (values, at), &op.results, op.name)?;
        possible.extend((run_condition(op, index) != RunCondition::Never).then_some(values));
    }
    for result in 0..op.results.len() {
        let values = possible.iter().map(|values| values.get(result)).collect::<Option<Vec<_>>>()?;
        flow::join(cx, YIELDED, result, &values);
    }
    Some(())
}

/// Its last result is the token that orders it.
fn control_node(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (body, (_, outputs)) = (op.region(0)?, op.results.split_last()?);
    cx.require(YIELDED, body.args.is_empty(), body.span, || format!("the region of {} takes no arguments", op.name))?;
    let (values, at) = flow::yielded(op, cx, YIELDED, body, YIELD)?;
    cx.require_passes(YIELDED, values, at, outputs, op.name)?;
    values.iter().enumerate().for_each(|(index, value)| flow::join(cx, YIELDED, index, &[value]));
    Some(())
}
