//! What the ops compute of sizes. A shape is known as the list of its extents, whatever type holds it.

use ir::{Dim, Shape};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::{AXIS, EXTENTS, UNSATISFIABLE};
use crate::shared::axes;

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.rule(&["shape_of"], |op, cx| give_shape(op, cx, op.operands.first()?.shape()?.into_vec()));
    dialect.rule(&["const_shape"], |op, cx| give_shape(op, cx, op.ints("shape")?.into_iter().map(Dim::from).collect()));
    dialect.rule(&["from_extents"], |op, cx| give_shape(op, cx, op.operands.iter().map(Value::int).collect()));
    dialect.rule(&["to_extent_tensor", "from_extent_tensor", "concat"], |op, cx| {
        give_shape(op, cx, all_extents(op)?.concat())
    });
    dialect.rule(&["broadcast"], broadcast);
    dialect.rule(&["cstr_broadcastable"], |op, cx| broadcast_all(op, cx).map(drop));
    dialect.rule(&["cstr_eq"], require_equal);

    dialect.rule(&["const_size"], |op, cx| give_size(cx, op.int("value")?.into()));
    dialect.rule(&["index_to_size", "size_to_index"], |op, cx| give_size(cx, op.operands.first()?.int()));
    dialect.rule(&["rank"], |op, cx| give_size(cx, (op.operands.first()?.ints()?.len() as i64).into()));
    dialect.rule(&["num_elements"], |op, cx| give_size(cx, op.operands.first()?.ints()?.iter().product()));
    dialect.rule(&["dim"], |op, cx| pick(op, cx, &op.operands.first()?.shape()?));
    dialect.rule(&["get_extent"], |op, cx| pick(op, cx, &op.operands.first()?.ints()?));
    dialect.rule(&["add"], |op, cx| give_size(cx, op.operands.iter().map(Value::int).sum()));
    dialect.rule(&["mul"], |op, cx| give_size(cx, op.operands.iter().map(Value::int).product()));
    dialect.rule(&["div"], |op, cx| give_size(cx, op.operand("lhs")?.int().floor_div(op.operand("rhs")?.int())));
}

fn give_size(cx: &mut Cx<'_>, size: Dim) -> Option<()> {
    (!size.is_unknown()).then(|| cx.result_ints(0, [size]))
}

fn give_shape(op: &Op<'_>, cx: &mut Cx<'_>, extents: Vec<Dim>) -> Option<()> {
    if op.result()?.ty.is_tensor() {
        let is_verified = matches!(op.name, "shape.shape_of" | "shape.const_shape");
        let claim = cx.result_shape(EXTENTS.error_if(is_verified), 0, [Dim::from(extents.len() as i64).named("rank")]);
        if op.name == "shape.const_shape" {
            claim.exact();
        }
    }
    cx.result_ints(0, extents);
    Some(())
}

fn all_extents(op: &Op<'_>) -> Option<Vec<Vec<Dim>>> {
    op.operands.iter().map(Value::ints).collect()
}

fn pick(op: &Op<'_>, cx: &mut Cx<'_>, extents: &[Dim]) -> Option<()> {
    let index = op.operands.get(1)?;
    // `!shape.size` can hold the error.
    let is_total = !op.result()?.ty.is_index();
    let axis = index.int().value().filter(|axis| !is_total || (0..extents.len() as i64).contains(axis))?;
    let axis = axes::axis(cx, AXIS, axis, extents.len(), index.span, "the axis")?;
    give_size(cx, extents[axis].clone())
}

fn broadcast_all(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    let mut each = all_extents(op)?.into_iter().zip(&op.operands);
    each.try_fold(Shape::new(), |shape, (extents, value)| {
        cx.broadcast_shapes(UNSATISFIABLE, &shape, &extents, value.span)
    })
}

fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let shape = broadcast_all(op, cx)?;
    give_shape(op, cx, shape.into_vec())
}

/// This teaches nothing: the shapes are equal only where the witness is assumed.
fn require_equal(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for ((first, a), (second, b)) in op.operands.iter().zip(all_extents(op)?).tuple_windows() {
        let may_be_equal = a.len() == b.len() && !a.iter().zip(&b).any(|(a, b)| a.differs(b));
        cx.require(UNSATISFIABLE, may_be_equal, second.span, || {
            format!(
                "{first} is [{}] and {second} is [{}], which are never equal",
                a.iter().join(", "),
                b.iter().join(", ")
            )
        })?;
    }
    Some(())
}
