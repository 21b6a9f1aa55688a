//! Branches, and exceptions.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::types::array;

rules::constraints! {
    /// There is a weight for each successor.
    WEIGHTS = "llvm/branch-weights", Error;
    /// Each case has a value of the condition's type, a block, and its share of the operands.
    CASES = "llvm.switch/cases", Error;
    /// A landing pad stands in a function with a personality. It is a cleanup or has clauses, and catches constants.
    LANDING_PAD = "llvm.landingpad/clauses", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["br"], |op, cx| {
        cx.branch(0, &op.operands);
        Some(())
    });
    dialect.rule(&["cond_br"], |op, cx| branch_to_both(op, cx, ["trueDestOperands", "falseDestOperands"]));
    dialect.rule(&["switch"], switch);
    dialect.rule(&["indirectbr"], |op, cx| branch_to_each(op, cx, "succOperands", "indbr_operand_segments", 0));
    dialect.rule(&["landingpad"], landing_pad);
}

pub fn branch_to_both(op: &Op<'_>, cx: &mut Cx<'_>, groups: [&str; 2]) -> Option<()> {
    groups.iter().enumerate().for_each(|(successor, group)| cx.branch(successor, op.operands_of(group)));
    require_weights(op, cx)
}

fn require_weights(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (count, blocks) = (op.ints("branch_weights").map_or(0, |weights| weights.len()), op.successors.len());
    // A call may have one weight: how often it runs.
    let fits = count == 0 || count == blocks || count == 1 && op.name == "llvm.invoke";
    require!(
        cx,
        WEIGHTS,
        fits,
        op.attr_span("branch_weights"),
        "{} take {blocks} weights, not {count}",
        counted(blocks, "successor")
    )
}

fn branch_to_each(op: &Op<'_>, cx: &mut Cx<'_>, group: &str, segments: &str, first: usize) -> Option<()> {
    let mut rest = op.operands_of(group);
    for (index, size) in op.ints(segments)?.into_iter().enumerate() {
        cx.branch(first + index, rest.split_off(..usize::try_from(size).ok()?)?);
    }
    Some(())
}

fn switch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (condition, blocks) = (op.operand("value")?, op.successors.len().saturating_sub(1));
    let values = op.attr("case_values").and_then(Attr::ty);
    let count = usize::try_from(values.map_or(Some(0), Type::element_count)?).ok()?;
    require!(
        cx,
        CASES,
        count == blocks,
        op.span,
        "there are {} for {}",
        counted(count, "case value"),
        counted(blocks, "block")
    )?;
    if let Some(element) = values.map(Type::element) {
        cx.require_type(CASES, condition, element, "the cases are")?;
    }
    require_weights(op, cx)?;
    cx.branch(0, op.operands_of("defaultOperands"));
    branch_to_each(op, cx, "caseOperands", "case_operand_segments", 1)
}

fn landing_pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let function = super::functions::enclosing(cx);
    let lacks_personality = function.is_some_and(|function| function.field("personality").is_none());
    require!(cx, LANDING_PAD, !lacks_personality, op.span, "a function with a landing pad needs a `personality`")?;
    let does_something = op.flag("cleanup") || !op.operands.is_empty();
    require!(cx, LANDING_PAD, does_something, op.span, "a landing pad needs `cleanup` or a clause")?;
    for caught in op.operands.iter().filter(|clause| array(&clause.ty).is_none()) {
        let is_constant = matches!(caught.producer()?, "llvm.mlir.addressof" | "llvm.mlir.zero" | "llvm.bitcast");
        require!(cx, LANDING_PAD, is_constant, caught.span, "{caught} must be the address of a global, or zero")?;
    }
    Some(())
}
