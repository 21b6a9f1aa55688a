//! Ops that move vectors between registers and a memref or a tensor.

use ir::{AffineExpr, AffineMap, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::{Axis, axes_of, vector_of};
use crate::shared::destination::tie_results;
use crate::shared::indices::require_one_per_axis;

rules::constraints! {
    /// An access has one index for each axis of its base.
    INDICES = "vector/indices", Error;
    /// A vector, a padding and a pass-through value hold the elements of the base that they are loaded from or stored in.
    ELEMENT = "vector/element-type", Error;
    /// A mask has one `i1` for each element that it governs.
    MASK = "vector/mask", Error;
    /// `permutation_map` gives each axis of the vector another axis of the base, and `in_bounds` has an entry for each.
    TRANSFER = "vector/transfer", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["load", "store", "maskedload", "maskedstore", "expandload", "compressstore"], load_or_store);
    dialect.rule(&["gather", "scatter"], gather_or_scatter);
    dialect.rule(&["constant_mask"], constant_mask);
    dialect.rule(&["mask"], masked_region);
    dialect.rule(&["transfer_read"], transfer_read);
    dialect.rule(&["transfer_write"], transfer_write);
}

fn load_or_store(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (base, vector) = (op.operand("base")?, op.operand("valueToStore").or(op.result())?);
    require_one_per_axis(op, cx, INDICES, base, op.operands_of("indices"))?;
    let held = if base.element().shaped().is_some() { &vector.ty } else { vector.element() };
    cx.require(ELEMENT, !held.differs(base.element()), vector.at(), || {
        format!("{base} holds {}, not {held}", base.element())
    })?;
    if let Some(passed) = op.operand("pass_thru") {
        cx.require_type(ELEMENT, passed, &vector.ty, "the result is")?;
    }
    let mask = op.operand("mask")?;
    // The ops that expand and compress are held only to their first axis.
    let compared = if op.name.contains("masked") { usize::MAX } else { 1 };
    let fits = mask.ty.sizes()?.iter().take(compared).eq(vector.ty.sizes()?.iter().take(compared));
    cx.require(MASK, fits, mask.at(), || format!("{mask} is {}, but must have the shape of {}", mask.ty, vector.ty))
}

/// The operands end with the vector of indices, the mask and the vector of values.
fn gather_or_scatter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [base, offsets @ .., indices, mask, values] = op.operands.as_slice() else { return None };
    require_one_per_axis(op, cx, INDICES, base, offsets)?;
    cx.require(ELEMENT, !values.element().differs(base.element()), values.at(), || {
        format!("{base} holds {}, not {}", base.element(), values.element())
    })?;
    cx.same_shape(INDICES, [values, indices])?;
    cx.same_shape(MASK, [values, mask])?;
    // The verifier does not look at the result of a scatter.
    let is_gather = op.name == "vector.gather";
    cx.result_type(ELEMENT.error_if(is_gather), 0, if is_gather { &values.ty } else { &base.ty });
    Some(())
}

fn constant_mask(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (counts, at, mut axes) =
        (op.ints("mask_dim_sizes")?, op.attr_span("mask_dim_sizes"), axes_of(&op.result()?.ty)?);
    axes.extend(axes.is_empty().then_some(Axis { size: 1, is_scalable: false }));
    cx.require(MASK, counts.len() == axes.len(), at, || {
        format!("the mask takes {}, not {}", counted(axes.len(), "size"), counts.len())
    })?;
    for (number, (&count, axis)) in counts.iter().zip(axes).enumerate() {
        let fits = if axis.is_scalable { count == 0 || count == axis.size } else { (0..=axis.size).contains(&count) };
        cx.require(MASK, fits, at, || format!("axis {number} has {axis} elements, so {count} cannot be set"))?;
    }
    cx.require(MASK, counts.iter().map(|count| *count == 0).all_equal(), at, || {
        "a 0 leaves the mask empty, so all sizes must then be 0".to_owned()
    })
}

/// The region holds one op, whose results it passes on with or without a written terminator.
fn masked_region(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let exit = op.region(0)?.exit().filter(|exit| exit.name == "vector.yield")?;
    let yielded = exit.operands.as_deref()?;
    cx.require_passes(MASK.error_if(yielded.len() != op.results.len()), yielded, exit.span, &op.results, op.name)
}

fn transfer(op: &Op<'_>, cx: &mut Cx<'_>, base: &Value, vector: &Value) -> Option<()> {
    require_one_per_axis(op, cx, INDICES, base, op.operands_of("indices"))?;
    let (rank, axes, at) = (base.ty.rank()?, axes_of(&vector.ty)?, op.attr_span("permutation_map"));
    let moved = axes.len().checked_sub(base.element().rank().unwrap_or(0))?;
    let innermost = rank.checked_sub(moved).map(|first| (first..rank).map(AffineExpr::Dim).collect());
    let map = match op.attr("permutation_map") {
        Some(map) => map.as_map()?.clone(),
        None if rank == 0 => return None,
        None => {
            let message = || format!("{} has more axes than {base}, so it needs a `permutation_map`", vector.ty);
            AffineMap {
                dims: rank,
                symbols: 0,
                results: innermost.or_else(|| cx.fail(TRANSFER, vector.at(), message()))?,
            }
        }
    };
    cx.require(TRANSFER, map.dims == rank && map.results.len() == moved, at, || {
        format!("the map must lead from the {} of {base} to the {moved} of the vector", counted(rank, "axis"))
    })?;
    let may_broadcast = op.name == "vector.transfer_read";
    let is_fit = |index: &AffineExpr| index.as_dim().is_some() || may_broadcast && *index == AffineExpr::Constant(0);
    let picked = || map.results.iter().filter_map(AffineExpr::as_dim);
    cx.require(TRANSFER, map.symbols == 0 && map.results.iter().all(is_fit) && picked().all_unique(), at, || {
        format!("the map may only pick axes, each once{}", if may_broadcast { ", or broadcast with a 0" } else { "" })
    })?;
    if let Some(entries) = op.attr("in_bounds").and_then(|flags| flags.as_array()) {
        cx.require(TRANSFER, entries.len() == moved, op.attr_span("in_bounds"), || {
            format!(
                "`in_bounds` has {}, but the transfer has {}",
                counted(entries.len(), "entry"),
                counted(moved, "axis")
            )
        })?;
    }
    // The mask is in the order of the base's axes, without those that are broadcast.
    let mask = op.operand("mask").filter(|_| picked().next().is_some())?;
    let governed = map.results.iter().zip(axes).filter_map(|(index, axis)| Some((index.as_dim()?, axis)));
    let governed = governed.sorted_by_key(|(place, _)| *place).map(|(_, axis)| axis).collect_vec();
    cx.require_type(MASK, mask, &vector_of(&governed, &Type::int(1)), "the transfer takes a mask of")
}

fn transfer_read(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let base = op.operands.first()?;
    cx.require_type(ELEMENT, op.operand("padding")?, &base.ty.shaped()?.element, "the base holds")?;
    transfer(op, cx, base, op.result()?)
}

fn transfer_write(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [vector, base, ..] = op.operands.as_slice() else { return None };
    transfer(op, cx, base, vector);
    tie_results(op, cx, TRANSFER, std::slice::from_ref(base), |_, base| base.shape())
}
