//! How reshapes, slices and broadcasts keep up with a carry.

use ir::Sizes;
use itertools::{Itertools, izip};
use reader::Behaviour;
use rules::{Op, Refit};

use crate::shared::refit::{self, whole_axes};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.refit(&["reshape"], refit::reshape);
    dialect.refit(&["dynamic_reshape"], refit::reshape_by_operand);
    dialect.refit(&["broadcast_in_dim"], broadcast);
    dialect.refit(&["dynamic_broadcast_in_dim"], |op, refit| {
        let (mut sizes, tensor) = (broadcast_sizes(op, refit)?, op.operands.get(1)?);
        let listed = tensor.const_ints().filter(|_| tensor.constant().is_some())?;
        sizes.iter_mut().zip(listed).for_each(|(size, listed)| *size = size.or(Some(listed)));
        refit.set_contents(op, tensor, sizes.into_iter().flatten().collect())
    });
    dialect.refit(&["slice"], slice);
    dialect.refit(&["dynamic_slice", "gather"], block);
    dialect.refit(&["dynamic_update_slice"], |op, refit| refit::fill_axes(refit, op.operands.get(1)?, &op.operands[0]));
}

/// An axis that was not repeated stays so, even where it shrinks to 1.
fn broadcast_sizes(op: &Op<'_>, refit: &Refit<'_>) -> Option<Sizes> {
    let (result, axes) = (op.result()?, op.ints("broadcast_dimensions")?);
    let (before, mut sizes) = (refit.old_sizes(result)?, Sizes::from(result.ty.sizes()?));
    for (axis, old, new) in refit.resized_axes(op.operands.first()?) {
        let target = usize::try_from(*axes.get(axis)?).ok()?;
        if *before.get(target)? == Some(old) {
            *sizes.get_mut(target)? = Some(new);
        }
    }
    Some(sizes)
}

fn broadcast(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    refit.set_result(0, broadcast_sizes(op, refit)?);
    Some(())
}

fn slice(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let (starts, old, strides) = (op.ints("start_indices")?, op.ints("limit_indices")?, op.ints("strides")?);
    let limits = Some(whole_axes(refit, op.operands.first()?, &starts, &old)).filter(|limits| *limits != old)?;
    if !op.is_generic {
        refit.edit(op.attr_span("limit_indices"), ranges(&starts, &limits, &strides));
    }
    refit.set_attribute(op, "limit_indices", limits);
    Some(())
}

/// As the custom form of a slice writes them.
pub(super) fn ranges(starts: &[i64], limits: &[i64], strides: &[i64]) -> String {
    let range = |(start, limit, stride): (&i64, &i64, &i64)| match stride {
        1 => format!("{start}:{limit}"),
        _ => format!("{start}:{limit}:{stride}"),
    };
    format!("[{}]", izip!(starts, limits, strides).map(range).join(", "))
}

/// An axis that a gather leaves out of its result has size 1, whatever the operand has.
fn block(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let old = op.ints("slice_sizes")?;
    let mut sizes = whole_axes(refit, op.operands.first()?, &[], &old);
    let listed = |field| op.attr("dimension_numbers")?.field(field)?.ints();
    for axis in ["collapsed_slice_dims", "operand_batching_dims"].into_iter().filter_map(listed).flatten() {
        *sizes.get_mut(axis as usize)? = old[axis as usize];
    }
    refit.set_attribute(op, "slice_sizes", sizes);
    Some(())
}
