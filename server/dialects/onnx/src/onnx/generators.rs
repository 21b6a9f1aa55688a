//! Ops that make a tensor from a description of it.

use ir::{Dim, Type};
use reader::Behaviour;
use rules::{Cx, Op};

use super::attributes::{axis, data_type};
use super::operands::{keeps_shape, once_ranked, require_scalar};
use super::{AXIS, ELEMENT_TYPES, OPERAND_SHAPE, OPERAND_VALUE, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::operands::{named_shape, require_shape, sizes};
use crate::shared::range::{self, only_float};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["RandomNormal", "RandomUniform"], random);
    dialect.rule(&["Bernoulli", "RandomNormalLike", "RandomUniformLike"], like_input);
    dialect.rule(&["EyeLike"], eye_like);
    dialect.rule(&["Multinomial"], multinomial);
    dialect.rule(&["Range"], range);
    dialect.rule(&["OneHot"], one_hot);
}

/// The type that `dtype` names, or else that of the input.
fn chosen_element(op: &Op<'_>) -> Option<Type> {
    op.int("dtype").map_or_else(|| Some(op.operands.first()?.element().clone()), data_type)
}

fn random(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_element(RESULT_ELEMENT.error_if(true), 0, &chosen_element(op).unwrap_or_default());
    let size = |size: i64| Some(size).filter(|size| *size >= 0);
    cx.result_shape(RESULT_SHAPE, 0, op.ints("shape")?.into_iter().map(size));
    Some(())
}

fn like_input(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_element(RESULT_ELEMENT.error_if(true), 0, &chosen_element(op).unwrap_or_default());
    keeps_shape(cx, op.operands.first()?)
}

fn eye_like(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    like_input(op, cx);
    let shape = sizes::<2>(cx, OPERAND_SHAPE.warning(), op.operand("input")?)?;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn multinomial(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [batch, _] = sizes(cx, OPERAND_SHAPE.warning(), op.operand("input")?)?;
    cx.result_element(RESULT_ELEMENT, 0, &chosen_element(op).unwrap_or_default());
    cx.result_shape(RESULT_SHAPE, 0, [batch.named("batch"), Dim::from(op.int("sample_size")).named("samples")]);
    Some(())
}

fn range(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for operand in &op.operands {
        require_scalar(cx, once_ranked(op, OPERAND_SHAPE), Some(operand))?;
    }
    cx.same_element(once_ranked(op, ELEMENT_TYPES), &op.operands)?;
    cx.result_element(RESULT_ELEMENT, 0, op.operand("start")?.element());
    range::range(cx, [OPERAND_VALUE.warning(), RESULT_SHAPE], op.operands.as_slice().try_into().ok()?)
}

fn one_hot(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [indices, depth, values] = op.operands.as_slice() else { return None };
    require_shape(cx, OPERAND_SHAPE, Some(values), &[Dim::from(2).named("off and on")])?;
    require_scalar(cx, OPERAND_SHAPE, Some(depth))?;
    cx.result_element(RESULT_ELEMENT, 0, values.element());
    let mut shape = named_shape(indices)?;
    let axis = axis(op, cx, AXIS, shape.len() + 1)?;
    let classes =
        if depth.element().is_float() { only_float(depth).map(|depth| depth as i64).into() } else { depth.int() };
    cx.require(OPERAND_VALUE.warning(), !classes.is_below(0), depth.span, || {
        format!("the depth {classes} is negative")
    })?;
    shape.insert(axis, classes.named("depth"));
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}
