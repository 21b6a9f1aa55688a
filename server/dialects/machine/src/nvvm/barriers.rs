//! Barriers and fences.

use reader::Behaviour;
use rules::{Cx, Op};

use super::copies::SHARED_CLUSTER;
use crate::llvm::types::address_space;
use crate::shared::choices::require_case;

rules::constraints! {
    /// A barrier that takes a predicate says how to reduce it.
    BARRIER = "nvvm.barrier/operands", Error;
    /// A barrier in memory has the scope `cta` or `cluster`. One in another block's memory gives no state back.
    MEMORY_BARRIER = "nvvm/mbarrier", Error;
    /// A fence has an order, proxies and a memory space that PTX offers.
    FENCE = "nvvm/fence", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["barrier"], barrier);
    let scoped = dialect.ops_where(|def| def.name.starts_with("nvvm.mbarrier.") && def.attribute("scope").is_some());
    dialect.rule(&scoped.iter().map(|name| name.as_str()).collect::<Vec<_>>(), memory_barrier);
    dialect.rule(&["fence.proxy"], proxy_fence);
    dialect.rule(&["fence.proxy.acquire", "fence.proxy.release"], |op, cx| require_proxies(op, cx, "tensormap"));
    dialect.rule(&["fence.sync_restrict"], require_order);
    dialect.rule(&["fence.proxy.sync_restrict"], |op, cx| {
        require_order(op, cx).and_then(|()| require_proxies(op, cx, "async"))
    });
}

fn barrier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let predicate = op.operand("reductionPredicate")?;
    require!(cx, BARRIER, op.attr("reductionOp").is_some(), predicate.span, "a predicate needs a `reductionOp`")
}

fn memory_barrier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_case(op, cx, MEMORY_BARRIER, "scope", &["cta", "cluster"], "")?;
    let address = op.operand("addr")?;
    let is_remote = address_space(&address.ty)? == SHARED_CLUSTER;
    let gives_state = op.result().is_some_and(|state| state.ty.is_int(64));
    require!(
        cx,
        MEMORY_BARRIER,
        !(is_remote && gives_state),
        address.at(),
        "a barrier in the cluster's memory gives no state back"
    )?;
    let predicate = op.operand("predicate")?;
    let is_plain = !is_remote && !gives_state && !op.flag("relaxed") && op.case("scope") == Some("cta");
    require!(
        cx,
        MEMORY_BARRIER,
        is_plain,
        predicate.span,
        "a predicate goes only with the block's own barrier, without a result or `relaxed`"
    )
}

fn proxy_fence(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_case(op, cx, FENCE, "kind", &["alias", "async", "async.global", "async.shared"], "")?;
    let fits = (op.case("kind")? == "async.shared") == op.attr("space").is_some();
    require!(cx, FENCE, fits, op.attr_span("kind"), "`async.shared`, and only that, takes a `space`")
}

fn require_order(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_case(op, cx, FENCE, "order", &["acquire", "release"], "")
}

fn require_proxies(op: &Op<'_>, cx: &mut Cx<'_>, to: &str) -> Option<()> {
    require_case(op, cx, FENCE, "fromProxy", &["generic"], "")?;
    require_case(op, cx, FENCE, "toProxy", &[to], "")
}
