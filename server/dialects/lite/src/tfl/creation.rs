//! Ops whose result has a shape that an operand holds, and ops that compute with shapes.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::{OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE};
use crate::kernels::codes::{BROADCAST, SAME_ELEMENT};
use crate::kernels::elements;
use crate::shared::contents::{Contents, fill};
use crate::shared::operands::{naturals, require_stretches, sizes};
use crate::shared::refit;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["broadcast_to"], broadcast_to);
    dialect.refit(&["broadcast_to"], |op, own| refit::broadcast_to(op, own, op.operands.first(), op.operands.get(1)?));
    dialect.stretch(&["broadcast_to"], refit::broadcast_sizes);
    dialect.rule(&["fill"], filled);
    dialect.rule(&["random_standard_normal", "random_uniform"], |op, cx| stated(cx, op.operands.first()?).map(drop));
    dialect.refit(&["fill", "random_standard_normal", "random_uniform"], |op, own| {
        refit::broadcast_to(op, own, None, op.operands.first()?)
    });
    dialect.stretch(&["fill", "random_standard_normal", "random_uniform"], |_, _| Some(ir::Sizes::new()));
    dialect.rule(&["multinomial"], multinomial);
    dialect.rule(&["broadcast_args"], broadcast_args);
    dialect.rule(&["rank"], rank);
}

/// Says that the result has the shape that this operand holds.
pub(super) fn stated(cx: &mut Cx<'_>, list: &Value) -> Option<Shape> {
    cx.require_rank(OPERAND_SHAPE, list, 1)?;
    let shape = naturals(cx, OPERAND_VALUE, list)?;
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    Some(shape)
}

fn broadcast_to(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    const MOST_RANK: i64 = 8;
    let [input, list] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    cx.require(OPERAND_SHAPE.error_if(true), !list.dim(0).exceeds(MOST_RANK), list.at(), || {
        format!("the result may have rank {MOST_RANK} at most, but {list} has {} entries", list.dim(0))
    })?;
    let shape = stated(cx, list)?;
    require_stretches(cx, BROADCAST.tfl.warning(), Some(input), &shape)?;
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |position| contents.at(&position))
}

fn filled(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [list, value] = op.operands.first_chunk()?;
    elements::keep(op, cx, value);
    cx.require_rank(OPERAND_SHAPE, value, 0)?;
    let (shape, contents) = (stated(cx, list)?, Contents::known(value)?);
    fill(cx, 0, &shape, |_| contents.at(&[]))
}

fn multinomial(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [logits, samples] = op.operands.first_chunk()?;
    let [batch, _] = sizes(cx, OPERAND_SHAPE, logits)?;
    cx.result_shape(RESULT_SHAPE, 0, [batch.named("batch"), samples.int().named("num_samples")]);
    Some(())
}

fn broadcast_args(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [left, right] = op.operands.first_chunk()?;
    elements::agree(op, cx, SAME_ELEMENT.tfl, &op.operands)?;
    elements::keep(op, cx, left);
    cx.result_shape(RESULT_SHAPE, 0, [left.dim(0).max(right.dim(0))]);
    let shape = cx.broadcast_shapes(BROADCAST.tfl.warning(), &left.ints()?, &right.ints()?, right.span)?;
    cx.result_ints(0, shape);
    Some(())
}

fn rank(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_shape(RESULT_SHAPE, 0, Shape::new());
    cx.result_ints(0, [Dim::from(op.operands.first()?.rank()? as i64)]);
    Some(())
}
