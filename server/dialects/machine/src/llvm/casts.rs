//! Casts.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op};

use super::types::{address_space, is_pointer, is_unread};
use crate::shared::vectors::{is_scalable, is_vector, total_bits};

rules::constraints! {
    /// A cast keeps the length of a vector. An extension makes each element wider, and a truncation narrower.
    WIDTH = "llvm/cast-width", Error;
    /// A bitcast keeps the number of bits. It turns pointers only into pointers of the same address space.
    BITCAST = "llvm.bitcast/types", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["sext", "zext", "fpext", "trunc", "fptrunc"], resize);
    dialect.rule(&["bitcast"], bitcast);
}

fn resize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (from, result) = (&op.operands.first()?.ty, op.result()?);
    let (before, after) = (from.element().bit_width()?, result.element().bit_width()?);
    // Of the others, only the translation to LLVM IR complains.
    let constraint = WIDTH.error_if(matches!(op.name, "llvm.sext" | "llvm.zext"));
    let keeps_length = from.sizes() == result.ty.sizes() && is_scalable(from) == is_scalable(&result.ty);
    let expected = from.with_element(result.element().clone());
    require!(cx, constraint, keeps_length, result.at(), "a cast of {from} gives {expected}, not {}", result.ty)?;
    let (holds, way) = if op.name.ends_with("ext") { (after > before, "wider") } else { (after < before, "narrower") };
    require!(cx, constraint, holds, result.at(), "{} must be {way} than {}", result.element(), from.element())
}

fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (from, result) = (&op.operands.first()?.ty, op.result()?);
    let (to, at) = (&result.ty, result.at());
    let [from_pointer, to_pointer] = [from, to].map(|ty: &Type| is_pointer(ty.element()).filter(|_| !is_unread(ty)));
    require!(cx, BITCAST, from_pointer? == to_pointer?, at, "pointers are cast only to pointers, not {from} to {to}")?;
    if from_pointer == Some(false) {
        let (before, after) = (total_bits(from)?, total_bits(to)?);
        return require!(cx, BITCAST.warning(), before == after, at, "{from} has {before} bits, but {to} has {after}");
    }
    require!(
        cx,
        BITCAST,
        is_vector(from) == is_vector(to),
        at,
        "of {from} and {to}, both or neither must be a vector"
    )?;
    let keeps_space = address_space(from.element())? == address_space(to.element())?;
    require!(cx, BITCAST, keeps_space, at, "{from} and {to} differ in their address space: use llvm.addrspacecast")
}
