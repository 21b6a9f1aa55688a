//! `amdg`: AMD's loads and stores at offsets from one pointer, slices of registers and barriers.

use ir::Type;
use ods::Element;
use reader::{Behaviour, DialectSpec, Read, Reader};
use rules::{Cx, Op};

use crate::release;
use crate::tensors::require_within;
use crate::types::pointer;

pub const DIALECT: DialectSpec = DialectSpec { name: "amdg", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// Values have the type that the base points to, with an offset and an `i1` of the mask for each, in one layout.
    BUFFER = "amdg.buffer_load/types", Error;
    /// A slice lies within its source.
    SLICE = "amdg.extract_slice/offsets", Error;
}

fn install(dialect: &mut Behaviour) {
    release::install(dialect);
    dialect.constraints(CONSTRAINTS);
    dialect.directive("Base", base);
    let accesses = ["buffer_load", "buffer_store", "buffer_atomic_rmw", "buffer_atomic_cas", "buffer_load_to_local"];
    dialect.rule(&accesses, access);
    dialect.rule(&["extract_slice"], |op, cx| require_within(op, cx, SLICE, "static_offsets"));
}

/// `!tt.ptr<f32> ->`, which older releases leave out.
fn base(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    if let Some(written) = r.attempt(|r| r.ty().and_then(|written| r.expect("->").map(|()| written))) {
        r.add_types(r.target(arguments, 0)?, [written]);
    }
    Ok(())
}

fn access(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (base, offsets) = (op.operand("ptr")?, op.operand("offsets")?);
    let element = pointer::pointee(&base.ty)?;
    let (ty, reason) = (offsets.ty.with_element(element.clone()), format!("{base} at {offsets} holds"));
    for value in ["value", "other"].iter().filter_map(|name| op.operand(name)) {
        cx.require_type(BUFFER, value, &ty, &reason)?;
    }
    if let Some(mask) = op.operand("mask") {
        cx.require_type(BUFFER, mask, &ty.with_element(Type::int(1)), &format!("a mask for {offsets} is"))?;
    }
    match op.operand("dest") {
        Some(memory) => cx.require_type(BUFFER, memory, &memory.ty.with_element(element.clone()), &reason)?,
        None => drop(cx.result_type(BUFFER, 0, &ty)),
    }
    Some(())
}
