//! Loads, stores and atomics through pointers.

use ir::Type;
use ods::Element;
use reader::{Behaviour, Read, Reader};
use rules::{Cx, Op};

use crate::types::pointer;

rules::constraints! {
    /// What is loaded or stored has the shape and the layout of the pointers, and the type that they point to.
    VALUE = "tt.load/value", Error;
    /// A mask has an `i1` for each pointer, in their layout.
    MASK = "tt.load/mask", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["load", "store", "atomic_load", "atomic_store", "atomic_rmw", "atomic_cas", "atomic_poll"], access);
    dialect.directive("Pointers", pointers);
    dialect.amend(&["load", "store"], |def| {
        let format = def.format.as_deref().unwrap_or_default().replace("type($ptr)", "custom<Pointers>(type($ptr))");
        def.adopt_format(&format);
    });
}

/// Triton 2 writes the type of the value here, which must not be taken for that of the pointers.
fn pointers(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let (start, written) = (r.here(), r.ty()?);
    let element = written.ty.element();
    if element.dialect_name().is_none() && !element.is_unknown() {
        return r.fault(r.since(start), format!("expected the type of the pointers, not {}", written.ty));
    }
    r.add_types(r.target(arguments, 0)?, [written]);
    Ok(())
}

fn access(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let pointers = op.operand("ptr")?;
    let ty = pointer::loaded(&pointers.ty)?;
    let reason = format!("{pointers} points to");
    for value in ["value", "val", "cmp", "other", "expected"].iter().filter_map(|name| op.operand(name)) {
        cx.require_type(VALUE, value, &ty, &reason)?;
    }
    let booleans = ty.with_element(Type::int(1));
    if let Some(mask) = op.operand("mask") {
        cx.require_type(MASK, mask, &booleans, &format!("a mask for {pointers} is"))?;
    }
    // The verifier looks only at the shape of what an exchange gives.
    let is_exchange = matches!(op.name, "tt.atomic_rmw" | "tt.atomic_cas");
    let is_verified = !is_exchange || op.result()?.ty.shape_clashes(&ty);
    cx.result_type(VALUE.error_if(is_verified), 0, if op.name == "tt.atomic_poll" { &booleans } else { &ty });
    Some(())
}
