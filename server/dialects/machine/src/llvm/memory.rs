//! Addresses, loads, stores and atomics.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::types::{array, is_float, is_unlowered, is_unread, is_unsized, lacks_memory_form, literal_struct, member};
use crate::shared::atomics::{LOAD_ORDERINGS, STORE_ORDERINGS, is_atomic, require_ordering};
use crate::shared::choices::require_case;
use crate::shared::vectors::{is_scalable, is_vector};

rules::constraints! {
    /// Each index but the first steps into an array, a vector or a struct. That of a struct is a number, and picks a member.
    INDICES = "llvm.getelementptr/indices", Error;
    /// What is allocated, loaded or stored has a size in memory.
    SIZED = "llvm/sized-type", Error;
    /// An atomic op has an ordering that suits it, and an atomic load or store has an alignment.
    ORDERING = "llvm/atomic-ordering", Error;
    /// An atomic op works on a type that suits its operation, of 8 bits or a higher power of 2.
    ATOMIC_TYPE = "llvm/atomic-type", Error;
}

/// The mark for an index that an operand gives.
pub const DYNAMIC_INDEX: i64 = i32::MIN as i64;
const AT_LEAST_MONOTONIC: &[&str] = &["monotonic", "acquire", "release", "acq_rel", "seq_cst"];

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["getelementptr"], element_pointer);
    dialect.rule(&["alloca"], |op, cx| {
        let (ty, at) = (op.type_attr("elem_type")?, op.attr_span("elem_type"));
        require!(cx, SIZED, !lacks_memory_form(ty), at, "{ty} has no size in memory")
    });
    dialect.rule(&["load"], |op, cx| access(op, cx, op.result()?, LOAD_ORDERINGS));
    dialect.rule(&["store"], |op, cx| access(op, cx, op.operand("value")?, STORE_ORDERINGS));
    dialect.rule(&["atomicrmw"], read_modify_write);
    dialect.rule(&["cmpxchg"], compare_exchange);
    dialect.rule(&["fence"], |op, cx| require_case(op, cx, ORDERING, "ordering", &AT_LEAST_MONOTONIC[1..], ""));
}

fn element_pointer(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (indices, at) = (op.ints("rawConstantIndices")?, op.attr_span("rawConstantIndices"));
    let (marks, given) =
        (indices.iter().filter(|index| **index == DYNAMIC_INDEX).count(), op.operands_of("dynamicIndices").len());
    require!(
        cx,
        INDICES,
        marks == given,
        at,
        "{} open, but {} given",
        counted(marks, "index"),
        counted(given, "operand")
    )?;
    let mut ty = op.type_attr("elem_type")?.clone();
    for (place, index) in indices.into_iter().enumerate().skip(1) {
        ty = match array(&ty) {
            Some((_, element)) => element.clone(),
            None if is_vector(&ty) => ty.element().clone(),
            None if is_unread(&ty) => return None,
            None if !ty.is_named("llvm.struct") => {
                return cx.fail(INDICES, at, format!("index {place} steps into {ty}, which has no members"));
            }
            None if index == DYNAMIC_INDEX => {
                return cx.fail(INDICES, at, format!("index {place} steps into a struct, so it must be a number"));
            }
            None => member(&ty, index).map_or_else(|reason| cx.fail(INDICES, at, reason), Some)?,
        };
    }
    Some(())
}

fn access(op: &Op<'_>, cx: &mut Cx<'_>, value: &Value, orderings: &[&str]) -> Option<()> {
    require!(cx, SIZED, !is_unlowered(&value.ty), value.at(), "LLVM has no type {}", value.ty)?;
    let is_sized = !is_unsized(&value.ty) && !lacks_memory_form(&value.ty) && value.ty.parameter("opaque").is_none();
    require!(cx, SIZED, is_sized, value.at(), "{} has no size in memory", value.ty)?;
    if is_atomic(op) {
        require_atomic_type(cx, value)?;
    }
    require_ordering(op, cx, ORDERING, orderings)
}

fn require_atomic_type(cx: &mut Cx<'_>, value: &Value) -> Option<()> {
    let ty = &value.ty;
    let fits = match ty.bit_width() {
        Some(width) => width >= 8 && width.is_power_of_two(),
        // Newer releases take vectors.
        None => is_unread(ty) || ty.is_named("llvm.ptr") || is_float(ty) || is_vector(ty),
    };
    require!(
        cx,
        ATOMIC_TYPE,
        fits,
        value.at(),
        "an atomic access is to a pointer, or a number of 8, 16, 32, ... bits, not {ty}"
    )
}

fn read_modify_write(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operation, value) = (op.case("bin_op")?, op.operand("val")?);
    let (ty, at) = (&value.ty, value.at());
    cx.result_type(ATOMIC_TYPE, 0, ty);
    match operation {
        _ if is_unread(ty) => {}
        "xchg" => require_atomic_type(cx, value)?,
        _ if operation.starts_with('f') => {
            let fits = is_float(ty.element()) && !is_scalable(ty);
            require!(
                cx,
                ATOMIC_TYPE,
                fits,
                at,
                "`{operation}` works on floats and fixed vectors of them, not on {ty}"
            )?;
        }
        _ => {
            let fits = matches!(ty.int_width(), Some(8 | 16 | 32 | 64));
            require!(cx, ATOMIC_TYPE, fits, at, "`{operation}` works on i8, i16, i32 and i64, not on {ty}")?;
        }
    }
    require_case(op, cx, ORDERING, "ordering", AT_LEAST_MONOTONIC, "")
}

fn compare_exchange(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let value = op.operand("val").filter(|value| !value.ty.is_unknown())?;
    cx.result_type(ATOMIC_TYPE, 0, &literal_struct(&[value.ty.clone(), Type::int(1)]));
    require_atomic_type(cx, value)?;
    require_case(op, cx, ORDERING, "success_ordering", AT_LEAST_MONOTONIC, "")?;
    require_case(op, cx, ORDERING, "failure_ordering", &LOAD_ORDERINGS[1..], "")
}
