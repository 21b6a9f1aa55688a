//! Copies to and from shared memory.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};
use upstream_dialects::shared::indices::require_one_per_axis;

use crate::shared::memrefs::{WORKGROUP, require_unit_stride};
use crate::shared::vectors::static_sizes;

rules::constraints! {
    /// What a copy fills, and what `ldmatrix` reads, is in shared memory.
    SHARED = "nvgpu/shared-memory", Error;
    /// An asynchronous copy moves 4, 8 or 16 contiguous bytes between memrefs of one element type.
    COPY = "nvgpu.device_async_copy/transfer", Error;
    /// `ldmatrix` gives a row of 32 bits for each tile, and transposes only elements of 16 bits.
    TILES = "nvgpu.ldmatrix/tiles", Error;
    /// A tensor map describes a static tile in shared memory, of at most 256 on each axis. A copy has that tile's
    /// type, and a coordinate for each of at most 5 axes.
    TENSOR_MAP = "nvgpu/tensor-map", Error;
}

const MOST_AXES: usize = 5;

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["device_async_copy"], copy);
    dialect.rule(&["ldmatrix"], load_tiles);
    dialect.rule(&["tma.async.load"], |op, cx| copy_tile(op, cx, op.operand("dst")?));
    dialect.rule(&["tma.async.store"], |op, cx| copy_tile(op, cx, op.operand("src")?));
    dialect.rule(&["tma.create.descriptor"], |op, cx| {
        let count = op.operands_of("boxDimensions").len();
        require!(
            cx,
            TENSOR_MAP,
            count <= MOST_AXES,
            op.span,
            "a tensor map has at most {MOST_AXES} axes, not {count}"
        )?;
        mapped_tile(cx, op.result()?).map(drop)
    });
    dialect.rule(&["warpgroup.generate.descriptor"], |op, cx| {
        let map = op.operand("tensorMap")?;
        mapped_tile(cx, map)?;
        let is_swizzled = map.ty.parameter("swizzle")?.case()? == "swizzle_128b";
        require!(cx, TENSOR_MAP, is_swizzled, map.at(), "a descriptor of a matrix needs `swizzle_128b`")
    });
}

fn copy(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, destination) = (op.operand("src")?, op.operand("dst")?);
    WORKGROUP.require(cx, SHARED, destination)?;
    cx.same_element(COPY, [destination, source])?;
    for (memref, indices) in [(source, "srcIndices"), (destination, "dstIndices")] {
        require_unit_stride(cx, COPY, memref)?;
        require_one_per_axis(op, cx, COPY, memref, op.operands_of(indices))?;
    }
    let (count, at) = (op.int("dstElements")?, op.attr_span("dstElements"));
    let bytes = count.checked_mul(destination.element().bit_width()?.into())? / 8;
    require!(cx, COPY, [4, 8, 16].contains(&bytes), at, "a copy moves 4, 8 or 16 bytes, not {bytes}")?;
    require!(cx, COPY, bytes == 16 || !op.flag("bypassL1"), at, "a copy with `bypassL1` moves 16 bytes, not {bytes}")
}

fn load_tiles(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, result) = (op.operand("srcMemref")?, op.result()?);
    WORKGROUP.require(cx, SHARED, source)?;
    let bits = i64::from(result.element().bit_width().filter(|bits| *bits > 0)?);
    require!(cx, TILES, bits <= 32, result.at(), "an element has at most 32 bits, not {bits}")?;
    let at = op.attr_span("transpose");
    require!(
        cx,
        TILES,
        bits == 16 || !op.flag("transpose"),
        at,
        "only elements of 16 bits are transposed, not of {bits}"
    )?;
    let tiles = op.int("numTiles")?;
    require!(cx, TILES, tiles > 0, op.attr_span("numTiles"), "there is at least one tile")?;
    cx.result_shape(TILES, 0, [tiles, 32 / bits]);
    Some(())
}

/// The memref type that a tensor map describes.
fn mapped_tile<'v>(cx: &mut Cx<'_>, map: &'v Value) -> Option<&'v Type> {
    let (tile, at) = (map.ty.parameter("tensor")?.as_type()?, map.at());
    let is_plain = map.ty.parameter("interleave").and_then(|kind| kind.case()).is_none_or(|kind| kind == "none");
    require!(cx, TENSOR_MAP, is_plain, at, "a tensor map cannot be interleaved")?;
    require!(cx, SHARED, WORKGROUP.holds(tile)?, at, "a tensor map describes a tile in shared memory, unlike {tile}")?;
    let fits = static_sizes(tile).is_some_and(|sizes| sizes.iter().all(|size| (1..=256).contains(size)));
    require!(cx, TENSOR_MAP, fits, at, "each size of a tile is a number from 1 to 256, unlike in {tile}")?;
    Some(tile)
}

fn copy_tile(op: &Op<'_>, cx: &mut Cx<'_>, buffer: &Value) -> Option<()> {
    let tile = mapped_tile(cx, op.operand("tensorMapDescriptor")?)?;
    WORKGROUP.require(cx, SHARED, buffer)?;
    let fits = buffer.ty.sizes()? == tile.sizes()? && !buffer.element().differs(tile.element());
    require!(cx, TENSOR_MAP, fits, buffer.at(), "{buffer} is {}, but the tensor map describes {tile}", buffer.ty)?;
    let (count, rank) = (op.operands_of("coordinates").len(), tile.rank()?);
    require!(cx, TENSOR_MAP, count <= MOST_AXES, op.span, "a copy has at most {MOST_AXES} coordinates, not {count}")?;
    require!(cx, TENSOR_MAP, count == rank, op.span, "{tile} takes {}, not {count}", counted(rank, "coordinate"))
}
