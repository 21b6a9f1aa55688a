//! Loops and branches.

use ir::{AffineExpr, AffineMap, Attr, Dim, Type};
use ods::Target;
use reader::{Behaviour, Read, Reader};
use rules::{Cost, Cx, Op, RunCondition, counted};

use super::indices::RESULTS;
use super::operands::{Inline, applied, evaluate, map_of, results};
use super::scope;
use crate::scf::syntax::{self as scf, for_each_variable, index};
use crate::shared::flow;

rules::constraints! {
    /// The initial values, the carried arguments, the yields and the results of a loop or a branch have the same types.
    YIELD = "affine/results", Error;
    /// A loop's body takes one index for each variable, and its step is positive.
    LOOP = "affine/loop", Error;
    /// There is one reduction for each result, of a kind that fits its type.
    REDUCTIONS = "affine.parallel/reductions", Error;
}

/// In the order of their numbers.
const REDUCTION_KINDS: [&str; 16] = [
    "addf", "addi", "assign", "maximumf", "maxs", "maxu", "minimumf", "mins", "minu", "mulf", "muli", "ori", "andi",
    "maxnumf", "minnumf", "xori",
];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["for"], for_syntax);
    dialect.run_condition(&["for"], |op, _| {
        if trips(op).is_some_and(|trips| trips.is(0)) { RunCondition::Never } else { RunCondition::Open }
    });
    dialect.on_region(&["for"], scope::note_variable);
    dialect.cost(&["for"], |op, _| Some(Cost::Repeats(trips(op).unwrap_or_default())));
    dialect.cost(&["parallel"], |_, _| Some(Cost::Repeats(Dim::UNKNOWN)));
    dialect.cost(&["if"], |_, _| Some(Cost::Branches));
    dialect.rule(&["for"], for_loop);
    dialect.syntax(&["if"], if_syntax);
    dialect.run_condition(&["if"], if_guard);
    dialect.rule(&["if"], if_else);
    dialect.syntax(&["parallel"], parallel_syntax);
    dialect.rule(&["parallel"], parallel);
    dialect
        .amend(&["yield"], |def| def.parents = ["affine.for", "affine.if", "affine.parallel"].map(Into::into).into());
}

/// `%i = bound to bound step 2 iter_args(...) -> types { body }`
fn for_syntax(r: &mut Reader<'_>) -> Read<()> {
    let variable = scf::variable(r)?;
    r.expect("=")?;
    bound(r, "max", "lowerBoundMap", "lowerBoundOperands")?;
    r.expect("to")?;
    bound(r, "min", "upperBoundMap", "upperBoundOperands")?;
    let has_step = r.eat("step");
    let start = if has_step { r.here() } else { r.behind() };
    let step = if has_step { r.int()? } else { 1 };
    r.set_attr("step", Attr::Int(step.into(), Type::index()), start);
    let mut args = scf::carried(r, "iter_args", "inits")?;
    args.insert(0, variable);
    r.region(args)?;
    r.attr_dict()
}

/// A number, a value, or a map with its operands, behind `keyword` if it has several results.
fn bound(r: &mut Reader<'_>, keyword: &str, attribute: &str, group: &str) -> Read<()> {
    let (has_keyword, start) = (r.eat(keyword), r.here());
    let (result, operands) = if r.at_operand() {
        (AffineExpr::Symbol(0), vec![index(r)?])
    } else if r.at_number() {
        (AffineExpr::Constant(r.int()?), Vec::new())
    } else {
        let operands = applied(r, attribute)?;
        if !has_keyword && r.op().attr(attribute).and_then(Attr::as_map).is_some_and(|map| map.results.len() > 1) {
            return r.fault(r.since(start), format!("a bound with several results takes `{keyword}` before it"));
        }
        return r.add_operands(group, operands);
    };
    let map = AffineMap { dims: 0, symbols: operands.len(), results: vec![result] };
    r.set_attr(attribute, Attr::AffineMap(map.into()), start);
    r.add_operands(group, operands)
}

fn trips(op: &Op<'_>) -> Option<Dim> {
    let bound = |attribute: &str, group: &str| results(op.attr(attribute)?.as_map()?, op.operands_of(group));
    let lower = bound("lowerBoundMap", "lowerBoundOperands")?.into_iter().reduce(|a, b| a.max(&b))?;
    let upper = bound("upperBoundMap", "upperBoundOperands")?.into_iter().reduce(|a, b| a.min(&b))?;
    Some(flow::trips(&lower, &upper, &op.int("step")?.into()))
}

fn for_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for (attribute, group) in [("lowerBoundMap", "lowerBoundOperands"), ("upperBoundMap", "upperBoundOperands")] {
        let bounds = evaluate(op, cx, attribute, op.operands_of(group))?;
        cx.require(RESULTS, !bounds.is_empty(), op.attr_span(attribute), || "the map must have a result".to_owned())?;
        scope::require_valid(op, cx, attribute, op.operands_of(group))?;
    }
    let (inits, body) = (op.operands_of("inits"), op.regions.first()?);
    if body.block_count.is_some() {
        flow::require_indices(cx, LOOP, body.args.get(..1).unwrap_or(&[]), 1, body.span)?;
    }
    let stage = flow::carried(op, cx, YIELD, inits, body, "affine.yield")?;
    let step = op.int("step")?;
    // Only the parser looks at it, and before LLVM 23 lets 0 pass.
    cx.require(LOOP.error_if(step < 0 && !op.is_generic), step > 0, op.attr_span("step"), || {
        format!("the step must be positive, but is {step}")
    })?;
    flow::counted_loop(cx, YIELD, inits, stage, &trips(op).unwrap_or_default());
    Some(())
}

/// `#set(operands) -> types { then } else { otherwise }`
fn if_syntax(r: &mut Reader<'_>) -> Read<()> {
    let operands = applied(r, "condition")?;
    r.add_to(Target::Operand(0), operands);
    scf::branches(r)
}

/// A constraint that is negative fails, whether it is an equality or not.
fn if_guard(op: &Op<'_>, region: usize) -> RunCondition {
    let constraints = op.attr("condition").and_then(map_of).and_then(|set| results(set, &op.operands));
    let fails = constraints.is_some_and(|constraints| constraints.iter().any(|constraint| constraint.is_below(0)));
    if fails && region == 0 { RunCondition::Never } else { RunCondition::Open }
}

fn if_else(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    op.operands.iter().try_for_each(|operand| {
        cx.require_type(rules::codes::TYPE_CONSTRAINT, operand, &Type::index(), "a set takes")
    })?;
    evaluate(op, cx, "condition", &op.operands)?;
    scope::require_valid(op, cx, "condition", &op.operands)?;
    flow::branches(op, cx, YIELD, "affine.yield", if_guard)
}

/// `(%i, ...) = (bounds) to (bounds) step (numbers) reduce ("kind", ...) -> types { body }`
fn parallel_syntax(r: &mut Reader<'_>) -> Read<()> {
    let args = r.delimited("(", ")", scf::variable)?;
    for (token, keyword, attribute) in [("=", "max", "lowerBoundsMap"), ("to", "min", "upperBoundsMap")] {
        r.expect(token)?;
        let (start, mut bounds) = (r.here(), Inline::default());
        for_each_variable(r, args.len(), |r| {
            let groups = r.delimited("(", ")", |r| match r.eat(keyword) {
                true => r.delimited("(", ")", |r| bounds.expression(r)).map(drop),
                false => bounds.expression(r),
            });
            groups.map(|groups| groups.len())
        })?;
        let (map, operands) = bounds.finish();
        r.set_attr(attribute, map, start);
        r.add_operands("mapOperands", operands)?;
    }
    let (start, mut steps) = (r.behind(), vec![1; args.len()]);
    if r.eat("step") {
        for_each_variable(r, args.len(), |r| {
            steps = r.delimited("(", ")", Reader::int)?;
            Ok(steps.len())
        })?;
    }
    r.set_attr("steps", Attr::Array(steps.into_iter().map(Attr::i64).collect()), start);
    let has_reductions = r.eat("reduce");
    let start = if has_reductions { r.here() } else { r.behind() };
    let kinds = if has_reductions { r.delimited("(", ")", reduction_kind)? } else { Vec::new() };
    r.set_attr("reductions", Attr::Array(kinds.into()), start);
    scf::results(r)?;
    r.region(args)?;
    r.attr_dict()
}

fn reduction_kind(r: &mut Reader<'_>) -> Read<Attr> {
    let at = r.next_span();
    let Some(kind) = r.string() else { return r.expected("a reduction such as \"addf\"") };
    match REDUCTION_KINDS.contains(&kind) {
        true => Ok(Attr::String(kind.into())),
        false => r.fault(at, format!("a reduction is one of {}", REDUCTION_KINDS.join(", "))),
    }
}

fn parallel(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (kinds, at) = (op.attr("reductions")?.as_array()?, op.attr_span("reductions"));
    cx.require(REDUCTIONS, kinds.len() == op.results.len(), at, || {
        format!("there are {} for {}", counted(kinds.len(), "reduction"), counted(op.results.len(), "result"))
    })?;
    for (kind, result) in kinds.iter().filter_map(Attr::as_str).zip(&op.results) {
        let is_for_floats = kind.ends_with('f');
        let fits = if is_for_floats { result.ty.is_float() } else { result.ty.int_width().is_some() };
        let is_unfit = !fits && kind != "assign" && !result.ty.is_foreign();
        cx.require(REDUCTIONS, !is_unfit, result.at(), || format!("\"{kind}\" does not reduce {}", result.ty))?;
    }
    let (variables, mut operands) = (op.ints("steps")?.len(), &op.operands[..]);
    for (attribute, groups) in [("lowerBoundsMap", "lowerBoundsGroups"), ("upperBoundsMap", "upperBoundsGroups")] {
        let map = op.attr(attribute)?.as_map()?;
        if let Some(sizes) = op.ints(groups) {
            let is_whole = sizes.iter().all(|size| (1..=map.results.len() as i64).contains(size))
                && (sizes.len(), sizes.iter().sum()) == (variables, map.results.len() as i64);
            cx.require(LOOP, is_whole, op.attr_span(groups), || {
                let (bounds, variables) = (counted(map.results.len(), "bound"), counted(variables, "variable"));
                format!("{sizes:?} does not share {bounds} among {variables}")
            })?;
        }
        let own = operands.split_off(..(map.dims + map.symbols).min(operands.len()))?;
        scope::require_valid(op, cx, attribute, own)?;
    }
    let body = op.region(0)?;
    // The verifier only counts them.
    flow::require_indices(cx, LOOP.error_if(body.args.len() != variables), &body.args, variables, body.span)?;
    let (yields, at) = flow::yielded(op, cx, YIELD, body, "affine.yield")?;
    cx.require_passes(YIELD, yields, at, &op.results, op.name)
}
