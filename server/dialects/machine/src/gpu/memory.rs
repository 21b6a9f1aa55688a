//! Allocations and copies.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op, counted};
use upstream_dialects::shared::indices::fill_dynamic_sizes;

use crate::shared::memrefs::{WORKGROUP, memory_space};

rules::constraints! {
    /// An allocation has a size for each `?`, and a symbol for each that its layout has.
    SIZES = "gpu.alloc/sizes", Error;
    /// The two sides of a copy have one shape and one element type.
    COPY = "gpu.memcpy/types", Error;
    /// Dynamic shared memory is of the size `?`, in `#gpu.address_space<workgroup>`.
    SHARED = "gpu.dynamic_shared_memory/type", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["alloc"], allocate);
    dialect.rule(&["memcpy"], |op, cx| {
        let sides = [op.operand("dst")?, op.operand("src")?];
        cx.same_element(COPY, sides)?;
        cx.same_shape(COPY, sides).map(drop)
    });
    dialect.rule(&["dynamic_shared_memory"], dynamic_shared_memory);
}

fn allocate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    fill_dynamic_sizes(op, cx, SIZES, op.operands_of("dynamicSizes"))?;
    let needed = match &op.result()?.ty.shaped()?.encoding {
        None => 0,
        Some(Attr::AffineMap(map)) => map.symbols,
        Some(Attr::Strided { strides, offset }) => strides.iter().chain([offset]).filter(|own| own.is_none()).count(),
        Some(_) => return None,
    };
    let given = op.operands_of("symbolOperands").len();
    require!(cx, SIZES, needed == given, op.span, "the layout takes {}, not {given}", counted(needed, "symbol"))
}

fn dynamic_shared_memory(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    let is_numbered = memory_space(&result.ty).is_some_and(|space| space.as_int().is_some());
    require!(cx, SHARED, !is_numbered, result.at(), "the memory space must be #gpu.address_space<workgroup>")?;
    WORKGROUP.require(cx, SHARED, result)?;
    require!(cx, SHARED, !result.ty.has_static_shape(), result.at(), "the size of dynamic shared memory is `?`")
}
