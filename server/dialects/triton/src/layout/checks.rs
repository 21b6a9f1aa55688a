//! Holds layouts against their tensors, the module and each other, on an op of any dialect.

use ods::Trait;
use rules::{Cx, Op, Value, counted};

use super::{Kind, Layout};
use crate::release::{in_release, is_triton, new_values};
use crate::tensors::{SAME_LAYOUT, same_layouts};

rules::constraints! {
    /// A tensor has a layout for registers, of its own rank.
    RANK = "ttg/layout-rank", Error;
    /// A layout has as many warps, threads in a warp and blocks as the module, the function or the partition around it.
    THREADS = "ttg/layout-threads", Error;
}

pub fn guest_rule(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for value in new_values(op, has_same_root).filter(|value| value.ty.is_tensor()) {
        if let Some(layout) = Layout::of_type(&value.ty) {
            fits_threads(op, cx, value, layout)?;
        }
    }
    let has_same_rank = |a: &Value, b: &Value| {
        a.ty.rank() == b.ty.rank() && a.ty.shaped().map(|own| &own.encoding) == b.ty.shaped().map(|own| &own.encoding)
    };
    for value in new_values(op, has_same_rank).filter(|value| value.ty.is_tensor()) {
        if let Some(layout) = Layout::of_type(&value.ty) {
            fits_tensor(op, cx, value, layout)?;
        }
    }
    let is_verified = op.has_trait(Trait::SameOperandsAndResultType);
    (!is_triton(op.name) && (is_verified || op.has_trait(Trait::Elementwise))).then_some(())?;
    same_layouts(cx, SAME_LAYOUT.error_if(is_verified), op.operands.iter().chain(&op.results))
}

fn has_same_root(a: &Value, b: &Value) -> bool {
    let [a, b] = [a, b].map(|value| Layout::of_type(&value.ty).and_then(Layout::root).map(|root| root.attr));
    a == b
}

/// Every release looks at the blocked layouts of Triton's own ops.
fn is_verified(op: &Op<'_>, layout: Layout<'_>) -> bool {
    layout.kind == Kind::Blocked && (op.name.starts_with("tt.") || op.name.starts_with("ttg."))
}

fn fits_tensor(op: &Op<'_>, cx: &mut Cx<'_>, value: &Value, layout: Layout<'_>) -> Option<()> {
    cx.require(RANK.warning(), layout.kind.is_distributed(), value.at(), || {
        in_release(format!("{layout} is a layout for memory, not for a tensor"))
    })?;
    let Some((rank, own)) = layout.rank().zip(value.ty.rank()) else { return Some(()) };
    cx.require(RANK.error_if(is_verified(op, layout)), rank == own, value.at(), || {
        format!("{value} has rank {own}, but its layout {layout} has rank {rank}")
    })
}

fn fits_threads(op: &Op<'_>, cx: &mut Cx<'_>, value: &Value, layout: Layout<'_>) -> Option<()> {
    // Without a count of warps, the module is not yet one for a GPU, or is only an excerpt.
    let Some(warps) = setting(cx, "ttg.num-warps") else { return Some(()) };
    let by_default = |count: i64| (count, "the module");
    let demands = [
        (layout.warps(), warps, "warp", ""),
        (layout.lanes(), setting(cx, "ttg.threads-per-warp").unwrap_or(by_default(32)), "thread", " in a warp"),
        (layout.blocks(), setting(cx, "ttg.num-ctas").unwrap_or(by_default(1)), "block", " in a cluster"),
    ];
    for (own, (wanted, owner), noun, place) in demands {
        if let Some((own, root)) = own.filter(|own| *own != wanted).zip(layout.root()) {
            let own = counted(usize::try_from(own).ok()?, noun);
            let message = format!("{root} has {own}{place}, but {owner} has {wanted}");
            cx.report(THREADS.error_if(is_verified(op, layout)), value.at(), message).is_repeated = true;
            return None;
        }
    }
    Some(())
}

/// The nearest count with this name, and what has it. An op that we do not know may set its own.
fn setting(cx: &Cx<'_>, name: &str) -> Option<(i64, &'static str)> {
    for parent in cx.ancestors() {
        if parent.is_opaque || parent.name == "ttg.warp_specialize.partitions" {
            return None;
        }
        let partition = parent.note.as_ref().filter(|_| parent.name == "ttg.warp_specialize");
        if let Some(warps) = partition.and_then(|note| note.field(name)) {
            return Some((warps.as_int()?, "the partition"));
        }
        if let Some((_, count)) = parent.attrs.iter().find(|(own, _)| own == name) {
            return Some((count.as_int()?, if parent.is_symbol_table { "the module" } else { "the function" }));
        }
    }
    None
}
