//! Sequences, loops and alternatives.

use reader::Behaviour;
use rules::{Cx, Op, Region, SymbolLookup};
use upstream_dialects::shared::flow;

use super::consumption;
use super::handles::Kind;
use crate::shared::regions::{require_arguments, require_results, require_signature, types_of};

rules::constraints! {
    /// The body takes a handle to ops first. Its arguments have the types of the operands, which only a sequence at
    /// the top may leave out.
    ARGUMENTS = "transform/body-arguments", Error;
    /// A body ends with `transform.yield`, which passes on values of the result types.
    YIELD = "transform/yield", Error;
    /// A named sequence stands in a module that has the attribute `transform.with_named_sequence`.
    MODULE = "transform.named_sequence/module", Error;
}

const TERMINATOR: &str = "transform.yield";
const MODULE_MARK: &str = "transform.with_named_sequence";
const TOP_LEVEL_OPS: [&str; 3] = ["transform.sequence", "transform.alternatives", "transform.with_pdl_patterns"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["named_sequence"], named_sequence);
    dialect.rule(&["with_pdl_patterns"], entry_point);
    dialect.rule(&["sequence", "alternatives"], |op, cx| {
        entry_point(op, cx)?;
        require_results(op, cx, YIELD, TERMINATOR)
    });
    dialect.rule(&["foreach"], |op, cx| {
        require_arguments(cx, ARGUMENTS, op.region(0)?, &types_of(&op.operands))?;
        require_results(op, cx, YIELD, TERMINATOR)
    });
    dialect.rule(&["smt.constrain_params"], constrain_parameters);
}

fn named_sequence(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // The dump of a pass shows an op without the module around it. Nothing is known to be missing there.
    let is_whole = matches!(cx.symbol(""), SymbolLookup::Missing);
    let parent = cx.parent();
    let is_marked = parent.note.as_ref().is_some_and(|marks| marks.field(MODULE_MARK).is_some());
    let is_unmarked = parent.name == "builtin.module" && !is_marked && is_whole;
    let is_nested = parent.name.starts_with("transform.") && !parent.is_opaque;
    cx.require(MODULE, !is_unmarked && !is_nested, op.span, || {
        format!("a named sequence must stand in a `module attributes {{{MODULE_MARK}}}`")
    })?;
    consumption::require_marks(op, cx)?;
    let body = op.region(0).filter(|body| body.block_count > Some(0))?;
    if let Some(exit) = body.exit().filter(|exit| exit.is_terminator == Some(true) && exit.name != TERMINATOR) {
        return cx.fail(YIELD, exit.span, format!("a named sequence ends with {TERMINATOR}, not {}", exit.name));
    }
    require_signature(op, cx, YIELD, TERMINATOR)
}

/// For the ops at which a script may start.
fn entry_point(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(ARGUMENTS, !op.regions.is_empty(), op.span, || format!("{} must have a region", op.name))?;
    let body = op.region(0)?;
    let Some((root, others)) = body.args.split_first() else {
        return cx.fail(ARGUMENTS, body.span, "the body must take a handle to ops");
    };
    Kind::require(&[Kind::Ops], cx, ARGUMENTS, root)?;
    others.iter().try_for_each(|arg| Kind::require(&[Kind::Ops, Kind::Values, Kind::Parameter], cx, ARGUMENTS, arg))?;
    let has_root = op.operand("root").is_some() || op.operands_of("extra_bindings").is_empty();
    cx.require(ARGUMENTS, has_root, op.span, || "further operands need a root before them".to_owned())?;
    let is_nested = cx.parents_from(1).any(|parent| TOP_LEVEL_OPS.contains(&&*parent.name));
    if op.operands.is_empty() && !is_nested {
        return Some(());
    }
    require_bindings(op, cx, body, is_nested.then_some(body.args.len()))
}

/// `count` is how many operands there must be, if the verifier counts them.
fn require_bindings(op: &Op<'_>, cx: &mut Cx<'_>, body: &Region, count: Option<usize>) -> Option<()> {
    cx.require(ARGUMENTS, count.is_none_or(|count| count == op.operands.len()), op.span, || {
        format!("within another sequence, {} takes an operand for each argument of its body", op.name)
    })?;
    // Beyond the root, the types are compared only in a sequence.
    let compared = if op.name == "transform.sequence" { usize::MAX } else { 1 };
    let mut pairs = body.args.iter().zip(&op.operands).take(compared);
    pairs.try_for_each(|(arg, operand)| cx.require_type(ARGUMENTS, arg, &operand.ty, &format!("{operand} is")))
}

fn constrain_parameters(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    cx.require(ARGUMENTS, body.args.len() == op.operands.len(), body.span, || {
        format!("the body must take a variable for each of the {} parameters", op.operands.len())
    })?;
    let is_variable = |ty: &ir::Type| ty.is_unknown() || ty.dialect_name().is_some_and(|name| name.starts_with("smt."));
    if let Some(arg) = body.args.iter().find(|arg| !is_variable(&arg.ty)) {
        return cx.fail(ARGUMENTS, arg.at(), format!("{arg} must have a type of smt, but is {}", arg.ty));
    }
    body.exit().filter(|exit| exit.name == "smt.yield" || op.is_generic)?;
    let (yielded, at) = flow::yielded(op, cx, YIELD, body, "smt.yield")?;
    cx.require(YIELD, yielded.len() == op.results.len(), at, || {
        format!("this passes {} variables for {} results", yielded.len(), op.results.len())
    })
}
