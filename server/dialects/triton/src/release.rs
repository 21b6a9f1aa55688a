//! What all of Triton's dialects have in common: the release that we know, and its limits on tensors.

use std::fmt::Display;
use std::sync::Arc;

use ods::{OpDef, Predicate};
use reader::Behaviour;
use rules::{Cx, Op, Value};

const RELEASE: &str = "Triton 3.9";
const MOST_ELEMENTS: i64 = 1 << 20;

rules::constraints! {
    /// The element count of a tensor is a power of two, and at most 1048576.
    TENSOR_SIZE = "tt/tensor-size", Warning;
}

/// The message of a fault that another release may not see.
pub fn in_release(message: impl Display) -> String {
    format!("{message} (in {RELEASE})")
}

/// Whether an op of this name is one of Triton's.
pub fn is_triton(op_name: &str) -> bool {
    op_name.split_once('.').is_some_and(|(dialect, _)| ["tt", "ttg", "ttng", "amdg"].contains(&dialect))
}

pub fn install(dialect: &mut Behaviour) {
    dialect.changes_fast(RELEASE);
    dialect.common_rule(tensor_sizes);
    for name in dialect.ops_where(|_| true) {
        dialect.amend(&[&name], name_pointers);
    }
}

/// A pointer to anything is a `!tt.ptr`, whose name a format may leave out.
fn name_pointers(def: &mut OpDef) {
    for value in def.operands.iter_mut().chain(&mut def.results) {
        if let Predicate::All(parts) = &*value.predicate
            && let [named @ Predicate::Named(_), Predicate::Unknown | Predicate::True] = parts.as_slice()
        {
            value.predicate = Arc::new(named.clone());
        }
    }
}

/// The operands that no op of Triton can have looked at, and the results. `passes_on` says whether a result merely has
/// what an operand has, so that one slip is not reported all along a chain of ops.
pub fn new_values<'o>(op: &'o Op<'_>, passes_on: fn(&Value, &Value) -> bool) -> impl Iterator<Item = &'o Value> {
    let is_unseen = |operand: &&Value| is_triton(op.name) && matches!(operand.producer(), Some("" | "arith.constant"));
    let is_new = move |result: &&Value| !op.operands.iter().any(|operand| passes_on(operand, result));
    op.operands.iter().filter(is_unseen).chain(op.results.iter().filter(is_new))
}

fn tensor_sizes(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    (op.name.starts_with("tt.") && !cx.has_findings()).then_some(())?;
    let values = new_values(op, |operand, result| operand.ty.element_count() == result.ty.element_count());
    for value in values.filter(|value| value.ty.is_tensor()) {
        let count = value.ty.element_count()?;
        let demand = if count > MOST_ELEMENTS { "more than 1048576" } else { "no power of two" };
        cx.require(TENSOR_SIZE, count <= MOST_ELEMENTS && count.count_ones() <= 1, value.at(), || {
            in_release(format!("{value} has {count} elements, which is {demand}"))
        })?;
    }
    Some(())
}
