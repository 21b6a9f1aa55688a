//! Loops, and the ops that wrap or transform them.

use ir::Attr;
use ods::Element;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, counted};

use crate::shared::syntax::{add_to_argument, attribute, flag, loop_operands};

rules::constraints! {
    /// A nest has a variable for each of its loops, and collapses or tiles no more than it has.
    NEST = "omp.loop_nest/loops", Error;
    /// A nest stands directly in a wrapper such as `omp.wsloop`, which holds a nest or another wrapper.
    WRAPPER = "omp/loop-wrapper", Error;
}

const WRAPPERS: [&str; 6] = ["distribute", "loop", "simd", "taskloop", "workshare.loop_wrapper", "wsloop"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.directive("LoopTransformClis", transformed);
    dialect.syntax(&["loop_nest"], nest_syntax);
    dialect.syntax(&["canonical_loop"], canonical_loop);
    dialect.syntax(&["unroll_heuristic"], unroll);
    dialect.rule(&["loop_nest"], nest);
    dialect.rule(&WRAPPERS, wrapper);
}

/// `(%i) : type = (%lower) to (%upper) inclusive step (%step) collapse(1) tiles(4) { body }`
fn nest_syntax(r: &mut Reader<'_>) -> Read<()> {
    let variables =
        r.delimited("(", ")", |r| r.operand().and_then(|variable| r.optional_location().map(|()| variable)))?;
    r.expect(":")?;
    let ty = r.ty()?;
    for (keyword, group) in [("=", "loop_lower_bounds"), ("to", "loop_upper_bounds"), ("step", "loop_steps")] {
        if keyword == "step" {
            flag(r, "inclusive", "loop_inclusive");
        }
        r.expect(keyword)?;
        r.expect("(")?;
        let values = loop_operands(r, variables.len())?;
        r.add_operands(group, values.into_iter().map(|value| value.typed(&ty)))?;
        r.expect(")")?;
    }
    if r.eat("collapse") {
        r.expect("(")?;
        attribute(r, "collapse_num_loops", |r| Ok(Attr::i64(r.int()?.max(1))))?;
        r.expect(")")?;
    }
    if r.eat("tiles") {
        attribute(r, "tile_sizes", |r| r.delimited("(", ")", Reader::int).map(Attr::i64_array))?;
    }
    r.region(variables.into_iter().map(|variable| variable.typed(&ty)).collect())?;
    r.attr_dict()
}

/// `(%loop) %i : type in range(%count) { body }`
fn canonical_loop(r: &mut Reader<'_>) -> Read<()> {
    if r.at("(") {
        let handle = r.delimited("(", ")", Reader::operand)?;
        r.add_operands("cli", handle)?;
    }
    let (variable, _) = r.argument()?;
    ["in", "range", "("].into_iter().try_for_each(|token| r.expect(token))?;
    let count = r.operand()?.typed(&rules::Written { ty: variable.ty.clone(), span: variable.type_span });
    r.add_operands("tripCount", [count])?;
    r.expect(")")?;
    r.region(vec![variable])?;
    r.attr_dict()
}

/// `(%loop) -> ()`
fn unroll(r: &mut Reader<'_>) -> Read<()> {
    let handle = r.delimited("(", ")", Reader::operand)?;
    r.add_to(ods::Target::Operands, handle);
    if r.eat("->") {
        r.expect("(")?;
        r.expect(")")?;
    }
    r.attr_dict()
}

/// `(%new, ...) <- (%old, ...)`
fn transformed(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    if r.at("(") {
        let generated = r.delimited("(", ")", Reader::operand)?;
        add_to_argument(r, arguments, 0, generated)?;
    }
    r.expect("<")?;
    r.expect("-")?;
    let applied = r.delimited("(", ")", Reader::operand)?;
    add_to_argument(r, arguments, 1, applied)
}

fn is_wrapper(name: &str) -> bool {
    name.strip_prefix("omp.").is_some_and(|name| WRAPPERS.contains(&name))
}

fn nest(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let lower = op.operands_of("loop_lower_bounds");
    cx.require(NEST, !lower.is_empty(), op.span, || "a nest has at least one loop".to_owned())?;
    let tiled = op.ints("tile_sizes").map(|sizes| sizes.len() as i64);
    for (name, verb, count) in
        [("collapse_num_loops", "collapses", op.int("collapse_num_loops")), ("tile_sizes", "tiles", tiled)]
    {
        cx.require(NEST, count <= Some(lower.len() as i64), op.attr_span(name), || {
            format!("this {verb} {} of {}", count.unwrap_or(0), counted(lower.len(), "loop"))
        })?;
    }
    let parent = cx.parent();
    cx.require(WRAPPER, parent.is_opaque || is_wrapper(&parent.name), op.span, || {
        "a nest stands directly in a wrapper such as omp.wsloop".to_owned()
    })?;
    cx.require_passes(NEST, lower, op.span, &op.region(0)?.args, "the list of variables")
}

fn wrapper(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    super::recipes::require_named(op, cx)?;
    let is_empty = op.region(0)?.block_count == Some(0);
    cx.require(WRAPPER, !is_empty, op.span, || format!("{} holds an omp.loop_nest or another wrapper", op.name))?;
    // LLVM 19 ends a wrapper with a terminator.
    let last = op.region(0)?.exit().filter(|last| last.is_terminator == Some(false))?;
    cx.require(WRAPPER, last.name == "omp.loop_nest" || is_wrapper(&last.name), last.span, || {
        format!("{} holds an omp.loop_nest or another wrapper, not {}", op.name, last.name)
    })
}
