//! Copies between memories, and prefetches.

use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use crate::llvm::types::address_space;
use crate::shared::choices::{either, require_case, require_number};

rules::constraints! {
    /// An asynchronous copy has a size and a cache policy that PTX offers, and a bulk store writes zeros.
    SIZE = "nvvm/copy-size", Error;
    /// A copy of a tensor has 1 to 5 coordinates, and as many of them and of offsets as its mode needs.
    COORDINATES = "nvvm/tensor-coordinates", Error;
    /// The mode, the predicate and the multicast of a bulk copy go with each other and with its destination.
    OPTIONS = "nvvm/copy-options", Error;
    /// A prefetch is either to a cache level or of a tensor map, with the options that go with that.
    PREFETCH = "nvvm.prefetch/options", Error;
    /// A pointer is in an address space that the op can reach.
    ADDRESS_SPACE = "nvvm/address-space", Error;
}

pub const GENERIC: i64 = 0;
pub const GLOBAL: i64 = 1;
pub const SHARED: i64 = 3;
const CONSTANT: i64 = 4;
const LOCAL: i64 = 5;
pub const SHARED_CLUSTER: i64 = 7;

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["cp.async.shared.global"], copy);
    dialect.rule(&["st.bulk"], |op, cx| require_number(op, cx, SIZE, "initVal", &[0], ""));
    dialect.rule(&["cp.async.bulk.shared.cluster.global"], |op, cx| {
        op.operand("multicastMask")?;
        require_space(cx, op.operand("dstMem")?, &[SHARED_CLUSTER], " for a multicast")
    });
    dialect.rule(&["cp.async.bulk.tensor.shared.cluster.global"], load_tensor);
    dialect.rule(&["cp.async.bulk.tensor.global.shared.cta"], store_tensor);
    dialect.rule(&["cp.async.bulk.tensor.prefetch"], require_coordinates);
    dialect.rule(&["cp.async.bulk.tensor.reduce"], |op, cx| {
        require!(cx, OPTIONS, op.case("mode")? != "tile_scatter4", op.attr_span("mode"), "a reduction cannot scatter")?;
        require_coordinates(op, cx)
    });
    dialect.rule(&["prefetch"], prefetch);
    dialect.rule(&["mapa"], |op, cx| {
        let space = if address_space(&op.operand("a")?.ty)? == GENERIC { GENERIC } else { SHARED_CLUSTER };
        require_space(cx, op.result()?, &[space], "")
    });
}

pub fn require_space(cx: &mut Cx<'_>, pointer: &Value, spaces: &[i64], when: &str) -> Option<()> {
    let Some(space) = address_space(&pointer.ty) else { return Some(()) };
    let fits = spaces.contains(&space);
    require!(
        cx,
        ADDRESS_SPACE,
        fits,
        pointer.at(),
        "{pointer} must be in the address space {}{when}, not {space}",
        either(spaces)
    )
}

fn copy(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_case(op, cx, SIZE, "modifier", &["ca", "cg"], "")?;
    match op.case("modifier") {
        Some("cg") => require_number(op, cx, SIZE, "size", &[16], " with `cg`"),
        _ => require_number(op, cx, SIZE, "size", &[4, 8, 16], ""),
    }
}

fn require_coordinates(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (rank, mode) = (op.operands_of("coordinates").len(), op.case("mode")?);
    let (ranks, offsets) = match mode {
        "tile" => (1..=5, 0),
        "im2col" => (3..=5, rank.saturating_sub(2)),
        "im2col_w" | "im2col_w_128" => (3..=5, 2),
        "tile_gather4" | "tile_scatter4" => (5..=5, 0),
        _ => return None,
    };
    let allowed = either(&ranks.clone().collect::<Vec<_>>());
    require!(
        cx,
        COORDINATES,
        ranks.contains(&rank),
        op.span,
        "the mode {mode} takes {allowed} coordinates, not {rank}"
    )?;
    let given = op.def()?.operand_slot("im2colOffsets").map_or(offsets, |_| op.operands_of("im2colOffsets").len());
    require!(
        cx,
        COORDINATES,
        given == offsets,
        op.span,
        "the mode {mode} takes {} here, not {given}",
        counted(offsets, "offset")
    )
}

fn load_tensor(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (is_local, at) = (op.flag("isCTAOnly"), op.attr_span("isCTAOnly"));
    if op.operand("predicate").is_some() {
        require!(cx, OPTIONS, !is_local, at, "`isCTAOnly` takes no predicate")?;
        require_case(op, cx, OPTIONS, "mode", &["tile", "im2col"], " with a predicate")?;
    } else if is_local {
        require_space(cx, op.operand("dstMem")?, &[SHARED], " with `isCTAOnly`")?;
        let is_plain = op.operand("multicastMask").is_none() && op.attr("group").is_none();
        require!(cx, OPTIONS, is_plain, at, "`isCTAOnly` takes no multicast and no group")?;
    } else {
        require_space(cx, op.operand("dstMem")?, &[SHARED_CLUSTER], " without `isCTAOnly`")?;
    }
    require_coordinates(op, cx)
}

fn store_tensor(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(predicate) = op.operand("predicate") {
        require_case(op, cx, OPTIONS, "mode", &["tile"], " with a predicate")?;
        require!(
            cx,
            OPTIONS,
            op.operand("l2CacheHint").is_none(),
            predicate.span,
            "a predicate excludes a cache hint"
        )?;
    }
    require_coordinates(op, cx)
}

fn prefetch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (address, has_level) = (op.operand("addr")?, op.attr("cacheLevel").is_some());
    require!(
        cx,
        PREFETCH,
        has_level != op.flag("tensormap"),
        op.span,
        "a prefetch has either a `level` or `tensormap`"
    )?;
    let evicts = op.attr("evictPriority").is_some();
    if !has_level {
        require!(cx, PREFETCH, !evicts, op.attr_span("evictPriority"), "a tensor map takes no `evict_priority`")?;
        let spaces = if op.flag("in_param_space") { &[GENERIC][..] } else { &[GENERIC, CONSTANT] };
        return require_space(cx, address, spaces, " for this tensor map");
    }
    require_space(cx, address, &[GENERIC, GLOBAL, LOCAL], "")?;
    if op.flag("uniform") {
        require_case(op, cx, PREFETCH, "cacheLevel", &["L1"], " with `uniform`")?;
        require_space(cx, address, &[GENERIC], " with `uniform`")?;
    }
    if evicts {
        require_case(op, cx, PREFETCH, "cacheLevel", &["L2"], " with `evict_priority`")?;
        require_space(cx, address, &[GLOBAL], " with `evict_priority`")?;
        require_case(op, cx, PREFETCH, "evictPriority", &["evict_normal", "evict_last"], "")?;
    }
    cx.fail(PREFETCH, op.operand("predicate")?.span, "only a prefetch of a tensor map takes a predicate")
}
