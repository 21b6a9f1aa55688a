//! Ops that combine elements along axes.

use ir::{AffineExpr, Attr, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::{Axis, axes_of, vector_of, vector_or_scalar};
use crate::shared::axes;

rules::constraints! {
    /// A reduction or a scan names axes of its vector. What it accumulates has the other axes.
    REDUCTION = "vector/reduction", Error;
    /// An outer product of two vectors of rank 1 has an axis for each.
    OUTER_PRODUCT = "vector.outerproduct/shape", Error;
    /// Each operand of a contraction has a map from all the loops to its axes, and the axes of one loop have one size.
    CONTRACT = "vector.contract/maps", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["reduction"], reduction);
    dialect.rule(&["multi_reduction"], multi_reduction);
    dialect.rule(&["scan"], scan);
    dialect.rule(&["outerproduct"], outerproduct);
    dialect.rule(&["contract"], contract);
    dialect.macs(&["contract"], crate::shared::costs::indexed_steps);
    dialect.macs(&["outerproduct", "fma"], |op| Some(op.result()?.element_count()));
}

fn require_kind(op: &Op<'_>, cx: &mut Cx<'_>, element: &Type) -> Option<()> {
    let Some(kind) = op.case("kind").filter(|kind| !matches!(*kind, "add" | "mul")) else { return Some(()) };
    let clashes = if kind.ends_with('f') { element.is_int_or_index() } else { element.is_float() };
    cx.require(REDUCTION, !clashes, op.attr_span("kind"), || format!("`{kind}` does not combine {element}"))
}

fn reduction(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operands.first()?;
    cx.require(REDUCTION, source.ty.rank()? <= 1, source.at(), || {
        format!("{source} has several axes, so it takes vector.multi_reduction")
    })?;
    require_kind(op, cx, source.element())?;
    cx.result_type(REDUCTION, 0, source.element());
    Some(())
}

/// The axes of the first operand that an attribute does not list.
fn other_axes(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<Vec<Axis>> {
    let (own, listed) = (axes_of(&op.operands.first()?.ty)?, op.ints(name)?);
    let constraint = REDUCTION.error_if(op.name == "vector.scan");
    let reduced = axes::distinct(cx, constraint, &listed, own.len(), op.attr_span(name), &format!("`{name}`"))?;
    Some(own.into_iter().enumerate().filter(|(axis, _)| !reduced.contains(axis)).map(|(_, axis)| axis).collect())
}

fn multi_reduction(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, listed) = (op.operands.first()?, op.ints("reduction_dims")?);
    // The verifier passes over an axis that does not exist or is listed twice.
    let kept = axes_of(&source.ty)?.into_iter().zip(0..).filter(|(_, axis)| !listed.contains(axis));
    let ty = vector_or_scalar(&kept.map(|(axis, _)| axis).collect_vec(), source.element());
    cx.require_type(REDUCTION, op.operand("acc")?, &ty, "the axes that are not reduced give")?;
    other_axes(op, cx, "reduction_dims").map(drop)
}

fn scan(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (axes, initial) = (other_axes(op, cx, "reduction_dim")?, op.operand("initial_value")?);
    require_kind(op, cx, op.operands.first()?.element())?;
    let ty = vector_of(&axes, initial.element());
    cx.require(REDUCTION, !ty.shape_clashes(&initial.ty), initial.at(), || {
        format!("{initial} is {}, but the axes that are not scanned give {ty}", initial.ty)
    })
}

fn outerproduct(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (lhs, rhs) = (op.operand("lhs")?, op.operand("rhs").filter(|rhs| !rhs.ty.is_unknown())?);
    cx.require_rank(OUTER_PRODUCT, lhs, 1)?;
    cx.require_rank(OUTER_PRODUCT, rhs, 1)?;
    cx.same_element(OUTER_PRODUCT, [lhs, rhs])?;
    require_kind(op, cx, lhs.element())?;
    let ty = vector_of(&[axes_of(&lhs.ty)?, axes_of(&rhs.ty).unwrap_or_default()].concat(), lhs.element());
    // The verifier compares the sizes, and not whether they are scalable. The parser derives the whole type.
    let declared = &op.result()?.ty;
    let has_sizes = op.is_generic && declared.sizes() == ty.sizes() && declared.element() == ty.element();
    cx.result_type(OUTER_PRODUCT.error_if(!has_sizes), 0, &ty);
    let accumulator = op.operand("acc")?;
    cx.require_type(
        OUTER_PRODUCT.error_if(!has_sizes || accumulator.ty != *declared),
        accumulator,
        &ty,
        "the product is",
    )
}

fn contract(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let maps: Vec<_> = op.attr("indexing_maps")?.as_array()?.iter().map(Attr::as_map).collect::<Option<_>>()?;
    let (loops, at) = (op.attr("iterator_types")?.as_array()?.len(), op.attr_span("indexing_maps"));
    cx.require(CONTRACT, maps.len() == 3, at, || format!("a contraction has 3 maps, not {}", maps.len()))?;
    cx.same_element(CONTRACT, [op.operand("lhs")?, op.operand("rhs")?])?;
    let mut sizes: Vec<Option<(i64, &Value)>> = vec![None; loops];
    for (operand, map) in op.operands.iter().zip(&maps).filter(|(operand, _)| !operand.ty.is_unknown()) {
        let axes = axes_of(&operand.ty).unwrap_or_default();
        let picked = map.results.iter().filter_map(|index| index.as_dim()).unique().collect_vec();
        let fits = map.dims == loops && map.results.len() == axes.len() && picked.len() == axes.len();
        cx.require(CONTRACT, fits, operand.at(), || {
            format!("the map of {operand} must pick {} of the {}", axes.len(), counted(loops, "loop"))
        })?;
        for (place, axis) in picked.into_iter().zip(axes) {
            let (size, first) = *sizes.get_mut(place)?.get_or_insert((axis.size, operand));
            cx.require(CONTRACT, size == axis.size, operand.at(), || {
                format!("the loop d{place} has size {size} in {first}, but {} in {operand}", axis.size)
            })?;
        }
    }
    let kinds = op.attr("iterator_types")?.as_array()?;
    let is_summed = |(place, kind): (usize, &Attr)| {
        kind.case() != Some("parallel") && maps[..2].iter().all(|map| map.results.contains(&AffineExpr::Dim(place)))
    };
    cx.require(CONTRACT, kinds.iter().enumerate().any(is_summed), op.attr_span("iterator_types"), || {
        "a contraction has a reduction over a loop that both factors have".to_owned()
    })?;
    if let Some(unused) =
        sizes.iter().position(Option::is_none).filter(|_| op.operands.iter().all(|own| !own.ty.is_unknown()))
    {
        return cx.fail(CONTRACT, at, format!("no operand has the loop d{unused}"));
    }
    cx.result_type(CONTRACT, 0, &op.operand("acc")?.ty);
    Some(())
}
