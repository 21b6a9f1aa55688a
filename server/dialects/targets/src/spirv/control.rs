//! Branches, and the structured constructs around them.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Exit, Op, counted};

rules::constraints! {
    /// A conditional branch has two weights, and not both are 0.
    WEIGHTS = "spirv.BranchConditional/weights", Error;
    /// Each case has a literal of the selector's type and a block.
    CASES = "spirv.Switch/cases", Error;
    /// A selection has a header and a merge block. A loop has an entry that branches to its header, a continue block that
    /// alone branches back, and a merge block. Only the last block merges.
    CONSTRUCT = "spirv/structured-control", Error;
}

const MERGE: &str = "spirv.mlir.merge";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["Branch"], branch);
    dialect.rule(&["BranchConditional"], conditional_branch);
    dialect.rule(&["Switch"], switch);
    dialect.rule(&["mlir.selection"], |op, cx| blocks(op, cx, 2).map(drop));
    dialect.rule(&["mlir.loop"], structured_loop);
}

fn branch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.branch(0, &op.operands);
    Some(())
}

fn conditional_branch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.branch(0, op.operands_of("trueTargetOperands"));
    cx.branch(1, op.operands_of("falseTargetOperands"));
    let weights = op.ints("branch_weights")?;
    cx.require(WEIGHTS, weights.len() == 2 && weights != [0, 0], op.attr_span("branch_weights"), || {
        format!("there are two weights, and not both are 0, but these are {weights:?}")
    })
}

fn switch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (selector, targets, literals) =
        (op.operand("selector")?, op.successors.len().saturating_sub(1), op.attr("literals").and_then(Attr::ty));
    let count = literals.map_or(Some(0), ir::Type::element_count)? as usize;
    cx.require(CASES, count == targets, op.span, || {
        format!("there are {} for {}", counted(count, "literal"), counted(targets, "block"))
    })?;
    if let Some(literals) = literals {
        cx.require_type(CASES, selector, literals.element(), "the literals are")?;
    }
    cx.branch(0, op.operands_of("defaultOperands"));
    let mut rest = op.operands_of("targetOperands");
    for (length, successor) in op.ints("case_operand_segments")?.into_iter().zip(1..) {
        cx.branch(successor, rest.split_off(..usize::try_from(length).ok()?)?);
    }
    Some(())
}

/// The last op of each block of a construct that is not empty.
fn blocks<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>, least: usize) -> Option<&'o [Exit]> {
    let body = op.region(0).filter(|body| body.block_count == Some(body.exits.len()))?;
    let (last, others) = body.exits.split_last()?;
    cx.require(CONSTRUCT, last.name == MERGE, last.span, || format!("the last block of {} is its {MERGE}", op.name))?;
    if let Some(early) = others.iter().find(|exit| exit.name == MERGE) {
        return cx.fail(CONSTRUCT, early.span, format!("only the last block of {} merges", op.name));
    }
    cx.require(CONSTRUCT, body.exits.len() >= least, op.span, || {
        format!("{} has at least {least} blocks, not {}", op.name, body.exits.len())
    })?;
    Some(&body.exits)
}

fn structured_loop(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [entry, between @ .., continuing, _] = blocks(op, cx, 4)? else { return None };
    let header = entry.successors.first().filter(|_| entry.name == "spirv.Branch");
    let Some(header) = header else {
        return cx.fail(CONSTRUCT, entry.span, "the entry block of a loop is a spirv.Branch to its header");
    };
    let goes_back = |exit: &Exit| exit.successors.iter().any(|successor| successor.label == header.label);
    cx.require(CONSTRUCT, goes_back(continuing) || continuing.is_terminator.is_none(), continuing.span, || {
        format!("the block before the merge continues the loop, so it branches to {}", header.label)
    })?;
    let early = between.iter().skip(1).find(|exit| goes_back(exit))?;
    cx.fail(
        CONSTRUCT,
        early.span,
        format!("only the entry and the continue block branch to the header {}", header.label),
    )
}
