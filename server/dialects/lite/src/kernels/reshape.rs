//! Ops that keep the elements in their order, and change only the shape.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::{AXIS, NEW_SHAPE, OPERAND_SHAPE, RESULT_SHAPE};
use super::{Dialect, elements, once_static};
use crate::shared::contents::pass_on;
use crate::shared::operands::unknown_sizes;
use crate::shared::{axes, reshape};

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["reshape"], reshape);
    dialect.refit(&["reshape"], crate::shared::refit::reshape_by_operand);
    dialect.rule(&["squeeze"], squeeze);
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([input, operand], result) = (op.operands.first_chunk()?, op.result()?);
    elements::keep(op, cx, input);
    let counted = once_static(NEW_SHAPE.of(op), [input, result]);
    if let Some(entries) = operand.ints() {
        let target = match Dialect::of(op) {
            Dialect::Circle => reshape::copy_sizes(cx, NEW_SHAPE.circle.warning(), input, operand, &entries)?,
            Dialect::Tfl => entries.into(),
        };
        let fix = reshape::target_fix(op, input, operand, &target);
        let constraint = if target.iter().any(|size| size.is_below(0)) { NEW_SHAPE.of(op) } else { counted };
        let Some(shape) = reshape::resolve(cx, constraint, input.shape().as_deref(), &target, operand.span) else {
            cx.offer(fix);
            return None;
        };
        // Circle's verifier takes 0 and 1 for one size.
        let is_tolerated = |axis: usize, size: &Dim| {
            Dialect::of(op) == Dialect::Circle
                && matches!((size.value(), result.dim(axis).value()), (Some(0), Some(1)) | (Some(1), Some(0)))
        };
        let size = |(axis, size): (usize, Dim)| if is_tolerated(axis, &size) { Dim::UNKNOWN } else { size };
        let shape: Shape = shape.into_iter().enumerate().map(size).collect();
        let is_contradicted =
            result.ty.shape_clashes(&result.ty.with_sizes(Some(shape.iter().map(Dim::value).collect())));
        cx.result_shape(RESULT_SHAPE.of(op), 0, shape).or_fix(fix);
        (!is_contradicted).then_some(())?;
    }
    reshape::same_count(
        cx,
        counted,
        &input.shape()?,
        &result.ty.shape().unwrap_or_else(|| unknown_sizes(1)),
        result.at(),
    )?;
    pass_on(cx, input)
}

fn squeeze(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, listed, at) = (op.operands.first()?, op.ints("squeeze_dims")?, op.attr_span("squeeze_dims"));
    elements::keep(op, cx, input);
    let whole = input.shape()?;
    let dropped: Vec<_> = if listed.is_empty() {
        whole.iter().all(|size| size.is(1) || size.differs(1)).then_some(())?;
        (0..whole.len()).filter(|axis| whole[*axis].is(1)).collect()
    } else {
        let wrap = |axis| axes::wrapped_axis(cx, AXIS.of(op).warning(), axis, whole.len(), at, "an axis");
        listed.into_iter().map(wrap).collect::<Option<_>>()?
    };
    let shape = axes::squeeze(cx, OPERAND_SHAPE.of(op).warning(), input, &dropped, at)?;
    cx.result_shape(RESULT_SHAPE.of(op).warning(), 0, shape);
    pass_on(cx, input)
}
