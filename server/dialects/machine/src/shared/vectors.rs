//! Vector types, as hardware ops measure and build them.

use ir::{Container, Shaped, Type};

pub fn is_vector(ty: &Type) -> bool {
    ty.container() == Some(Container::Vector)
}

pub fn is_scalable(ty: &Type) -> bool {
    ty.shaped().is_some_and(|shaped| shaped.scalable != 0)
}

pub fn vector(sizes: &[i64], element: Type) -> Type {
    Type::shaped_of(Container::Vector, Some(sizes.iter().copied().map(Some).collect()), element)
}

/// A vector that is scalable on each axis.
pub fn scalable_vector(sizes: &[i64], element: Type) -> Type {
    let (scalable, sizes) = ((1 << sizes.len().min(63)) - 1, Some(sizes.iter().copied().map(Some).collect()));
    Shaped { container: Container::Vector, sizes, element, scalable, encoding: None, memory_space: None }.into()
}

/// The sizes of a type whose shape is static.
pub fn static_sizes(ty: &Type) -> Option<Vec<i64>> {
    ty.sizes()?.iter().copied().collect()
}

/// How many elements a vector has; 1 for a scalar.
pub fn length(ty: &Type) -> Option<i64> {
    if ty.shaped().is_some() { ty.element_count() } else { (!ty.is_unknown() && !ty.is_foreign()).then_some(1) }
}

/// The bits of a scalar, or of all the elements of a vector.
pub fn total_bits(ty: &Type) -> Option<i64> {
    length(ty)?.checked_mul(ty.element().bit_width()?.into())
}
