//! Copies of whole blocks, or of rows, through a tensor descriptor.

use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use crate::release::in_release;
use crate::shared::operands;
use crate::types::descriptor;

rules::constraints! {
    /// A descriptor is made of as many strides as sizes.
    STRIDES = "tt.make_tensor_descriptor/strides", Warning;
    /// A tile has the element count and the element type of the descriptor's block.
    BLOCK = "tt.descriptor_load/block", Error;
    /// A gather or a scatter has a descriptor of one row, a list of offsets, and a tile with that row for each offset.
    ROWS = "tt.descriptor_gather/rows", Error;
    /// A gather or a scatter moves at least 8 rows of at least 32 bytes, whose elements have 32 bits at most.
    LIMITS = "tt.descriptor_gather/limits", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["make_tensor_descriptor"], |op, cx| {
        let [sizes, strides] = ["shape", "strides"].map(|name| op.operands_of(name).len());
        cx.require(STRIDES, sizes == strides, op.span, || {
            format!("this has {} and {}", counted(sizes, "size"), counted(strides, "stride"))
        })
    });
    dialect.rule(&["descriptor_load", "descriptor_store", "descriptor_reduce"], whole_block);
    dialect.rule(&["descriptor_gather", "descriptor_scatter"], rows);
}

/// The descriptor, and the tile that is loaded or stored.
fn sides<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<(&'o Value, &'o Value)> {
    let (block, tile) = (op.operand("desc").filter(|own| own.rank().is_some())?, op.operand("src").or(op.result())?);
    cx.require(BLOCK, descriptor::holds(block.element(), tile.element()), tile.at(), || {
        format!("{block} has elements of {}, but {tile} of {}", block.element(), tile.element())
    })?;
    Some((block, tile))
}

fn whole_block(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (block, tile) = sides(op, cx)?;
    if op.result().is_some() && block.rank() == tile.rank() && block.ty.element_count() != tile.ty.element_count() {
        cx.result_shape(BLOCK, 0, block.shape()?);
        return Some(());
    }
    let what = || format!("the element counts of the block of {block} and of {tile}");
    cx.same_size(BLOCK, &block.element_count(), &tile.element_count(), tile.at(), what).map(drop)
}

fn rows(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((block, tile), offsets) = (sides(op, cx)?, op.operand("x_offsets")?);
    let ([count], [_, columns]) = (operands::sizes(cx, ROWS, offsets)?, operands::sizes(cx, ROWS, block)?);
    operands::require_size(cx, ROWS, block, 0, &1.into())?;
    let shape = [count.named("offsets"), columns.named("block")];
    match op.result() {
        Some(_) => drop(cx.result_shape(ROWS, 0, shape)),
        None => operands::require_shape(cx, ROWS, Some(tile), &shape)?,
    }
    let (bits, count, columns) = (i64::from(tile.element().bit_width()?), count.value()?, columns.value()?);
    let fault = match () {
        () if bits > 32 => format!("an element has 32 bits at most, not {bits}"),
        () if count < 8 => format!("at least 8 rows are moved at once, not {count}"),
        () if columns.saturating_mul(bits) < 256 => format!("a row has at least 32 bytes, not {}", columns * bits / 8),
        () => return Some(()),
    };
    cx.fail(LIMITS, tile.at(), in_release(fault))
}
