//! How reshapes, slices and broadcasts keep up with other sizes. See [`rules::Refit`].

use ir::{Size, Sizes};
use itertools::izip;
use rules::{Op, Refit, Value};

/// For a reshape of the first operand whose result type alone gives the new shape.
pub fn reshape(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let sizes = refit.reshaped(op.operands.first()?, op.result()?)?;
    refit.set_result(0, sizes);
    Some(())
}

/// For a reshape of the first operand to the sizes that the second holds.
pub fn reshape_by_operand(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let shape = op.operands.get(1)?;
    let Some(target) = shape.const_ints() else { return reshape(op, refit) };
    let target = reshape_to(op, refit, &target)?;
    refit.set_contents(op, shape, target)
}

/// Reshapes the first operand, and gives the entries that the new shape then needs. A -1, which takes the elements
/// that are left, stays, and so does a 0 that copies the right size.
pub fn reshape_to(op: &Op<'_>, refit: &mut Refit<'_>, target: &[i64]) -> Option<Vec<i64>> {
    let input = op.operands.first()?;
    let sizes = refit.reshaped(input, op.result()?).filter(|sizes| sizes.len() == target.len())?;
    let is_static = !sizes.contains(&None);
    let entry = |(axis, (entry, size)): (usize, (&i64, &Size))| match entry {
        -1 if is_static => -1,
        0 if input.ty.sizes().and_then(|own| own.get(axis)) == Some(size) => 0,
        _ => size.unwrap_or(-1),
    };
    let entries = target.iter().zip(&sizes).enumerate().map(entry).collect();
    refit.set_result(0, sizes);
    Some(entries)
}

/// The ends of a slice of `input`, one for each axis, where those of the axes that it took whole still do.
pub fn whole_axes(refit: &Refit<'_>, input: &Value, starts: &[i64], ends: &[i64]) -> Vec<i64> {
    let mut ends = ends.to_vec();
    for (axis, old, new) in refit.resized_axes(input) {
        if let Some(end) = ends.get_mut(axis).filter(|end| **end == old && starts.get(axis).is_none_or(|at| *at == 0)) {
            *end = new;
        }
    }
    ends
}

/// For an op whose result has the sizes that `shape` holds: those follow the result, and the axes of `input`, which
/// is broadcast to them aligned at the right.
pub fn broadcast_to(op: &Op<'_>, refit: &mut Refit<'_>, input: Option<&Value>, shape: &Value) -> Option<()> {
    let mut entries = shape.const_ints()?;
    for value in input.into_iter().chain(op.result()) {
        for (axis, old, new) in refit.resized_axes(value) {
            let place = (axis + entries.len()).checked_sub(value.ty.rank()?);
            place
                .map(|place| &mut entries[place])
                .into_iter()
                .filter(|entry| **entry == old)
                .for_each(|own| *own = new);
        }
    }
    refit.set_contents(op, shape, entries)
}

/// The [`rules::Stretch`] of such an op: an axis of size 1 fits any result, and the first operand may be the shape.
pub fn broadcast_sizes(op: &Op<'_>, result: &[Size]) -> Option<Sizes> {
    let Some(own) = op.operands.first()?.ty.sizes().filter(|_| op.operands.len() > 1) else {
        return Some(Sizes::new());
    };
    let aligned = result.get(result.len().checked_sub(own.len())?..)?;
    Some(izip!(own, aligned).map(|(own, wanted)| if *own == Some(1) { *own } else { *wanted }).collect())
}

/// For a block that is written into a tensor of its rank: on each axis that it filled, either follows the other.
pub fn fill_axes(refit: &mut Refit<'_>, block: &Value, whole: &Value) -> Option<()> {
    (block.ty.rank() == whole.ty.rank()).then_some(())?;
    for (leader, follower) in [(block, whole), (whole, block)] {
        let (old, mut sizes) = (refit.old_sizes(follower)?, Sizes::from(follower.ty.sizes()?));
        for (axis, before, after) in refit.resized_axes(leader) {
            if old.get(axis) == Some(&Some(before)) {
                *sizes.get_mut(axis)? = Some(after);
            }
        }
        refit.need(follower, sizes);
    }
    Some(())
}
