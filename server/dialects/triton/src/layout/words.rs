//! A layout in words, for hover.

use ir::{Attr, Type};
use itertools::Itertools;

use super::spread::Spread;
use super::{Kind, Layout};
use crate::tensors::static_sizes;
use crate::types::memdesc::{self, MemDesc};

/// `ty` has the layout, or is unknown.
pub fn explain(attr: &Attr, ty: &Type) -> Vec<String> {
    let Some(layout) = Layout::of(attr) else { return Vec::new() };
    let lines = match layout.kind.is_distributed() {
        true => [name(layout), tiles(layout, ty), share(layout, ty)],
        false => [name(layout), footprint(ty), part(ty)],
    };
    let blocks = layout.blocks().filter(|blocks| *blocks > 1);
    lines.into_iter().flatten().chain(blocks.map(|blocks| format!("A cluster has {blocks} blocks"))).collect()
}

fn name(layout: Layout<'_>) -> Option<String> {
    Some(match layout.kind {
        Kind::Blocked => format!("Blocked layout, contiguous along axis {}", layout.ints("order")?.first()?),
        Kind::Linear => "Linear layout".to_owned(),
        Kind::Slice => format!("{}, without its axis {}", name(layout.parent()?)?, layout.int("dim")?),
        Kind::DotOperand => {
            let side = if layout.int("opIdx")? == 0 { "left" } else { "right" };
            format!("Layout of the {side} operand of a matrix product")
        }
        Kind::NvidiaMma => format!("Layout of the result of NVIDIA's MMA, version {}", layout.int("versionMajor")?),
        Kind::AmdMfma => "Layout of the result of AMD's MFMA".to_owned(),
        Kind::AmdWmma => "Layout of the result of AMD's WMMA".to_owned(),
        Kind::Swizzled => {
            let (axis, phases) = (*layout.ints("order")?.first()?, layout.int("maxPhase")?);
            let swizzle = format!("swizzled in groups of {} over {phases} phases", layout.int("vec")?);
            format!("Contiguous along axis {axis}, {}", if phases > 1 { &swizzle } else { "not swizzled" })
        }
        Kind::MmaShared => {
            let order = if layout.flag("transposed") { "Column-major" } else { "Row-major" };
            match layout.int("swizzlingByteWidth")? {
                0 => format!("{order} for NVIDIA's MMA, not swizzled"),
                bytes => format!("{order} for NVIDIA's MMA, swizzled over {bytes} bytes"),
            }
        }
        Kind::Padded => {
            let mut gaps = layout.paddings().map(|(interval, padding)| format!("{padding} after each {interval}"));
            format!("Elements padded by {}", gaps.join(" and "))
        }
        Kind::SharedLinear => "Linear layout of shared memory".to_owned(),
        Kind::Partitioned => {
            format!("{} partitions along axis {}", layout.int("numPartitions")?, layout.int("partitionDim")?)
        }
        Kind::TensorMemory => format!("Tensor memory in blocks of {}x{}", layout.int("blockM")?, layout.int("blockN")?),
        Kind::TensorMemoryScales => "Scales in tensor memory".to_owned(),
    })
}

/// The part of a tensor that one block holds.
fn sizes_in_block(layout: Layout<'_>, ty: &Type) -> Option<Vec<i64>> {
    let (sizes, splits) = (static_sizes(ty)?, layout.splits()?);
    (sizes.len() == splits.len()).then(|| sizes.iter().zip(splits).map(|(size, parts)| (size / parts).max(1)).collect())
}

fn tiles(layout: Layout<'_>, ty: &Type) -> Option<String> {
    let spread = if ty.is_unknown() { Spread::of(layout) } else { Spread::over(layout, &sizes_in_block(layout, ty)?) };
    let [thread, warp, block] = spread?.tiles(layout.rank()?).map(|sizes| sizes.iter().join("x"));
    let (lanes, warps) = (layout.lanes()?, layout.warps()?);
    let warps = rules::counted(usize::try_from(warps).ok()?, "warp");
    Some(format!(
        "Of each tile a thread holds {thread}, a warp of {lanes} threads {warp}, and the block of {warps} {block}"
    ))
}

fn share(layout: Layout<'_>, ty: &Type) -> Option<String> {
    let sizes = sizes_in_block(layout, ty)?;
    let (spread, threads) = (Spread::over(layout, &sizes)?, layout.lanes()?.checked_mul(layout.warps()?)?);
    let each = super::product(&sizes)?.checked_div(threads / spread.copies())?;
    let elements = rules::counted(usize::try_from(each).ok()?, "element");
    Some(match spread.copies() {
        1 => format!("{elements} for each thread"),
        copies => format!("{elements} for each thread; {copies} threads hold the same ones"),
    })
}

fn footprint(ty: &Type) -> Option<String> {
    let bytes = memdesc::shared_bytes(ty)?;
    match (static_sizes(ty)?.as_slice(), Layout::of_type(ty)?.rank()?) {
        ([buffers, tile @ ..], rank) if tile.len() == rank && *buffers > 1 => {
            Some(format!("{bytes} bytes of shared memory, in {buffers} buffers"))
        }
        _ => Some(format!("{bytes} bytes of shared memory")),
    }
}

fn part(ty: &Type) -> Option<String> {
    let own = MemDesc::of(ty).filter(|own| own.whole != own.sizes)?;
    Some(format!("Part of an allocation of {}", own.whole.iter().flatten().join("x")))
}
