//! Other views of a buffer, which move nothing.

use ir::{Attr, Dim, Scalar, Type};
use ods::Element;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op};

use crate::layout::{Kind, Layout};
use crate::release::in_release;
use crate::shared::{axes, operands, reshape};
use crate::tensors::{give, require_within, static_sizes};
use crate::types::memdesc::{self, MemDesc};

rules::constraints! {
    /// One buffer of several has their type without its first axis.
    INDEX = "ttg.memdesc_index/result", Warning;
    /// A slice has the rank, the element type, the layout and the allocation of its source.
    SLICE = "ttg.memdesc_subslice/result", Warning;
    /// There is an offset for each axis: a multiple of the slice's size, within the source.
    OFFSETS = "ttg.memdesc_subslice/offsets", Warning;
    /// A slice does not cut through the rows that a swizzle mixes.
    SWIZZLE = "ttg.memdesc_subslice/swizzle", Warning;
    /// The result has the operand's axes in the order given.
    TRANSPOSE = "ttg.memdesc_trans/shape", Error;
    /// A reshape keeps the element count.
    RESHAPE = "ttg.memdesc_reshape/count", Error;
    /// A view as another type is as `mutable` as its source, lies in the same memory, and needs no more of it.
    REINTERPRET = "ttg.memdesc_reinterpret/result", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.directive("Offsets", offset_list);
    dialect.rule(&["memdesc_index"], index);
    dialect.rule(&["memdesc_subslice"], subslice);
    dialect.rule(&["memdesc_trans"], transpose);
    dialect.rule(&["memdesc_reshape"], |op, cx| {
        let result = op.result()?;
        reshape::same_count(cx, RESHAPE, &op.operand("src")?.shape()?, &result.shape()?, result.at())
    });
    dialect.refit(&["memdesc_reshape"], crate::shared::refit::reshape);
    dialect.rule(&["memdesc_reinterpret"], reinterpret);
}

fn offset_list(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let start = r.here();
    let offsets = r.separated(Reader::int)?.into_iter().map(Scalar::Int).collect();
    r.set_attr(r.target_attr(arguments, 0)?, Attr::DenseArray(Type::int(32), offsets), start);
    Ok(())
}

fn sides(op: &Op<'_>) -> Option<(MemDesc, MemDesc)> {
    MemDesc::of(&op.operand("src")?.ty).zip(MemDesc::of(&op.result()?.ty))
}

fn index(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((source, result), value) = (sides(op)?, op.operand("src")?);
    operands::rank_within(cx, INDEX, value, 2..=operands::ANY_RANK)?;
    let sizes: ir::Sizes = source.sizes[1..].into();
    let expected = MemDesc { whole: sizes.clone(), sizes, element: source.element, layout: source.layout, ..result };
    cx.result_type(INDEX, 0, &expected.ty());
    Some(())
}

fn subslice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((source, result), value) = (sides(op)?, op.operand("src")?);
    let (offsets, at) = (op.ints("offsets")?, op.attr_span("offsets"));
    let (outer, inner) = (static_sizes(&value.ty)?, static_sizes(&op.result()?.ty)?);
    require_within(op, cx, OFFSETS, "offsets")?;
    let expected = MemDesc { element: source.element, layout: source.layout, whole: source.whole, ..result };
    cx.result_type(SLICE, 0, &expected.ty());
    let layout = Layout::of_type(&value.ty);
    // Buffers may be taken from any of them on.
    let buffer_axes = layout.and_then(Layout::rank).map_or(outer.len(), |rank| outer.len().saturating_sub(rank));
    for (axis, (offset, inner)) in offsets.iter().zip(&inner).enumerate().skip(buffer_axes) {
        cx.require(OFFSETS, offset.checked_rem(*inner)? == 0, at, || {
            in_release(format!("on axis {axis}, the offset {offset} is no multiple of the size {inner}"))
        })?;
    }
    let rows = mixed_rows(layout?, outer.get(buffer_axes..)?, &inner[buffer_axes..])?;
    cx.fail(SWIZZLE, op.result()?.at(), in_release(format!("the swizzle repeats only after more than {rows} rows")))
}

/// The distance of two rows that the slice parts, and whose elements lie in different orders.
fn mixed_rows(layout: Layout<'_>, outer: &[i64], inner: &[i64]) -> Option<i64> {
    let order = layout.ints("order").filter(|_| layout.kind == Kind::Swizzled)?;
    let [columns, rows] = order.first_chunk()?.map(|axis| axis as usize);
    let (group, per_phase, phases) = (layout.int("vec")?, layout.int("perPhase")?, layout.int("maxPhase")?);
    let (width, height, first) = (*outer.get(columns)?, *outer.get(rows)?, *inner.get(rows)?);
    let shift = |row: i64| row.checked_div(per_phase)?.checked_rem(phases)?.checked_mul(group)?.checked_rem(width);
    let distances = std::iter::successors(Some(first.max(1)), |row| row.checked_mul(2));
    distances.take_while(|row| *row < height).find(|row| shift(*row).is_some_and(|shift| shift != 0))
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, order) = (op.operand("src")?, op.ints("order")?);
    let shape = axes::permute(cx, TRANSPOSE, &source.shape()?, &order, op.attr_span("order"), "`order`")?;
    give(op, cx, TRANSPOSE, 0, (&shape, source.element()));
    let (result, is_swap) = (op.result()?, order == [1, 0] && !shape.iter().any(|size: &Dim| size.is(1)));
    let [before, after] = [source, result].map(|value| contiguous_axis(&value.ty).filter(|_| is_swap));
    cx.require(TRANSPOSE.warning(), before? != after?, result.at(), || {
        let axis = before.unwrap_or_default();
        in_release(format!("{source} is contiguous along axis {axis}, so its transpose is along axis {}", 1 - axis))
    })
}

/// Of a matrix.
fn contiguous_axis(ty: &Type) -> Option<i64> {
    let layout = Layout::of_type(ty).filter(|layout| layout.rank() == Some(2) && ty.rank() == Some(2))?;
    match layout.kind {
        Kind::MmaShared => Some(i64::from(!layout.flag("transposed"))),
        _ => layout.ints("order")?.first().copied().filter(|axis| (0..2).contains(axis)),
    }
}

fn reinterpret(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((source, view), value, result) = (sides(op)?, op.operand("src")?, op.result()?);
    let is_alike = source.is_mutable == view.is_mutable && source.space.same(&view.space) != Some(false);
    cx.require(REINTERPRET, is_alike, result.at(), || {
        in_release(format!("a view is as `mutable` as {value}, and lies in the same memory"))
    })?;
    let (held, needed) = (memdesc::shared_bytes(&value.ty)?, memdesc::shared_bytes(&result.ty)?);
    cx.require(REINTERPRET, needed <= held, result.at(), || {
        in_release(format!("the view needs {needed} bytes, but {value} has {held}"))
    })
}
