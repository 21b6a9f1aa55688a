//! Ops that give the same elements another type.

use ir::{Dim, Shape, Sizes, SymbolKind, is_explaining};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Value, counted};

use super::result_sizes;
use crate::shared::index_list::IndexList;
use crate::shared::reassociation::{self, collapsed_shape, collapsed_sizes};
use crate::shared::reshape::{element_count, same_count};

rules::constraints! {
    /// A cast keeps the element type, and only adds or drops knowledge of the shape.
    CAST = "tensor.cast/types", Error;
    /// A bitcast keeps the shape and the width of the elements.
    BITCAST = "tensor.bitcast/types", Error;
    /// The groups list each axis of the expanded shape once and in order, one group for each collapsed axis.
    GROUPS = "tensor.reassociation/groups", Error;
    /// Each axis of the result is the product of its group, and the element type stays.
    COLLAPSE_RESULT = "tensor.collapse_shape/result", Error;
    /// Each axis of the source is the product of its group.
    EXPAND_PRODUCT = "tensor.expand_shape/product", Error;
    /// The result has the sizes of `output_shape` and the element type of the source.
    EXPAND_RESULT = "tensor.expand_shape/result", Error;
    /// The result has the sizes that the shape operand holds, and the source's element type and count.
    RESHAPE_RESULT = "tensor.reshape/result", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["cast"], cast);
    dialect.rule(&["bitcast"], bitcast);
    dialect.rule(&["collapse_shape"], collapse_shape);
    dialect.rule(&["expand_shape"], expand_shape);
    dialect.rule(&["reshape"], reshape);
}

fn keep_contents(cx: &mut Cx<'_>, source: &Value) -> Option<()> {
    source.ints().map(|ints| cx.result_ints(0, ints))
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operand("source")?;
    cx.result_like(CAST, 0, source);
    if let (None, Some(rank)) = (source.rank(), op.result()?.ty.rank()) {
        cx.result_shape(CAST.warning(), 0, (0..rank as u32).map(|axis| source.symbol(SymbolKind::Axis(axis))));
    }
    keep_contents(cx, source)
}

fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("source")?, op.result()?);
    let (from, to) = (source.element(), result.element());
    if let Some((old, new)) = from.bit_width().zip(to.bit_width()).filter(|(old, new)| old != new) {
        return cx.fail(
            BITCAST,
            result.at(),
            format!("the width must stay, but {from} has {old} bits and {to} has {new}"),
        );
    }
    cx.result_shape(BITCAST, 0, source.shape()?.iter().map(|size| size.named(source)));
    Some(())
}

fn ranked_sizes<'v>(cx: &mut Cx<'_>, value: &'v Value) -> Option<&'v [ir::Size]> {
    cx.require(GROUPS, value.ty.rank().is_some() || !value.ty.is_tensor(), value.at(), || {
        format!("{value} must have a rank, but is {}", value.ty)
    })?;
    value.ty.sizes()
}

fn collapse_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("src")?, op.result()?);
    let (sizes, shape) = (ranked_sizes(cx, source)?, source.shape()?);
    let groups = reassociation::groups(op, cx, GROUPS, sizes.len())?;
    if result.ty.is_tensor() && result.ty.rank().is_none() {
        cx.result_shape(COLLAPSE_RESULT, 0, collapsed_sizes(sizes, &groups)).exact();
    }
    result_sizes(cx, COLLAPSE_RESULT, result, &collapsed_sizes(sizes, &groups), collapsed_shape(&shape, &groups));
    cx.result_element(COLLAPSE_RESULT, 0, source.element());
    if groups.is_empty() {
        same_count(cx, COLLAPSE_RESULT.warning(), &shape, &[], source.at())?;
    }
    keep_contents(cx, source)
}

fn expand_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("src")?, op.result()?);
    let (sizes, declared) = (ranked_sizes(cx, source)?, ranked_sizes(cx, result)?);
    let target = IndexList::of(op, cx, EXPAND_RESULT, "output_shape", "static_output_shape")?;
    let literals = target.literals();
    let groups = reassociation::groups(op, cx, GROUPS, literals.len())?;
    cx.require(GROUPS, groups.len() == sizes.len(), op.attr_span("reassociation"), || {
        format!(
            "{source} has rank {}, so it takes {}, not {}",
            sizes.len(),
            counted(sizes.len(), "group"),
            groups.len()
        )
    })?;
    cx.result_element(EXPAND_RESULT, 0, source.element());

    // The verifier holds the source against the result's type, and `output_shape` only against its rank.
    let fits =
        |expanded: &[ir::Size]| expanded.len() == literals.len() && *collapsed_sizes(expanded, &groups) == *sizes;
    let shape: Shape = target.dims().iter().map(|size| size.named("output_shape")).collect();
    if !fits(declared) {
        let filled: Sizes = literals.iter().zip(declared).map(|(literal, size)| literal.or(*size)).collect();
        let Some(demanded) = [filled, literals.clone()].into_iter().find(|sizes| fits(sizes)) else {
            let expanded = if declared.len() == literals.len() { declared } else { &literals };
            return product_fault(cx, source, expanded, &groups, result);
        };
        result_sizes(cx, EXPAND_RESULT, result, &demanded, shape);
        return None;
    }
    let fix = is_explaining().then(|| retarget(op, &target, result)).flatten();
    let best: Shape =
        shape.iter().zip(declared).map(|(dim, size)| size.map_or_else(|| dim.clone(), Dim::from)).collect();
    let clashes = shape.iter().zip(declared).any(|(dim, size)| dim.differs(*size));
    if clashes && !shape.iter().any(Dim::is_symbolic) && !fits(&shape.iter().map(Dim::value).collect::<Sizes>()) {
        let message = format!("`output_shape` contradicts the result, which is {}", result.ty);
        cx.report(EXPAND_RESULT.warning(), target.span, message).fixes.extend(fix);
        return None;
    }
    cx.result_shape(EXPAND_RESULT.warning(), 0, shape).or_fix(fix);
    if groups.is_empty() {
        same_count(cx, EXPAND_PRODUCT.warning(), &[], &best, result.at())?;
    }
    for (axis, product) in collapsed_shape(&best, &groups).iter().enumerate() {
        cx.same_size(EXPAND_PRODUCT.warning(), &source.dim(axis), product, target.span, || {
            format!("axis {axis} of {source} and the product of its group")
        })?;
    }
    keep_contents(cx, source)
}

fn product_fault(
    cx: &mut Cx<'_>,
    source: &Value,
    expanded: &[ir::Size],
    groups: &[std::ops::Range<usize>],
    result: &Value,
) -> Option<()> {
    let (products, sizes) = (collapsed_sizes(expanded, groups), source.ty.sizes()?);
    let axis = products.iter().zip(sizes).position(|(product, size)| product != size)?;
    let shape: Shape = expanded.iter().map(|&size| size.into()).collect();
    let (product, size) = (collapsed_shape(&shape, groups)[axis].explained(), Dim::from(sizes[axis]));
    cx.fail(EXPAND_PRODUCT, result.at(), format!("axis {axis} of {source} is {size}, but its group gives {product}"))
}

fn retarget(op: &Op<'_>, target: &IndexList<'_>, result: &Value) -> Option<Fix> {
    let sizes = target.entries.iter().zip(result.ty.sizes()?).enumerate();
    let changes: Vec<_> = sizes
        .filter_map(|(axis, (entry, size))| Some((axis, size.filter(|size| entry.dim().differs(*size))?)))
        .collect();
    target.fix(op, format!("Change `output_shape` to give {}", result.ty), &changes)
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, target, result) = (op.operand("source")?, op.operand("shape")?, op.result()?);
    cx.result_element(RESHAPE_RESULT, 0, source.element());
    let length = *target.ty.sizes()?.first()?;
    cx.require(RESHAPE_RESULT, length.is_some() || result.ty.rank().is_none(), result.at(), || {
        format!("the length of {target} is dynamic, so the result has no rank")
    })?;
    let input = source.shape();
    let counts = source.ty.element_count().zip(result.ty.element_count());
    let has_other_count = counts.is_some_and(|(before, after)| before != after);
    let has_other_rank = result.ty.rank().is_some_and(|rank| Some(rank as i64) != length);
    let Some(sizes) = target.ints() else {
        return cx.require(RESHAPE_RESULT, !has_other_rank, result.at(), || {
            format!("{target} gives {} sizes, but the result is {}", Dim::from(length), result.ty)
        });
    };
    let shape: Shape = sizes.iter().map(|size| size.named(target)).collect();
    let is_stale = has_other_rank || shape.iter().zip(result.ty.sizes().unwrap_or(&[])).any(|(a, b)| a.differs(*b));
    let count = input.as_deref().map_or(Dim::UNKNOWN, element_count);
    let declared: Option<Vec<i64>> = result.ty.sizes().and_then(|sizes| sizes.iter().copied().collect());
    let fix = declared
        .filter(|_| is_stale && !count.differs(result.ty.element_count()))
        .and_then(|sizes| Fix::constant(format!("Change {target} to give {}", result.ty), op, target, sizes));
    if !has_other_rank && (!is_stale || count.differs(element_count(&shape))) {
        if has_other_count {
            return same_count(cx, RESHAPE_RESULT, &source.ty.shape()?, &result.ty.shape()?, result.at());
        }
        let declared = result.ty.sizes().filter(|_| !is_stale).unwrap_or(&[]);
        let best = |(axis, size): (usize, &Dim)| size.best(&declared.get(axis).copied().flatten().into());
        let output = element_count(&shape.iter().enumerate().map(best).collect::<Shape>());
        if !cx.unify(&count, &output) {
            let (before, after) = (count.explained(), output.explained());
            let message = format!("{source} has {before} elements, but the new shape has {after}");
            cx.report(RESHAPE_RESULT.warning(), target.span, message).fixes.extend(fix);
            return None;
        }
    }
    cx.result_shape(RESHAPE_RESULT.error_if(has_other_rank || has_other_count), 0, shape).or_fix(fix);
    keep_contents(cx, source)
}
