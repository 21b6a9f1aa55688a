use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Cx, Op};

use super::attributes::{Axes, axis, distinct_axes};
use super::operands::{keeps_element, optional_result, require_scalar};
use super::{AXIS, OPERAND_SHAPE, OPERAND_VALUE, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::axes;
use crate::shared::contents::Contents;
use crate::shared::operands::{named_shape, rank_within, unknown_sizes};

pub fn install(dialect: &mut Behaviour) {
    let reductions = dialect.ops_where(|def| def.name.starts_with("onnx.Reduce"));
    dialect.rule(&reductions.iter().map(AsRef::as_ref).collect::<Vec<_>>(), reduce);
    dialect.rule(&["ArgMax", "ArgMin"], extreme_index);
    dialect.rule(&["TopK"], top_k);
}

fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("data")?;
    let keeps_axes = op.flag("keepdims");
    keeps_element(op, cx, [input]);
    let shape = match Axes::of(op) {
        Axes::Known(list, at) if !list.is_empty() => {
            let shape = input.shape()?;
            axes::reduce(&shape, &distinct_axes(cx, &list, shape.len(), at)?, keeps_axes)
        }
        Axes::AtRunTime(_) if keeps_axes => input.shape()?.iter().map(|size| size.is(1).then_some(1).into()).collect(),
        Axes::AtRunTime(count) => unknown_sizes(input.rank()?.checked_sub(count?)?),
        _ if op.flag("noop_with_empty_axes") => named_shape(input)?,
        _ if keeps_axes => std::iter::repeat_n(Dim::from(1).named("reduced"), input.rank()?).collect(),
        _ => Shape::new(),
    };
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    // Models count the elements of a shape this way.
    let values =
        Contents::known(input).filter(|_| input.element().is_int(64) && shape.iter().all(|size| size.is(1)))?.values;
    match op.name {
        "onnx.ReduceProd" | "onnx.ReduceProdV13" => cx.result_ints(0, [values.iter().product::<Dim>()]),
        "onnx.ReduceSum" | "onnx.ReduceSumV11" => cx.result_ints(0, [values.iter().sum::<Dim>()]),
        _ => {}
    }
    Some(())
}

fn extreme_index(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_element(RESULT_ELEMENT, 0, &Type::int(64));
    let shape = op.operand("data")?.shape()?;
    let axis = axis(op, cx, AXIS, shape.len())?;
    cx.result_shape(RESULT_SHAPE, 0, axes::reduce(&shape, &[axis], op.flag("keepdims")));
    Some(())
}

fn top_k(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, k] = op.operands.as_slice() else { return None };
    rank_within(cx, OPERAND_SHAPE, k, 0..=1)?;
    keeps_element(op, cx, [input]);
    let mut shape = named_shape(input)?;
    let axis = axis(op, cx, AXIS, shape.len())?;
    require_scalar(cx, OPERAND_SHAPE.warning(), Some(k))?;
    let count = k.int();
    cx.require(OPERAND_VALUE.warning(), !count.is_below(0) && !count.exceeds(&shape[axis]), k.span, || {
        format!("K is {count}, but axis {axis} of {input} has {} elements", shape[axis])
    })?;
    shape[axis] = count.named("K");
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    optional_result(op, cx, 1, Some(&shape), Some(&Type::int(64)));
    Some(())
}
