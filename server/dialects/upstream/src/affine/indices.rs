//! Ops that compute indices.

use std::sync::Arc;

use ir::{Container, Dim};
use ods::Predicate;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op, codes, counted};

use super::operands::{applied, evaluate};
use crate::shared::index_list::{self, IndexList};

rules::constraints! {
    /// The map of `apply` has one result, and that of `min`, `max` or a loop's bound at least one.
    RESULTS = "affine/map-results", Error;
    /// There is an index for each size of the basis, and perhaps one more. To split an index, the sizes are positive.
    BASIS = "affine/basis", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.directive("DynamicIndexList", index_list::directive);
    dialect.syntax(&["apply", "min", "max"], syntax);
    dialect.rule(&["apply"], apply);
    dialect.rule(&["min"], |op, cx| extreme(op, cx, |a, b| a.min(b)));
    dialect.rule(&["max"], |op, cx| extreme(op, cx, |a, b| a.max(b)));
    dialect.rule(&["delinearize_index"], delinearize);
    dialect.rule(&["linearize_index"], linearize);
    // From LLVM 23 on they take vectors too.
    dialect.amend(&["delinearize_index", "linearize_index"], |def| {
        for value in def.operands.iter_mut().chain(&mut def.results).filter(|value| value.name.ends_with("_index")) {
            (value.predicate, value.only_type) = (Arc::new(Predicate::True), None);
        }
    });
}

fn syntax(r: &mut Reader<'_>) -> Read<()> {
    let operands = applied(r, "map")?;
    r.add_to(ods::Target::Operand(0), operands);
    r.attr_dict()
}

fn apply(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let results = evaluate(op, cx, "map", &op.operands)?;
    cx.require(RESULTS, results.len() == 1, op.attr_span("map"), || {
        format!("the map must have 1 result, not {}", results.len())
    })?;
    super::scope::require_no_variable(cx, op.operands.get(op.attr("map")?.as_map()?.dims..)?)?;
    cx.result_ints(0, results);
    Some(())
}

fn extreme(op: &Op<'_>, cx: &mut Cx<'_>, choose: fn(&Dim, &Dim) -> Dim) -> Option<()> {
    let Some(chosen) = evaluate(op, cx, "map", &op.operands)?.into_iter().reduce(|a, b| choose(&a, &b)) else {
        return cx.fail(RESULTS, op.attr_span("map"), "the map must have a result");
    };
    cx.result_ints(0, [chosen]);
    Some(())
}

/// Checks the basis of `count` indices, and returns how far apart two neighbours are in each.
fn strides(op: &Op<'_>, cx: &mut Cx<'_>, count: usize) -> Option<Vec<Dim>> {
    let first = op.result()?;
    let is_index = first.element().is_index() && first.ty.container().is_none_or(|kind| kind == Container::Vector);
    cx.require(codes::TYPE_CONSTRAINT, is_index || first.ty.is_unknown(), first.at(), || {
        format!("the result must be index or a vector of index, but is {}", first.ty)
    })?;
    for value in ["linear_index", "multi_index"].into_iter().flat_map(|name| op.operands_of(name)).chain(&op.results) {
        cx.require_type(codes::MISMATCH, value, &first.ty, "the result is")?;
    }
    let basis = IndexList::of(op, cx, BASIS, "dynamic_basis", "static_basis")?;
    let sizes = basis.dims();
    cx.require(BASIS, count == sizes.len() || count == sizes.len() + 1, basis.span, || {
        format!(
            "a basis of {} is for {} or {} indices, not {count}",
            counted(sizes.len(), "size"),
            sizes.len(),
            sizes.len() + 1
        )
    })?;
    let mut strides = vec![Dim::from(1)];
    for size in sizes.iter().rev().take(count.saturating_sub(1)) {
        strides.push(strides.last()? * size);
    }
    strides.reverse();
    first.ty.is_index().then_some(strides)
}

fn delinearize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let literals = op.ints("static_basis").into_iter().flatten();
    if let Some(size) = literals.filter(|size| *size != index_list::DYNAMIC).find(|size| *size <= 0) {
        return cx.fail(BASIS, op.attr_span("static_basis"), format!("the sizes must be positive, but one is {size}"));
    }
    let mut rest = op.operand("linear_index")?.int();
    for (result, stride) in strides(op, cx, op.results.len())?.into_iter().enumerate() {
        cx.result_ints(result, [rest.floor_div(&stride)]);
        rest = rest.modulo(stride);
    }
    Some(())
}

fn linearize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let indices = op.operands_of("multi_index");
    let strides = strides(op, cx, indices.len())?;
    cx.result_ints(0, [indices.iter().zip(strides).map(|(index, stride)| index.int() * stride).sum::<Dim>()]);
    Some(())
}
