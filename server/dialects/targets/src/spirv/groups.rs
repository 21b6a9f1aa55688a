//! Ops across the invocations of a group.

use ir::Signedness;
use reader::Behaviour;
use rules::{Cx, Op};

use super::types::{is_vector, width};
use crate::shared::definitions::rule_where;

rules::constraints! {
    /// A group op runs in a `Workgroup` or a `Subgroup`, and some only in the latter.
    SCOPE = "spirv/group-scope", Error;
    /// A clustered reduction has a cluster size, which is a constant power of 2.
    CLUSTER = "spirv/cluster-size", Error;
    /// An invocation is named by an integer without a sign, or by a vector of 2 or 3.
    INVOCATION = "spirv/invocation", Error;
}

const OF_SUBGROUPS: [&str; 5] = ["All", "AllEqual", "Any", "BallotBitCount", "QuadSwap"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    rule_where(dialect, |def| def.name.contains("Group") && def.attribute("execution_scope").is_some(), group);
}

fn group(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (scope, kind) = (op.case("execution_scope")?, op.name.strip_prefix("spirv.GroupNonUniform").unwrap_or(""));
    let scopes: &[&str] = if OF_SUBGROUPS.contains(&kind) { &["Subgroup"] } else { &["Workgroup", "Subgroup"] };
    cx.require(SCOPE, scopes.contains(&scope), op.attr_span("execution_scope"), || {
        format!("the scope is {}, not {scope}", scopes.join(" or "))
    })?;
    if let Some(id) = op.operand("localid").filter(|id| is_vector(&id.ty)) {
        cx.require(INVOCATION, (2..=3).contains(&width(&id.ty)), id.at(), || {
            format!("an id has 2 or 3 components, but is {}", id.ty)
        })?;
    }
    if let Some(id) = op.operands.last().filter(|_| kind.starts_with("Shuffle")) {
        cx.require(INVOCATION, id.ty.signedness() != Some(Signedness::Signed), id.at(), || {
            format!("{id} cannot be signed")
        })?;
    }
    op.def()?.operand_slot("cluster_size")?;
    cluster(op, cx)
}

fn cluster(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Some(size) = op.operand("cluster_size") else {
        return cx.require(
            CLUSTER,
            op.case("group_operation")? != "ClusteredReduce",
            op.attr_span("group_operation"),
            || "a clustered reduction needs `cluster_size(...)`".to_owned(),
        );
    };
    cx.require(CLUSTER, size.producer()? == "spirv.Constant", size.span, || {
        format!("{size} must be a spirv.Constant")
    })?;
    let value = size.constant()?.as_int()?;
    cx.require(CLUSTER, (value as u32).is_power_of_two(), size.span, || {
        format!("the cluster size is a power of 2, not {value}")
    })
}
