use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Facts, Op, Value, counted};

use super::loops::STEP;
use crate::shared::flow;
use crate::shared::index_list::IndexList;

rules::constraints! {
    /// There is a lower bound, an upper bound and a step for each variable, and a `mapping` has an entry for each.
    FORALL_BOUNDS = "scf.forall/bounds", Error;
    /// The shared outputs, the further arguments of the body and the results have the same types.
    FORALL_OUTPUTS = "scf.forall/outputs", Error;
    /// The terminator holds only ops that combine results in parallel.
    IN_PARALLEL = "scf.forall.in_parallel/ops", Error;
    /// There is at least one variable, with a lower bound, an upper bound and a positive step for each.
    PARALLEL_BOUNDS = "scf.parallel/bounds", Error;
    /// The initial values, the reduced values and the results have the same types.
    PARALLEL_RESULTS = "scf.parallel/results", Error;
    /// Each reduced value has a region that takes two values of its type and returns one.
    REDUCTION = "scf.reduce/regions", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.on_region(&["forall"], share_outputs);
    dialect.rule(&["forall"], forall);
    dialect.rule(&["forall.in_parallel"], in_parallel);
    dialect.rule(&["parallel"], parallel);
    dialect.rule(&["reduce"], reduce);
}

/// No trip can change the shape of a shared output.
fn share_outputs(op: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    let outputs = op.operands.iter().rev().take(op.results.len());
    for (arg, output) in args.iter_mut().rev().zip(outputs) {
        if arg.ty == output.ty && !arg.ty.has_static_shape() {
            arg.facts = Some(Facts { shape: output.shape(), ..Facts::default() }.into());
        }
    }
    None
}

fn forall(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let count = IndexList::of(op, cx, FORALL_BOUNDS, "dynamicLowerBound", "staticLowerBound")?.entries.len();
    IndexList::of(op, cx, FORALL_BOUNDS, "dynamicUpperBound", "staticUpperBound")?.require_rank(
        cx,
        FORALL_BOUNDS,
        count,
        "upper bound",
    )?;
    let steps = IndexList::of(op, cx, FORALL_BOUNDS, "dynamicStep", "staticStep")?;
    steps.require_rank(cx, FORALL_BOUNDS, count, "step")?;
    // A mask is the one entry that maps no variable.
    let is_mask = |entry: &&Attr| matches!(entry, Attr::Dialect(attr) if attr.name.contains("mask") || attr.body.starts_with("mask"));
    let mapped =
        op.attr("mapping").and_then(Attr::as_array).unwrap_or(&[]).iter().filter(|entry| !is_mask(entry)).count();
    cx.require(FORALL_BOUNDS, mapped == 0 || mapped == count, op.attr_span("mapping"), || {
        format!("the loop has {}, but `mapping` has {}", counted(count, "variable"), counted(mapped, "entry"))
    })?;

    let outputs = op.operands_of("outputs");
    cx.require_passes(FORALL_OUTPUTS, outputs, op.span, &op.results, op.name)?;
    for (index, output) in outputs.iter().enumerate() {
        cx.result_like(FORALL_OUTPUTS, index, output);
    }
    let body = op.region(0)?;
    let (variables, shared) = body.args.split_at(count.min(body.args.len()));
    flow::require_indices(cx, FORALL_BOUNDS, variables, count, body.span)?;
    cx.require_passes(FORALL_OUTPUTS, outputs, op.span, shared, "the body")?;
    flow::yielded(op, cx, FORALL_OUTPUTS, body, "scf.forall.in_parallel")?;
    let (axis, step) = steps.dims().into_iter().enumerate().find(|(_, step)| step.is_below(1))?;
    cx.fail(STEP, steps.at(axis), format!("the step must be positive, but is {step}"))
}

fn in_parallel(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let last = op.region(0)?.exit()?;
    // Other dialects may have ops that combine.
    let is_unfit = ["arith.", "tensor.", "scf.", "func."].iter().any(|dialect| last.name.starts_with(dialect));
    cx.require(IN_PARALLEL, !is_unfit || last.name == "tensor.parallel_insert_slice", last.span, || {
        format!("{} does not combine results, as tensor.parallel_insert_slice does", last.name)
    })
}

fn parallel(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [lower, upper, steps, inits] =
        ["lowerBound", "upperBound", "step", "initVals"].map(|name| op.operands_of(name));
    cx.require(PARALLEL_BOUNDS, !steps.is_empty(), op.span, || "the loop must have a variable".to_owned())?;
    cx.require(PARALLEL_BOUNDS, lower.len() == steps.len() && upper.len() == steps.len(), op.span, || {
        format!("there are {} and {} bounds for {}", lower.len(), upper.len(), counted(steps.len(), "step"))
    })?;
    // The verifier only counts the initial values.
    cx.require_passes(PARALLEL_RESULTS.error_if(inits.len() != op.results.len()), inits, op.span, &op.results, op.name);
    if let Some(step) = steps.iter().find(|step| step.int().is_below(1)) {
        return cx.fail(PARALLEL_BOUNDS, step.span, format!("the step must be positive, but is {}", step.int()));
    }
    let body = op.region(0)?;
    flow::require_indices(cx, PARALLEL_BOUNDS, &body.args, steps.len(), body.span)?;
    let (reduced, at) = flow::yielded(op, cx, PARALLEL_RESULTS, body, "scf.reduce")?;
    cx.require_passes(PARALLEL_RESULTS, reduced, at, &op.results, op.name)
}

fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(REDUCTION, op.regions.len() == op.operands.len(), op.span, || {
        format!("there are {} for {}", counted(op.regions.len(), "region"), counted(op.operands.len(), "value"))
    })?;
    for (value, region) in op.operands.iter().zip(&op.regions).filter(|(_, region)| region.block_count.is_some()) {
        cx.require(REDUCTION, region.args.len() == 2, region.span, || {
            format!("a reduction takes 2 arguments, not {}", region.args.len())
        })?;
        let (returned, _) = flow::yielded(op, cx, REDUCTION, region, "scf.reduce.return")?;
        for other in region.args.iter().chain(returned) {
            cx.require_type(REDUCTION, other, &value.ty, &format!("the reduced {value} is"))?;
        }
    }
    Some(())
}
