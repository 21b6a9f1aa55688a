use reader::Behaviour;
use rules::{Cx, Op, RunCondition};

use crate::shared::flow;

rules::constraints! {
    /// The first argument of the body has the type of the bounds.
    VARIABLE = "scf.for/variable", Error;
    /// The initial values, the further arguments of the body, its yield and the results have the same types.
    CARRIED = "scf.for/carried", Error;
    /// The step of `for` or `forall` is positive.
    STEP = "scf/step", Warning;
    /// The initial values and the yield of the second region have the types of the first region's arguments. Its
    /// condition passes on the types of the second region's arguments, which are those of the results.
    WHILE = "scf.while/carried", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.run_condition(&["for"], |op, _| if trips(op).is(0) { RunCondition::Never } else { RunCondition::Open });
    dialect.rule(&["for"], for_loop);
    dialect.rule(&["while"], while_loop);
}

fn trips(op: &Op<'_>) -> ir::Dim {
    let [lower, upper, step] =
        ["lowerBound", "upperBound", "step"].map(|name| op.operand(name).map(|bound| bound.int()).unwrap_or_default());
    // A narrow bound may be written as a number that its type takes for a negative one.
    let is_plain = op.operands.first().is_some_and(|bound| bound.ty.is_index() || bound.ty.is_int(64))
        && (!op.flag("unsignedCmp") || lower.at_least(0) && upper.at_least(0));
    if is_plain { flow::trips(&lower, &upper, &step) } else { ir::Dim::UNKNOWN }
}

fn for_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (step, inits, body) = (op.operand("step")?, op.operands_of("initArgs"), op.regions.first()?);
    if body.block_count.is_some() {
        let Some(variable) = body.args.first() else {
            return cx.fail(VARIABLE, body.span, "the body must take the loop's variable");
        };
        cx.require_type(VARIABLE, variable, &step.ty, "the bounds are")?;
    }
    let stage = flow::carried(op, cx, CARRIED, inits, body, "scf.yield")?;
    let size = step.int();
    let is_stuck = size.is(0) || size.is_below(0) && !op.flag("unsignedCmp");
    cx.require(STEP, !is_stuck, step.span, || format!("the step must be positive, but is {size}"))?;
    flow::counted_loop(cx, CARRIED, inits, stage, &trips(op));
    Some(())
}

fn while_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let before = op.region(0)?;
    cx.require_passes(WHILE, &op.operands, op.span, &before.args, "the first region")?;
    let (condition, at) = flow::yielded(op, cx, WHILE, before, "scf.condition")?;
    let passed = condition.get(1..)?;
    cx.require_passes(WHILE, passed, at, &op.results, op.name)?;
    let after = op.region(1)?;
    cx.require_passes(WHILE, passed, at, &after.args, "the second region")?;
    let (yields, at) = flow::yielded(op, cx, WHILE, after, "scf.yield")?;
    cx.require_passes(WHILE, yields, at, &before.args, "the first region")?;
    flow::conditional_loop(cx, WHILE, &op.operands, [(&before.args, passed), (&after.args, yields)]);
    Some(())
}
