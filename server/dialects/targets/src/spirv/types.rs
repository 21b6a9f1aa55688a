//! What rules ask of SPIR-V's types.

use ir::{Attr, Container, Structure, Type};

pub const ARRAY: &str = "spirv.array";
pub const COOPERATIVE_MATRIX: &str = "spirv.coopmatrix";
pub const IMAGE: &str = "spirv.image";
pub const MATRIX: &str = "spirv.matrix";
pub const POINTER: &str = "spirv.ptr";
pub const RUNTIME_ARRAY: &str = "spirv.rtarray";
pub const STRUCT: &str = "spirv.struct";
pub const TENSOR: &str = "spirv.arm.tensor";

pub fn pointer_structure(pointee: Type, storage_class: &str) -> Structure {
    [("pointeeType", Attr::Type(pointee)), ("storageClass", Attr::Keyword(storage_class.into()))].into()
}

pub fn pointer(pointee: &Type, storage_class: &str) -> Type {
    if pointee.is_unknown() {
        return Type::UNKNOWN;
    }
    pointer_structure(pointee.clone(), storage_class).spelt(POINTER, Some(&format!("{pointee}, {storage_class}")))
}

pub fn pointee(ty: &Type) -> Option<&Type> {
    ty.parameter("pointeeType")?.as_type()
}

pub fn storage_class(ty: &Type) -> Option<&str> {
    keyword(ty, "storageClass")
}

pub fn keyword<'t>(ty: &'t Type, parameter: &str) -> Option<&'t str> {
    ty.parameter(parameter)?.case()
}

pub fn number(ty: &Type, parameter: &str) -> Option<i64> {
    ty.parameter(parameter)?.as_int()
}

pub fn is_vector(ty: &Type) -> bool {
    ty.container() == Some(Container::Vector)
}

/// Whether nothing can be said of what it is made of.
pub fn is_unread(ty: &Type) -> bool {
    ty.is_unknown() || ty.dialect_name().is_some() && ty.structure().is_none()
}

/// How many components a vector has; 1 for any other type.
pub fn width(ty: &Type) -> i64 {
    ty.element_count().filter(|_| is_vector(ty)).unwrap_or(1)
}

/// The number that a vector or a matrix holds; any other type itself.
pub fn component(ty: &Type) -> &Type {
    ty.parameter("elementType").and_then(Attr::as_type).unwrap_or_else(|| ty.element())
}

/// The bits of a number, a vector or a pointer.
pub fn total_bits(ty: &Type) -> Option<i64> {
    if ty.is_named(POINTER) { Some(64) } else { i64::from(ty.element().bit_width()?).checked_mul(width(ty)) }
}

/// A type that has members.
#[derive(Clone, Copy)]
pub enum Composite<'t> {
    /// Members of one type, and their count if the type says it.
    Uniform(&'t Type, Option<i64>),
    Struct(&'t [Attr]),
}

impl<'t> Composite<'t> {
    pub fn of(ty: &'t Type) -> Option<Composite<'t>> {
        let member = |name| ty.parameter(name).and_then(Attr::as_type);
        Some(match ty.dialect_name() {
            Some(STRUCT) => Composite::Struct(ty.parameter("members")?.as_array()?),
            Some(ARRAY | RUNTIME_ARRAY | COOPERATIVE_MATRIX) => {
                Composite::Uniform(member("elementType")?, number(ty, "count"))
            }
            Some(MATRIX) => Composite::Uniform(member("columnType")?, number(ty, "columns")),
            Some(TENSOR) => Composite::Uniform(&ty.shaped()?.element, ty.element_count()),
            _ => {
                let is_valid =
                    ty.rank() == Some(1) && [2, 3, 4, 8, 16].contains(&width(ty)) && !ty.element().is_index();
                (is_vector(ty) && is_valid).then(|| Composite::Uniform(ty.element(), Some(width(ty))))?
            }
        })
    }

    pub fn count(self) -> Option<i64> {
        match self {
            Composite::Uniform(_, count) => count,
            Composite::Struct(members) => Some(members.len() as i64),
        }
    }

    /// `None` where the index lies outside.
    pub fn member(self, index: i64) -> Option<&'t Type> {
        match self {
            Composite::Uniform(member, count) => {
                count.is_none_or(|count| (0..count).contains(&index)).then_some(member)
            }
            Composite::Struct(members) => members.get(usize::try_from(index).ok()?)?.as_type(),
        }
    }
}
