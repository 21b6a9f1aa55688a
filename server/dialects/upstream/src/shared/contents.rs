//! The contents of small integer tensors, in which models compute their shapes.

use ir::Dim;
use rules::{Cx, Value};
use smallvec::SmallVec;

pub type Position = SmallVec<[usize; 4]>;

pub struct Contents {
    pub sizes: Position,
    pub values: Vec<Dim>,
}

fn small_sizes(shape: &[Dim]) -> Option<(Position, usize)> {
    let sizes: Position = shape.iter().map(|size| size.value()?.try_into().ok()).collect::<Option<_>>()?;
    let count = sizes.iter().try_fold(1usize, |count, size| count.checked_mul(*size))?;
    (count.max(sizes.len()) <= rules::limits::TRACKED_ELEMENTS).then_some((sizes, count))
}

impl Contents {
    /// Elements that are not known are symbols.
    pub fn of(value: &Value) -> Option<Contents> {
        value.element().int_width()?;
        let (sizes, count) = small_sizes(&value.shape()?)?;
        value.ints().filter(|values| values.len() == count).map(|values| Contents { sizes, values })
    }

    /// As [`Contents::of`], where more is known than that the value holds its own elements.
    pub fn known(value: &Value) -> Option<Contents> {
        has_contents(value).then(|| Contents::of(value)).flatten()
    }

    /// The element at a position of a tensor that this one broadcasts to.
    pub fn at(&self, position: &[usize]) -> Option<Dim> {
        let own = position.get(position.len().checked_sub(self.sizes.len())?..)?;
        let offset = self.sizes.iter().zip(own).try_fold(0usize, |offset, (&size, &index)| match size {
            1 => Some(offset),
            _ => offset.checked_mul(size)?.checked_add(index).filter(|_| index < size),
        });
        self.values.get(offset?).cloned()
    }
}

pub fn has_contents(value: &Value) -> bool {
    value.facts.as_ref().is_some_and(|facts| facts.ints.is_some() || facts.constant.is_some())
}

/// Says the contents of a small result of this shape, element by element.
pub fn fill(cx: &mut Cx<'_>, result: usize, shape: &[Dim], element: impl Fn(Position) -> Option<Dim>) -> Option<()> {
    let (sizes, count) = small_sizes(shape)?;
    let position = |mut offset: usize| {
        let mut position = sizes.clone();
        for index in position.iter_mut().rev() {
            (offset, *index) = (offset / *index, offset % *index);
        }
        position
    };
    cx.result_ints(result, (0..count).map(|offset| element(position(offset)).unwrap_or_default()));
    Some(())
}

/// Says that the result holds the elements of a value, in the same order.
pub fn pass_on(cx: &mut Cx<'_>, value: &Value) -> Option<()> {
    cx.result_ints(0, Contents::known(value)?.values);
    Some(())
}

/// Says the contents of `values` joined along an axis.
pub fn join(cx: &mut Cx<'_>, shape: &[Dim], values: &[Value], axis: usize) -> Option<()> {
    values.iter().any(has_contents).then_some(())?;
    let parts: Vec<_> = values.iter().map(Contents::of).collect::<Option<_>>()?;
    fill(cx, 0, shape, |mut position| {
        for part in parts.iter().filter(|part| !part.values.is_empty()) {
            match position[axis].checked_sub(*part.sizes.get(axis)?) {
                Some(rest) => position[axis] = rest,
                None => return part.at(&position),
            }
        }
        None
    })
}

/// Says the contents of a gather along an axis of `data`.
pub fn pick(cx: &mut Cx<'_>, shape: &[Dim], data: &Value, indices: &Value, axis: usize) -> Option<()> {
    let (contents, chosen) = (Contents::known(data)?, Contents::known(indices)?);
    fill(cx, 0, shape, |mut position| {
        let index = chosen.at(&position.drain(axis..axis + chosen.sizes.len()).collect::<Vec<_>>())?.value()?;
        position.insert(axis, if index < 0 { index + contents.sizes[axis] as i64 } else { index }.try_into().ok()?);
        contents.at(&position)
    })
}
