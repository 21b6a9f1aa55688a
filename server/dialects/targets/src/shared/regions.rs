//! Regions whose arguments and results follow from a type that the op declares.

use ir::Type;
use rules::{Constraint, Cx, Op, Region, counted};

/// The region of this name in the op's definition, if it is known to have a block.
pub fn filled<'o>(op: &'o Op<'_>, name: &str) -> Option<&'o Region> {
    let slot = op.def()?.regions.iter().position(|region| region.name == name)?;
    op.region(slot).filter(|region| region.block_count != Some(0))
}

/// Demands that the region of this name have a block. `what` names it: "the init region".
pub fn require_filled(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, name: &str, what: &str) -> Option<()> {
    let slot = op.def()?.regions.iter().position(|region| region.name == name)?;
    let empty = op.region(slot).filter(|region| region.block_count == Some(0));
    empty.map_or(Some(()), |region| cx.fail(constraint, region.span, format!("{what} must not be empty")))
}

/// Demands that the first `count` arguments of a region have this type.
pub fn require_leading(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    region: &Region,
    count: usize,
    ty: &Type,
) -> Option<()> {
    cx.require(constraint, region.args.len() >= count, op.span, || {
        format!(
            "a region of {} takes {} of type {ty}, but has {}",
            op.name,
            counted(count, "argument"),
            region.args.len()
        )
    })?;
    match region.args[..count].iter().find(|argument| argument.ty.differs(ty)) {
        Some(argument) => {
            let at = op.written("type").map_or(argument.at(), |declared| declared.span);
            let message = format!("this is for {ty}, but the argument {argument} is {}", argument.ty);
            cx.report(constraint, at, message).link(argument.at(), "the argument").stop()
        }
        None => Some(()),
    }
}

/// Demands that each terminator of this name in a region pass one value of this type.
pub fn require_yields(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    region: &Region,
    terminator: &str,
    ty: &Type,
) -> Option<()> {
    for exit in region.exits.iter().filter(|exit| exit.name == terminator) {
        match exit.operands.as_deref() {
            Some([value]) => cx.require_type(constraint, value, ty, "the region yields")?,
            Some(values) => cx.fail(
                constraint,
                exit.span,
                format!("the region yields one {ty}, not {}", counted(values.len(), "value")),
            )?,
            None => {}
        }
    }
    Some(())
}
