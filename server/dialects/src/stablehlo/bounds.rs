//! Upper bounds of dynamic sizes: `tensor<?x4xf32, #stablehlo.bounds<8, ?>>`.

use ir::{Dim, Shape, Sizes, Type};
use sema::{Constraint, Cx, Value};

/// The bound of each axis, as written.
pub fn of(ty: &Type) -> Option<Sizes> {
    ty.shaped()?.encoding.as_ref()?.bounds()
}

/// The greatest shape that a type admits.
pub fn greatest(ty: &Type) -> Option<Shape> {
    let bounds = of(ty).unwrap_or_default();
    let size = |(axis, size): (usize, &Option<i64>)| Dim::from(size.or(bounds.get(axis).copied().flatten()));
    Some(ty.sizes()?.iter().enumerate().map(size).collect())
}

/// The first axis on which a shape exceeds the bounds of a type, and the bound there.
pub fn exceeded(shape: &[Dim], ty: &Type) -> Option<(usize, i64)> {
    let bounds = of(ty).filter(|bounds| bounds.len() == shape.len())?;
    bounds.iter().enumerate().find_map(|(axis, bound)| Some((axis, bound.filter(|bound| shape[axis].exceeds(*bound))?)))
}

/// Demands that a shape which `value` must have lie within its bounds.
pub fn require_within(cx: &mut Cx<'_>, constraint: Constraint, shape: &[Dim], value: &Value) -> Option<()> {
    let Some((axis, bound)) = exceeded(shape, &value.ty) else { return Some(()) };
    let message = format!("axis {axis} is {}, but {value} bounds it by {bound}", shape[axis].explained());
    cx.fail(constraint, value.at(), message)
}
