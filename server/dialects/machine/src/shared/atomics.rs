//! Atomic loads and stores, which `llvm` and `ptr` order alike.

use rules::{Constraint, Cx, Op};

use super::choices::require_case;

pub const LOAD_ORDERINGS: &[&str] = &["unordered", "monotonic", "acquire", "seq_cst"];
pub const STORE_ORDERINGS: &[&str] = &["unordered", "monotonic", "release", "seq_cst"];

pub fn is_atomic(op: &Op<'_>) -> bool {
    op.case("ordering").is_some_and(|ordering| ordering != "not_atomic")
}

pub fn require_ordering(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, orderings: &[&str]) -> Option<()> {
    if !is_atomic(op) {
        let at = op.attr_span("syncscope");
        return require!(
            cx,
            constraint,
            op.written("syncscope").is_none(),
            at,
            "only an atomic access has a `syncscope`"
        );
    }
    require_case(op, cx, constraint, "ordering", orderings, "")?;
    require!(cx, constraint, op.written("alignment").is_some(), op.span, "an atomic access needs an `alignment`")
}
