//! Elementwise ops that broadcast their operands.

use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use crate::stablehlo::lists::List;
use crate::stablehlo::{bounds, elements, results};

rules::constraints! {
    /// The operands have one element type, which gives that of the result.
    ELEMENT = "chlo/broadcast-element", Error;
    /// The operands broadcast, aligned at the right or as `broadcast_dimensions` says, to the shape of the result.
    SHAPE = "chlo/broadcast-shape", Error;
    /// `broadcast_dimensions` names, for each axis of the operand of lower rank, one axis of the other.
    AXES = "chlo/broadcast-dimensions", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    for name in dialect.ops_where(|def| def.name.starts_with("chlo.broadcast_")) {
        dialect.rule(&[&name], broadcast);
    }
}

fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let both @ [lhs, _] = op.operands.last_chunk()?;
    elements::require_one_baseline(cx, ELEMENT, both)?;
    let element = match op.name {
        "chlo.broadcast_compare" => Type::int(1),
        "chlo.broadcast_complex" => elements::complex(lhs.element()),
        _ => lhs.element().clone(),
    };
    // Of the result of a select, the verifier compares only the shape.
    results::baseline(op, cx, ELEMENT.error_if(op.name != "chlo.broadcast_select"), 0, &element);
    let shape = match op.attr("broadcast_dimensions") {
        Some(_) => placed(cx, both, &List::of(op, "broadcast_dimensions")?)?,
        None => {
            // Where a size has no bound, the verifier gives up on operands that clash.
            let is_verified =
                op.operands.iter().all(|value| value.ty.has_static_shape() || bounds::of(&value.ty).is_some());
            cx.broadcast(SHAPE.error_if(is_verified), &op.operands)?
        }
    };
    results::shape(op, cx, SHAPE, 0, shape);
    Some(())
}

/// The verifier gives up where the axes or the sizes do not fit.
fn placed(cx: &mut Cx<'_>, [lhs, rhs]: &[Value; 2], dims: &List) -> Option<Shape> {
    let (larger, smaller) = if lhs.rank()? > rhs.rank()? { (lhs, rhs) } else { (rhs, lhs) };
    // Frontends write an empty list for operands of one rank.
    if dims.count() == 0 && larger.rank() == smaller.rank() {
        return None;
    }
    dims.require_one_per_axis(cx, AXES, smaller)?;
    dims.require_unique(cx, AXES)?;
    let shape: Shape = larger.shape()?.iter().map(|size| size.named(larger)).collect();
    let mut other = Shape::from_elem(Dim::from(1), shape.len());
    for (from, to) in dims.axes(cx, AXES, shape.len())?.into_iter().enumerate() {
        other[to] = smaller.dim(from).named(smaller);
    }
    cx.broadcast_shapes(SHAPE.warning(), &shape, &other, smaller.at())
}
