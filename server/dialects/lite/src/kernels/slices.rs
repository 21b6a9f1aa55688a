//! Ops that cut a part out of a tensor.

use ir::{Dim, Shape};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::codes::{BOUNDS, OPERAND_SHAPE, RESULT_SHAPE};
use super::{Dialect, change, elements, once_static, per_axis};
use crate::shared::contents::{Contents, fill};
use crate::shared::operands::{either, require_size};
use crate::shared::reverse;
use crate::shared::slice::{clamped_length, require_within};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["slice"], slice);
    dialect.rule(&["strided_slice"], strided_slice);
    dialect.refit(&["slice", "strided_slice"], |op, refit| {
        let [input, begin, end] = op.operands.first_chunk()?;
        let ends = crate::shared::refit::whole_axes(refit, input, &begin.const_ints()?, &end.const_ints()?);
        refit.set_contents(op, end, ends)
    });
}

fn slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, begin, size] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let counted = once_static(OPERAND_SHAPE.of(op), &op.operands);
    let (starts, sizes) = (per_axis(cx, counted, begin, input)?, per_axis(cx, counted, size, input)?);
    let fix = || change(op, size, "the size", || reverse::slice_sizes(op, input, &starts, &sizes));
    let is_verified = input.ty.has_static_shape() && begin.constant().is_some() && size.constant().is_some();
    let length = |(axis, (start, count)): (usize, (&Dim, &Dim))| {
        cx.require(BOUNDS.of(op), !count.is_below(-1), size.span, || {
            format!("the size of the slice of axis {axis} is {count}, and only -1 may be negative")
        })?;
        let (whole, least) = (input.dim(axis), if count.at_least(0) { count.clone() } else { 0.into() });
        let at = if start.is_below(0) || start.exceeds(&whole) { begin.span } else { size.span };
        require_within(
            cx,
            BOUNDS.of(op).error_if(is_verified || start.is_below(0)),
            axis,
            &whole,
            [start, &least, &1.into()],
            at,
        )?;
        Some(match count {
            _ if count.is(-1) => whole.named("input") - start.named("begin"),
            _ if count.at_least(0) => count.named("size"),
            _ => Dim::UNKNOWN,
        })
    };
    let Some(shape) = starts.iter().zip(&sizes).enumerate().map(length).collect::<Option<Shape>>() else {
        cx.offer(fix());
        return None;
    };
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, &shape).or_fix(fix());
    let (contents, [start]) = (Contents::known(input)?, starts.as_slice()) else { return None };
    fill(cx, 0, &shape, |position| contents.at(&[(start + *position.first()? as i64).value()?.try_into().ok()?]))
}

/// The bits of the masks of a strided slice.
struct Masks {
    begin: i64,
    end: i64,
    shrink: i64,
    ellipsis: i64,
    new_axis: i64,
}

/// What makes an axis of a strided slice.
enum Source {
    Whole { axis: usize },
    Cut { axis: usize, entry: usize },
    New,
}

/// Pairs the entries of the lists with the axes of the input, as TensorFlow Lite does. An ellipsis stands for the axes
/// that no entry takes; without one, these are the last.
fn sources(masks: &Masks, entries: usize, rank: usize) -> Option<Vec<Source>> {
    let ellipsis = (0..entries).filter(|entry| has_bit(masks.ellipsis, *entry)).at_most_one().ok()?;
    let cuts = (0..entries).filter(|entry| !has_bit(masks.ellipsis | masks.new_axis, *entry)).count();
    let (untaken, mut axes, mut sources) = (rank.checked_sub(cuts)?, 0..rank, Vec::new());
    for entry in 0..entries {
        if ellipsis == Some(entry) {
            sources.extend(axes.by_ref().take(untaken).map(|axis| Source::Whole { axis }));
        } else if has_bit(masks.new_axis, entry) {
            sources.push(Source::New);
        } else {
            let axis = axes.next()?;
            sources.extend((!has_bit(masks.shrink, entry)).then_some(Source::Cut { axis, entry }));
        }
    }
    sources.extend(axes.map(|axis| Source::Whole { axis }));
    Some(sources)
}

fn has_bit(mask: i64, entry: usize) -> bool {
    entry < 32 && mask >> entry & 1 == 1
}

fn require_lists(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value, lists: &[Value]) -> Option<()> {
    const MOST_RANK: usize = 5;
    let rank = input.rank()?;
    if let Some(long) = lists.iter().find(|list| list.dim(0).exceeds(rank as i64)) {
        let message = format!("{long} has {} entries, but {input} has rank {rank}", long.dim(0));
        return cx.fail(OPERAND_SHAPE.of(op), long.at(), message);
    }
    let added = ((op.int("new_axis_mask")? & !op.int("ellipsis_mask")?) as u8).count_ones() as usize;
    cx.require(
        OPERAND_SHAPE.of(op),
        rank + added <= MOST_RANK || Dialect::of(op) == Dialect::Tfl,
        op.attr_span("new_axis_mask"),
        || format!("with its new axes {input} has rank {}, and {MOST_RANK} is the most", rank + added),
    )?;
    let count = lists[0].dim(0).named(format_args!("entries of {}", lists[0]));
    lists.iter().try_for_each(|list| require_size(cx, OPERAND_SHAPE.of(op).warning(), list, 0, &count).map(drop))
}

fn strided_length(op: &Op<'_>, masks: &Masks, [axis, entry]: [usize; 2], [start, end]: [&Dim; 2], stride: i64) -> Dim {
    let whole = op.operands[0].dim(axis);
    let far = Dim::from(stride.signum() * i64::MAX);
    let start = if has_bit(masks.begin, entry) { -far.clone() } else { start.clone() };
    let length = clamped_length(&whole, &start, if has_bit(masks.end, entry) { &far } else { end }, stride);
    // Until Circle is canonicalized, an end of 0 may mean the end of the axis.
    let has_masks = masks.begin | masks.end | masks.shrink | masks.ellipsis | masks.new_axis != 0;
    if Dialect::of(op) == Dialect::Tfl || has_masks || !end.is(0) || stride < 0 {
        return length;
    }
    whole.value().map_or(Dim::UNKNOWN, |_| either(op, axis, clamped_length(&whole, &start, &far, stride), length))
}

fn strided_slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, lists @ [begin, end, strides]) = op.operands.split_first()? else { return None };
    elements::keep(op, cx, input);
    require_lists(op, cx, input, lists)?;
    let steps = strides.ints()?;
    cx.require(BOUNDS.of(op).warning(), !steps.iter().any(|step| step.is(0)), strides.span, || {
        format!("{strides} holds a stride of 0")
    })?;
    let masks = Masks {
        begin: op.int("begin_mask")?,
        end: op.int("end_mask")?,
        shrink: op.int("shrink_axis_mask")?,
        ellipsis: op.int("ellipsis_mask")?,
        new_axis: op.int("new_axis_mask")?,
    };
    let (starts, ends) = (begin.ints()?, end.ints()?);
    let size = |source| match source {
        Source::Whole { axis } => Some(input.dim(axis).named("input")),
        Source::New => Some(Dim::from(1).named("new axis")),
        Source::Cut { axis, entry } => {
            let (start, end) = (starts.get(entry)?, ends.get(entry)?);
            // With `offset`, an end is counted from its start, which is not known yet if it is masked or negative.
            let end = match op.flag("offset") {
                false => end.clone(),
                true if start.at_least(0) && !has_bit(masks.begin, entry) => start + end,
                true => Dim::UNKNOWN,
            };
            let bounds = [start, &end];
            let length = |step| strided_length(op, &masks, [axis, entry], bounds, step);
            Some(steps.get(entry)?.value().map_or(Dim::UNKNOWN, length))
        }
    };
    let shape: Shape = sources(&masks, steps.len(), input.rank()?)?.into_iter().map(size).collect::<Option<_>>()?;
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, &shape);
    // Models take sizes out of a shape this way.
    let (values, [step]) = (Contents::known(input).filter(|_| input.rank() == Some(1))?.values, steps.as_slice())
    else {
        return None;
    };
    let start = if has_bit(masks.begin, 0) { 0 } else { starts.first()?.value()? };
    let first = usize::try_from(if start < 0 { (start + values.len() as i64).max(0) } else { start }).ok()?;
    (step.is(1) && masks.ellipsis | masks.new_axis == 0).then_some(())?;
    fill(cx, 0, &shape, |position| values.get(first.checked_add(position.first().copied().unwrap_or(0))?).cloned())
}
