//! How the ops that hold sizes keep up when a tensor gets others.

use ir::{AffineExpr, Attr, Sizes};
use reader::Behaviour;
use rules::{Op, Refit};

use super::values::integer;
use crate::shared::refit;

const VIEWS: &[&str] = &["aten.view", "aten.view_copy", "aten._unsafe_view", "aten.reshape"];
const EXPANSIONS: &[&str] = &["aten.expand", "aten.expand_copy", "aten.broadcast_to"];
#[rustfmt::skip]
const FACTORIES: &[&str] = &[
    "aten.zeros", "aten.ones", "aten.full", "aten.empty.memory_format", "aten.rand", "aten.randn", "aten.new_zeros",
    "aten.new_ones", "aten.new_full", "aten.new_empty",
];

pub fn install(dialect: &mut Behaviour) {
    dialect.refit(VIEWS, refit::reshape_by_operand);
    dialect.refit(&["aten.unflatten.int"], unflatten);
    dialect.refit(EXPANSIONS, |op, own| refit::broadcast_to(op, own, op.operands.first(), op.operand("size")?));
    dialect.stretch(EXPANSIONS, refit::broadcast_sizes);
    dialect.refit(FACTORIES, |op, own| refit::broadcast_to(op, own, None, op.operand("size")?));
    dialect.stretch(FACTORIES, |op, _| op.operand("size")?.const_ints().map(|_| Sizes::new()));
    dialect.refit(&["aten.slice.Tensor", "aten.slice_copy.Tensor"], slice);
    dialect.refit(&["aten.native_group_norm"], group_norm);
    dialect.refit(&["aten._assert_tensor_metadata"], |op, own| {
        let sizes = op.operands.first()?.ty.sizes()?.iter().copied().collect::<Option<_>>()?;
        own.set_contents(op, op.operand("size")?, sizes)
    });
    dialect.refit(&["bind_symbolic_shape"], binding);
}

/// The axis that `dim` names in the first operand.
fn axis(op: &Op<'_>) -> Option<usize> {
    let (dim, rank) = (integer(op.operand("dim")?).value()?, op.operands.first()?.rank()?);
    usize::try_from(if dim < 0 { dim + rank as i64 } else { dim }).ok()
}

fn unflatten(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let (list, axis) = (op.operand("sizes")?, axis(op)?);
    let parts = list.const_ints().filter(|parts| !parts.contains(&-1))?;
    let sizes = refit.reshaped(op.operands.first()?, op.result()?)?;
    refit.set_contents(op, list, sizes.get(axis..axis + parts.len())?.iter().copied().collect::<Option<_>>()?)
}

/// A slice that took its whole axis still does.
fn slice(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let (axis, end) = (axis(op)?, op.operand("end")?);
    let (_, old, new) = refit.resized_axes(op.operands.first()?).into_iter().find(|(own, ..)| *own == axis)?;
    (integer(end).is(old) && integer(op.operand("start")?).is(0)).then_some(())?;
    refit.set_contents(op, end, vec![new])
}

fn group_norm(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let shape = op.operands.first()?.ty.shape()?;
    let ([batch, channels], spatial) = shape.split_first_chunk()?;
    for (name, size) in [("N", batch.clone()), ("C", channels.clone()), ("HxW", spatial.iter().product())] {
        size.value().and_then(|size| refit.set_contents(op, op.operand(name)?, vec![size]));
    }
    Some(())
}

/// The numbers in the map follow the static sizes. Its symbols stay, with their bounds.
fn binding(op: &Op<'_>, refit: &mut Refit<'_>) -> Option<()> {
    let written = op.written("shape_expressions")?;
    let mut map = written.value.as_map()?.clone();
    for (axis, old, new) in refit.resized_axes(op.operand("operand")?) {
        if let Some(size) = map.results.get_mut(axis).filter(|size| **size == AffineExpr::Constant(old)) {
            *size = AffineExpr::Constant(new);
        }
    }
    (Some(&map) != written.value.as_map()).then(|| refit.edit(written.span, Attr::AffineMap(map.into()).to_string()))
}
