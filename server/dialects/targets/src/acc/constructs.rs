//! The directives that take data clauses, and loops.

use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, counted};

rules::constraints! {
    /// A directive has the clauses that it needs, each of whose operands the op for that clause defines.
    OPERANDS = "acc/clause-operands", Error;
    /// A loop is `seq`, `independent` or `auto`, and says for each upper bound whether it is inclusive.
    LOOP = "acc.loop/clauses", Error;
}

const MAPPED: &[&str] = &["attach", "copyin", "create", "deviceptr", "getdeviceptr", "nocreate", "present"];
const DECLARED: &[&str] =
    &["copyin", "create", "deviceptr", "getdeviceptr", "present", "declare_device_resident", "declare_link"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["parallel", "serial", "kernels"], |op, cx| defined_by(op, cx, "dataClauseOperands", MAPPED));
    dialect.rule(&["data"], |op, cx| directive(op, cx, MAPPED));
    dialect.rule(&["enter_data"], |op, cx| directive(op, cx, &["attach", "copyin", "create"]));
    dialect.rule(&["exit_data"], require_data);
    dialect.rule(&["host_data"], |op, cx| directive(op, cx, &["use_device"]));
    dialect.rule(&["update"], |op, cx| directive(op, cx, &["update_device", "getdeviceptr"]));
    dialect.rule(&["declare", "declare_enter", "declare_exit"], |op, cx| directive(op, cx, DECLARED));
    dialect.rule(&["loop"], counted_loop);
}

fn defined_by(op: &Op<'_>, cx: &mut Cx<'_>, group: &str, definers: &[&str]) -> Option<()> {
    let is_definer = |producer: &str| producer.strip_prefix("acc.").is_some_and(|name| definers.contains(&name));
    let other = op
        .operands_of(group)
        .iter()
        .find(|operand| operand.producer().is_some_and(|producer| !is_definer(producer)))?;
    cx.fail(
        OPERANDS,
        other.span,
        format!("{other} must be the result of {}", definers.iter().map(|name| format!("acc.{name}")).join(", ")),
    )
}

fn require_data(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_excused = op.operand("token").is_some()
        || op.name == "acc.data" && (!op.operands.is_empty() || op.written("defaultAttr").is_some());
    cx.require(OPERANDS, is_excused || op.operand("dataClauseOperands").is_some(), op.span, || {
        format!("{} needs `dataOperands`", op.name)
    })
}

fn directive(op: &Op<'_>, cx: &mut Cx<'_>, definers: &[&str]) -> Option<()> {
    require_data(op, cx)?;
    defined_by(op, cx, "dataClauseOperands", definers)
}

fn counted_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(LOOP, ["seq", "independent", "auto_"].iter().any(|mode| op.written(mode).is_some()), op.span, || {
        "a loop needs one of the attributes `seq`, `independent` and `auto_`".to_owned()
    })?;
    let (flags, loops) = (op.ints("inclusiveUpperbound")?.len(), op.operands_of("upperbound").len());
    cx.require(LOOP, loops == 0 || flags == loops, op.attr_span("inclusiveUpperbound"), || {
        format!("there are {} for {}", counted(flags, "flag"), counted(loops, "upper bound"))
    })
}
