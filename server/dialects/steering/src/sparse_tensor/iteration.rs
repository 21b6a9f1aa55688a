//! Loops over the stored elements of a tensor.

use ir::{Attr, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::encoding::Encoding;
use super::types;
use crate::shared::regions::{require_arguments, require_results, types_of};

rules::constraints! {
    /// A space starts at level 0, or where its parent iterator over the same encoding ends. A value lies at the last level.
    SPACE = "sparse_tensor/iteration-space", Error;
    /// The body of a loop takes its coordinates and what it carries, and yields values of the result types.
    LOOP = "sparse_tensor/loop", Error;
}

pub(super) const TERMINATOR: &str = "sparse_tensor.yield";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["extract_iteration_space"], extract_space);
    dialect.rule(&["extract_value"], |op, cx| {
        let encoding = Encoding::of(&op.operand("tensor")?.ty)?;
        require_iterator(cx, op.operand("iterator")?, &encoding, encoding.levels.len() as i64)
    });
    dialect.rule(&["foreach"], foreach);
    dialect.rule(&["iterate"], iterate);
    dialect.rule(&["coiterate"], coiterate);
}

fn require_iterator(cx: &mut Cx<'_>, iterator: &Value, encoding: &Encoding<'_>, end: i64) -> Option<()> {
    let (own, levels) = (iterator.ty.parameter("encoding")?, types::levels(&iterator.ty)?);
    cx.require(SPACE, own.same(encoding.attr) != Some(false), iterator.at(), || {
        format!("{iterator} runs through another encoding than that of the tensor")
    })?;
    cx.require(SPACE, levels.end == end, iterator.at(), || {
        format!("{iterator} must end before level {end}, but ends before {}", levels.end)
    })
}

fn extract_space(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (levels, at, parent) = (op.int("loLvl")?..op.int("hiLvl")?, op.attr_span("loLvl"), op.operand("parentIter"));
    cx.require(SPACE, !levels.is_empty(), at, || "a range of levels must end behind its start".to_owned())?;
    cx.require(SPACE, parent.is_none() == (levels.start == 0), at, || {
        "a space starts at level 0, or else lies at an iterator of the levels before".to_owned()
    })?;
    let encoding = Encoding::of(&op.operand("tensor")?.ty)?;
    if let Some(parent) = parent {
        require_iterator(cx, parent, &encoding, levels.start)?;
    }
    let ty = types::space(encoding.attr, &levels);
    // The declared type is the shorter where it has an alias.
    if ty.differs(&op.result()?.ty) {
        cx.result_type(SPACE, 0, &ty);
    }
    Some(())
}

fn require_carried(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require_passes(LOOP, op.operands_of("initArgs"), op.span, &op.results, op.name)?;
    require_results(op, cx, LOOP, TERMINATOR)
}

fn foreach(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (tensor, body) = (op.operand("tensor")?, op.region(0)?);
    let rank = tensor.ty.rank()?;
    if let Some(order) = op.attr("order").and_then(Attr::as_map) {
        let levels = Encoding::of(&tensor.ty).map_or(rank, |encoding| encoding.levels.len());
        cx.require(LOOP, order.dims == levels, op.attr_span("order"), || {
            format!("the order is for {}, but {tensor} has {levels}", counted(order.dims, "level"))
        })?;
    }
    // The verifier only counts the arguments that are carried.
    let carried = op.operands_of("initArgs").iter().map(|_| Type::UNKNOWN);
    let types = vec![Type::index(); rank].into_iter().chain([tensor.element().clone()]).chain(carried).collect_vec();
    require_arguments(cx, LOOP, body, &types)?;
    require_carried(op, cx)
}

fn iterate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (space, used) = (op.operand("iterSpace")?, op.int("crdUsedLvls")?);
    let count = types::levels(&space.ty)?.size_hint().0;
    cx.require(LOOP, (i64::BITS - used.leading_zeros()) as usize <= count, op.span, || {
        format!("{space} has {}, so it gives no more coordinates", counted(count, "level"))
    })?;
    let mut types = types_of(&op.results);
    types.extend(vec![Type::index(); used.count_ones() as usize]);
    types.push(types::iterator(&space.ty));
    require_carried(op, cx)?;
    require_arguments(cx, LOOP, op.region(0)?, &types)
}

fn coiterate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_carried(op, cx)?;
    let cases = op.ints("cases")?;
    let twice = cases.iter().duplicates().next()?;
    let region = op.regions.get(cases.iter().rposition(|case| case == twice)?)?;
    cx.fail(LOOP, region.span, "there already is a case for these iterators")
}
