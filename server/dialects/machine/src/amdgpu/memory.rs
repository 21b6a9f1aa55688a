//! Buffers, and transfers to and from the local data share.

use ir::{Attr, Shaped};
use reader::Behaviour;
use rules::{Cx, Op, Value};
use upstream_dialects::memref::layout::Strided;
use upstream_dialects::shared::indices::require_one_per_axis;

use crate::shared::choices::either;
use crate::shared::memrefs::{FAT_RAW_BUFFER, GLOBAL, WORKGROUP, require_unit_stride};
use crate::shared::vectors::{length, total_bits};

rules::constraints! {
    /// A memref is in the memory that the op reaches: global for buffers, and the workgroup's for the local data share.
    MEMORY_SPACE = "amdgpu/memory-space", Error;
    /// An access to a buffer has an index for each axis.
    INDICES = "amdgpu/indices", Error;
    /// A cast to a fat buffer changes only the memory space, and the offset if it resets that.
    CAST = "amdgpu.fat_raw_buffer_cast/result", Error;
    /// A transfer moves contiguous elements of one type, in a size that the hardware has.
    TRANSFER = "amdgpu/transfer", Error;
    /// A descriptor has a size, a stride and a tile size for each axis, and the last stride is 1.
    DESCRIPTOR = "amdgpu/dma-descriptor", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    let accesses = dialect.ops_where(|def| def.name.starts_with("amdgpu.raw_buffer_"));
    dialect.rule(&accesses.iter().map(|name| name.as_str()).collect::<Vec<_>>(), |op, cx| {
        let buffer = op.operand("memref")?;
        GLOBAL.require(cx, MEMORY_SPACE, buffer)?;
        require_one_per_axis(op, cx, INDICES, buffer, op.operands_of("indices"))
    });
    dialect.rule(&["fat_raw_buffer_cast"], cast);
    dialect.rule(&["gather_to_lds"], gather);
    dialect.rule(&["transpose_load"], transpose_load);
    dialect.rule(&["make_dma_base", "make_gather_dma_base"], base);
    dialect.rule(&["make_dma_descriptor"], |op, cx| descriptor(op, cx, 5));
    dialect.rule(&["make_gather_dma_descriptor"], |op, cx| descriptor(op, cx, 2));
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (&op.operand("source")?.ty, op.result()?);
    let space = Attr::dialect("amdgpu.address_space", FAT_RAW_BUFFER.name, Vec::new());
    let mut expected = Shaped { memory_space: Some(space), ..source.shaped()?.clone() };
    if op.flag("resetOffset") && expected.encoding.is_some() {
        let layout = Strided { offset: Some(0), ..Strided::of(source)? };
        let plain = Shaped { encoding: None, ..expected.clone() };
        let is_plain = source.has_static_shape() && Strided::of(&plain.clone().into()).as_ref() == Some(&layout);
        // The compiler drops a layout that it can prove plain, and may prove more than this.
        expected = if is_plain || result.ty.shaped()?.encoding.is_none() && !source.has_static_shape() {
            plain
        } else {
            layout.to_type(expected.sizes.clone()?, &expected).shaped()?.clone()
        };
    }
    FAT_RAW_BUFFER.require(cx, CAST, result)?;
    expected.memory_space.clone_from(&result.ty.shaped()?.memory_space);
    cx.result_type(CAST, 0, &expected.into());
    Some(())
}

fn require_bits(op: &Op<'_>, cx: &mut Cx<'_>, bits: i64, sizes: &[i64], what: &str) -> Option<()> {
    require!(cx, TRANSFER, sizes.contains(&bits), op.span, "{what} must have {} bits, not {bits}", either(sizes))
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, destination) = (op.operand("src")?, op.operand("dst")?);
    if destination.ty.sizes()?.last() != Some(&Some(1)) {
        require_unit_stride(cx, TRANSFER, destination)?;
    }
    cx.same_element(TRANSFER, [source, destination])?;
    require_bits(op, cx, total_bits(op.type_attr("transferType")?)?, &[8, 16, 32, 96, 128], "a transfer")?;
    if FAT_RAW_BUFFER.holds(&source.ty) == Some(false) {
        GLOBAL.require(cx, MEMORY_SPACE, source)?;
    }
    WORKGROUP.require(cx, MEMORY_SPACE, destination)
}

fn transpose_load(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    WORKGROUP.require(cx, MEMORY_SPACE, op.operand("src")?)?;
    let result: &Value = op.result()?;
    let (bits, count) = (result.element().bit_width()?, length(&result.ty)?);
    require_bits(op, cx, bits.into(), &[4, 6, 8, 16], "an element")?;
    let counts: &[i64] = match bits {
        16 => &[4, 8],
        8 => &[8],
        _ => &[16],
    };
    require!(
        cx,
        TRANSFER,
        counts.contains(&count),
        result.at(),
        "this loads {} elements of {bits} bits, not {count}",
        either(counts)
    )
}

fn base(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let local = op.operand("lds")?;
    WORKGROUP.require(cx, MEMORY_SPACE, local)?;
    GLOBAL.require(cx, MEMORY_SPACE, op.operand("global")?)?;
    require_bits(op, cx, local.element().bit_width()?.into(), &[8, 16, 32, 64], "an element")
}

fn descriptor(op: &Op<'_>, cx: &mut Cx<'_>, most_axes: usize) -> Option<()> {
    let (strides, at) = (op.ints("global_static_strides")?, op.attr_span("global_static_strides"));
    require!(cx, DESCRIPTOR, strides.last() == Some(&1), at, "the last stride must be 1")?;
    require!(
        cx,
        DESCRIPTOR,
        strides.len() <= most_axes,
        at,
        "there are at most {most_axes} axes, not {}",
        strides.len()
    )?;
    for name in ["global_static_sizes", "shared_static_sizes"] {
        let count = op.ints(name)?.len();
        require!(
            cx,
            DESCRIPTOR,
            count == strides.len(),
            op.attr_span(name),
            "there are {} strides, but {count} sizes",
            strides.len()
        )?;
    }
    WORKGROUP.require(cx, MEMORY_SPACE, op.operand("atomic_barrier_address")?)
}
