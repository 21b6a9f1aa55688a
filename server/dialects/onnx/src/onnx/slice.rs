use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Value};

use super::attributes::{Axes, distinct_axes};
use super::operands::{given, keeps_element, named};
use super::{OPERAND_SHAPE, OPERAND_VALUE, RESULT_SHAPE};
use crate::shared::contents::{Contents, fill};
use crate::shared::operands::{declared_sizes, named_shape, require_shape, unknown_sizes};
use crate::shared::slice::clamped_length;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Slice"], slice);
    dialect.refit(&["Slice"], keep_whole_axes);
}

/// An end that was the size of its axis stays so.
pub fn keep_whole_axes(op: &Op<'_>, refit: &mut rules::Refit<'_>) -> Option<()> {
    let [input, starts, ends] = op.operands.first_chunk()?;
    let (starts, mut values, rank) = (starts.const_ints()?, ends.const_ints()?, input.rank()? as i64);
    let axes = match op.operands.get(3).filter(|axes| axes.ty.shaped().is_some()) {
        Some(axes) => axes.const_ints()?,
        None => (0..rank).collect(),
    };
    for (axis, old, new) in refit.resized_axes(input) {
        let place = axes.iter().position(|own| own.rem_euclid(rank) == axis as i64);
        let end = place.filter(|place| starts.get(*place) == Some(&0)).and_then(|place| values.get_mut(place));
        end.into_iter().filter(|end| **end == old).for_each(|end| *end = new);
    }
    refit.set_contents(op, ends, values)
}

/// The slice of one axis.
struct Cut {
    axis: usize,
    start: Dim,
    end: Dim,
    step: Option<i64>,
}

impl Cut {
    fn length(&self, size: &Dim) -> Dim {
        self.step.map_or(Dim::UNKNOWN, |step| clamped_length(&size.plain(), &self.start, &self.end, step))
    }

    /// The index of the first element that is taken.
    fn first(&self, size: i64) -> Option<i64> {
        let start = self.start.value()?;
        let last = if self.step? > 0 { size } else { size - 1 };
        Some(if start < 0 { start + size } else { start }.min(last).max(0))
    }
}

/// The inner `None`: it is not known which axes are cut.
fn cuts(op: &Op<'_>, cx: &mut Cx<'_>, rank: usize) -> Option<Option<Vec<Cut>>> {
    let lists = named(op, &["starts", "ends", "axes", "steps"]);
    let count = lists.clone().fold(Dim::UNKNOWN, |count, list| count.best(&list.dim(0))).named("sliced axes");
    for list in lists {
        require_shape(cx, OPERAND_SHAPE.warning(), Some(list), std::slice::from_ref(&count))?;
    }
    let starts = op.operand("starts")?;
    let axes = match (Axes::of(op), count.value()) {
        (Axes::Known(list, at), _) => distinct_axes(cx, &list, rank, at)?,
        (Axes::Absent, Some(count)) => {
            cx.require(OPERAND_SHAPE.warning(), count <= rank as i64, starts.at(), || {
                format!("{starts} has {count} entries, but the input has rank {rank}")
            })?;
            (0..count as usize).collect()
        }
        _ => return Some(None),
    };
    let entries = |value: &Value| {
        value.ints().filter(|ints| ints.len() == axes.len()).map_or_else(|| unknown_sizes(axes.len()), Shape::from)
    };
    let (starts, ends, steps) = (entries(starts), entries(op.operand("ends")?), given(op, "steps").map(entries));
    if steps.iter().flatten().any(|step| step.is(0)) {
        return cx.fail(OPERAND_VALUE.warning(), op.operand("steps")?.span, "a step is 0");
    }
    let cut = |(index, &axis): (usize, &usize)| Cut {
        axis,
        start: starts[index].clone(),
        end: ends[index].clone(),
        step: steps.as_ref().map_or(Some(1), |steps| steps[index].value()),
    };
    Some(Some(axes.iter().enumerate().map(cut).collect()))
}

fn slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("data")?;
    keeps_element(op, cx, [input]);
    let mut shape = named_shape(input)?;
    let Some(cuts) = cuts(op, cx, shape.len())? else {
        cx.result_shape(RESULT_SHAPE, 0, unknown_sizes(shape.len()));
        return None;
    };
    cuts.iter().for_each(|cut| shape[cut.axis] = cut.length(&shape[cut.axis]));
    cx.result_shape(RESULT_SHAPE, 0, &shape).or_fix(ends_fix(op, input, &cuts, &shape));
    let contents = Contents::known(input)?;
    fill(cx, 0, &shape, |mut position| {
        for cut in &cuts {
            let first = cut.first(*contents.sizes.get(cut.axis)? as i64)?;
            position[cut.axis] = (Dim::from(position[cut.axis] as i64) * cut.step? + first).value()?.try_into().ok()?;
        }
        contents.at(&position)
    })
}

/// The fix that moves the ends so that the result has its declared sizes.
fn ends_fix(op: &Op<'_>, input: &Value, cuts: &[Cut], inferred: &[Dim]) -> Option<Fix> {
    let declared = declared_sizes(op, inferred.len())?;
    let is_right = |axis: usize| !inferred[axis].differs(declared[axis]);
    (0..declared.len()).all(|axis| is_right(axis) || cuts.iter().any(|cut| cut.axis == axis)).then_some(())?;
    let end = |cut: &Cut| {
        if is_right(cut.axis) {
            return cut.end.value();
        }
        let (size, step) = (input.dim(cut.axis).value()?, cut.step.filter(|step| *step > 0)?);
        let end = (Dim::from(declared[cut.axis]? - 1) * step + 1 + cut.first(size)?).value()?;
        (0..=size).contains(&end).then_some(end)
    };
    let ends: Vec<_> = cuts.iter().map(end).collect::<Option<_>>()?;
    Fix::constant(format!("Change the ends to {ends:?}"), op, op.operand("ends")?, ends)
}
