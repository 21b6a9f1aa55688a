//! Ops that move vectors between registers and a memref or a tensor.

use ir::{AffineExpr, AffineMap, Attr, Container, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, codes, counted};

use super::{Axis, axes_of, vector_of};
use crate::shared::destination::tie_results;
use crate::shared::indices::require_one_per_axis;

rules::constraints! {
    /// An access has one index for each axis of its base.
    INDICES = "vector/indices", Error;
    /// A vector, a padding and a pass-through value hold the elements of the base that they are loaded from or stored in.
    ELEMENT = "vector/element-type", Error;
    /// The elements that a load or a store moves lie next to each other, and so do those that `type_cast` regroups.
    LAYOUT = "vector/layout", Error;
    /// A mask has one `i1` for each element that it governs. `vector.mask` holds one op that takes a mask, and has its
    /// results.
    MASK = "vector/mask", Error;
    /// `permutation_map` gives each axis of the vector another axis of the base, and `in_bounds` has an entry for each.
    TRANSFER = "vector/transfer", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["load", "store", "maskedload", "maskedstore", "expandload", "compressstore"], load_or_store);
    dialect.rule(&["gather", "scatter"], gather_or_scatter);
    dialect.rule(&["constant_mask"], constant_mask);
    dialect.rule(&["type_cast"], type_cast);
    dialect.rule(&["transfer_read"], transfer_read);
    dialect.rule(&["transfer_write"], transfer_write);
}

fn load_or_store(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (base, vector) = (op.operand("base")?, op.operand("valueToStore").or(op.result())?);
    require_one_per_axis(op, cx, INDICES, base, op.operands_of("indices"))?;
    if matches!(op.name, "vector.load" | "vector.store") {
        require_unit_stride(cx, base, vector)?;
    }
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

fn require_unit_stride(cx: &mut Cx<'_>, base: &Value, vector: &Value) -> Option<()> {
    let is_single = vector.ty.element_count() == Some(1) && vector.ty.shaped().is_some_and(|own| own.scalable == 0);
    let stride = match base.ty.shaped().and_then(|shaped| shaped.encoding.as_ref()) {
        Some(Attr::Strided { strides, .. }) if !is_single => strides.last().copied(),
        _ => None,
    };
    cx.require(LAYOUT, stride.is_none_or(|stride| stride == Some(1)), base.at(), || {
        format!("the last axis of {base} must have the stride 1")
    })
}

/// The axes of a memref, and then those of the vectors that it holds.
fn all_sizes(ty: &Type) -> Option<Vec<ir::Size>> {
    Some([ty.sizes()?, ty.element().sizes().unwrap_or_default()].concat())
}

fn type_cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operands.first()?, op.result()?);
    let [from, to] = [source, result].map(|value| value.ty.shaped());
    let is_moved = Attr::same_optional(from?.memory_space.as_ref(), to?.memory_space.as_ref()) == Some(false);
    cx.require(LAYOUT, !is_moved, result.at(), || format!("the result stays in the memory space of {source}"))?;
    let [old, new] = [source, result].map(|value| value.element().element());
    cx.require(ELEMENT, !old.differs(new), result.at(), || format!("{source} holds {old}, not {new}"))?;
    cx.require(LAYOUT, all_sizes(&source.ty)? == all_sizes(&result.ty)?, result.at(), || {
        format!("the axes of the result and of its vectors must be those of {}", source.ty)
    })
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

/// Without a `permutation_map`, the vector has the last axes of the base.
fn transfer_map(op: &Op<'_>, rank: usize, moved: usize) -> Option<AffineMap> {
    match op.attr("permutation_map") {
        Some(map) => map.as_map().cloned(),
        None => Some(AffineMap {
            dims: rank,
            symbols: 0,
            results: (rank.checked_sub(moved)?..rank).map(AffineExpr::Dim).collect(),
        }),
    }
}

/// The axes of the mask of a transfer: in the order of the base's axes, without those that are broadcast.
pub(super) fn transfer_mask(op: &Op<'_>, base: &Value, vector: &Value) -> Option<Vec<Axis>> {
    let axes = axes_of(&vector.ty).filter(|_| base.element().shaped().is_none())?;
    let map = transfer_map(op, base.ty.rank()?, axes.len())?;
    let governed = map.results.iter().zip(axes).filter_map(|(index, axis)| Some((index.as_dim()?, axis)));
    Some(governed.sorted_by_key(|(place, _)| *place).map(|(_, axis)| axis).collect_vec())
        .filter(|axes| !axes.is_empty())
}

/// A vector of the base is a whole number of its elements, as far as their last axes go.
fn require_whole_elements(cx: &mut Cx<'_>, base: &Value, vector: &Value) -> Option<()> {
    let bits = |ty: &Type| {
        let last = ty.sizes().and_then(<[_]>::last).map_or(Some(1), |size| *size)?;
        last.checked_mul(ty.element().bit_width()?.into())
    };
    let (Some(part), Some(whole)) = (bits(base.element()), bits(&vector.ty)) else { return Some(()) };
    cx.require(TRANSFER, whole.checked_rem(part).is_none_or(|rest| rest == 0), vector.at(), || {
        format!("the {whole} bits of the vector's last axis are no multiple of the {part} bits that {base} holds")
    })
}

fn transfer(op: &Op<'_>, cx: &mut Cx<'_>, base: &Value, vector: &Value) -> Option<()> {
    require_one_per_axis(op, cx, INDICES, base, op.operands_of("indices"))?;
    let (rank, axes, at) = (base.ty.rank()?, axes_of(&vector.ty)?, op.attr_span("permutation_map"));
    require_whole_elements(cx, base, vector)?;
    let moved = axes.len().checked_sub(base.element().rank().unwrap_or(0));
    let moved = moved.or_else(|| {
        cx.fail(TRANSFER, vector.at(), format!("the elements of {base} have more axes than {}", vector.ty))
    })?;
    let Some(map) = transfer_map(op, rank, moved) else {
        let is_needed = rank > 0 && op.attr("permutation_map").is_none();
        return cx.require(TRANSFER, !is_needed, vector.at(), || {
            format!("{} has more axes than {base}, so it needs a `permutation_map`", vector.ty)
        });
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
    let mask = op.operand("mask")?;
    cx.require(MASK, base.element().shaped().is_none(), mask.span, || {
        format!("{base} holds vectors, which take no mask")
    })?;
    let ty = vector_of(&transfer_mask(op, base, vector)?, &Type::int(1));
    cx.require_type(MASK, mask, &ty, "the transfer takes a mask of")
}

fn require_base(cx: &mut Cx<'_>, base: &Value) -> Option<()> {
    (!base.ty.is_unknown() && !base.ty.is_foreign()).then_some(())?;
    let is_fit = base.ty.rank().is_some() && base.ty.container() != Some(Container::Vector);
    cx.require(codes::TYPE_CONSTRAINT, is_fit, base.at(), || {
        format!("{base} must be a ranked memref or tensor, but is {}", base.ty)
    })
}

fn transfer_read(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let base = op.operands.first()?;
    require_base(cx, base)?;
    cx.require_type(ELEMENT, op.operand("padding")?, &base.ty.shaped()?.element, "the base holds")?;
    transfer(op, cx, base, op.result()?)
}

fn transfer_write(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [vector, base, ..] = op.operands.as_slice() else { return None };
    require_base(cx, base)?;
    transfer(op, cx, base, vector);
    tie_results(op, cx, TRANSFER, std::slice::from_ref(base), |_, base| base.shape())
}
