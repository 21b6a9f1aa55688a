//! Ops that give another view of the same memory.

use ir::{AffineExpr, Attr, Dim, Shape, Shaped, Size, Sizes};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, counted};

use super::access::SIZES;
use super::layout::{Strided, is_identity};
use crate::shared::index_list::IndexList;
use crate::shared::reassociation::{self, collapsed_shape, collapsed_sizes};
use crate::shared::subview::{Subview, closest_kept_axes, kept_axes};
use crate::shared::{axes, indices};

rules::constraints! {
    /// A view has the element type and the memory space of its source.
    SAME_MEMORY = "memref/same-memory", Error;
    /// A cast only adds or drops what is known of the sizes, the strides and the offset.
    CAST = "memref.cast/compatible", Error;
    /// A subview has an offset, a size and a stride for each axis, and lies within its source.
    SUBVIEW = "memref.subview/lists", Error;
    /// The type of a view has the sizes, the strides and the offset that follow from its source.
    RESULT = "memref/view-type", Error;
    /// `view`, `reshape` and `realloc` work on memrefs that have no layout.
    PLAIN = "memref/plain-layout", Error;
    /// The groups of a reshape list each axis of the expanded shape once and in order, and a transpose reorders all axes.
    AXES = "memref/axes", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["cast"], cast);
    dialect.rule(&["subview"], subview);
    dialect.rule(&["reinterpret_cast"], reinterpret_cast);
    dialect.rule(&["transpose"], transpose);
    dialect.rule(&["collapse_shape"], collapse_shape);
    dialect.rule(&["expand_shape"], expand_shape);
    dialect.rule(&["memory_space_cast"], memory_space_cast);
    dialect.rule(&["view"], view);
    dialect.rule(&["realloc"], realloc);
    dialect.rule(&["reshape"], reshape);
}

fn require_same_space(op: &Op<'_>, cx: &mut Cx<'_>, source: &Value, result: &Value) -> Option<()> {
    let (from, to) = (source.ty.shaped()?, result.ty.shaped()?);
    let is_moved = Attr::same_optional(from.memory_space.as_ref(), to.memory_space.as_ref()) == Some(false);
    cx.require(SAME_MEMORY, !is_moved, result.at(), || format!("{} stays in the memory space of {source}", op.name))
}

/// The source and the result.
fn plain_memory<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<(&'o Value, &'o Value)> {
    let (source, result) = (op.operands.first()?, op.result()?);
    for value in [source, result] {
        let has_layout = is_identity(&value.ty) == Some(false);
        cx.require(PLAIN, !has_layout, value.at(), || format!("{} takes no layout, but {value} has one", op.name))?;
    }
    Some((source, result))
}

fn view(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = plain_memory(op, cx)?;
    require_same_space(op, cx, source, result)?;
    indices::fill_dynamic_sizes(op, cx, SIZES, op.operands_of("sizes"))
}

fn realloc(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    plain_memory(op, cx)?;
    same_memory(op, cx)?;
    indices::fill_dynamic_sizes(op, cx, SIZES, op.operands_of("dynamicResultSize"))
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((source, result), sizes) = (plain_memory(op, cx)?, op.operand("shape")?);
    cx.result_element(SAME_MEMORY, 0, source.element());
    let (rank, count) = (result.ty.rank()?, Dim::from(*sizes.ty.sizes()?.first()?));
    cx.require(RESULT, count.is(rank as i64), result.at(), || {
        format!("{sizes} has a size for each axis, so the rank is {count}, not {rank}")
    })
}

fn memory_space_cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    let memory_space = result.ty.shaped()?.memory_space.clone();
    cx.result_type(RESULT, 0, &Shaped { memory_space, ..source.ty.shaped()?.clone() }.into());
    Some(())
}

/// The source and the result.
fn same_memory<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<(&'o Value, &'o Value)> {
    let (source, result) = (op.operands.first()?, op.result()?);
    require_same_space(op, cx, source, result)?;
    cx.result_element(SAME_MEMORY, 0, source.element());
    Some((source, result))
}

/// The first place where two numbers that are both known differ, with those numbers.
fn contradiction(a: &[Size], b: &[Size]) -> Option<(usize, i64, i64)> {
    a.iter().zip(b).enumerate().find_map(|(axis, (a, b))| a.zip(*b).filter(|(a, b)| a != b).map(|(a, b)| (axis, a, b)))
}

fn require_layout(cx: &mut Cx<'_>, constraint: Constraint, layout: &Strided, result: &Value) -> Option<()> {
    let declared = Strided::of(&result.ty)?;
    if let Some((_, offset, own)) = contradiction(&[layout.offset], &[declared.offset]) {
        return cx.fail(constraint, result.at(), format!("the offset is {offset}, not {own}"));
    }
    let (axis, stride, own) = contradiction(&layout.strides, &declared.strides)?;
    cx.fail(constraint, result.at(), format!("the stride of axis {axis} is {stride}, not {own}"))
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = same_memory(op, cx)?;
    cx.require(CAST, source.ty.rank().is_some() || result.ty.rank().is_some(), result.at(), || {
        "the source or the result of a cast must have a rank".to_owned()
    })?;
    if let Some((from, to)) = source.ty.rank().zip(result.ty.rank()).filter(|(from, to)| from != to) {
        return cx.fail(CAST, result.at(), format!("a cast keeps the rank {from}, but the result has {to}"));
    }
    let mut layout = Strided::of(&source.ty).filter(|_| !source.ty.shape_clashes(&result.ty))?;
    for axis in (0..layout.strides.len()).filter(|&axis| source.dim(axis).is(1) || result.dim(axis).is(1)) {
        layout.strides[axis] = None;
    }
    require_layout(cx, CAST, &layout, result)
}

fn subview(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = same_memory(op, cx)?;
    let view = Subview::of(op, cx, SUBVIEW, source)?;
    let (sizes, declared) = (view.sizes.literals(), result.ty.sizes()?);
    let layout = Strided::of(&source.ty).map(|whole| {
        let times = |list: &IndexList<'_>| -> Shape {
            list.literals().into_iter().zip(&whole.strides).map(|(count, stride)| Dim::from(count) * *stride).collect()
        };
        let offset = Dim::from(whole.offset) + times(&view.offsets).iter().sum::<Dim>();
        Strided { strides: times(&view.strides).iter().map(Dim::value).collect(), offset: offset.value() }
    });
    let layouts = layout.as_ref().zip(Strided::of(&result.ty));
    // Of several axes of size 1, the strides tell which are left.
    let fitting = match &layouts {
        Some((full, own)) => {
            let mut wanted = declared.iter().zip(&own.strides).peekable();
            let axes =
                sizes.iter().zip(&full.strides).positions(|axis| wanted.next_if_eq(&axis).is_some()).collect_vec();
            let drops_units = (0..sizes.len()).all(|axis| sizes[axis] == Some(1) || axes.contains(&axis));
            (drops_units && wanted.next().is_none() && full.offset == own.offset).then_some(axes)
        }
        None => kept_axes(&sizes, declared),
    };
    let Some(kept) = fitting else {
        let kept = kept_axes(&sizes, declared).unwrap_or_else(|| closest_kept_axes(&sizes, declared));
        let pick = |all: &[Size]| kept.iter().map(|&axis| all[axis]).collect::<Sizes>();
        let right_type = match layout {
            Some(full) => Strided { strides: pick(&full.strides), ..full }.to_type(pick(&sizes), source.ty.shaped()?),
            None => result.ty.with_sizes(Some(pick(&sizes))),
        };
        cx.result_type(RESULT, 0, &right_type);
        return None;
    };
    cx.result_shape(RESULT.warning(), 0, kept.iter().map(|&axis| view.sizes.entries[axis].dim().named("size")));
    view.require_within(cx, SUBVIEW, source)
}

fn reinterpret_cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (_, result) = same_memory(op, cx)?;
    let mut list = |operands: &str, attribute: &str, count: usize, what: &str| {
        let list = IndexList::of(op, cx, RESULT, operands, attribute)?;
        cx.require(RESULT, list.entries.len() == count, list.span, || {
            format!("{} takes {}, not {}", result.ty, counted(count, what), list.entries.len())
        })?;
        Some(list)
    };
    let rank = result.ty.rank()?;
    let offset = *list("offsets", "static_offsets", 1, "offset")?.literals().first()?;
    let sizes = list("sizes", "static_sizes", rank, "size")?;
    let strides = list("strides", "static_strides", rank, "stride")?.literals();
    let is_error = contradiction(&sizes.literals(), result.ty.sizes()?).is_some();
    cx.result_shape(RESULT.error_if(is_error), 0, sizes.dims().iter().map(|size| size.named("sizes")));
    (!is_error).then_some(())?;
    require_layout(cx, RESULT, &Strided { strides, offset }, result)
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((source, result), at) = (same_memory(op, cx)?, op.attr_span("permutation"));
    let order: Option<Vec<_>> = op.attr("permutation")?.as_map()?.results.iter().map(AffineExpr::as_dim).collect();
    let order = order.or_else(|| cx.fail(AXES, at, "the map of a transpose may only reorder axes"))?;
    let numbers = order.iter().map(|&axis| axis as i64).collect_vec();
    let shape = axes::permute(cx, AXES, &source.shape()?, &numbers, at, "the map")?;
    let pick = |all: &[Size]| order.iter().map(|&axis| all[axis]).collect::<Sizes>();
    let sizes = pick(source.ty.sizes()?);
    if let Some((from, own)) = Strided::of(&source.ty).zip(Strided::of(&result.ty)) {
        let layout = Strided { strides: pick(&from.strides), ..from };
        if layout != own || result.ty.sizes()? != &*sizes {
            cx.result_type(RESULT, 0, &layout.to_type(sizes, source.ty.shaped()?));
        }
    }
    cx.result_shape(RESULT, 0, shape);
    Some(())
}

/// Demands these sizes of the result, and the layout that `relayout` makes of the source's.
fn require_reshaped(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    sizes: Sizes,
    relayout: impl FnOnce(Strided) -> Strided,
) -> Option<()> {
    let (source, result) = (&op.operands.first()?.ty, &op.result()?.ty);
    let right_type = match Strided::of(source) {
        _ if is_identity(source)? => Shaped { sizes: Some(sizes), encoding: None, ..source.shaped()?.clone() }.into(),
        Some(layout) => relayout(layout).to_type(sizes, source.shaped()?),
        None => result.with_sizes(Some(sizes)).with_element(source.element().clone()),
    };
    if right_type.differs(result) {
        cx.result_type(RESULT, 0, &right_type);
    }
    Some(())
}

fn collapse_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, _) = same_memory(op, cx)?;
    let (sizes, shape, at) = (source.ty.sizes()?, source.shape()?, op.attr_span("reassociation"));
    let groups = reassociation::groups(op, cx, AXES, sizes.len())?;
    cx.require(AXES, !groups.is_empty() || sizes.iter().all(|size| *size == Some(1)), at, || {
        format!("with no groups, each axis of {source} must be 1")
    })?;
    if let Some(axis) = Strided::of(&source.ty).and_then(|layout| layout.gap_within(sizes, &groups)) {
        let message = format!("axes {axis} and {} cannot be joined: the strides of {source} leave a gap", axis + 1);
        return cx.fail(AXES, at, message);
    }
    require_reshaped(op, cx, collapsed_sizes(sizes, &groups), |layout| layout.collapsed(sizes, &groups));
    cx.result_shape(RESULT.warning(), 0, collapsed_shape(&shape, &groups));
    Some(())
}

fn expand_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = same_memory(op, cx)?;
    let (sizes, declared) = (source.ty.sizes()?, result.ty.sizes()?);
    let groups = reassociation::groups(op, cx, AXES, declared.len())?;
    cx.require(AXES, !groups.is_empty() || declared.iter().all(|size| *size == Some(1)), result.at(), || {
        "with no groups, each axis of the result must be 1".to_owned()
    })?;
    let collapsed = collapsed_sizes(declared, &groups);
    cx.require(RESULT, *collapsed == *sizes, result.at(), || {
        let shape = |sizes: &[Size]| sizes.iter().map(|size| Dim::from(*size)).join(", ");
        format!("the groups of the result give the sizes [{}], but {source} has [{}]", shape(&collapsed), shape(sizes))
    })?;
    let target = IndexList::of(op, cx, RESULT, "output_shape", "static_output_shape")?;
    target.require_rank(cx, RESULT, declared.len(), "size")?;
    let given = target.literals();
    if let Some(axis) = (0..declared.len()).find(|&axis| declared[axis].is_some() && declared[axis] != given[axis]) {
        let (size, own) = (Dim::from(given[axis]), Dim::from(declared[axis]));
        return cx.fail(RESULT, target.span, format!("axis {axis} is {size} here, but {own} in the result"));
    }
    require_reshaped(op, cx, declared.into(), |layout| layout.expanded(declared, &groups));
    cx.result_shape(RESULT.warning(), 0, target.dims().iter().map(|size| size.named("output_shape")));
    Some(())
}
