//! The types of EmitC, and which builtin ones C has.

use ir::{Attr, Maybe, Structure, Type, TypeKind, all};
use reader::{Behaviour, Read, Reader};
use rules::{Constraint, Cx, Op, Value};

use crate::shared::syntax::shaped_body;

rules::constraints! {
    /// An array has a static shape of a type that C has, an lvalue holds such a type, and a pointer is no opaque type.
    TYPE = "emitc/type", Error;
    /// The operands and results of an op have types that C has.
    SUPPORTED = "emitc/supported-type", Error;
}

pub const ARRAY: &str = "emitc.array";
pub const LVALUE: &str = "emitc.lvalue";
pub const OPAQUE: &str = "emitc.opaque";
pub const POINTER: &str = "emitc.ptr";
const SIZES: [&str; 3] = ["emitc.size_t", "emitc.ssize_t", "emitc.ptrdiff_t"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_syntax(&["array"], array);
    dialect.type_fault(|ty| Some((TYPE, fault(ty)?)));
}

/// `<2x3xf32>`
fn array(r: &mut Reader<'_>) -> Read<Structure> {
    r.expect("<")?;
    let start = r.here();
    let Some(sizes) = r.tensor_sizes()?.filter(|sizes| !sizes.contains(&None)) else {
        return r.fault(r.since(start), "the sizes of an array are static");
    };
    let element = r.plain_type()?;
    r.expect(">").map(|()| array_structure(Some(sizes), element))
}

fn array_structure(sizes: Option<ir::Sizes>, element: Type) -> Structure {
    Structure::default().shaped(sizes, element, |_, sizes, element| {
        let body = shaped_body(sizes.as_deref(), &element);
        array_structure(sizes, element).spelt(ARRAY, Some(&body))
    })
}

fn fault(ty: &Type) -> Option<String> {
    let is_lacking = |inner: &Type| is_supported(inner) == Some(false) || inner.is_named(ARRAY);
    match ty.dialect_name()? {
        ARRAY if ty.rank()? == 0 => Some("an array has at least one size".to_owned()),
        ARRAY => is_lacking(ty.element()).then(|| format!("an array cannot hold {}", ty.element())),
        LVALUE => held(ty).filter(|held| is_lacking(held)).map(|held| format!("an lvalue cannot hold {held}")),
        POINTER => pointee(ty)?.is_named(LVALUE).then(|| "there are no pointers to lvalues".to_owned()),
        OPAQUE => match ty.parameter("value")?.as_str()? {
            "" => Some("an opaque type has a name".to_owned()),
            name => name.ends_with('*').then(|| "write a pointer as !emitc.ptr<...>".to_owned()),
        },
        _ => None,
    }
}

pub fn pointee(ty: &Type) -> Option<&Type> {
    ty.parameter("pointee")?.as_type()
}

/// What an lvalue holds.
pub fn held(ty: &Type) -> Option<&Type> {
    ty.parameter("valueType").filter(|_| ty.is_named(LVALUE))?.as_type()
}

pub fn lvalue(held: &Type) -> Type {
    Structure::from([("valueType", Attr::Type(held.clone()))]).named(LVALUE)
}

pub fn pointer(pointee: &Type) -> Type {
    Structure::from([("pointee", Attr::Type(pointee.clone()))]).named(POINTER)
}

pub fn is_pointer_wide(ty: &Type) -> bool {
    ty.dialect_name().is_some_and(|name| SIZES.contains(&name))
}

/// An integer of C, an index, or an opaque type, which may be one. So may a type that is not known.
pub fn may_be_integer(ty: &Type) -> bool {
    let is_of_c = ty.int_width().is_some_and(|width| [1, 8, 16, 32, 64].contains(&width));
    is_of_c || ty.is_index() || is_pointer_wide(ty) || ty.is_named(OPAQUE) || ty.is_unknown()
}

pub fn is_float(ty: &Type) -> bool {
    ty.float().is_some_and(|float| ["f16", "bf16", "f32", "f64"].contains(&float.name))
}

pub fn is_supported(ty: &Type) -> Maybe {
    let is_member = |member: &Type| if member.is_named(ARRAY) { Some(false) } else { is_supported(member) };
    match ty.kind() {
        TypeKind::Unknown => None,
        TypeKind::Tuple(members) => all(members.iter().map(is_member)),
        _ if ty.is_named(POINTER) => is_supported(pointee(ty)?),
        _ if ty.is_named(ARRAY) => is_member(&ty.shaped()?.element),
        _ if ty.is_tensor() => all([Some(ty.has_static_shape()), is_member(ty.element())]),
        _ => Some(may_be_integer(ty) || is_float(ty)),
    }
}

pub fn require_supported(cx: &mut Cx<'_>, constraint: Constraint, value: &Value) -> Option<()> {
    cx.require(constraint, is_supported(&value.ty) != Some(false), value.at(), || {
        format!("C has no type for {}", value.ty)
    })
}

/// Only C++ says which types are supported, so the tables have an unknown constraint in each place that demands one.
pub(super) fn supported_values(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let def = op.def().filter(|_| !cx.has_findings())?;
    for (values, defs) in [(&op.operands, &def.operands), (&op.results, &def.results)] {
        for value in values {
            if defs.get(usize::from(value.slot))?.predicate.holds(ods::Subject::Type(&value.ty)).is_none() {
                // The next release passes lvalues to opaque calls, and into and out of expressions.
                let takes_lvalue = op.name == "emitc.expression"
                    || op.name == "emitc.call_opaque" && std::ptr::eq(values, &op.operands);
                if !(takes_lvalue && value.ty.is_named(LVALUE)) {
                    require_supported(cx, SUPPORTED, value)?;
                }
            }
        }
    }
    Some(())
}
