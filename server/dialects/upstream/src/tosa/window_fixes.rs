//! Other strides and paddings, for a window that does not fit its input or its result.

use ir::{Dim, Sizes};
use rules::{Fix, Op, Refit};

use super::declared_size;
use super::lists::List;
use super::releases::OLD;
use crate::shared::window::Window;

/// The best first: the stride or the padding that gives the declared result, then the nearest padding that fits at all.
pub(super) fn fixes(op: &Op<'_>, windows: &[Window], admits: impl Fn(&[i64]) -> bool) -> Vec<Fix> {
    let axes = || (1..).zip(windows);
    let strides = || axes().map(|(axis, window)| stride_for_result(op, axis, window)).collect();
    let amounts = || {
        let pairs = axes().map(|(axis, window)| padding_for_result(op, axis, window));
        Some(pairs.collect::<Option<Vec<_>>>()?.concat()).filter(|amounts| admits(amounts))
    };
    let stride = List::named(op, "stride").and_then(|list| list.change(op, "the stride", strides));
    let padding = List::named(op, "pad").and_then(|list| list.change(op, "the padding", amounts));
    let padding = padding.or_else(|| padding_and_result(op, windows, admits));
    stride.into_iter().chain(padding).collect()
}

fn stride_for_result(op: &Op<'_>, axis: usize, window: &Window) -> Option<i64> {
    let travel = window.travel(&op.operands.first()?.dim(axis)).value()?;
    match declared_size(op, axis)? - 1 {
        0 => (travel == 0).then_some(window.stride),
        steps => (travel > 0 && steps > 0 && travel % steps == 0).then(|| travel / steps),
    }
}

/// Converters pad evenly, with an odd amount after the axis. Unless one side already differs from that, so does this.
fn spread(window: &Window, total: i64) -> Option<[i64; 2]> {
    let (before, after) = (window.padding.0.value()?, window.padding.1.value()?);
    let is_even = before == after || before == total / 2 || after == total - total / 2;
    let before = if is_even { total / 2 } else { before.min(total) };
    (total >= 0).then(|| [before, total - before])
}

fn padding_for_result(op: &Op<'_>, axis: usize, window: &Window) -> Option<[i64; 2]> {
    let (before, after) = (window.padding.0.value()?, window.padding.1.value()?);
    let travel = window.travel(&op.operands.first()?.dim(axis));
    let missing = match declared_size(op, axis) {
        Some(declared) => (Dim::from(declared) - 1) * window.stride - travel,
        None => (-travel).modulo(window.stride),
    };
    let Some(total) = (missing + before + after).value().filter(|total| !(Dim::from(before) + after).is(*total)) else {
        return Some([before, after]);
    };
    // With more, the kernel would stand on nothing but padding.
    let most = window.extent().value().map_or(i64::MAX, |extent| extent.max(window.stride) - 1).max(before).max(after);
    spread(window, total).filter(|amounts| amounts.iter().all(|amount| *amount <= most))
}

/// The padding nearest to the window's own with which the kernel ends where the input does. Of two as near, it is the
/// one that gives an output for each `stride` inputs.
fn nearest_padding(window: &Window, input: i64) -> Option<[i64; 2]> {
    let (before, after) = (window.padding.0.value()?, window.padding.1.value()?);
    let excess = window.travel(&input.into()).value().filter(|travel| *travel >= 0)?.checked_rem(window.stride)?;
    if excess == 0 {
        return Some([before, after]);
    }
    let options = [-excess, window.stride - excess].into_iter().filter_map(|change| {
        let amounts = spread(window, before.checked_add(after)?.checked_add(change)?)?;
        let output = with_padding(window, amounts).output(&input.into());
        Some(((change.abs(), output != window.output_padded_to_fit(&input.into())), amounts))
    });
    options.min().map(|(_, amounts)| amounts)
}

fn with_padding(window: &Window, [before, after]: [i64; 2]) -> Window {
    Window { padding: (before.into(), after.into()), ..window.clone() }
}

fn padding_and_result(op: &Op<'_>, windows: &[Window], admits: impl Fn(&[i64]) -> bool) -> Option<Fix> {
    let (input, result) = (op.operands.first()?, op.result()?);
    let (mut sizes, mut amounts) = (Sizes::from(result.ty.sizes()?), Vec::new());
    for (axis, window) in (1..).zip(windows) {
        let pair = nearest_padding(window, input.dim(axis).value()?)?;
        *sizes.get_mut(axis)? = with_padding(window, pair).output(&input.dim(axis)).value();
        amounts.extend(pair);
    }
    let fix = List::named(op, "pad")?.change(op, "the padding", || admits(&amounts).then_some(amounts))?;
    let ty = result.ty.with_sizes(Some(sizes));
    let title = format!("{} and the type of {result} to {ty}", fix.title);
    Some(Fix { title, retypes: vec![(result.type_span?, ty)], ..fix })
}

/// Pads an input that has other sizes by the least amount that makes the stride divide it.
pub(super) fn refit_padding(op: &Op<'_>, refit: &mut Refit<'_>, kernel: impl Fn(usize) -> Dim) -> Option<()> {
    let padding = List::named(op, "pad").filter(|_| op.release != Some(OLD))?;
    let (mut amounts, strides) = (padding.numbers()?, List::named(op, "stride")?.numbers()?);
    let (dilations, input) = (op.ints("dilation").unwrap_or_default(), op.operands.first()?);
    for (index, (pair, &stride)) in amounts.chunks_exact_mut(2).zip(&strides).enumerate() {
        let Some(size) = input.dim(index + 1).value().filter(|_| stride > 0) else { continue };
        let dilation = dilations.get(index).copied().unwrap_or(1);
        let window = Window { kernel: kernel(index), stride, dilation, padding: (pair[0].into(), pair[1].into()) };
        pair.copy_from_slice(&nearest_padding(&window, size)?);
    }
    padding.refit(op, refit, amounts);
    Some(())
}
