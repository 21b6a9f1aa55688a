//! Moves between registers and shared memory.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use crate::layout::Layout;
use crate::release::in_release;
use crate::shared::{axes, operands};
use crate::tensors::{SAME_LAYOUT, encoding, give, give_laid_out, same_layouts};
use crate::types::memdesc::{MemDesc, require_mutable};
use crate::types::pointer;

rules::constraints! {
    /// A tensor has the shape and the element type of the one buffer that it is loaded from or stored to.
    CONTENTS = "ttg.local_load/contents", Warning;
    /// An allocation is a whole buffer, and is `mutable` unless it is given its contents.
    ALLOCATION = "ttg.local_alloc/result", Warning;
    /// Indices have the rank of the buffer and pick along one of its axes, and the values have their shape.
    INDICES = "ttg.local_gather/indices", Error;
    /// A mask has an `i1` for each pointer, and `other` a value.
    COPY = "ttg.async_copy_global_to_local/operands", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["local_alloc"], allocate);
    dialect.rule(&["local_load"], load);
    dialect.rule(&["local_store"], store);
    dialect.rule(&["local_gather"], gather);
    dialect.rule(&["local_scatter", "local_atomic_scatter_rmw"], scatter);
    dialect.rule(&["async_copy_global_to_local"], copy);
}

/// Demands that a descriptor be of one buffer, not of several.
fn one_buffer(cx: &mut Cx<'_>, memory: &Value) -> Option<()> {
    let rank = Layout::of_type(&memory.ty).and_then(Layout::rank);
    // Any other rank is a fault of the type.
    let has_several = rank.is_some_and(|rank| memory.rank() == Some(rank + 1));
    cx.require(CONTENTS, !has_several, memory.at(), || {
        in_release(format!("{memory} has one axis more than its layout: take one buffer with ttg.memdesc_index"))
    })
}

fn allocate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    let buffer = MemDesc::of(&result.ty)?;
    cx.require(ALLOCATION, buffer.whole == buffer.sizes, result.at(), || {
        in_release("an allocation is no part of a larger one")
    })?;
    let Some(source) = op.operand("src") else {
        let message = || in_release("an allocation without contents must be `mutable`");
        return cx.require(ALLOCATION, buffer.is_mutable, result.at(), message);
    };
    give(op, cx, CONTENTS, 0, (&operands::named_shape(source)?, source.element()));
    (source.rank() == result.rank()).then(|| one_buffer(cx, result))?
}

fn load(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let memory = op.operand("src")?;
    one_buffer(cx, memory)?;
    give(op, cx, CONTENTS, 0, (&operands::named_shape(memory)?, memory.element()));
    Some(())
}

fn store(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, memory) = (op.operand("src")?, op.operand("dst").filter(|own| own.rank().is_some())?);
    require_mutable(cx, memory)?;
    cx.same_shape(CONTENTS, [memory, source])?;
    cx.same_element(CONTENTS, [memory, source])?;
    one_buffer(cx, memory)
}

fn checked_indices<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>, memory: &Value) -> Option<&'o Value> {
    let (indices, rank) = (op.operand("indices")?, memory.rank()?);
    cx.require_rank(INDICES, indices, rank)?;
    axes::axis(cx, INDICES, op.int("axis")?, rank, op.attr_span("axis"), "`axis`").map(|_| indices)
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let memory = op.operand("src")?;
    let indices = checked_indices(op, cx, memory)?;
    give_laid_out(op, cx, INDICES, 0, (&operands::named_shape(indices)?, memory.element()), encoding(&indices.ty))
}

fn scatter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (memory, values) = (op.operand("dst")?, op.operand("values")?);
    let indices = checked_indices(op, cx, memory)?;
    cx.same_shape(INDICES, [indices, values])?;
    cx.same_element(INDICES, [memory, values])?;
    same_layouts(cx, SAME_LAYOUT, [indices, values])?;
    (op.name != "ttg.local_scatter").then(|| require_mutable(cx, memory))?
}

fn copy(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let pointers = op.operand("src")?;
    require_mutable(cx, op.operand("result")?)?;
    let loaded = pointer::loaded(&pointers.ty)?;
    if let Some(mask) = op.operand("mask") {
        cx.require_type(COPY, mask, &loaded.with_element(Type::int(1)), &format!("a mask for {pointers} is"))?;
    }
    cx.require_type(COPY, op.operand("other")?, &loaded, &format!("{pointers} points to"))
}
