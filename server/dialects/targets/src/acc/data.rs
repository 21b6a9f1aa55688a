//! The ops that stand for data clauses, and their bounds.

use reader::Behaviour;
use rules::{Cx, Op};

use crate::shared::definitions::rule_where;

rules::constraints! {
    /// A data op stands for its own clause, or for one that it is a part of.
    CLAUSE = "acc/data-clause", Error;
    /// A variable has one type on the host and on the device.
    DEVICE_TYPE = "acc/device-variable", Error;
    /// Bounds have an upper bound or an extent.
    BOUNDS = "acc.bounds/extent", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    rule_where(dialect, |def| clauses(&def.name).is_some(), data);
    dialect.rule(&["bounds"], bounds);
}

/// Without their prefix `acc_`.
fn clauses(op: &str) -> Option<&'static [&'static str]> {
    Some(match op {
        "acc.attach" => &["attach"],
        "acc.cache" => &["cache", "cache_readonly"],
        "acc.copyin" => &["copyin", "copyin_readonly", "copy", "reduction"],
        "acc.copyout" => &["copyout", "copyout_zero", "copy", "reduction"],
        "acc.create" => &["create", "create_zero", "copyout", "copyout_zero"],
        "acc.declare_device_resident" => &["declare_device_resident"],
        "acc.declare_link" => &["declare_link"],
        "acc.delete" => &[
            "delete",
            "create",
            "create_zero",
            "copyin",
            "copyin_readonly",
            "present",
            "no_create",
            "declare_device_resident",
            "declare_link",
        ],
        "acc.detach" => &["detach", "attach"],
        "acc.deviceptr" => &["deviceptr"],
        "acc.firstprivate" | "acc.firstprivate_map" => &["firstprivate"],
        "acc.nocreate" => &["no_create"],
        "acc.present" => &["present"],
        "acc.private" => &["private"],
        "acc.reduction" => &["reduction"],
        "acc.update_device" => &["update_device"],
        "acc.update_host" => &["update_host", "update_self"],
        "acc.use_device" => &["use_device"],
        _ => return None,
    })
}

fn data(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_free = op.name == "acc.copyin" && op.flag("implicit");
    if let Some((clause, clauses)) = op.case("dataClause").filter(|_| !is_free).zip(clauses(op.name)) {
        cx.require(CLAUSE, clauses.contains(&clause.trim_start_matches("acc_")), op.attr_span("dataClause"), || {
            format!("{} stands for acc_{}, not for {clause}", op.name, clauses.join(" or acc_"))
        })?;
    }
    // The verifiers of private copies do not compare the two.
    let is_private = ["acc.private", "acc.firstprivate", "acc.firstprivate_map", "acc.reduction"].contains(&op.name);
    let host = op.operand("var").filter(|_| !is_private)?;
    if let Some(device) = op.operand("accVar") {
        return cx.require_type(DEVICE_TYPE, device, &host.ty, &format!("{host} on the host is"));
    }
    cx.result_type(DEVICE_TYPE, 0, &host.ty);
    Some(())
}

fn bounds(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(BOUNDS, op.operand("upperbound").or(op.operand("extent")).is_some(), op.span, || {
        "bounds need an `upperbound` or an `extent`".to_owned()
    })
}
