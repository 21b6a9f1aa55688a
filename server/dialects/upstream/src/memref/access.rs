//! Ops that make memrefs, ask about them, and read or write their elements.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, SymbolLookup, counted};

use crate::shared::{axes, flow, indices};

rules::constraints! {
    /// An allocation has one operand for each `?` of its shape, and one symbol for each that its layout has.
    SIZES = "memref/dynamic-sizes", Error;
    /// An access has one index for each axis.
    INDICES = "memref/indices", Error;
    /// `memref.dim` names an axis that the memref has.
    DIM_AXIS = "memref.dim/axis", Warning;
    /// A global is a memref of static shape, and `memref.get_global` names one of the nearest symbol table.
    GLOBAL = "memref/global", Error;
    /// An alignment is a power of 2.
    ALIGNMENT = "memref.assume_alignment/power", Error;
    /// An atomic update is one that the element type has.
    ATOMIC_KIND = "memref.atomic_rmw/kind", Error;
    /// A region passes on values of the op's result types.
    YIELD = "memref/yield", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["alloc", "alloca"], alloc);
    dialect.rule(&["load", "store", "prefetch"], access);
    dialect.rule(&["atomic_rmw"], atomic_rmw);
    dialect.rule(&["dma_start"], dma_start);
    dialect.rule(&["dma_wait"], |op, cx| {
        indices::require_one_per_axis(op, cx, INDICES, op.operands.first()?, op.operands_of("tagIndices"))
    });
    dialect.rule(&["assume_alignment"], assume_alignment);
    dialect.rule(&["generic_atomic_rmw"], generic_atomic_rmw);
    dialect.rule(&["alloca_scope"], |op, cx| {
        flow::branches(op, cx, YIELD, "memref.alloca_scope.return", |_, _| rules::RunCondition::Open)
    });
    dialect.rule(&["dim"], dim);
    dialect.rule(&["rank"], rank);
    dialect.rule(&["global"], global);
    dialect.rule(&["get_global"], get_global);
    dialect.rule(&["distinct_objects"], same_objects);
    dialect.rule(&["extract_strided_metadata"], metadata);
}

fn alloc(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    indices::fill_dynamic_sizes(op, cx, SIZES, op.operands_of("dynamicSizes"))?;
    let (result, given) = (op.result()?, op.operands_of("symbolOperands").len());
    let symbols = match &result.ty.shaped()?.encoding {
        None => 0,
        Some(Attr::AffineMap(map)) => map.symbols,
        Some(Attr::Strided { strides, offset }) => strides.iter().chain([offset]).filter(|size| size.is_none()).count(),
        Some(_) => return None,
    };
    cx.require(SIZES, symbols == given, result.at(), || {
        format!("the layout of {} takes {}, not {given}", result.ty, counted(symbols, "symbol"))
    })
}

fn access(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    indices::require_one_per_axis(op, cx, INDICES, op.operand("memref")?, op.operands_of("indices"))
}

fn atomic_rmw(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    access(op, cx)?;
    let (kind, ty) = (op.case("kind").filter(|kind| *kind != "assign")?, &op.operands.first()?.ty);
    let (fits, domain) =
        if kind.ends_with('f') { (ty.int_width().is_none(), "floats") } else { (!ty.is_float(), "integers") };
    cx.require(ATOMIC_KIND, fits, op.attr_span("kind"), || format!("`{kind}` works on {domain}, not on {ty}"))
}

/// The source, the target and the tag each lead their indices. The count follows the target, and two strides may end it.
fn dma_start(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    op.operands.iter().all(|operand| !operand.ty.is_unknown()).then_some(())?;
    let groups: Vec<_> = op.operands.chunk_by(|_, next| next.ty.shaped().is_none()).collect();
    let [[source, at_source @ ..], [target, at_target @ .., _], [tag, at_tag @ ..]] = groups.as_slice() else {
        return cx.fail(INDICES, op.span, "memref.dma_start takes a source, a target, a count and a tag");
    };

    if let Some(other) = groups.iter().flat_map(|group| &group[1..]).find(|value| !value.ty.is_index()) {
        return cx.fail(INDICES, other.at(), format!("{other} must be an index, not {}", other.ty));
    }
    let strides = if at_tag.len() == tag.ty.rank()? + 2 { 2 } else { 0 };
    let each = [(source, at_source), (target, at_target), (tag, &at_tag[..at_tag.len() - strides])];
    each.into_iter().try_for_each(|(memref, at)| indices::require_one_per_axis(op, cx, INDICES, memref, at))
}

fn assume_alignment(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let alignment = op.int("alignment")?;
    cx.require(ALIGNMENT, alignment.count_ones() == 1, op.attr_span("alignment"), || {
        format!("an alignment is a power of 2, not {alignment}")
    })?;
    same_objects(op, cx)
}

fn generic_atomic_rmw(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    cx.require_passes(YIELD, &body.args, body.span, &op.results, op.name)?;
    let (yielded, at) = flow::yielded(op, cx, YIELD, body, "memref.atomic_yield")?;
    cx.require_passes(YIELD, yielded, at, &op.results, op.name)
}

fn dim(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, index) = (op.operand("source")?, op.operand("index")?);
    let axis = axes::axis(cx, DIM_AXIS, index.int().value()?, source.rank()?, index.span, "the axis")?;
    cx.result_ints(0, [source.dim(axis)]);
    Some(())
}

fn rank(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_ints(0, [op.operands.first()?.rank()? as i64]);
    Some(())
}

fn global(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ty = op.type_attr("type").filter(|ty| !ty.is_unknown())?;
    cx.require(
        GLOBAL,
        ty.has_static_shape() && ty.container() == Some(ir::Container::MemRef),
        op.attr_span("type"),
        || format!("a global is a memref of static shape, not {ty}"),
    )?;
    let initial = &op.attr("initial_value")?.as_elements()?.ty;
    cx.require(
        GLOBAL,
        !initial.shape_clashes(ty) && !initial.element().differs(ty.element()),
        op.attr_span("initial_value"),
        || format!("the initial value is {initial}, which does not fill {ty}"),
    )
}

fn get_global(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (Attr::SymbolRef(path), at) = (op.attr("name")?, op.attr_span("name")) else { return None };
    let name = path.first()?;
    match cx.symbol(name) {
        SymbolLookup::Found(info) if info.op != "memref.global" => cx
            .report(GLOBAL, at, format!("@{name} is a {}, not a global", info.op))
            .link(info.span, "defined here")
            .stop(),
        SymbolLookup::Found(info) => {
            cx.result_type(GLOBAL, 0, info.ty.as_ref()?);
            Some(())
        }
        SymbolLookup::Missing => cx.fail(GLOBAL, at, format!("there is no global @{name}")),
        SymbolLookup::Unknown => Some(()),
    }
}

/// Each result is its operand.
fn same_objects(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for (index, operand) in op.operands.iter().enumerate().take(op.results.len()) {
        cx.result_type(rules::codes::MISMATCH, index, &operand.ty);
        operand.shape().map(|shape| cx.result_shape(rules::codes::MISMATCH, index, shape));
    }
    Some(())
}

/// The results are the buffer, the offset, then a size and then a stride for each axis.
fn metadata(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let source = op.operands.first()?;
    let rank = source.ty.rank()?;
    cx.require(INDICES, op.results.len() == 2 + 2 * rank, op.span, || {
        let count = op.results.len();
        format!("rank {rank} gives a buffer, an offset, {rank} sizes and {rank} strides, not {count} results")
    })?;
    let buffer = ir::Shaped { sizes: Some(ir::Sizes::new()), encoding: None, ..source.ty.shaped()?.clone() };
    cx.result_type(rules::codes::MISMATCH, 0, &Type::from(buffer));
    (0..rank).for_each(|axis| cx.result_ints(2 + axis, [source.dim(axis)]));
    Some(())
}
