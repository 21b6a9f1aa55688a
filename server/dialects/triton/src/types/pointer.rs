//! `!tt.ptr<f32>`, perhaps with an address space.

use ir::{Attr, Structure, Type};
use reader::{Read, Reader};
use rules::Constraint;

use crate::release::in_release;

rules::constraints! {
    /// A pointer points to an integer or a float. Older releases also have pointers to tensors.
    POINTEE = "tt.ptr/pointee", Warning;
}

pub fn read(r: &mut Reader<'_>) -> Read<Structure> {
    super::or_opaque(parameters(r))
}

fn parameters(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let pointee = Attr::Type(r.plain_type()?);
    let space = match if r.eat(",") { r.attr()? } else { Attr::i64(1) } {
        // Older releases number the spaces.
        Attr::String(name) if name == "descriptor" => Attr::i64(0),
        Attr::String(name) if name == "global" => Attr::i64(1),
        Attr::String(name) if name == "constant" => Attr::i64(4),
        other => other,
    };
    r.expect(">").map(|()| [("pointee", pointee), ("space", space)].into())
}

pub fn pointee(ty: &Type) -> Option<&Type> {
    ty.parameter("pointee").filter(|_| ty.is_named("tt.ptr"))?.as_type()
}

/// What a load through a pointer, or through a tensor of pointers, gives.
pub fn loaded(ty: &Type) -> Option<Type> {
    Some(ty.with_element(pointee(ty.element())?.clone()))
}

pub fn fault(ty: &Type) -> Option<(Constraint, String)> {
    let other = pointee(ty).filter(|own| !own.is_unknown() && !own.is_float() && own.int_width().is_none())?;
    Some((POINTEE, in_release(format!("a pointer points to an integer or a float, not to {other}"))))
}
