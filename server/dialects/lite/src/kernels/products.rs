//! Products of matrices.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value, codes};

use super::codes::{BROADCAST, INNER_SIZE, OPERAND_SHAPE, RESULT_SHAPE};
use super::convolution::require_bias;
use super::{Dialect, elements, once_static};
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, sizes};
use crate::shared::reshape::element_count;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["batch_matmul"], batch_matmul);
    dialect.rule(&["fully_connected"], fully_connected);
}

/// The batch sizes, the rows and the columns.
fn matrices(value: &Value, is_adjoint: bool) -> Option<(Shape, Dim, Dim)> {
    let mut batch = named_shape(value)?;
    let (last, before) = (batch.pop()?, batch.pop()?);
    Some(if is_adjoint { (batch, last, before) } else { (batch, before, last) })
}

fn batch_matmul(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [x, y] = op.operands.first_chunk()?;
    let has_bytes = [x, y].iter().all(|value| value.element().int_width() == Some(8));
    if !has_bytes || op.result()?.element().int_width() != Some(32) {
        elements::keep(op, cx, x);
    }
    [x, y].iter().try_for_each(|value| rank_within(cx, OPERAND_SHAPE.of(op), value, 2..=ANY_RANK))?;
    let [adjoint_x, adjoint_y] = Dialect::of(op).adjoint_flags();
    let (left_batch, rows, left) = matrices(x, op.flag(adjoint_x))?;
    let (right_batch, right, columns) = matrices(y, op.flag(adjoint_y))?;
    let is_verified = Dialect::of(op) == Dialect::Tfl;
    let mut shape = cx.broadcast_shapes(BROADCAST.of(op).error_if(is_verified), &left_batch, &right_batch, y.at())?;
    shape.extend([rows.named(format_args!("rows of {x}")), columns.named(format_args!("columns of {y}"))]);
    cx.result_shape(RESULT_SHAPE.of(op).error_if(is_verified), 0, &shape);
    let what = || format!("the columns of {x} and the rows of {y}");
    cx.same_size(INNER_SIZE.of(op).warning(), &left.plain(), &right.plain(), y.at(), what).map(drop)
}

fn fully_connected(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, filter, bias] = op.operands.first_chunk()?;
    let counted = codes::COUNT.error_if(Dialect::of(op) == Dialect::Circle);
    cx.require(counted, matches!(op.results.len(), 1 | 2), op.span, || {
        format!("{} has 1 or 2 results, not {}", op.name, op.results.len())
    })?;
    elements::keep_in(op, cx, 0, input);
    let [units, inner] = sizes(cx, OPERAND_SHAPE.of(op), filter)?;
    let (count, result) = (input.element_count(), op.result()?);
    cx.require(once_static(INNER_SIZE.of(op), [input, filter]), !count.modulo(&inner).differs(0), filter.at(), || {
        format!("{input} has {count} elements, which is no multiple of {inner}, the length of a row of {filter}")
    })?;
    let rows = count.named("elements").floor_div(inner.named("row length"));
    let is_counted =
        op.case("weights_format") == Some("DEFAULT") && (&rows * &units).differs(result.ty.element_count());
    let constraint = once_static(RESULT_SHAPE.of(op), [input, filter]);
    let constraint = if is_counted { constraint } else { constraint.warning() };
    let mut shape = if op.flag("keep_num_dims") {
        rank_within(cx, OPERAND_SHAPE.of(op).warning(), input, 1..=ANY_RANK)?;
        let mut shape = named_shape(input)?;
        let what = || format!("with `keep_num_dims`, the last sizes of {input} and {filter}");
        let inner_constraint = INNER_SIZE.of(op).error_if(constraint.severity == rules::Severity::Error);
        cx.same_size(inner_constraint, &shape.pop()?.plain(), &inner, filter.at(), what)?;
        shape
    } else {
        // ONE's converter takes the last axis for a row, whatever the filter has.
        let leading = input.shape().and_then(|shape| Some(element_count(shape.split_last()?.1)));
        let is_meant = |leading: &Dim| {
            Dialect::of(op) == Dialect::Circle && !is_counted && leading.value().is_some() && *leading == result.dim(0)
        };
        Shape::from_iter([leading.filter(|leading| is_meant(leading) && *leading != rows).unwrap_or(rows)])
    };
    shape.push(units.named("rows of the filter"));
    cx.result_shape(constraint, 0, shape);
    require_bias(op, cx, bias, &units)
}
