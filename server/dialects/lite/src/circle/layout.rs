//! Ops that reorder, repeat or pick the elements of a tensor.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op};

use super::{AXIS, BROADCAST, OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE, change, elements, once_static, per_axis};
use crate::shared::contents::{self, Contents, fill};
use crate::shared::operands::{named_shape, naturals, require_indices, require_size, unknown_sizes};
use crate::shared::{axes, reverse};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["transpose"], transpose);
    dialect.rule(&["tile"], tile);
    dialect.rule(&["expand_onnx"], expand);
    dialect.rule(&["gather"], gather);
}

fn transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, perm] = op.operands.first_chunk()?;
    elements::keep(op, cx, true, input);
    let order = per_axis(cx, once_static(OPERAND_SHAPE, &op.operands), perm, input)?;
    let open = unknown_sizes(order.len());
    let Some(order) = order.iter().map(Dim::value).collect::<Option<Vec<_>>>() else {
        cx.result_shape(RESULT_SHAPE.warning(), 0, open);
        return None;
    };
    let constraint = AXIS.error_if(input.rank().is_some());
    let shape = axes::permute(cx, constraint, &input.shape().unwrap_or(open), &order, perm.span, "the permutation")?;
    cx.result_shape(once_static(RESULT_SHAPE, [input, op.result()?]), 0, &shape);
    // The converter turns ONNX's pads into a table this way.
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |position| {
        let mut source = position.clone();
        order.iter().zip(position).for_each(|(&axis, index)| source[axis as usize] = index);
        contents.at(&source)
    })
}

fn tile(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, list] = op.operands.first_chunk()?;
    elements::keep(op, cx, true, input);
    cx.require_rank(OPERAND_SHAPE.warning(), list, 1)?;
    let multiples = per_axis(cx, OPERAND_SHAPE.warning(), list, input)?;
    if let Some(low) = multiples.iter().find(|multiple| multiple.is_below(0)) {
        return cx.fail(OPERAND_VALUE.warning(), list.span, format!("{list} holds {low}, which is negative"));
    }
    let size = |(axis, multiple): (usize, &Dim)| input.dim(axis).named("input") * multiple.named("multiple");
    cx.result_shape(RESULT_SHAPE.warning(), 0, multiples.iter().enumerate().map(size)).or_fix(change(
        op,
        list,
        "the multiples",
        || reverse::multiples(op, input, &multiples),
    ));
    Some(())
}

fn expand(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, target] = op.operands.first_chunk()?;
    elements::keep(op, cx, false, input);
    let sizes = naturals(cx, OPERAND_VALUE.warning(), target)?;
    let shape = cx.broadcast_shapes(BROADCAST.warning(), &named_shape(input)?, &sizes, target.span)?;
    cx.result_shape(RESULT_SHAPE.warning(), 0, &shape);
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |position| contents.at(&position))
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [params, indices] = op.operands.first_chunk()?;
    elements::keep(op, cx, true, params);
    let mut shape = named_shape(params)?;
    let axis = axes::wrapped_axis(cx, AXIS.warning(), op.int("axis")?, shape.len(), op.attr_span("axis"), "`axis`")?;
    let (picked, stated) = (named_shape(indices)?, op.int("batch_dims")?);
    let batches = usize::try_from(if stated < 0 { stated + picked.len() as i64 } else { stated }).ok();
    let batches = batches.filter(|batches| *batches <= axis.min(picked.len()))?;
    // Batch axes are shared as in TensorFlow Lite. A result may also have the rank of ONE's rule, which knows none.
    (batches == 0 || op.result()?.ty.rank() != Some(shape.len() - 1 + picked.len())).then_some(())?;
    for (batch, size) in shape.iter_mut().enumerate().take(batches) {
        *size = require_size(cx, OPERAND_SHAPE.warning(), indices, batch, size)?;
    }
    shape.remove(axis);
    shape.insert_many(axis, picked.into_iter().skip(batches));
    cx.result_shape(RESULT_SHAPE.warning(), 0, &shape);
    require_indices(cx, OPERAND_VALUE.warning(), params, indices, axis..axis + 1).filter(|_| batches == 0)?;
    contents::pick(cx, &shape, params, indices, axis)
}
