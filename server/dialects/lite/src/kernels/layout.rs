//! Ops that reorder, repeat or pick the elements of a tensor.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::{AXIS, OPERAND_SHAPE, OPERAND_VALUE, RESULT_ELEMENT, RESULT_SHAPE};
use super::{Dialect, change, elements, once_static, per_axis};
use crate::shared::contents::{self, Contents, fill};
use crate::shared::operands::{named_shape, require_indices, require_size, unknown_sizes};
use crate::shared::{axes, reverse};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["transpose"], transpose);
    dialect.rule(&["tile"], tile);
    dialect.rule(&["gather"], gather);
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, perm] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    let order = per_axis(cx, once_static(OPERAND_SHAPE.of(op), &op.operands), perm, input)?;
    let open = unknown_sizes(order.len());
    let Some(mut order) = order.iter().map(Dim::value).collect::<Option<Vec<_>>>() else {
        cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, open);
        return None;
    };
    if Dialect::of(op) == Dialect::Tfl {
        let rank = order.len() as i64;
        order.iter_mut().filter(|axis| (-rank..0).contains(&**axis)).for_each(|axis| *axis += rank);
        require_quantized_axis(op, cx, &order);
    }
    let constraint = AXIS.of(op).error_if(input.rank().is_some());
    let shape = axes::permute(cx, constraint, &input.shape().unwrap_or(open), &order, perm.span, "the permutation")?;
    cx.result_shape(once_static(RESULT_SHAPE.of(op), [input, op.result()?]), 0, &shape);
    // The converter turns ONNX's pads into a table this way.
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |position| {
        let mut source = position.clone();
        order.iter().zip(position).for_each(|(&axis, index)| source[axis as usize] = index);
        contents.at(&source)
    })
}

/// Scales that vary along an axis move with it.
fn require_quantized_axis(op: &Op<'_>, cx: &mut Cx<'_>, order: &[i64]) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    let (before, after) = (input.element().quantized()?.axis?, result.element().quantized()?.axis?);
    let source = *order.get(usize::try_from(after).ok()?)?;
    cx.require(RESULT_ELEMENT.of(op), source == before, result.at(), || {
        format!("{input} is quantized along axis {before}, but axis {after} of the result is its axis {source}")
    })
}

fn tile(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, list] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    cx.require_rank(OPERAND_SHAPE.of(op).warning(), list, 1)?;
    let multiples = per_axis(cx, OPERAND_SHAPE.of(op).warning(), list, input)?;
    if let Some(low) = multiples.iter().find(|multiple| multiple.is_below(0)) {
        return cx.fail(OPERAND_VALUE.of(op).warning(), list.span, format!("{list} holds {low}, which is negative"));
    }
    let size = |(axis, multiple): (usize, &Dim)| input.dim(axis).named("input") * multiple.named("multiple");
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, multiples.iter().enumerate().map(size)).or_fix(change(
        op,
        list,
        "the multiples",
        || reverse::multiples(op, input, &multiples),
    ));
    Some(())
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [params, indices] = op.operands.first_chunk()?;
    elements::keep(op, cx, params);
    let mut shape = named_shape(params)?;
    let axis =
        axes::wrapped_axis(cx, AXIS.of(op).warning(), op.int("axis")?, shape.len(), op.attr_span("axis"), "`axis`")?;
    let (picked, stated) = (named_shape(indices)?, op.int("batch_dims")?);
    let batches = usize::try_from(if stated < 0 { stated + picked.len() as i64 } else { stated }).ok();
    let batches = batches.filter(|batches| *batches <= axis.min(picked.len()))?;
    // Batch axes are shared as in TensorFlow Lite. In Circle a result may also have the rank of ONE's rule, which knows none.
    (batches == 0 || Dialect::of(op) == Dialect::Tfl || op.result()?.ty.rank() != Some(shape.len() - 1 + picked.len()))
        .then_some(())?;
    for (batch, size) in shape.iter_mut().enumerate().take(batches) {
        *size = require_size(cx, OPERAND_SHAPE.of(op).warning(), indices, batch, size)?;
    }
    shape.remove(axis);
    shape.insert_many(axis, picked.into_iter().skip(batches));
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, &shape);
    require_indices(cx, OPERAND_VALUE.of(op).warning(), params, indices, axis..axis + 1).filter(|_| batches == 0)?;
    contents::pick(cx, &shape, params, indices, axis)
}
