//! How the ops that list sizes keep up with a carry.

use ir::{Size, Sizes};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Op, Refit, Value};

use crate::shared::index_list::DYNAMIC;
use crate::shared::refit::{fill_axes, reshape_by_operand};
use crate::shared::subview::kept_axes;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.refit(&["empty", "generate"], |op, refit| sized(op, refit, &op.operands));
    dialect.refit(&["splat"], |op, refit| sized(op, refit, op.operands_of("dynamicSizes")));
    dialect.stretch(&["splat"], |_, _| Some(Sizes::new()));
    dialect.refit(&["reshape"], reshape_by_operand);
    dialect.refit(&["collapse_shape"], collapse_shape);
    dialect.refit(&["expand_shape"], expand_shape);
    dialect.refit(&["extract_slice"], extract_slice);
    dialect.refit(&["insert_slice"], insert_slice);
}

/// A size that becomes static takes no operand.
fn sized(op: &Op<'_>, refit: &mut Refit<'_>, operands: &[Value]) -> Option<()> {
    let result = op.result()?;
    let (old, mut sizes) = (refit.old_sizes(result)?, Sizes::from(result.ty.sizes()?));
    let mut dropped = Vec::new();
    for (axis, operand) in old.iter().positions(Option::is_none).zip(operands) {
        let size = sizes.get_mut(axis)?;
        *size = size.or_else(|| refit.pinned(&operand.int()));
        dropped.extend(size.map(|_| operand));
    }
    refit.set_result(0, sizes);
    refit.drop_operands(op, &dropped)
}

/// A list such as `[1, %n, 4]`.
struct List<'o> {
    attribute: &'static str,
    /// Each entry as it is written, with its operand if it has one.
    entries: Vec<(i64, Option<&'o Value>)>,
}

impl<'o> List<'o> {
    fn of(op: &'o Op<'_>, operands: &str, attribute: &'static str) -> Option<List<'o>> {
        let mut operands = op.operands_of(operands).iter();
        let entry = |number| Some((number, if number == DYNAMIC { Some(operands.next()?) } else { None }));
        Some(List { attribute, entries: op.ints(attribute)?.into_iter().map(entry).collect::<Option<_>>()? })
    }

    fn literals(&self) -> Sizes {
        self.entries.iter().map(|(number, operand)| operand.is_none().then_some(*number)).collect()
    }

    /// With the operands whose numbers are to be written.
    fn pinned(&self, refit: &Refit<'_>) -> Sizes {
        let size =
            |(number, operand): &(i64, Option<&Value>)| operand.map_or(Some(*number), |own| refit.pinned(&own.int()));
        self.entries.iter().map(size).collect()
    }

    /// Writes each number in the place of its entry.
    fn set(&self, op: &Op<'_>, refit: &mut Refit<'_>, sizes: &[Size]) {
        let pairs = || self.entries.iter().zip(sizes);
        let numbers = pairs().map(|((number, _), size)| size.unwrap_or(*number)).collect_vec();
        let dropped = pairs().filter_map(|((_, operand), size)| size.and(*operand)).collect_vec();
        if !op.is_generic && numbers.iter().ne(self.entries.iter().map(|(number, _)| number)) {
            let mut written = pairs().map(|((number, operand), size)| match operand.filter(|_| size.is_none()) {
                Some(operand) => operand.to_string(),
                None => size.unwrap_or(*number).to_string(),
            });
            refit.edit(op.attr_span(self.attribute), format!("[{}]", written.join(", ")));
        }
        refit.set_attribute(op, self.attribute, numbers);
        refit.drop_operands(op, &dropped);
    }
}

/// How many axes each group has.
fn group_lengths(op: &Op<'_>) -> Option<Vec<usize>> {
    op.attr("reassociation")?.as_array()?.iter().map(|group| Some(group.ints()?.len())).collect()
}

/// The rule infers the result. A later expansion needs to know what its axes are made of.
fn collapse_shape(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let (source, collapsed) = (op.operand("src")?, refit.old_sizes(op.result()?)?);
    let (old, new, mut first) = (refit.old_sizes(source)?, source.ty.sizes()?, 0);
    for (length, size) in group_lengths(op)?.into_iter().zip(collapsed) {
        refit.regrouped(old.get(first..first + length)?, new.get(first..first + length)?, &[size]);
        first += length;
    }
    Some(())
}

fn expand_shape(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let (source, result) = (op.operand("src")?, op.result()?);
    let target = List::of(op, "output_shape", "static_output_shape")?;
    let (old, new, pinned) = (refit.old_sizes(source)?, source.ty.sizes()?, target.pinned(refit));
    let (mut sizes, mut first) = (refit.old_sizes(result)?, 0);
    for (length, (&old, &new)) in group_lengths(op)?.into_iter().zip(old.iter().zip(new)) {
        let (group, listed) = (sizes.get_mut(first..first + length)?, pinned.get(first..first + length)?);
        first += length;
        match (old, new) {
            (None, Some(whole)) => fill_group(group, listed, whole)?,
            (Some(_), Some(_)) if old != new => group.copy_from_slice(&refit.regrouped(&[old], &[new], group)?),
            _ => {}
        }
    }
    target.set(op, refit, &sizes);
    refit.set_result(0, sizes);
    Some(())
}

/// Gives each `?` of a group the size that is listed for it, and one that is left what `whole` leaves.
fn fill_group(group: &mut [Size], listed: &[Size], whole: i64) -> Option<()> {
    group.iter_mut().zip(listed).for_each(|(size, listed)| *size = size.or(*listed));
    let known = group.iter().flatten().try_fold(1i64, |product, size| product.checked_mul(*size))?;
    if let Some(open) = group.iter_mut().filter(|size| size.is_none()).at_most_one().ok()? {
        *open = Some(whole.checked_div(known)?);
    }
    Some(())
}

/// The sizes of a slice that is `part` of `whole`: pinned, and as large as `whole` on each axis that they took whole.
fn slice_sizes(op: &Op<'_>, refit: &Refit<'_>, list: &List<'_>, [part, whole]: [&Value; 2]) -> Option<Sizes> {
    let (offsets, strides, literals) = (op.ints("static_offsets")?, op.ints("static_strides")?, list.literals());
    let (kept, mut sizes) = (kept_axes(&literals, &refit.old_sizes(part)?)?, list.pinned(refit));
    for (axis, old, new) in refit.resized_axes(whole).into_iter().filter(|(axis, ..)| kept.contains(axis)) {
        if (literals[axis], offsets.get(axis), strides.get(axis)) == (Some(old), Some(&0), Some(&1)) {
            sizes[axis] = Some(new);
        }
    }
    Some(sizes)
}

fn extract_slice(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let (list, result) = (List::of(op, "sizes", "static_sizes")?, op.result()?);
    let sizes = slice_sizes(op, refit, &list, [result, op.operand("source")?])?;
    let kept = kept_axes(&list.literals(), &refit.old_sizes(result)?)?;
    refit.set_result(0, kept.into_iter().map(|axis| sizes[axis]).collect());
    list.set(op, refit, &sizes);
    Some(())
}

/// The sizes follow what is inserted.
fn insert_slice(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let (list, source, dest) = (List::of(op, "sizes", "static_sizes")?, op.operand("source")?, op.operand("dest")?);
    let mut sizes = list.literals();
    let kept = kept_axes(&sizes, &refit.old_sizes(source)?)?;
    kept.into_iter().zip(source.ty.sizes()?).for_each(|(axis, size)| sizes[axis] = *size);
    list.set(op, refit, &sizes);
    fill_axes(refit, source, dest)
}
