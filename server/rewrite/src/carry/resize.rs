//! Lets tensors whose sizes are free to choose, such as a broadcast bias, keep up with a new size of an argument.

use ir::{Size, Sizes, Type};
use itertools::{Itertools, izip};
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Span, WindowId};

use super::sources::is_made_anew;
use analysis::{Analysis, Inspection};
use reader::Overlay;
use rules::{Finding, Op, Value, codes};

/// A value, by its name where it is defined, and the sizes that it needs.
type Need = (Span, Sizes);

pub(crate) struct Resizer<'a> {
    /// The file as it is written.
    analysis: &'a Analysis,
    inspections: FxHashMap<WindowId, Inspection<'a>>,
}

fn need(value: &Value, sizes: Sizes) -> Option<Need> {
    Some((value.definition.as_ref()?.span, sizes))
}

/// The sizes for `other` to stay beside an operand that goes from `old` to `new`: both had one shape, but perhaps for
/// the axis along which the op joins them.
fn beside(op: &Op<'_>, other: &[Size], old: &[Size], new: &[Size]) -> Option<Sizes> {
    (other.len() == old.len() && new.len() == old.len()).then_some(())?;
    let size = |axis: usize| {
        if other[axis] == old[axis] {
            return Some(new[axis]);
        }
        let joined = (*op.result()?.ty.sizes()?.get(axis)?)?;
        (joined >= other[axis]?.checked_add(old[axis]?)?).then_some(other[axis])
    };
    (0..old.len()).map(size).collect()
}

/// What the operands need for the result to have these sizes.
fn needs_of(op: &Op<'_>, result: &Value, sizes: &[Size]) -> Option<Vec<Need>> {
    if let Some(stretch) = op.entry.and_then(|entry| entry.stretch) {
        return Some(vec![need(op.operands.first()?, stretch(op, sizes)?)?]);
    }
    if op.operands.is_empty() {
        // The generic form of a constant writes its type twice.
        return (is_made_anew(op) || !op.is_generic && op.attrs.iter().any(|attr| is_splat(&attr.value)))
            .then(Vec::new);
    }
    let alike = op.operands.iter().filter(|operand| operand.ty.sizes() == result.ty.sizes());
    alike.map(|operand| need(operand, sizes.into())).collect::<Option<Vec<_>>>().filter(|needs| !needs.is_empty())
}

/// The result of a reshape whose operand goes from `old` to `new`, where that axis is kept or leads a merged one.
fn reshaped(result: &[Size], old: &[Size], new: &[Size]) -> Option<Sizes> {
    let count = |sizes: &[Size]| sizes.iter().try_fold(1i64, |count, size| count.checked_mul((*size)?));
    (old.len() == new.len() && count(old)? == count(result)?).then_some(())?;
    let axis = (0..old.len()).filter(|&axis| old[axis] != new[axis]).exactly_one().ok()?;
    let target = match result.starts_with(&old[..=axis]) {
        true => axis,
        false => (0..result.len()).filter(|&own| count(&result[..own]) == count(&old[..axis])).exactly_one().ok()?,
    };
    let (size, before) = (result[target]?, old[axis]?);
    let mut sizes = Sizes::from(result);
    sizes[target] = Some((size.checked_rem(before)? == 0).then(|| size / before)?.checked_mul(new[axis]?)?);
    Some(sizes)
}

/// The sizes of an operand as they are written and as they become, if those differ.
fn change<'v>(operand: &'v Value, overlay: &'v Overlay) -> Option<(&'v [Size], &'v [Size])> {
    operand.ty.sizes().zip(overlay.get(&operand.type_span?)?.sizes()).filter(|(old, new)| old != new)
}

/// A slice that took all of an axis stays valid when that axis grows, so no finding says that the change ends there.
fn cut_short(op: &Op<'_>, overlay: &Overlay) -> Option<Finding> {
    let (operand, result) = (op.operands.first()?, op.result()?);
    let (old, new) = change(operand, overlay).filter(|_| op.name.to_lowercase().ends_with("slice"))?;
    let taken = overlay.get(&result.type_span?).unwrap_or(&result.ty).sizes().filter(|own| own.len() == old.len())?;
    izip!(0.., old, new, taken).find_map(|(axis, old, new, taken)| {
        let (old, new) = old.zip(*new).filter(|(old, new)| old < new && *taken == Some(*old))?;
        let message = format!("this slice took all of axis {axis} of {operand}, and now takes {old} of {new}");
        Some(Finding::new(codes::USE_TYPE, op.span, message))
    })
}

fn is_splat(attr: &ir::Attr) -> bool {
    attr.as_elements().is_some_and(|elements| matches!(elements.data, ir::ElementsData::Splat(_)))
}

impl<'a> Resizer<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Resizer { analysis, inspections: FxHashMap::default() }
    }

    fn inspect(&mut self, window: WindowId) -> &Inspection<'a> {
        self.inspections.entry(window).or_insert_with(|| {
            let mut inspection = self.analysis.inspect(window);
            // The checker reads a stale use of an edited argument with the new type. Here the old one matters.
            let operands = inspection.ops.iter_mut().flat_map(|op| &mut op.operands);
            for operand in operands.filter(|operand| operand.producer() == Some("")) {
                if let Some(written) = operand.type_span.and_then(|span| self.analysis.type_at(span)) {
                    operand.ty = written;
                }
            }
            inspection
        })
    }

    /// The written types to change so that the op with this finding is right again.
    pub fn retypes(&mut self, conflict: &Finding, overlay: &Overlay) -> Vec<(Span, Type)> {
        let asked = conflict.fixes.iter().flat_map(|fix| &fix.redefine);
        let mut needs: Vec<Need> = asked.filter_map(|(name, ty)| Some((*name, ty.sizes()?.into()))).collect();
        let has_it = |op: &&Op<'_>| {
            op.head.contains(conflict.span) || op.operands.iter().any(|operand| operand.at() == conflict.span)
        };
        if let Some(op) = self.inspect(conflict.span.window).ops.iter().find(has_it).filter(|_| needs.is_empty()) {
            let Some((old, new)) = op.operands.iter().find_map(|operand| change(operand, overlay)) else {
                return Vec::new();
            };
            if let ([_], [result]) = (op.operands.as_slice(), op.results.as_slice()) {
                let mut offered = conflict.fixes.iter().flat_map(|fix| &fix.retypes);
                let span = result.type_span.filter(|span| offered.any(|(other, _)| other == span));
                let sizes = result.ty.sizes().and_then(|sizes| reshaped(sizes, old, new));
                return Vec::from_iter(span.zip(sizes).map(|(span, sizes)| (span, result.ty.with_sizes(Some(sizes)))));
            }
            needs.extend(op.operands.iter().filter_map(|other| need(other, beside(op, other.ty.sizes()?, old, new)?)));
        }
        needs.into_iter().filter_map(|need| self.sources(need, overlay)).flatten().collect()
    }

    /// The slices at which the change ends without a conflict.
    pub fn silent_stops(&mut self, overlay: &Overlay) -> Vec<Finding> {
        let mut stops = Vec::new();
        for window in overlay.keys().map(|span| span.window).unique() {
            stops.extend(self.inspect(window).ops.iter().filter_map(|op| cut_short(op, overlay)));
        }
        stops
    }

    /// `None` where the sizes are not free: they come from an argument, or from the elements of a constant.
    fn sources(&mut self, first: Need, overlay: &Overlay) -> Option<Vec<(Span, Type)>> {
        const MOST_VALUES: usize = 256;
        let (mut pending, mut seen, mut retypes) = (vec![first], FxHashSet::default(), Vec::new());
        while let Some((name, sizes)) = pending.pop() {
            if !seen.insert(name) {
                continue;
            }
            (seen.len() < MOST_VALUES).then_some(())?;
            let inspection = self.inspect(name.window);
            let op = inspection.ops.iter().find(|op| matches!(op.results.as_slice(), [result] if result.span == name));
            let value = op.and_then(Op::result).or_else(|| inspection.arguments.iter().find(|own| own.span == name))?;
            let changed = overlay.get(&value.type_span?);
            if changed.unwrap_or(&value.ty).sizes()? == &*sizes {
                continue;
            }
            let is_free = changed.is_none() && value.ty.rank() == Some(sizes.len()) && !sizes.contains(&None);
            pending.extend(needs_of(op.filter(|_| is_free)?, value, &sizes)?);
            retypes.push((value.type_span?, value.ty.with_sizes(Some(sizes))));
        }
        Some(retypes)
    }
}
