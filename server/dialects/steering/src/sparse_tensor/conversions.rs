//! Ops that make a tensor from others, or ask about its shape.

use ir::{Attr, Dim};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};
use upstream_dialects::shared::axes;

use super::encoding::Encoding;
use super::storage::{LEVEL, level};

rules::constraints! {
    /// A conversion keeps the shape, of which it may forget sizes. It gives no slice.
    CONVERT = "sparse_tensor.convert/shape", Error;
    /// Two tensors or more of static shape are joined along one axis, and agree on the others.
    CONCATENATE = "sparse_tensor.concatenate/shape", Error;
    /// To reinterpret or reorder a tensor keeps its storage: the formats and sizes of its levels, and all element types.
    STORAGE = "sparse_tensor/same-storage", Error;
    /// Only a slice has offsets and strides, one for each axis.
    SLICE = "sparse_tensor/slice", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["convert"], convert);
    dialect.rule(&["concatenate"], concatenate);
    dialect.rule(&["reinterpret_map"], reinterpret_map);
    dialect.rule(&["reorder_coo"], reorder);
    dialect.rule(&["crd_translate"], translate);
    dialect.rule(&["lvl"], level_size);
    dialect.rule(&["slice.offset", "slice.stride"], slice);
}

fn convert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    let is_slice = Encoding::of(&result.ty).is_some_and(|encoding| encoding.is_slice());
    cx.require(CONVERT, !is_slice, result.at(), || "a conversion cannot give a slice".to_owned())?;
    let mut sizes = source.ty.sizes()?.iter().zip(result.ty.sizes()?);
    if let Some(axis) = sizes.position(|(from, to)| from.is_none() && to.is_some()) {
        return cx.fail(CONVERT, result.at(), format!("axis {axis} of {source} is `?`, so that of the result is too"));
    }
    cx.result_shape(CONVERT, 0, source.shape()?);
    Some(())
}

fn concatenate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(CONCATENATE, op.operands.len() > 1, op.span, || "it takes 2 tensors or more to concatenate".to_owned())?;
    if let Some(input) = op.operands.iter().find(|input| input.ty.rank().is_some() && !input.ty.has_static_shape()) {
        return cx.fail(CONCATENATE, input.at(), format!("{input} must have a static shape"));
    }
    let (rank, at) = (op.operands.first()?.ty.rank()?, op.attr_span("dimension"));
    let axis = axes::axis(cx, CONCATENATE, op.int("dimension")?, rank, at, "`dimension`")?;
    let shape = axes::concat(cx, CONCATENATE, &op.operands, axis)?;
    cx.result_shape(CONCATENATE, 0, shape);
    Some(())
}

/// The source and the result, each with its encoding.
fn same_types<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<[(&'o Value, Encoding<'o>); 2]> {
    let (source, result) = (op.operands.first()?, op.result()?);
    cx.result_element(STORAGE, 0, source.element());
    let (from, to) = (Encoding::of(&source.ty)?, Encoding::of(&result.ty)?);
    let is_kept = from.position_type() == to.position_type() && from.coordinate_type() == to.coordinate_type();
    cx.require(STORAGE, is_kept, result.at(), || format!("{} keeps `posWidth` and `crdWidth`", op.name))?;
    Some([(source, from), (result, to)])
}

fn reinterpret_map(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [(source, from), (result, to)] = same_types(op, cx)?;
    let formats = |encoding: &Encoding<'_>| encoding.levels.iter().map(|level| level.0).join(", ");
    cx.require(STORAGE, from.levels == to.levels, result.at(), || {
        format!("the levels must stay ({}), but are ({})", formats(&from), formats(&to))
    })?;
    let (before, after) = (from.level_sizes(source.ty.sizes()?), to.level_sizes(result.ty.sizes()?));
    let level = before.iter().zip(&after).position(|(before, after)| before != after)?;
    let (before, after) = (Dim::from(before[level]), Dim::from(after[level]));
    cx.fail(STORAGE, result.at(), format!("the size of level {level} must stay {before}, but is {after}"))
}

fn reorder(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let sides = same_types(op, cx)?;
    if let Some((value, _)) = sides.iter().find(|(_, encoding)| !encoding.is_coordinate_list()) {
        return cx.fail(
            STORAGE,
            value.at(),
            format!("{value} must have one compressed level, and singletons behind it"),
        );
    }
    let [(_, from), (result, to)] = sides;
    let order =
        |encoding: &Encoding<'_>| encoding.map.results.iter().map(|level| level.as_dim()).collect::<Option<Vec<_>>>();
    cx.require(STORAGE, order(&from)? == order(&to)?, result.at(), || "the axes must map to the same levels".to_owned())
}

fn translate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let encoding = op.attr("encoder").and_then(Encoding::read)?;
    let (axes, levels) = (encoding.map.dims, encoding.levels.len());
    let direction = op.case("direction")?;
    let counts = if direction.contains("dim_to_lvl") { (axes, levels) } else { (levels, axes) };
    cx.require(LEVEL, counts == (op.operands.len(), op.results.len()), op.span, || {
        let (given, named) = (op.operands.len(), op.results.len());
        format!(
            "this direction leads from {} to {}, not from {given} to {named}",
            counted(counts.0, "coordinate"),
            counts.1
        )
    })
}

fn level_size(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, index) = (op.operand("source")?, op.operand("index")?);
    let encoding = Encoding::of(&source.ty)?;
    let level = level(cx, &encoding, index.constant().and_then(Attr::as_int)?, index.span)?;
    let size = encoding.map.results[level].as_dim().map(|axis| source.dim(axis));
    cx.result_ints(0, [size.unwrap_or(encoding.level_sizes(source.ty.sizes()?)[level].into())]);
    Some(())
}

fn slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let slice = op.operands.first()?;
    cx.require(SLICE, Encoding::of(&slice.ty)?.is_slice(), slice.at(), || format!("{slice} is no slice"))?;
    axes::axis(cx, SLICE, op.int("dim")?, slice.ty.rank()?, op.attr_span("dim"), "the axis").map(drop)
}
