//! Casts, pointer arithmetic and foreign code, element by element.

use reader::Behaviour;
use rules::{Cx, Op, codes};

use crate::release::in_release;
use crate::tensors::one_layout;

rules::constraints! {
    /// A bitcast keeps the width of an element, and turns pointers only into pointers.
    BITCAST = "tt.bitcast/width", Warning;
    /// A conversion to a narrower float says how it rounds.
    ROUNDING = "tt.fp_to_fp/rounding", Warning;
    /// Inline assembly that takes several elements at once has a multiple of that many.
    PACKING = "tt.elementwise_inline_asm/packing", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["addptr", "int_to_ptr", "ptr_to_int"], same_form);
    dialect.rule(&["extern_elementwise"], one_layout);
    dialect.rule(&["bitcast"], bitcast);
    dialect.rule(&["fp_to_fp"], fp_to_fp);
    dialect.rule(&["elementwise_inline_asm"], inline_asm);
}

/// The definitions cannot tell that a pointer is no tensor.
fn same_form(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let values = || op.operands.iter().chain(&op.results);
    let pointer = values().find(|value| value.ty.is_named("tt.ptr"));
    if let Some((pointer, tensor)) = pointer.zip(values().find(|value| value.ty.is_tensor())) {
        return cx.fail(
            codes::MISMATCH,
            tensor.at(),
            format!("{pointer} is one pointer, but {tensor} is {}", tensor.ty),
        );
    }
    one_layout(op, cx)
}

fn bitcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    same_form(op, cx)?;
    let (result, from) = (op.result()?, op.operand("src")?.element());
    let to = result.element();
    let fault = match (from.bit_width(), to.bit_width()) {
        (Some(a), Some(b)) if a != b => format!("{from} has {a} bits, but {to} has {b}"),
        (Some(_), None) | (None, Some(_)) if from.is_named("tt.ptr") || to.is_named("tt.ptr") => {
            format!("only one of {from} and {to} is a pointer: use tt.int_to_ptr or tt.ptr_to_int")
        }
        _ => return Some(()),
    };
    cx.fail(BITCAST, result.at(), in_release(fault))
}

fn fp_to_fp(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    one_layout(op, cx)?;
    let (from, to) = (op.operand("src")?.element(), op.result()?.element());
    cx.require(ROUNDING, to.bit_width()? >= from.bit_width()? || op.attr("rounding").is_some(), op.span, || {
        in_release(format!("{to} is narrower than {from}, so this needs `rounding = rtne` or `rounding = rtz`"))
    })
}

fn inline_asm(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    one_layout(op, cx)?;
    let (first, packed) = (op.operands.first()?, op.int("packed_element")?);
    let count = if first.ty.is_tensor() { first.ty.element_count()? } else { 0 };
    cx.require(PACKING, count.checked_rem(packed)? == 0, op.attr_span("packed_element"), || {
        format!("{first} has {count} elements, which is no multiple of {packed}")
    })
}
