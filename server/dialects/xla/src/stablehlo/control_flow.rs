//! Branches, loops, and the ops that stand for a function or hand values through.

use ir::{Attr, Dim, Shape, Type};
use reader::Behaviour;
use rules::{Cx, Op, RunCondition, SymbolLookup, Value};

use super::codes::numbered;
use super::{bounds, results, types};
use crate::shared::flow;

numbered! {
    /// The condition or the index has rank 0.
    SELECTOR = ["if/scalar", "case/scalar"], Error;
    /// There is at least one branch.
    BRANCH_COUNT = "case/c1", Error;
    /// A branch takes no arguments.
    BRANCH_ARGUMENTS = ["if/c1", "case/c2"], Error;
    /// All branches return the same types.
    BRANCH_TYPES = ["if/c2", "case/c3"], Error;
    /// The results have the types that the branches return.
    CHOSEN_TYPES = ["if/c3", "case/c4"], Error;
    /// The condition takes the types of the operands, and returns `tensor<i1>`.
    CONDITION = "while/c1", Error;
    /// The body takes and returns the types of the operands.
    BODY = "while/c2", Error;
    /// The results have the types of the operands.
    CARRIED_TYPES = ["while/c3", "optimization_barrier/c1"], Error;
    /// The name has a namespace, as `my_library.my_op` has.
    COMPOSITE_NAME = "composite/c1", Error;
    /// The decomposition is a function of the nearest symbol table.
    DECOMPOSITION = "composite/c2", Error;
    /// The operands have the types that the decomposition takes.
    COMPOSITE_INPUTS = "composite/c3", Error;
    /// The results have the types that the decomposition returns.
    COMPOSITE_RESULTS = "composite/c4", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["if", "case"], branches);
    dialect.run_condition(&["if", "case"], run_condition);
    dialect.rule(&["while"], while_loop);
    dialect.rule(&["optimization_barrier"], barrier);
    dialect.rule(&["composite"], composite);
}

fn run_condition(op: &Op<'_>, region: usize) -> RunCondition {
    let Some(selector) = op.operands.first() else { return RunCondition::Open };
    if op.name == "stablehlo.if" {
        return selector.run_condition(region == 0);
    }
    // An index that names no branch takes the last, and while one branch is checked the later ones may be unread.
    let index = selector.int();
    if index.at_least(0) && index.is_below(region as i64) { RunCondition::Never } else { RunCondition::Open }
}

fn require_returns(
    cx: &mut Cx<'_>,
    constraint: rules::Constraint,
    returned: &[Value],
    like: &[Value],
    reason: &str,
) -> Option<()> {
    returned.iter().zip(like).try_for_each(|(value, other)| {
        cx.require(constraint, !types::incompatible(&value.ty, &other.ty), value.at(), || {
            format!("{value} is {}, but {reason} {}", value.ty, other.ty)
        })
    })
}

fn branches(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require_rank(SELECTOR.of(op), op.operands.first()?, 0)?;
    cx.require(BRANCH_COUNT, !op.regions.is_empty(), op.span, || "there is no branch to take".to_owned())?;
    let mut returns: Vec<&[Value]> = Vec::new();
    for region in (0..op.regions.len()).filter_map(|index| op.region(index)) {
        cx.require(BRANCH_TYPES.of(op), region.block_count != Some(0), region.span, || {
            "this branch is empty".to_owned()
        })?;
        types::require_arguments(cx, BRANCH_ARGUMENTS.of(op), region, &[], Type::differs)?;
        if let Some(first) = returns.first() {
            let returned = types::returned(cx, BRANCH_TYPES.of(op), region, first.len())?.unwrap_or_default();
            require_returns(cx, BRANCH_TYPES.of(op), returned, first, "an earlier branch returns")?;
        }
        returns.extend(region.yielded());
    }
    let (constraint, first) = (CHOSEN_TYPES.of(op), returns.first().filter(|_| returns.len() == op.regions.len())?);
    results::require_count(op, cx, constraint, first.len())?;
    for (index, value) in first.iter().enumerate() {
        let Some(shape) = value.shape().filter(|_| op.results[index].ty.shaped().is_some()) else {
            results::like(op, cx, constraint, index, value);
            continue;
        };
        let each = || returns.iter().map(|returned| &returned[index]);
        let agreed = |(axis, size): (usize, &Dim)| match each().all(|other| other.dim(axis).same(size) == Some(true)) {
            true => size.named("each branch"),
            false => Dim::UNKNOWN,
        };
        let agreed: Shape = shape.iter().enumerate().map(agreed).collect();
        if each().any(|value| bounds::of(&value.ty).is_some()) {
            let widest = |a: Shape, b: Shape| a.iter().zip(&b).map(|(a, b)| Dim::max(a, b)).collect();
            let greatest = each().filter_map(|value| bounds::greatest(&value.ty)).reduce(widest)?;
            results::at_most(op, cx, constraint, index, &results::where_open(greatest, &agreed))?;
        }
        results::baseline(op, cx, constraint, index, value.element());
        results::shape(op, cx, constraint, index, agreed);
        if bounds::of(&op.results[index].ty).is_none() {
            let possible = each().enumerate().filter(|(region, _)| run_condition(op, *region) != RunCondition::Never);
            flow::join(cx, constraint, index, &possible.map(|(_, value)| value).collect::<Vec<_>>());
        }
    }
    Some(())
}

fn while_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let carried: Vec<_> = op.operands.iter().map(|operand| operand.ty.clone()).collect();
    results::require_count(op, cx, CARRIED_TYPES.of(op), carried.len())?;
    if let Some(condition) = op.region(0) {
        types::require_arguments(cx, CONDITION, condition, &carried, types::incompatible)?;
        types::require_predicate(cx, CONDITION, condition)?;
    }
    let mut round = None;
    if let Some(body) = op.region(1) {
        types::require_arguments(cx, BODY, body, &carried, types::incompatible)?;
        let returned = types::returned(cx, BODY, body, carried.len())?;
        require_returns(cx, BODY, returned.unwrap_or_default(), &op.operands, "the loop carries")?;
        round = returned.map(|returned| (&body.args, returned));
    }
    for (index, (initial, result)) in op.operands.iter().zip(&op.results).enumerate() {
        if types::incompatible(&initial.ty, &result.ty) {
            results::like(op, cx, CARRIED_TYPES.of(op), index, initial);
        } else if let Some(((taken, returned), shape)) = round.zip(initial.shape()) {
            // A size lasts where a round hands back the one that it got, or the initial one.
            let lasting = |(axis, size): (usize, &Dim)| {
                let is_kept = |kept: &Dim| returned[index].dim(axis).same(kept) == Some(true);
                let taken = taken[index].dim(axis);
                if is_kept(size) || taken.is_symbolic() && is_kept(&taken) { size.named(initial) } else { Dim::UNKNOWN }
            };
            results::shape(op, cx, CARRIED_TYPES.of(op), index, shape.iter().enumerate().map(lasting).collect());
        }
    }
    Some(())
}

fn barrier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    results::require_count(op, cx, CARRIED_TYPES.of(op), op.operands.len())?;
    for (index, operand) in op.operands.iter().enumerate() {
        cx.result_type(CARRIED_TYPES.of(op), index, &operand.ty);
        results::shape_of(op, cx, CARRIED_TYPES.of(op), index, operand);
    }
    Some(())
}

fn has_namespace(name: &str) -> bool {
    let is_word = |part: &str, others: &str| {
        !part.is_empty() && part.chars().all(|char| char.is_ascii_alphanumeric() || others.contains(char))
    };
    name.split_once('.').is_some_and(|(namespace, rest)| {
        namespace.starts_with(|char: char| char.is_ascii_alphabetic())
            && is_word(namespace, "_")
            && rest.split('.').all(|part| is_word(part, "_$"))
    })
}

fn composite(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(COMPOSITE_NAME, has_namespace(op.attr("name")?.as_str()?), op.attr_span("name"), || {
        "the name must be words joined by dots, such as \"my_library.my_op\"".to_owned()
    })?;
    let (Attr::SymbolRef(path), at) = (op.attr("decomposition")?, op.attr_span("decomposition")) else { return None };
    let name = path.first()?;
    let function = match cx.symbol(name) {
        SymbolLookup::Found(function) if function.op == "func.func" => function,
        SymbolLookup::Unknown => return None,
        _ => return cx.fail(DECOMPOSITION, at, format!("there is no function @{name}")),
    };
    let (inputs, outputs) = function.signature.as_ref()?;
    cx.require_passes(COMPOSITE_INPUTS, &op.operands, op.span, inputs, &format!("the signature of @{name}"))?;
    results::require_count(op, cx, COMPOSITE_RESULTS, outputs.len())?;
    for (index, output) in outputs.iter().enumerate() {
        cx.result_type(COMPOSITE_RESULTS, index, &output.ty);
    }
    Some(())
}
