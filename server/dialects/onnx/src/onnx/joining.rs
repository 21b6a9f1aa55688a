//! Concatenations and splits.

use ir::{Dim, Shape};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, counted};

use super::attributes::axis;
use super::operands::{given, keeps_element, once_ranked, optional_result};
use super::{AXIS, OPERAND_SHAPE, RESULT_SHAPE, SPLIT_SIZES};
use crate::shared::axes;
use crate::shared::contents::{Contents, fill, join};
use crate::shared::operands::{named_shape, unknown_sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Concat"], concat);
    dialect.rule(&["Split", "SplitV11", "SplitV13"], split);
}

/// The shape of the operands joined, and the axis along which they are.
pub fn joined_shape(op: &Op<'_>, cx: &mut Cx<'_>, has_verifier: bool) -> Option<(Shape, usize)> {
    let constraint =
        |constraint: Constraint| if has_verifier { once_ranked(op, constraint) } else { constraint.warning() };
    // An empty list may stand among tensors of any rank.
    let is_empty_list = |value: &Value| value.rank() == Some(1) && value.dim(0).is(0);
    let filled: Vec<_>;
    let values = if op.operands.iter().any(is_empty_list) && !op.operands.iter().all(is_empty_list) {
        filled = op.operands.iter().filter(|value| !is_empty_list(value)).cloned().collect();
        &filled
    } else {
        &op.operands
    };
    let axis = axis(op, cx, constraint(AXIS), values.iter().find_map(Value::rank)?)?;
    // The verifier compares each operand with the first alone.
    let is_seen =
        values.iter().any(|value| value.rank() != values[0].rank() || differs_off_axis(value, &values[0], axis));
    let shape_constraint = if is_seen { constraint(OPERAND_SHAPE) } else { OPERAND_SHAPE.warning() };
    Some((axes::concat(cx, shape_constraint, values, axis)?, axis))
}

fn differs_off_axis(a: &Value, b: &Value, axis: usize) -> bool {
    (0..a.rank().unwrap_or(0)).any(|other| other != axis && a.dim(other).differs(b.dim(other)))
}

fn concat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keeps_element(op, cx, &op.operands);
    let (shape, axis) = joined_shape(op, cx, true)?;
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    join(cx, &shape, &op.operands, axis)
}

fn part_sizes(op: &Op<'_>, cx: &mut Cx<'_>, whole: &Dim) -> Option<Vec<Dim>> {
    let count = op.results.len();
    let listed = match given(op, "split") {
        Some(operand) => Some((operand.ints().unwrap_or_else(|| unknown_sizes(count).to_vec()), operand.span)),
        None => op.ints("split").map(|sizes| (sizes.into_iter().map_into().collect(), op.attr_span("split"))),
    };
    if let Some((parts, at)) = listed.filter(|(parts, _)| !parts.is_empty()) {
        cx.require(SPLIT_SIZES, parts.len() == count, at, || {
            format!("the split has {}, but the op has {}", counted(parts.len(), "part"), counted(count, "result"))
        })?;
        axes::require_parts(cx, SPLIT_SIZES, &parts, whole, at)?;
        return Some(parts.iter().map(|part| part.named("split")).collect());
    }
    if let Some(stated) = op.int("num_outputs").filter(|stated| *stated != count as i64) {
        let message = format!("`num_outputs` is {stated}, but the op has {}", counted(count, "result"));
        return cx.fail(SPLIT_SIZES, op.attr_span("num_outputs"), message);
    }
    // Since opset 18 the last part may be smaller.
    let each = whole.ceil_div(Dim::from(count as i64).named("parts"));
    let is_even = op.name != "onnx.Split";
    let last = if is_even { each.clone() } else { whole - each.named("each") * (count as i64 - 1) };
    let divides = if is_even { !whole.modulo(count as i64).differs(0) } else { !last.is_below(0) };
    cx.require(SPLIT_SIZES, divides, op.operand("input")?.at(), || {
        format!("an axis of {whole} elements does not split into {count} equal parts")
    })?;
    Some(std::iter::repeat_n(each, count.checked_sub(1)?).chain([last]).collect())
}

fn split(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    (0..op.results.len()).for_each(|index| optional_result(op, cx, index, None, Some(input.element())));
    let mut shape = named_shape(input)?;
    let axis = axis(op, cx, AXIS.error_if(op.name == "onnx.Split"), shape.len())?;
    let (contents, mut start) = (Contents::known(input), Dim::from(0));
    for (index, size) in part_sizes(op, cx, &shape[axis])?.into_iter().enumerate() {
        shape[axis] = size;
        optional_result(op, cx, index, Some(&shape), None);
        if let Some((contents, offset)) = contents.as_ref().zip(start.value()) {
            fill(cx, index, &shape, |mut position| {
                position[axis] += usize::try_from(offset).ok()?;
                contents.at(&position)
            });
        }
        start = (start + &shape[axis]).plain();
    }
    Some(())
}
