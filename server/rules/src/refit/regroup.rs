//! Follows axes through a reshape by their place in the order of the elements, not by their sizes.

use std::collections::VecDeque;

use ir::{Size, Sizes};
use rustc_hash::FxHashMap;

/// An axis, or a part of one, before and after the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Factor {
    old: i64,
    new: Size,
}

impl Factor {
    fn kept(size: i64) -> Factor {
        Factor { old: size, new: Some(size) }
    }

    fn is_kept(self) -> bool {
        self.new == Some(self.old)
    }

    fn times(self, other: Factor) -> Option<Factor> {
        let new = match self.new.zip(other.new) {
            Some((a, b)) => Some(a.checked_mul(b)?),
            None => None,
        };
        Some(Factor { old: self.old.checked_mul(other.old)?, new })
    }

    /// An outer part of this size, and the rest. The outer part takes the change if it can.
    fn split(self, outer: i64) -> Option<[Factor; 2]> {
        let inner = self.old / outer;
        match self.new {
            Some(new) if new % inner != 0 => {
                (new % outer == 0).then(|| [Factor::kept(outer), Factor { old: inner, new: Some(new / outer) }])
            }
            new => Some([Factor { old: outer, new: new.map(|new| new / inner) }, Factor::kept(inner)]),
        }
    }
}

/// What the changed axes that earlier reshapes have merged were made of. When `1x128` has become `128`, and then
/// `512`, this says whether `4x128` or `1x512` comes out again.
#[derive(Debug, Default)]
pub struct Merges(FxHashMap<Factor, Vec<Factor>>);

impl Merges {
    pub(super) fn regroup(&mut self, old: &[Size], new: &[Size], result: &[Size]) -> Option<Sizes> {
        (old.len() == new.len() && old != new).then_some(())?;
        let positive =
            |sizes: &[Size]| sizes.iter().map(|size| size.filter(|size| *size > 0)).collect::<Option<Vec<_>>>();
        let (old, result) = (positive(old)?, positive(result)?);
        let axes = old.into_iter().zip(new).map(|(old, &new)| Factor { old, new });
        let mut factors: VecDeque<_> = axes.flat_map(|axis| self.0.get(&axis).cloned().unwrap_or(vec![axis])).collect();
        let mut sizes = Sizes::new();
        for axis in 0..result.len() {
            let group = take_axis(&mut factors, &result[axis..])?;
            let merged = group.iter().try_fold(Factor::kept(1), |product, factor| product.times(*factor))?;
            if group.len() > 1 && merged.old > 1 && !merged.is_kept() {
                self.0.insert(merged, group);
            }
            sizes.push(merged.new);
        }
        factors.iter().all(|factor| *factor == Factor::kept(1)).then_some(sizes)
    }
}

/// The factors that make up the first of `axes`.
fn take_axis(factors: &mut VecDeque<Factor>, axes: &[i64]) -> Option<Vec<Factor>> {
    let mut group = if axes[0] == 1 { take_unit(factors, axes) } else { take_size(factors, axes[0])? };
    // A 1 that gets no axis of its own joins the next axis only where that is regrouped too.
    let next_size = factors.iter().map(|factor| factor.old).find(|old| *old != 1);
    if axes.get(1).is_none_or(|next| *next != 1 && next_size == Some(*next)) {
        let units = factors.iter().take_while(|factor| factor.old == 1).count();
        group.extend(factors.drain(..units));
    }
    group.retain(|factor| *factor != Factor::kept(1));
    Some(group)
}

/// Where there are more factors of 1 than axes for them, those that change come first.
fn take_unit(factors: &mut VecDeque<Factor>, axes: &[i64]) -> Vec<Factor> {
    let units = factors.iter().take_while(|factor| factor.old == 1).count();
    let spare = units.saturating_sub(axes.iter().take_while(|size| **size == 1).count());
    let skipped = factors.iter().take(spare).take_while(|factor| factor.is_kept()).count();
    factors.drain(..units.min(skipped + 1)).collect()
}

fn take_size(factors: &mut VecDeque<Factor>, mut missing: i64) -> Option<Vec<Factor>> {
    let mut group = Vec::new();
    while missing > 1 {
        let factor = factors.pop_front()?;
        if missing % factor.old == 0 {
            missing /= factor.old;
            group.push(factor);
        } else if factor.old % missing == 0 {
            let [outer, inner] = factor.split(missing)?;
            factors.push_front(inner);
            group.push(outer);
            break;
        } else {
            let next = factors.front_mut()?;
            *next = factor.times(*next)?;
        }
    }
    Some(group)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regroup(merges: &mut Merges, [old, new, result]: [&[i64]; 3]) -> Option<Vec<i64>> {
        let sizes = |numbers: &[i64]| numbers.iter().copied().map(Some).collect::<Sizes>();
        merges.regroup(&sizes(old), &sizes(new), &sizes(result))?.into_iter().collect()
    }

    #[test]
    fn an_axis_goes_where_it_went() {
        let cases: [[&[i64]; 4]; 9] = [
            [&[1, 1, 1, 80], &[4, 1, 1, 80], &[1, 80], &[4, 80]],
            [&[1, 80], &[4, 80], &[1, 1, 1, 80], &[4, 1, 1, 80]],
            [&[1, 1, 80], &[1, 4, 80], &[1, 80], &[4, 80]],
            [&[1, 8, 6], &[4, 8, 6], &[8, 6], &[32, 6]],
            [&[8, 1, 6], &[8, 4, 6], &[8, 6], &[32, 6]],
            [&[8, 1, 6], &[8, 4, 6], &[8, 2, 3], &[8, 8, 3]],
            [&[8, 8, 8], &[8, 5, 8], &[8, 8, 2, 4], &[8, 5, 2, 4]],
            [&[2, 6, 4], &[3, 6, 4], &[2, 4, 6], &[3, 4, 6]],
            [&[6], &[8], &[2, 3], &[2, 4]],
        ];
        for [old, new, result, expected] in cases {
            assert_eq!(regroup(&mut Merges::default(), [old, new, result]).as_deref(), Some(expected));
        }
    }

    #[test]
    fn a_merged_axis_comes_apart_as_it_was_made() {
        for new in [[4, 8, 6], [1, 32, 6]] {
            let merges = &mut Merges::default();
            assert_eq!(regroup(merges, [&[1, 8, 6], &new, &[8, 6]]), Some(vec![32, 6]));
            assert_eq!(regroup(merges, [&[8, 5], &[32, 5], &[1, 8, 5]]), Some(vec![new[0], new[1], 5]));
        }
    }

    #[test]
    fn sizes_that_do_not_divide_have_no_answer() {
        assert_eq!(regroup(&mut Merges::default(), [&[6], &[7], &[2, 3]]), None);
        assert_eq!(regroup(&mut Merges::default(), [&[6], &[12], &[2, 4]]), None);
        assert_eq!(regroup(&mut Merges::default(), [&[1], &[2], &[]]), None);
    }
}
