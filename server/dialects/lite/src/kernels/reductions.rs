//! Ops that reduce axes.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::{AXIS, OPERAND_SHAPE, RESULT_SHAPE};
use super::{Dialect, elements, mnemonic};
use crate::shared::axes;
use crate::shared::contents::Contents;
use crate::shared::operands::{rank_within, require_size, unknown_sizes};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["mean", "reduce_max", "reduce_prod", "sum"], reduce);
    dialect.rule(&["arg_max"], arg_extreme);
}

pub(crate) fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([input, list], keeps_axes) = (op.operands.first_chunk()?, op.flag("keep_dims"));
    elements::keep(op, cx, input);
    let whole = input.shape()?;
    let shape: Shape = match list.const_ints() {
        // The kernel passes a scalar on, whatever the axes are.
        _ if whole.is_empty() && Dialect::of(op) == Dialect::Tfl => Shape::new(),
        Some(listed) => {
            let wrap = |axis| axes::wrapped_axis(cx, AXIS.of(op).warning(), axis, whole.len(), list.span, "an axis");
            axes::reduce(&whole, &listed.into_iter().map(wrap).collect::<Option<Vec<_>>>()?, keeps_axes)
        }
        None if keeps_axes => whole.iter().map(|size| size.is(1).then_some(1).into()).collect(),
        // Several axes may be the same one.
        None => unknown_sizes(whole.len().checked_sub(1).filter(|_| list.element_count().is(1))?),
    };
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, &shape);
    // Models count the elements of a shape this way.
    let holds_sizes = input.element().is_int(64) || Dialect::of(op) == Dialect::Tfl && input.element().is_int(32);
    let counts = mnemonic(op) == "reduce_prod" && holds_sizes && shape.iter().all(|size| size.is(1));
    cx.result_ints(0, [Contents::known(input).filter(|_| counts)?.values.iter().product::<Dim>()]);
    Some(())
}

pub(crate) fn arg_extreme(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, dim] = op.operands.first_chunk()?;
    rank_within(cx, OPERAND_SHAPE.of(op).warning(), dim, 0..=1)?;
    require_size(cx, OPERAND_SHAPE.of(op).warning(), dim, 0, &1.into())?;
    let whole = input.shape()?;
    let shape = match dim.int().value() {
        Some(axis) => {
            let axis = axes::wrapped_axis(cx, AXIS.of(op).warning(), axis, whole.len(), dim.span, "the axis")?;
            axes::reduce(&whole, &[axis], false)
        }
        None => unknown_sizes(whole.len().checked_sub(1)?),
    };
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, shape);
    Some(())
}
