//! Upper bounds of dynamic sizes: `tensor<?x4xf32, #stablehlo.bounds<8, ?>>`.

use ir::{Attr, Dim, Shape, Sizes, Type};
use reader::{Behaviour, Fields, Read, Reader, Stop};
use rules::{Constraint, Cx, Value};

/// The bound of each axis, as written.
pub fn of(ty: &Type) -> Option<Sizes> {
    let encoding = ty.shaped()?.encoding.as_ref()?;
    encoding.named("stablehlo.bounds").or(encoding.named("stablehlo.type_extensions"))?;
    encoding.field("bounds")?.sizes()
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.attribute_syntax(&["bounds"], |r| list(r, "<", ">"));
    dialect.attribute_syntax(&["type_extensions"], |r| {
        ["<", "bounds", "="].into_iter().all(|token| r.eat(token)).then_some(()).ok_or(Stop::Unknown)?;
        list(r, "[", "]").and_then(|bounds| r.expect(">").map(|()| bounds))
    });
}

fn list(r: &mut Reader<'_>, open: &str, close: &str) -> Read<Fields> {
    let bound = |r: &mut Reader<'_>| if r.eat("?") { Ok(None) } else { r.int().map(Some) };
    let bounds = r.delimited(open, close, bound).map_err(|_| Stop::Unknown)?;
    Ok(Fields { is_per_axis: true, ..[("bounds", Attr::of_sizes(&bounds))].into() })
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
