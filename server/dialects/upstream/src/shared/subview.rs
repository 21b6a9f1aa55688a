//! The offsets, sizes and strides that pick a part of a tensor or a memref.

use ir::{Dim, Size};
use itertools::Itertools;
use rules::{Constraint, Cx, Op, Value};

use super::index_list::{Entry, IndexList};
use super::slice;

pub struct Subview<'a> {
    pub offsets: IndexList<'a>,
    pub sizes: IndexList<'a>,
    pub strides: IndexList<'a>,
}

impl<'a> Subview<'a> {
    /// Demands one entry of each list for each axis of `whole`, and no negative literal for an offset or a size.
    pub fn of(op: &'a Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, whole: &Value) -> Option<Subview<'a>> {
        let mut list = |what: &str, operands: &str, attribute: &str| {
            let list = IndexList::of(op, cx, constraint, operands, attribute)?;
            list.require_rank(cx, constraint, whole.ty.rank()?, what)?;
            if let Some(negative) = list.literals().into_iter().flatten().find(|number| *number < 0 && what != "stride")
            {
                return cx.fail(constraint, list.span, format!("no {what} may be negative, but one is {negative}"));
            }
            Some(list)
        };
        Some(Subview {
            offsets: list("offset", "offsets", "static_offsets")?,
            sizes: list("size", "sizes", "static_sizes")?,
            strides: list("stride", "strides", "static_strides")?,
        })
    }

    /// Demands that it lie within `whole`. Only what literals and the declared type show is an error.
    pub fn require_within(&self, cx: &mut Cx<'_>, constraint: Constraint, whole: &Value) -> Option<()> {
        let axes = || itertools::izip!(&self.offsets.entries, &self.sizes.entries, &self.strides.entries).enumerate();
        for ((axis, (offset, size, stride)), length) in axes().zip(whole.ty.sizes()?) {
            let Some((start, length)) = offset.literal().zip(*length) else { continue };
            cx.require(constraint, start < length, self.offsets.span, || {
                format!("the slice of axis {axis} starts at {start}, but the axis has {length} elements")
            })?;
            let [start, count, stride] = [offset, size, stride].map(|entry| Dim::from(entry.literal()));
            slice::require_within(cx, constraint, axis, &length.into(), [&start, &count, &stride], self.sizes.span)?;
        }
        let advice = constraint.warning();
        for (axis, (offset, size, stride)) in axes() {
            let [start, count, stride] = [*offset, *size, *stride].map(Entry::dim);
            let (length, at) = (whole.dim(axis), self.sizes.at(axis));
            cx.require(advice, !count.is_below(0), at, || {
                format!("the size of axis {axis} is {count}, which is negative")
            })?;
            // Even an empty slice starts no later than at the end.
            if count.at_least(1) || stride.at_least(1) && !count.is(0) {
                slice::require_within(cx, advice, axis, &length, [&start, &count, &stride], at)?;
            }
            if count.at_least(1) {
                let last = start.named("start") + (count.named("size") - 1) * stride.named("stride");
                cx.require(advice, !last.is_below(0), at, || {
                    format!("the slice of axis {axis} ends at {}, before the first element", last.explained())
                })?;
            }
        }
        Some(())
    }
}

/// The axes of `sizes` that are left in `reduced`, if it only lacks some of size 1.
pub fn kept_axes(sizes: &[Size], reduced: &[Size]) -> Option<Vec<usize>> {
    let mut kept = Vec::new();
    for (axis, size) in sizes.iter().enumerate() {
        if reduced.get(kept.len()) == Some(size) {
            kept.push(axis);
        } else if *size != Some(1) {
            return None;
        }
    }
    (kept.len() == reduced.len()).then_some(kept)
}

/// The axes to keep, dropping only those of size 1, that come closest to `reduced`. All, if none give its rank.
pub fn closest_kept_axes(sizes: &[Size], reduced: &[Size]) -> Vec<usize> {
    const MOST_TRIALS: usize = 256;
    let units = sizes.iter().positions(|size| *size == Some(1));
    let trials = units.combinations(sizes.len().saturating_sub(reduced.len())).take(MOST_TRIALS);
    let kept = trials.map(|dropped| (0..sizes.len()).filter(|axis| dropped.binary_search(axis).is_err()).collect_vec());
    let closest =
        kept.min_by_key(|kept| kept.iter().zip(reduced).filter(|(axis, size)| sizes[**axis] != **size).count());
    closest.unwrap_or_else(|| (0..sizes.len()).collect())
}
