//! The intrinsics whose types depend on each other.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::types::{is_unread, literal_struct};
use crate::shared::vectors::{is_scalable, total_bits};

rules::constraints! {
    /// A gather or a scatter has a pointer for each element.
    POINTERS = "llvm.intr/pointer-count", Error;
    /// `sincos` gives two values of its operand's type, and `interleave2` twice its operand's elements.
    RESULT = "llvm.intr/result", Error;
    /// A part of a vector is scalable only if the whole is, and neither has more than 2^17 bits.
    SUBVECTOR = "llvm.intr/subvector", Error;
}

const MOST_BITS: i64 = 1 << 17;

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["intr.masked.gather"], |op, cx| require_pointers(op, cx, op.result()?));
    dialect.rule(&["intr.masked.scatter"], |op, cx| require_pointers(op, cx, op.operand("value")?));
    dialect.rule(&["intr.vector.insert"], |op, cx| subvector(cx, op.operand("srcvec")?, op.operand("dstvec")?));
    dialect.rule(&["intr.vector.extract"], |op, cx| subvector(cx, op.result()?, op.operand("srcvec")?));
    dialect.rule(&["intr.sincos"], sine_and_cosine);
    dialect.rule(&["intr.vector.interleave2"], interleave);
}

fn require_pointers(op: &Op<'_>, cx: &mut Cx<'_>, data: &Value) -> Option<()> {
    let pointers = op.operand("ptrs")?;
    data.ty.shaped().and(pointers.ty.shaped())?;
    let expected = data.ty.with_element(pointers.element().clone());
    cx.require_type(POINTERS, pointers, &expected, &format!("{} needs", data.ty))
}

fn subvector(cx: &mut Cx<'_>, part: &Value, whole: &Value) -> Option<()> {
    let fits = !is_scalable(&part.ty) || is_scalable(&whole.ty) || is_unread(&whole.ty);
    require!(cx, SUBVECTOR, fits, part.at(), "the scalable {} cannot be a part of the fixed {}", part.ty, whole.ty)?;
    let large = [part, whole].into_iter().find(|value| total_bits(&value.ty).is_some_and(|bits| bits > MOST_BITS))?;
    cx.fail(SUBVECTOR, large.at(), format!("{} has more than {MOST_BITS} bits", large.ty))
}

fn sine_and_cosine(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let angle = Some(&op.operands.first()?.ty).filter(|ty| !ty.is_unknown())?;
    // The struct may have a name.
    let pair = [angle.clone(), angle.clone()];
    if super::types::members(&op.result()?.ty).is_none_or(|members| members != pair) {
        cx.result_type(RESULT, 0, &literal_struct(&pair));
    }
    Some(())
}

fn interleave(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let half: &Type = &op.operands.first()?.ty;
    let length = half.element_count()?.checked_mul(2)?;
    cx.result_shape(RESULT, 0, [length]);
    cx.result_element(RESULT, 0, half.element());
    Some(())
}
