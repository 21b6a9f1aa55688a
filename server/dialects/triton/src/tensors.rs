//! What rules say of tensors with layouts.

use ir::{Attr, Container, Dim, Shaped, Type};
use itertools::izip;
use rules::{Constraint, Cx, Op, Value, counted};

rules::constraints! {
    /// Values that an op takes element by element have one layout.
    SAME_LAYOUT = "ttg/same-layout", Error;
    /// A result has the layout that follows from those of the operands.
    RESULT_LAYOUT = "ttg/result-layout", Error;
}

pub fn encoding(ty: &Type) -> Option<&Attr> {
    ty.shaped()?.encoding.as_ref()
}

pub fn static_sizes(ty: &Type) -> Option<Vec<i64>> {
    ty.sizes()?.iter().copied().collect()
}

pub fn tensor(shape: &[Dim], element: &Type, encoding: Option<&Attr>) -> Type {
    let (sizes, element) = (Some(shape.iter().map(Dim::value).collect()), element.clone());
    Shaped {
        container: Container::Tensor,
        sizes,
        element,
        scalable: 0,
        encoding: encoding.cloned(),
        memory_space: None,
    }
    .into()
}

/// Says the shape and the element type of a result, and nothing of its layout.
pub fn give(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, index: usize, (shape, element): (&[Dim], &Type)) {
    cx.result_shape(constraint, index, shape.iter().cloned());
    cx.result_element(constraint, index, element);
    if op.results.get(index).is_some_and(|result| result.ty.shaped().is_none()) {
        cx.result_type(constraint, index, &tensor(shape, element, None));
    }
}

/// As [`give`], for a result whose layout follows from the operands.
pub fn give_laid_out(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    index: usize,
    (shape, element): (&[Dim], &Type),
    layout: Option<&Attr>,
) -> Option<()> {
    let declared = &op.results.get(index)?.ty;
    cx.result_shape(constraint, index, shape.iter().cloned());
    cx.result_element(constraint, index, element);
    if !declared.is_tensor() || Attr::same_optional(encoding(declared), layout) == Some(false) {
        let constraint = if declared.is_tensor() { RESULT_LAYOUT } else { constraint };
        cx.result_type(constraint, index, &tensor(shape, element, layout));
    }
    Some(())
}

/// Demands one layout of those of the values that have any.
pub fn same_layouts<'v>(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    values: impl IntoIterator<Item = &'v Value>,
) -> Option<()> {
    let tensors = values.into_iter().filter(|value| value.ty.is_tensor());
    let mut laid_out = tensors.filter_map(|value| Some((value, encoding(&value.ty)?)));
    let Some((first, layout)) = laid_out.next() else { return Some(()) };
    let Some((other, own)) = laid_out.find(|(_, own)| own.same(layout) == Some(false)) else { return Some(()) };
    cx.fail(constraint, other.at(), format!("{first} and {other} must have one layout, but have {layout} and {own}"))
}

/// The rule of an op whose operands and results have one layout.
pub fn one_layout(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    same_layouts(cx, SAME_LAYOUT, op.operands.iter().chain(&op.results))
}

/// Demands that `other` have the shape of `first`, but perhaps on one axis.
pub fn same_shape_beside(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    [first, other]: [&Value; 2],
    free_axis: usize,
) -> Option<()> {
    let rank = first.rank()?;
    cx.require_rank(constraint, other, rank)?;
    (0..rank).filter(|axis| *axis != free_axis).try_for_each(|axis| {
        let what = || format!("the sizes of {first} and {other} on axis {axis}");
        cx.same_size(constraint, &first.dim(axis), &other.dim(axis), other.at(), what).map(drop)
    })
}

/// Demands that the result, from the offsets in `attribute` on, lie within the first operand.
pub fn require_within(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, attribute: &str) -> Option<()> {
    let (source, offsets, at) = (op.operands.first()?, op.ints(attribute)?, op.attr_span(attribute));
    let (outer, inner) = (static_sizes(&source.ty)?, static_sizes(&op.result()?.ty)?);
    cx.require(constraint, offsets.len() == outer.len(), at, || {
        format!("{source} has rank {}, but is given {}", outer.len(), counted(offsets.len(), "offset"))
    })?;
    cx.require_rank(constraint, op.result()?, outer.len())?;
    izip!(offsets, outer, inner).enumerate().try_for_each(|(axis, (offset, outer, inner))| {
        cx.require(constraint, offset >= 0 && offset.saturating_add(inner) <= outer, at, || {
            format!("on axis {axis}, {inner} elements from {offset} on do not lie within {outer}")
        })
    })
}
