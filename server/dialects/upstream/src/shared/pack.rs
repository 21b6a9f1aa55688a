//! `pack` and `unpack`, which LLVM 19 has in `tensor` and later releases in `linalg`.

use ir::{Dim, Shape};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::axes;
use super::destination::{fail_on_axis, require_shape, tie_results};
use super::index_list::{Entry, IndexList};

rules::constraints! {
    /// `inner_dims_pos` names different axes of the unpacked value, and `outer_dims_perm` reorders all of them.
    AXES = "linalg.pack/axes", Error;
    /// Each tiled axis has one tile size, which is not 0 and is the size of a last axis of the packed value.
    TILES = "linalg.pack/tiles", Error;
    /// Each outer axis of the packed value counts the tiles that cover an axis of the unpacked one.
    SHAPE = "linalg.pack/shape", Error;
    /// Tiles that do not divide their axis are filled with a `padding_value`, which is of the element type.
    PADDING = "linalg.pack/padding", Error;
    /// Packing moves elements and does not convert them.
    ELEMENT = "linalg.pack/element-type", Warning;
    /// The result has the type of the destination.
    RESULT = "linalg.pack/result", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["pack"], pack);
    dialect.rule(&["unpack"], unpack);
}

struct Tiling<'a> {
    tiles: IndexList<'a>,
    /// The axis of the unpacked value that each tile size is for.
    tiled: Vec<usize>,
    /// The axis of the unpacked value behind each outer axis of the packed one.
    outer: Vec<usize>,
    /// LLVM 19 takes more tiles than are needed, and a tile size that is more static than the type.
    is_old: bool,
}

impl<'a> Tiling<'a> {
    fn of(op: &'a Op<'_>, cx: &mut Cx<'_>, unpacked: &Value, packed: &Value) -> Option<Tiling<'a>> {
        let (tiles, rank) = (IndexList::of(op, cx, TILES, "inner_tiles", "static_inner_tiles")?, unpacked.ty.rank()?);
        let is_mixed = packed.ty.container().is_some_and(|own| Some(own) != unpacked.ty.container());
        cx.require(SHAPE, !is_mixed, packed.at(), || {
            format!("{unpacked} and {packed} must both be tensors, or both memrefs")
        })?;
        if let Some(zero) = tiles.entries.iter().position(|tile| tile.dim().is(0)) {
            return cx.fail(TILES, tiles.at(zero), "a tile size cannot be 0");
        }
        let (positions, at) = (op.ints("inner_dims_pos")?, op.attr_span("inner_dims_pos"));
        let tiled = axes::distinct(cx, AXES, &positions, rank, at, "`inner_dims_pos`")?;
        let (order, at) = (op.ints("outer_dims_perm").unwrap_or_default(), op.attr_span("outer_dims_perm"));
        cx.require(AXES, order.is_empty() || order.len() == rank, at, || {
            format!("`outer_dims_perm` has {}, but {unpacked} has rank {rank}", counted(order.len(), "entry"))
        })?;
        let outer = axes::distinct(cx, AXES, &order, rank, at, "`outer_dims_perm`")?;
        let outer = if outer.is_empty() { (0..rank).collect() } else { outer };
        cx.require(TILES, tiles.entries.len() == tiled.len(), tiles.span, || {
            let (axes, sizes) = (counted(tiled.len(), "axis"), counted(tiles.entries.len(), "tile size"));
            format!("`inner_dims_pos` names {axes}, but this has {sizes}")
        })?;
        let (needed, own) = (rank + tiled.len(), packed.ty.rank()?);
        cx.require(SHAPE, own == needed, packed.at(), || {
            format!("{packed} must have rank {rank} ({unpacked}) + {} (tiled axes) = {needed}, not {own}", tiled.len())
        })?;
        let tiling = Tiling { tiles, tiled, outer, is_old: op.name.starts_with("tensor.") };
        tiling.require_declared_tiles(cx, packed).map(|()| tiling)
    }

    fn require_declared_tiles(&self, cx: &mut Cx<'_>, packed: &Value) -> Option<()> {
        for (tile, axis) in self.tiles.entries.iter().zip(self.outer.len()..) {
            let size = *packed.ty.sizes()?.get(axis)?;
            let fits = if self.is_old { size.is_none() || size == constant(*tile) } else { size == tile.literal() };
            if !fits {
                let (tile, size) = (Dim::from(tile.literal()), Dim::from(size));
                let message = format!("axis {axis} of {packed} is one tile, so it is {tile}, not {size}");
                return fail_on_axis(cx, TILES, packed.at(), axis, message);
            }
        }
        Some(())
    }

    fn tile_of(&self, axis: usize) -> Option<Entry<'a>> {
        self.tiles.entries.get(self.tiled.iter().position(|tiled| *tiled == axis)?).copied()
    }

    /// The shape of the packed value. A verifier takes a tile size that an operand gives for `?`.
    fn packed_shape(&self, cx: &mut Cx<'_>, unpacked: &Value, packed: &Value) -> Option<Shape> {
        let is_declared = cx.sees_declared_types();
        let size = |tile: Entry<'_>| if is_declared { tile.literal().into() } else { tile.dim() }.named("tile");
        let outer = self.outer.iter().enumerate().map(|(position, &axis)| {
            let own = unpacked.dim(axis).named(format_args!("{unpacked} axis {axis}"));
            let needed = self.tile_of(axis).map_or_else(|| own.clone(), |tile| own.ceil_div(size(tile)));
            let given = packed.dim(position);
            if self.is_old && !needed.exceeds(&given) { given } else { needed }
        });
        let expected: Shape = outer.chain(self.tiles.entries.iter().map(|tile| size(*tile))).collect();
        require_shape(cx, SHAPE, packed, &expected)
    }

    fn require_whole_tiles(&self, cx: &mut Cx<'_>, source: &Value, dest: &Value) -> Option<()> {
        for (index, (&axis, tile)) in self.tiled.iter().zip(&self.tiles.entries).enumerate() {
            let (size, tile) = (source.dim(axis), tile.dim());
            let tiles = dest.dim(self.outer.iter().position(|outer| *outer == axis)?);
            let (divisor, what) = if tile.value().is_some() { (tile, "tiles of") } else { (tiles, "as many tiles as") };
            cx.require(
                PADDING,
                divisor.value().is_none() || !size.modulo(&divisor).differs(0),
                self.tiles.at(index),
                || {
                    format!(
                        "axis {axis} of {source} is {size}, which {what} {divisor} do not fill: give a `padding_value`"
                    )
                },
            )?;
        }
        Some(())
    }
}

fn constant(tile: Entry<'_>) -> Option<i64> {
    match tile {
        Entry::Literal(size) => Some(size),
        Entry::Operand(value) => value.constant()?.as_int(),
    }
}

fn finish(op: &Op<'_>, cx: &mut Cx<'_>, source: &Value, shape: Option<Shape>) -> Option<()> {
    let dest = op.operands_of("dest");
    tie_results(op, cx, RESULT, dest, |_, _| shape.clone())?;
    let (dest, element) = (dest.first()?, source.element());
    // A cast of the source would leave the padding behind.
    cx.require(ELEMENT, !dest.element().differs(element), dest.at(), || {
        format!("{source} and {dest} must have one element type, but have {element} and {}", dest.element())
    })
}

fn pack(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, dest) = (op.operand("source")?, op.operand("dest")?);
    let tiling = Tiling::of(op, cx, source, dest)?;
    let shape = tiling.packed_shape(cx, source, dest)?;
    match op.operand("padding_value") {
        Some(padding) => cx.require_type(PADDING, padding, source.element(), "the elements of the source are")?,
        None => tiling.require_whole_tiles(cx, source, dest)?,
    }
    finish(op, cx, source, Some(shape))
}

fn unpack(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (source, dest) = (op.operand("source")?, op.operand("dest")?);
    let tiling = Tiling::of(op, cx, dest, source)?;
    let packed = tiling.packed_shape(cx, dest, source)?;
    let mut shape = dest.shape()?;
    for (position, &axis) in tiling.outer.iter().enumerate().filter(|_| !tiling.is_old).collect_vec() {
        if tiling.tile_of(axis).is_none() {
            shape[axis] = packed[position].best(&shape[axis]);
        }
    }
    finish(op, cx, source, Some(shape))
}
