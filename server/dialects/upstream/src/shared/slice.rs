//! Slices of one axis.

use ir::Dim;
use rules::{Constraint, Cx, Span};

/// How many of `start`, `start + stride`, ... come before `end`. Not above 0 where there are none.
pub fn length(start: &Dim, end: &Dim, stride: i64) -> Dim {
    let distance = end.named("end") - start.named("start");
    if stride == 1 { distance } else { distance.ceil_div(Dim::from(stride).named("stride")) }
}

/// As Python slices an axis of this size: negative bounds count from the end, and both are clamped.
pub fn clamped_length(size: &Dim, start: &Dim, end: &Dim, stride: i64) -> Dim {
    /// Exporters write a bound this far out to mean "to the end", whatever the size is.
    const FAR: i64 = i32::MAX as i64;
    if stride > 0 && [size, start, end].into_iter().any(Dim::is_symbolic) {
        let clamp = |bound: &Dim| match bound.value() {
            Some(FAR..) => size.clone(),
            Some(far) if far <= -FAR => 0.into(),
            Some(back @ ..0) => (size - size.min(-back)).plain(),
            _ if bound.at_least(0) => size.min(bound),
            _ => Dim::UNKNOWN,
        };
        let (start, end) = (clamp(start), clamp(end));
        let is_ordered = start.is(0) || end == *size;
        return length(&if is_ordered { start } else { start.min(&end) }, &end, stride);
    }
    let (least, most) = if stride > 0 { (Dim::from(0), size.clone()) } else { (Dim::from(-1), size - 1) };
    let clamp = |bound: &Dim| match bound.value() {
        Some(FAR..) if size.value().is_none() => most.clone(),
        Some(far) if far <= -FAR && size.value().is_none() => least.clone(),
        Some(..0) => (size + bound).max(&least),
        _ if bound.at_least(0) => bound.min(&most),
        _ => Dim::UNKNOWN,
    };
    length(&clamp(start), &clamp(end), stride).max(0)
}

/// Demands that `count` elements from `start` on, `stride` apart, lie within an axis of this size.
pub fn require_within(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    axis: usize,
    size: &Dim,
    [start, count, stride]: [&Dim; 3],
    at: Span,
) -> Option<()> {
    cx.require(constraint, !start.is_below(0), at, || {
        format!("the slice of axis {axis} starts at {start}, before the first element")
    })?;
    let (start, count) = (start.named("start"), count.named("size"));
    let end = if stride.is(1) { start + count } else { start + (count - 1) * stride.named("stride") + 1 };
    cx.require(constraint, !end.exceeds(size), at, || {
        format!("the slice of axis {axis} ends at {}, but the axis has {size} elements", end.explained())
    })
}
