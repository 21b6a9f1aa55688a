//! The instructions of AMD's GPUs.

use ir::{Attr, Type};
use ods::{Element, Target};
use reader::{Behaviour, Read, Reader};

use crate::shared::vectors::vector;

pub fn install(dialect: &mut Behaviour) {
    let atomics =
        ["raw.buffer.atomic.fadd", "raw.buffer.atomic.fmax", "raw.buffer.atomic.smax", "raw.buffer.atomic.umin"];
    dialect.syntax(&["raw.buffer.load", "raw.buffer.store"], buffer_access);
    dialect.syntax(&atomics, buffer_access);
    dialect.directive("CachePolicy", cache_policy);
}

/// A number, or the flags of a generation: `gfx12<nt|scope_se>`.
fn cache_policy(r: &mut Reader<'_>, arguments: &[Element]) -> Read<()> {
    let (start, name) = (r.here(), r.target_attr(arguments, 0)?);
    let policy = match r.word() {
        Some(_) => r.balanced().map(|_| Attr::Opaque)?,
        None => r.attr_of_type(Some(&Type::int(32)))?,
    };
    r.set_attr(name, policy, start);
    Ok(())
}

/// `%data, %buffer, %offset, %scalar_offset, policy : type`, where the type is that of the data. A load passes none.
/// Before LLVM 24, the policy is an operand.
fn buffer_access(r: &mut Reader<'_>) -> Read<()> {
    let def = r.def()?;
    for slot in 0..def.operands.len() {
        if slot > 0 {
            r.expect(",")?;
        }
        let operand = r.operand()?;
        r.add_to(Target::Operand(slot), [operand]);
    }
    if let Some(index) = def.attributes.iter().position(|attribute| attribute.name == "aux") {
        r.expect(",")?;
        cache_policy(r, &[Element::Variable(Target::Attribute(index))])?;
    }
    r.attr_dict()?;
    r.expect(":")?;
    let data = r.ty()?;
    let passed = def.operand_slot("vdata").map(|_| data.clone());
    let loaded = def.results.first().map(|_| data);
    let address = [vector(&[4], Type::int(32)), Type::int(32), Type::int(32), Type::int(32)].map(Into::into);
    r.add_types(Target::Operands, passed.into_iter().chain(address).take(def.operands.len()));
    r.add_results(loaded);
    Ok(())
}
