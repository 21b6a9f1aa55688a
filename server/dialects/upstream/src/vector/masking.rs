//! `vector.mask` tells the op in its region what it offers, and that op checks whether it fits.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::memory::{MASK, transfer_mask};
use super::{Axis, axes_of, vector_of};

const MASKABLE: [&str; 7] =
    ["contract", "gather", "multi_reduction", "outerproduct", "reduction", "transfer_read", "transfer_write"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.on_region(&["mask"], note_types);
    dialect.rule(&["mask"], region);
    dialect.common_rule(masked_op);
}

/// As a function type: from the mask and any pass-through value to the results.
fn note_types(op: &Op<'_>, _: usize, _: &mut [Value]) -> Option<Attr> {
    let types = |values: &[Value]| values.iter().map(|value| value.ty.clone()).collect();
    Some(Attr::Type(Type::function(types(&op.operands), types(&op.results))))
}

/// The region holds one op, whose results it passes on with or without a written terminator.
fn region(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some((passed, result)) = op.operand("passthru").zip(op.result()) {
        cx.require_type(MASK, passed, &result.ty, "the result is")?;
    }
    let exit = op.region(0)?.exit()?;
    if exit.name != "vector.yield" {
        let is_plain = ["arith.", "math.", "memref.", "tensor."].iter().any(|dialect| exit.name.starts_with(dialect));
        return cx.require(MASK, !is_plain, exit.span, || format!("{} cannot be masked", exit.name));
    }
    let yielded = exit.operands.as_deref()?;
    cx.require_passes(MASK.error_if(yielded.len() != op.results.len()), yielded, exit.span, &op.results, op.name)
}

fn masked_op(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let note = Some(cx.parent()).filter(|parent| parent.name == "vector.mask")?.note.clone()?;
    let (name, (inputs, results)) = (op.name.strip_prefix("vector.")?, note.as_type()?.signature()?);
    (name != "yield" && !cx.has_findings()).then_some(())?;
    cx.require(MASK, MASKABLE.contains(&name), op.span, || format!("{} cannot be masked", op.name))?;
    cx.require(MASK, inputs.len() < 2 || name == "transfer_read", op.span, || {
        format!("{} takes no pass-through value from its mask", op.name)
    })?;
    cx.require(MASK, op.results.len() == results.len(), op.span, || {
        format!("this has {}, but its vector.mask has {}", counted(op.results.len(), "result"), results.len())
    })?;
    if let Some((own, outer)) = op.results.iter().zip(results).find(|(own, outer)| own.ty.differs(outer)) {
        return cx.fail(MASK, op.span, format!("this gives {}, but its vector.mask gives {outer}", own.ty));
    }
    let (given, wanted) = (inputs.first()?, vector_of(&masked_axes(op, name)?, &Type::int(1)));
    cx.require(MASK, !given.differs(&wanted), op.span, || format!("{} takes a mask of {wanted}, not {given}", op.name))
}

fn masked_axes(op: &Op<'_>, name: &str) -> Option<Vec<Axis>> {
    match name {
        "reduction" | "multi_reduction" => axes_of(&op.operands.first()?.ty),
        "gather" | "outerproduct" => axes_of(&op.result()?.ty),
        "transfer_read" => transfer_mask(op, op.operands.first()?, op.result()?),
        "transfer_write" => transfer_mask(op, op.operands.get(1)?, op.operands.first()?),
        _ => loop_axes(op),
    }
}

/// The loops of a contraction, as its two factors have them.
fn loop_axes(op: &Op<'_>) -> Option<Vec<Axis>> {
    let mut loops = vec![None; op.attr("iterator_types")?.as_array()?.len()];
    for (factor, map) in op.operands.iter().zip(op.attr("indexing_maps")?.as_array()?).take(2) {
        for (index, axis) in map.as_map()?.results.iter().zip(axes_of(&factor.ty)?) {
            *loops.get_mut(index.as_dim()?)? = Some(axis);
        }
    }
    loops.into_iter().collect()
}
