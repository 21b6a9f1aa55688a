//! What the threads of a warp exchange, and their registers.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op};

use super::fragments::require_registers;
use crate::shared::choices::require_case;

rules::constraints! {
    /// The result of a vote, a match, a shuffle or a query has the type that its kind gives.
    RESULT = "nvvm/result", Error;
    /// `fmin`, `fmax`, `abs` and `nan` are for `f32`, and the other reductions for `i32`.
    REDUCTION = "nvvm.redux.sync/kind", Error;
    /// A permutation takes a second value just if its mode reads eight bytes.
    PERMUTATION = "nvvm.prmt/operands", Error;
    /// The number of registers is a multiple of 8, from 24 to 256.
    REGISTER_COUNT = "nvvm.setmaxregister/count", Error;
    /// An event has either a mask or an id from 0 to 15.
    EVENT = "nvvm.pmevent/id", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["vote.sync"], |op, cx| integer_result(cx, if op.case("kind")? == "ballot" { 32 } else { 1 }));
    dialect.rule(&["clusterlaunchcontrol.query.cancel"], |op, cx| {
        integer_result(cx, if op.case("query_type")? == "is_canceled" { 1 } else { 32 })
    });
    dialect.rule(&["match.sync"], |op, cx| match op.case("kind")? {
        "all" => require_registers(op, cx, RESULT, &[Type::int(32), Type::int(1)]),
        _ => integer_result(cx, 32),
    });
    dialect.rule(&["shfl.sync"], shuffle);
    dialect.rule(&["redux.sync"], reduce);
    dialect.rule(&["prmt"], |op, cx| {
        let mode = op.case("mode")?;
        let (reads_both, at) = (["default", "f4e", "b4e"].contains(&mode), op.attr_span("mode"));
        let count = if reads_both { "two values" } else { "one value" };
        require!(cx, PERMUTATION, reads_both == op.operand("hi").is_some(), at, "the mode {mode} takes {count}")
    });
    dialect.rule(&["setmaxregister"], |op, cx| {
        let (count, at) = (op.int("regCount")?, op.attr_span("regCount"));
        let fits = count % 8 == 0 && (24..=256).contains(&count);
        require!(cx, REGISTER_COUNT, fits, at, "the count must be a multiple of 8 from 24 to 256, not {count}")
    });
    dialect.rule(&["pmevent"], |op, cx| {
        let has_one = op.attr("eventId").is_some() != op.attr("maskedEventId").is_some();
        require!(cx, EVENT, has_one, op.span, "an event has either an `id` or a `mask`")?;
        let id = op.int("eventId")?;
        require!(cx, EVENT, (0..16).contains(&id), op.attr_span("eventId"), "the id must be 0 to 15, not {id}")
    });
}

fn integer_result(cx: &mut Cx<'_>, width: u32) -> Option<()> {
    cx.result_type(RESULT, 0, &Type::int(width));
    Some(())
}

fn shuffle(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let value = Some(&op.operand("val")?.ty).filter(|ty| !ty.is_unknown())?;
    if op.flag("return_value_and_is_valid") {
        return require_registers(op, cx, RESULT, &[value.clone(), Type::int(1)]);
    }
    cx.result_type(RESULT, 0, value);
    Some(())
}

fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ty = &op.operand("val")?.ty;
    if ty.is_float() {
        return require_case(op, cx, REDUCTION, "kind", &["fmin", "fmax"], " for f32");
    }
    let for_floats = op.flag("abs") || op.flag("nan") || op.case("kind")?.starts_with('f');
    require!(cx, REDUCTION, !for_floats || ty.is_unknown(), op.attr_span("kind"), "this reduction is for f32, not {ty}")
}
