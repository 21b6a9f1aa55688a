//! Ops that add or remove an axis.

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::{AXIS, OPERAND_SHAPE, RESULT_SHAPE};
use crate::kernels::codes::SAME_ELEMENT;
use crate::kernels::elements;
use crate::kernels::elementwise::unary;
use crate::shared::axes;
use crate::shared::contents::{Contents, fill, has_contents, pass_on};
use crate::shared::operands::{named_shape, require_shape, unknown_sizes};

rules::constraints! {
    /// `pack` has `values_count` operands. `unpack` has `num` results, one for each place on its axis.
    COUNT = "tfl.pack/count", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["pack"], pack);
    dialect.rule(&["unpack"], unpack);
    dialect.rule(&["expand_dims"], expand_dims);
    dialect.rule(&["one_hot"], one_hot);
    dialect.rule(&["matrix_diag"], diagonal_matrix);
    dialect.rule(&["matrix_set_diag"], set_diagonal);
}

fn pack(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (stated, count) = (op.int("values_count")?, op.operands.len());
    cx.require(COUNT, stated == count as i64, op.attr_span("values_count"), || {
        format!("`values_count` is {stated}, but the op has {}", counted(count, "operand"))
    })?;
    let first = op.operands.first()?;
    elements::keep(op, cx, first);
    elements::agree(op, cx, SAME_ELEMENT.tfl.warning(), &op.operands);
    // The verifier compares each operand with the first only.
    let is_verified = op.operands.iter().any(|other| first.ty.shape_clashes(&other.ty));
    let mut shape = cx.same_shape(OPERAND_SHAPE.error_if(is_verified), &op.operands)?;
    let constraint = AXIS.error_if(first.rank().is_some());
    let axis = axes::wrapped_axis(cx, constraint, op.int("axis")?, shape.len() + 1, op.attr_span("axis"), "`axis`")?;
    shape.insert(axis, Dim::from(stated).named("values_count"));
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    // Models put shapes together this way.
    op.operands.iter().any(has_contents).then_some(())?;
    fill(cx, 0, &shape, |mut position| Contents::of(op.operands.get(position.remove(axis))?)?.at(&position))
}

fn unpack(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, stated, count) = (op.operands.first()?, op.int("num")?, op.results.len());
    cx.require(COUNT, stated == count as i64, op.attr_span("num"), || {
        format!("`num` is {stated}, but the op has {}", counted(count, "result"))
    })?;
    cx.require(OPERAND_SHAPE.error_if(true), input.ty.element_count() != Some(0), input.at(), || {
        format!("{input} has no elements to unpack")
    })?;
    let mut shape = named_shape(input)?;
    let axis =
        axes::wrapped_axis(cx, AXIS.error_if(true), op.int("axis")?, shape.len(), op.attr_span("axis"), "`axis`")?;
    let what = || format!("`num` and the size of axis {axis} of {input}");
    cx.same_size(COUNT, &stated.into(), &shape.remove(axis).plain(), op.attr_span("num"), what)?;
    let contents = Contents::known(input);
    for index in 0..count {
        cx.result_shape(RESULT_SHAPE.error_if(true), index, &shape);
        if let Some(contents) = &contents {
            fill(cx, index, &shape, |mut position| {
                position.insert(axis, index);
                contents.at(&position)
            });
        }
    }
    Some(())
}

fn expand_dims(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, dim] = op.operands.first_chunk()?;
    elements::keep(op, cx, input);
    cx.require(OPERAND_SHAPE, !dim.element_count().differs(1), dim.at(), || {
        format!("{dim} must hold one axis, not {}", dim.element_count())
    })?;
    let whole = named_shape(input)?;
    let rank = whole.len() + 1;
    let shape = match dim.int().value() {
        Some(axis) => axes::unsqueeze(whole, vec![axes::wrapped_axis(cx, AXIS, axis, rank, dim.span, "the axis")?]),
        None => unknown_sizes(rank),
    };
    cx.result_shape(RESULT_SHAPE, 0, shape);
    pass_on(cx, input)
}

fn one_hot(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [indices, depth, on, off] = op.operands.first_chunk()?;
    elements::agree(op, cx, SAME_ELEMENT.tfl.warning(), [on, off])?;
    elements::keep(op, cx, on);
    let mut shape = named_shape(indices)?;
    let axis = axes::wrapped_axis(cx, AXIS, op.int("axis")?, shape.len() + 1, op.attr_span("axis"), "`axis`")?;
    shape.insert(axis, depth.int().named("depth"));
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn diagonal_matrix(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let diagonal = op.operands.first()?;
    elements::keep(op, cx, diagonal);
    let mut shape = named_shape(diagonal)?;
    shape.push(shape.last()?.clone());
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn set_diagonal(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, diagonal] = op.operands.first_chunk()?;
    unary(op, cx)?;
    let mut shape = named_shape(input)?;
    let (columns, rows) = (shape.pop()?, shape.pop()?);
    shape.push(Dim::min(&rows, columns));
    require_shape(cx, OPERAND_SHAPE, Some(diagonal), &shape)
}
