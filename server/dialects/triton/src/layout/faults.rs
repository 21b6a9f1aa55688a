//! What is wrong with a layout by itself, wherever it stands.

use ir::Attr;
use itertools::Itertools;
use rules::{Constraint, counted};

use super::{Kind, Layout};
use crate::release::in_release;

rules::constraints! {
    /// A layout has its keys, with lists of one length, counts that are powers of two and an order of all its axes.
    PARAMETERS = "ttg/layout-parameters", Warning;
}

pub fn of_attribute(attr: &Attr) -> Option<(Constraint, String)> {
    let layout = Layout::of(attr)?;
    let fault = missing_key(layout).or_else(|| lists(layout)).or_else(|| numbers(layout));
    fault.map(|message| (PARAMETERS, in_release(message)))
}

fn missing_key(layout: Layout<'_>) -> Option<String> {
    let required: &[&str] = match layout.kind {
        Kind::Blocked => &["sizePerThread", "threadsPerWarp", "warpsPerCTA", "order"],
        Kind::Slice => &["dim", "parent"],
        Kind::DotOperand => &["opIdx", "parent"],
        Kind::Linear => &["register", "lane", "warp", "block"],
        Kind::Swizzled => &["order"],
        Kind::TensorMemory => &["blockM", "blockN"],
        _ => &[],
    };
    required.iter().find(|key| layout.attr.field(key).is_none()).map(|key| format!("the layout needs `{key}`"))
}

fn lists(layout: Layout<'_>) -> Option<String> {
    let rank = layout.rank()?;
    for key in ["sizePerThread", "threadsPerWarp", "warpsPerCTA"] {
        let Some(counts) = layout.ints(key) else { continue };
        if counts.len() != rank {
            return Some(format!("`{key}` has {}, but `order` has {rank}", counted(counts.len(), "entry")));
        }
        if let Some(odd) = counts.iter().find(|count| count.count_ones() != 1 && layout.kind == Kind::Blocked) {
            return Some(format!("the entries of `{key}` are powers of two, but one is {odd}"));
        }
    }
    let order = layout.ints("order").filter(|order| !order.iter().copied().sorted().eq(0..rank as i64))?;
    Some(format!("`order` lists each of the axes 0 to {} once, but is {order:?}", rank - 1))
}

fn numbers(layout: Layout<'_>) -> Option<String> {
    match layout.kind {
        Kind::Slice => {
            let (axis, rank) = (layout.int("dim")?, layout.parent()?.rank()?);
            (!(0..rank as i64).contains(&axis) || rank < 2).then(|| {
                format!("a slice drops one of several axes, but `dim` is {axis} and its parent has rank {rank}")
            })
        }
        Kind::DotOperand => dot_operand(layout),
        Kind::MmaShared => {
            let bytes = layout.int("swizzlingByteWidth").filter(|bytes| ![0, 32, 64, 128].contains(bytes))?;
            Some(format!("`swizzlingByteWidth` is 0, 32, 64 or 128, not {bytes}"))
        }
        _ => None,
    }
}

fn dot_operand(layout: Layout<'_>) -> Option<String> {
    let side = layout.int("opIdx")?;
    if !(0..=1).contains(&side) {
        return Some(format!("`opIdx` is 0 for the left operand or 1 for the right, not {side}"));
    }
    let (parent, has_width) = (layout.parent()?, layout.flag("kWidth"));
    let fault = match parent.kind {
        Kind::Blocked if has_width => "the operand of a blocked layout has no `kWidth`",
        Kind::NvidiaMma | Kind::AmdMfma if !has_width => "the operand of a matrix instruction needs a `kWidth`",
        Kind::NvidiaMma if side == 1 && parent.int("versionMajor") == Some(3) => {
            "version 3 of the matrix instruction takes only its left operand from registers"
        }
        _ => return None,
    };
    Some(fault.to_owned())
}
