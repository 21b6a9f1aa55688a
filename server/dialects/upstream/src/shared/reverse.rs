//! For fixes in the other direction: the operand values that give the result its declared sizes.

use ir::{Dim, Size};
use rules::{Op, Value};

/// The declared sizes of the result, where it has this rank.
fn wanted<'o>(op: &'o Op<'_>, rank: usize) -> Option<&'o [Size]> {
    op.result()?.ty.sizes().filter(|sizes| sizes.len() == rank)
}

/// `amounts` has a pair for each axis. Equal ones stay so where they can; otherwise the one after the axis changes first.
pub fn padding(op: &Op<'_>, input: &Value, amounts: &[Dim]) -> Option<Vec<i64>> {
    let pair = |(axis, (pair, declared)): (usize, (&[Dim], &Size))| {
        let (before, after) = (pair[0].value()?, pair[1].value()?);
        let Some(total) = (Dim::from(*declared) - input.dim(axis)).value() else { return Some([before, after]) };
        let before = if before == after && before > 0 && total % 2 == 0 { total / 2 } else { before.min(total).max(0) };
        (total >= 0).then(|| [before, total - before])
    };
    let pairs = amounts.chunks_exact(2).zip(wanted(op, amounts.len() / 2)?);
    Some(pairs.enumerate().map(pair).collect::<Option<Vec<_>>>()?.concat())
}

pub fn multiples(op: &Op<'_>, input: &Value, multiples: &[Dim]) -> Option<Vec<i64>> {
    let multiple = |(axis, (old, declared)): (usize, (&Dim, &Size))| match declared.zip(input.dim(axis).value()) {
        Some((declared, size)) => (declared.checked_rem(size)? == 0 && declared > 0).then(|| declared / size),
        None => old.value(),
    };
    multiples.iter().zip(wanted(op, multiples.len())?).enumerate().map(multiple).collect()
}

/// A size of -1 takes the rest of its axis, and stays where that is right.
pub fn slice_sizes(op: &Op<'_>, input: &Value, starts: &[Dim], sizes: &[Dim]) -> Option<Vec<i64>> {
    let size = |(axis, ((start, old), declared)): (usize, ((&Dim, &Dim), &Size))| {
        let keeps_rest = old.is(-1) && !(input.dim(axis) - start).differs(*declared);
        let size = declared.filter(|_| !keeps_rest).or(old.value())?;
        let fits = size != 0 && size >= -1 && !start.is_below(-1) && !(start + size.max(1)).exceeds(input.dim(axis));
        fits.then_some(size)
    };
    starts.iter().zip(sizes).zip(wanted(op, sizes.len())?).enumerate().map(size).collect()
}
