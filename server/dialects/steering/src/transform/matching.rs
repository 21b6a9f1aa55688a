//! Ops that pick operands, results and axes, and that test a structured op.

use ir::Attr;
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op};

use super::control::ARGUMENTS;
use super::handles::Kind;

rules::constraints! {
    /// A selection is `all`, or lists positions once each. Only one input or init can be bound to a result.
    POSITIONS = "transform/positions", Error;
    /// A predicate stands right in `transform.match.structured`, and tests the op that its body takes.
    PREDICATE = "transform.match.structured/predicate", Error;
    /// A predicate asks for one of the properties that exclude each other.
    EXCLUSIVE = "transform.match.structured/exclusive", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["get_operand", "get_result"], |op, cx| positions(op, cx, "raw_position_list"));
    dialect.on_region(&["match.structured"], |_, _, args| Some(Attr::String(args.first()?.name.clone())));
    dialect.rule(&["match.structured"], structured);
    let plain = ["classify_contraction_dims", "classify_convolution_dims", "num_inits", "num_inputs", "rank"];
    for name in plain {
        dialect.rule(&[&format!("match.structured.{name}")], predicate);
    }
    dialect.rule(&["match.structured.dim"], |op, cx| {
        predicate(op, cx)?;
        at_most_one(op, cx, &["parallel", "reduction"])?;
        positions(op, cx, "raw_dim_list")
    });
    dialect.rule(&["match.structured.input", "match.structured.init"], operand);
    dialect.rule(&["match.structured.body"], body);
    dialect.rule(&["match.structured.result"], result);
}

fn positions(op: &Op<'_>, cx: &mut Cx<'_>, attribute: &str) -> Option<()> {
    let (listed, at) = (op.ints(attribute)?, op.attr_span(attribute));
    if op.flag("is_all") {
        return cx.require(POSITIONS, listed.is_empty() && !op.flag("is_inverted"), at, || {
            "`all` neither lists positions nor has exceptions".to_owned()
        });
    }
    cx.require(POSITIONS, !listed.is_empty(), at, || "list a position, or write `all`".to_owned())?;
    let twice = listed.iter().duplicates().next()?;
    // The verifier compares only neighbours.
    let is_verified = listed.iter().tuple_windows().any(|(a, b)| a == b);
    cx.fail(POSITIONS.error_if(is_verified), at, format!("{twice} is listed twice"))
}

fn structured(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    let [current] = &body.args[..] else {
        return cx.fail(ARGUMENTS, body.span, "the body must take one handle to ops");
    };
    Kind::require(&[Kind::Ops], cx, ARGUMENTS, current)
}

fn predicate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (parent, operand) = (cx.parent().clone(), op.operands.first()?);
    cx.require(PREDICATE, parent.name == "transform.match.structured", op.span, || {
        format!("{} must stand directly in transform.match.structured", op.name)
    })?;
    let current = parent.note.as_ref()?.as_str()?;
    cx.require(PREDICATE, operand.name == current, operand.span, || {
        format!("a predicate tests {current}, the op that the body takes, not {operand}")
    })
}

fn at_most_one(op: &Op<'_>, cx: &mut Cx<'_>, names: &[&str]) -> Option<()> {
    let Some((first, second)) = names.iter().filter(|name| op.written(name).is_some()).next_tuple() else {
        return Some(());
    };
    cx.fail(EXCLUSIVE, op.attr_span(second), format!("`{first}` and `{second}` exclude each other"))
}

fn operand(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    predicate(op, cx)?;
    at_most_one(op, cx, &["permutation", "projected_permutation"])?;
    let count = op.ints("raw_position_list")?.len();
    cx.require(POSITIONS, count <= 1 || op.results.is_empty(), op.attr_span("raw_position_list"), || {
        format!("the result is bound to one operand, but this lists {count}")
    })?;
    positions(op, cx, "raw_position_list")
}

fn body(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    predicate(op, cx)?;
    at_most_one(op, cx, &["reduction_position", "passthrough", "elementwise", "contraction"])?;
    let count = op.attr("contraction")?.as_array()?.len();
    cx.require(EXCLUSIVE, count == 2, op.attr_span("contraction"), || {
        format!("a contraction names 2 ops, the product and the sum, not {count}")
    })
}

fn result(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    predicate(op, cx)?;
    at_most_one(op, cx, &["any", "single"])?;
    let (result, asks_for_users) = (op.result()?, op.flag("any") || op.flag("single"));
    cx.require(EXCLUSIVE, asks_for_users == (Kind::of(&result.ty)? == Kind::Ops), result.at(), || {
        "`any` and `single` give a handle to the users, and without them the result is a handle to values".to_owned()
    })
}
