//! Ops that make a tile, or give its elements another shape.

use ir::{Dim, Type};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety, Value};

use crate::layout::spread::{Spread, Step};
use crate::layout::{Kind, Layout};
use crate::release::in_release;
use crate::shared::{axes, operands, reshape};
use crate::tensors::{RESULT_LAYOUT, encoding, give, give_laid_out, same_shape_beside, static_sizes};

rules::constraints! {
    /// A range gives a list of `i32`, from its start up to its end.
    RANGE = "tt.make_range/result", Error;
    /// A tensor that is turned into a scalar has one element.
    UNSPLAT = "tt.unsplat/count", Error;
    /// The result has the sizes of the operand, with a 1 at `axis`.
    EXPAND = "tt.expand_dims/shape", Error;
    /// A tensor that gains an axis has the layout of the result, sliced along that axis.
    SLICED = "tt.expand_dims/layout", Error;
    /// A broadcast keeps the rank, and changes only sizes of 1.
    BROADCAST = "tt.broadcast/shape", Error;
    /// A reshape keeps the element count.
    RESHAPE = "tt.reshape/count", Error;
    /// The result has the operand's axes in the order given.
    TRANSPOSE = "tt.trans/shape", Error;
    /// A concatenation has the elements of both operands.
    CONCATENATE = "tt.cat/count", Warning;
    /// A join adds a last axis of size 2, and a split takes one away.
    PAIRS = "tt.join/shape", Error;
    /// Indices have the sizes of the source but on `axis`, and the result has their shape.
    GATHER = "tt.gather/shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["make_range"], make_range);
    dialect.rule(&["unsplat"], unsplat);
    dialect.rule(&["expand_dims"], expand_dims);
    dialect.rule(&["broadcast"], broadcast);
    dialect.rule(&["reshape"], reshape);
    dialect.rule(&["trans"], transpose);
    dialect.rule(&["cat"], concatenate);
    dialect.rule(&["join"], join);
    dialect.rule(&["split"], split);
    dialect.rule(&["gather"], gather);
}

fn make_range(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (start, end, at) = (op.int("start")?, op.int("end")?, op.attr_span("end"));
    cx.require(RANGE.error_if(end < start), start < end, at, || format!("the range from {start} to {end} is empty"))?;
    let count = op.result()?.ty.element_count().filter(|count| count.unsigned_abs().is_power_of_two());
    let declared_end = count.and_then(|count| i32::try_from(start.checked_add(count)?).ok());
    let fix = declared_end.filter(|other| i64::from(*other) != end).map(|other| {
        Fix::edit(Safety::Suggestion, format!("Change the end to {other}"), vec![(at, format!("{other} : i32"))])
    });
    cx.result_shape(RANGE, 0, [Dim::from(end).named("end") - Dim::from(start).named("start")]).or_fix(fix);
    cx.result_element(RANGE, 0, &Type::int(32));
    Some(())
}

fn unsplat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operand("src")?;
    cx.result_type(UNSPLAT, 0, source.element());
    let count = source.element_count();
    cx.require(UNSPLAT, !count.differs(1), source.at(), || format!("{source} must have 1 element, not {count}"))
}

fn expand_dims(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operand("src")?;
    let shape = source.shape()?;
    let axis = axes::axis(cx, EXPAND, op.int("axis")?, shape.len() + 1, op.attr_span("axis"), "`axis`")?;
    let shape = axes::unsqueeze(shape, vec![axis]);
    let result = (shape.as_slice(), source.element());
    match encoding(&source.ty).map(Layout::of) {
        None => give_laid_out(op, cx, EXPAND, 0, result, None),
        Some(Some(layout)) if layout.kind == Kind::Slice && layout.int("dim")? == axis as i64 => {
            give_laid_out(op, cx, EXPAND, 0, result, Some(layout.attr.field("parent")?))
        }
        Some(Some(layout)) => {
            cx.fail(SLICED, source.at(), format!("{source} must have a #ttg.slice with `dim = {axis}`, not {layout}"))
        }
        Some(None) => {
            give(op, cx, EXPAND, 0, result);
            Some(())
        }
    }
}

fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operand("src")?;
    let kept = |size: &Dim| if size.differs(1) { size.named(source) } else { Dim::UNKNOWN };
    cx.result_shape(BROADCAST, 0, source.shape()?.iter().map(kept));
    Some(())
}

/// How one block holds a value.
fn spread(value: &Value) -> Option<(Spread, Vec<i64>)> {
    let (layout, sizes) = (Layout::of_type(&value.ty)?, static_sizes(&value.ty)?);
    (layout.blocks()? == 1).then_some((Spread::over(layout, &sizes)?, sizes))
}

/// Demands that no element move to another thread. `moved` says what becomes of a step through the source.
fn stays_in_threads(op: &Op<'_>, cx: &mut Cx<'_>, moved: impl Fn((usize, i64)) -> Step) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    let has_layouts = [source, result].map(|value| encoding(&value.ty).is_some());
    cx.require(RESULT_LAYOUT.warning(), has_layouts[0] == has_layouts[1], result.at(), || {
        in_release(format!("only one of {source} and {result} has a layout"))
    })?;
    let ((before, _), (after, _)) = (spread(source)?, spread(result)?);
    let (from, to) = (encoding(&source.ty)?, encoding(&result.ty)?);
    cx.require(RESULT_LAYOUT.warning(), before.mapped(moved).has_threads_of(&after), result.at(), || {
        in_release(format!("{} moves no element to another thread, but from {from} to {to} it would have to", op.name))
    })
}

/// Whether the result is declared with this shape, so that its layout is worth a look.
fn is_declared(op: &Op<'_>, shape: &[Dim]) -> Option<()> {
    op.result()?.ty.sizes()?.iter().copied().eq(shape.iter().map(Dim::value)).then_some(())
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("src")?, op.result()?);
    reshape::same_count(cx, RESHAPE, &source.shape()?, &result.shape()?, result.at())?;
    (!op.flag("allow_reorder")).then_some(())?;
    let (before, after) = (static_sizes(&source.ty)?, static_sizes(&result.ty)?);
    source.ty.element_count().filter(|count| *count > 0)?;
    let stride = |sizes: &[i64], axis: usize| sizes[axis + 1..].iter().product::<i64>();
    stays_in_threads(op, cx, |(axis, step)| {
        let flat = step * stride(&before, axis);
        let axis = (0..after.len()).find(|axis| stride(&after, *axis) <= flat)?;
        Some((axis, flat / stride(&after, axis)))
    })
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, order) = (op.operand("src")?, op.ints("order")?);
    let shape = axes::permute(cx, TRANSPOSE, &source.shape()?, &order, op.attr_span("order"), "`order`")?;
    give(op, cx, TRANSPOSE, 0, (&shape, source.element()));
    is_declared(op, &shape)?;
    stays_in_threads(op, cx, |(axis, step)| Some((order.iter().position(|own| *own == axis as i64)?, step)))
}

fn concatenate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (sum, result) = (op.operands.iter().map(|own| own.element_count().named(own)).sum::<Dim>(), op.result()?);
    if result.rank()? == 1 {
        cx.result_shape(CONCATENATE, 0, [sum]);
        return Some(());
    }
    let what = || "the element counts of the operands together and of the result".to_owned();
    cx.same_size(CONCATENATE, &sum, &result.element_count(), result.at(), what).map(drop)
}

fn join(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operand("lhs")?;
    let mut shape = operands::named_shape(source)?;
    shape.push(Dim::from(2).named("pair"));
    give(op, cx, PAIRS, 0, (&shape, source.element()));
    is_declared(op, &shape)?;
    stays_in_threads(op, cx, Some)
}

fn split(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operand("src")?;
    operands::rank_within(cx, PAIRS, source, 1..=operands::ANY_RANK)?;
    let mut shape = operands::named_shape(source)?;
    shape.pop();
    operands::require_size(cx, PAIRS, source, shape.len(), &2.into())?;
    (0..2).for_each(|index| give(op, cx, PAIRS, index, (&shape, source.element())));
    is_declared(op, &shape)?;
    stays_in_threads(op, cx, Some)
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, indices) = (op.operand("src")?, op.operand("indices")?);
    let axis = axes::axis(cx, GATHER, op.int("axis")?, source.rank()?, op.attr_span("axis"), "`axis`")?;
    same_shape_beside(cx, GATHER, [source, indices], axis)?;
    give_laid_out(op, cx, GATHER, 0, (&operands::named_shape(indices)?, source.element()), encoding(&indices.ty))
}
