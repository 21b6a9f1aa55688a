use ir::{Dim, Sizes, is_explaining};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Fix, Op, Value};

use super::result_sizes;
use crate::shared::subview::{Subview, closest_kept_axes, kept_axes};

rules::constraints! {
    /// A slice has an offset, a size and a stride for each axis, and no offset or size is negative.
    LISTS = "tensor.slice/lists", Error;
    /// A slice lies within its tensor.
    BOUNDS = "tensor.slice/bounds", Error;
    /// The result has the source's element type and the slice's sizes, of which it may leave out those that are 1.
    RESULT = "tensor.extract_slice/result", Error;
    /// What is inserted has the destination's element type and the slice's sizes, of which it may leave out those
    /// that are 1.
    SOURCE = "tensor.insert_slice/source", Error;
    /// A parallel insertion stands in `scf.forall.in_parallel`, and goes into one of the loop's `shared_outs`.
    PARALLEL = "tensor.parallel_insert_slice/place", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["extract_slice"], extract_slice);
    dialect.rule(&["insert_slice"], insert_slice);
    dialect.rule(&["parallel_insert_slice"], parallel_insert_slice);
}

/// The axes of the slice that `part` has, and the sizes that its type must then declare.
fn axes_of(part: &Value, slice: &Subview<'_>) -> Option<(Vec<usize>, Sizes)> {
    let (literals, declared) = (slice.sizes.literals(), part.ty.sizes()?);
    let kept = kept_axes(&literals, declared).unwrap_or_else(|| closest_kept_axes(&literals, declared));
    let sizes = kept.iter().map(|&axis| literals[axis]).collect();
    Some((kept, sizes))
}

/// The fix that gives the slice the sizes of `part`, if it then still lies within `whole`.
fn resize(op: &Op<'_>, slice: &Subview<'_>, kept: &[usize], part: &Value, whole: &Value) -> Option<Fix> {
    let declared = part.ty.sizes().filter(|declared| is_explaining() && declared.len() == kept.len())?;
    let wrong = kept.iter().zip(declared).filter(|(axis, size)| slice.sizes.entries[**axis].literal() != **size);
    let changes = wrong.map(|(&axis, &size)| {
        slice.sizes.entries[axis].literal()?;
        let last = slice.offsets.entries[axis].dim() + (Dim::from(size?) - 1) * slice.strides.entries[axis].dim();
        (!last.at_least(whole.dim(axis))).then_some((axis, size?))
    });
    let changes = changes.collect::<Option<Vec<_>>>().filter(|_| !part.element().differs(whole.element()))?;
    slice.sizes.fix(op, format!("Change the sizes of the slice to fit {}", part.ty), &changes)
}

fn extract_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("source")?, op.result()?);
    let slice = Subview::of(op, cx, LISTS, source)?;
    let (kept, demanded) = axes_of(result, &slice)?;
    let shape = kept.iter().map(|&axis| slice.sizes.entries[axis].dim().named("size"));
    result_sizes(cx, RESULT, result, &demanded, shape).or_fix(resize(op, &slice, &kept, result, source));
    cx.result_element(RESULT, 0, source.element());
    slice.require_within(cx, BOUNDS, source)?;

    let ([offset], [size], [stride]) = (&*slice.offsets.entries, &*slice.sizes.entries, &*slice.strides.entries) else {
        return None;
    };
    let (ints, first) = (source.ints()?, usize::try_from(offset.dim().value()?).ok()?);
    let (count, step) = (usize::try_from(size.dim().value()?).ok()?, usize::try_from(stride.dim().value()?).ok()?);
    (step > 0).then(|| cx.result_ints(0, ints.into_iter().skip(first).step_by(step).take(count).collect_vec()))
}

fn insert_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, dest) = (op.operand("source")?, op.operand("dest")?);
    let slice = Subview::of(op, cx, LISTS, dest)?;
    cx.same_element(SOURCE, [dest, source])?;
    let (kept, demanded) = axes_of(source, &slice)?;
    if source.ty.sizes() != Some(&demanded) {
        let expected = source.ty.with_sizes(Some(demanded));
        let message = format!("{source} is {}, but the sizes of the slice call for {expected}", source.ty);
        let finding = cx.report(SOURCE, source.at(), message).link(slice.sizes.span, "the sizes of the slice");
        finding.fixes.extend(resize(op, &slice, &kept, source, dest));
        return None;
    }
    slice.require_within(cx, BOUNDS, dest)?;
    for (own, &axis) in kept.iter().enumerate() {
        let size = slice.sizes.entries[axis].dim();
        cx.same_size(SOURCE.warning(), &source.dim(own), &size, slice.sizes.at(axis), || {
            format!("axis {own} of {source} and the size of the slice")
        })?;
    }
    Some(())
}

fn parallel_insert_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (parent, dest) = (cx.parent().name.clone(), op.operand("dest")?);
    if parent == "scf.forall.in_parallel" {
        let is_shared = dest
            .definition
            .as_ref()
            .is_none_or(|definition| definition.producer.is_empty() && cx.parents_from(definition.depth).count() == 2);
        cx.require(PARALLEL, is_shared, dest.span, || format!("{dest} is not one of the loop's `shared_outs`"))?;
    } else {
        // Other dialects may have such a terminator of their own.
        let is_unfit = ["builtin.", "func.", "scf.", "affine."].iter().any(|dialect| parent.starts_with(dialect));
        cx.require(PARALLEL, !is_unfit, op.span, || format!("{} must stand in scf.forall.in_parallel", op.name))?;
    }
    insert_slice(op, cx)
}
