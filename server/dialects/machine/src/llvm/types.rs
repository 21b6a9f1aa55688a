//! LLVM's types: how to build them, and what they hold.

use ir::{Attr, Maybe, Signedness, Structure, Type, TypeKind, all};
use itertools::Itertools;

use crate::shared::vectors::is_vector;

pub const FLOATS: &[&str] = &["f16", "bf16", "f32", "f64", "f80", "f128"];

/// A struct that has no name and is not packed.
pub fn literal_struct(members: &[Type]) -> Type {
    let body = Attr::Array(members.iter().cloned().map(Attr::Type).collect());
    let text = format!("({})", members.iter().map(nested_spelling).join(", "));
    Structure::from([("name", Attr::Unit), ("packed", Attr::bool(false)), ("body", body)])
        .spelt("llvm.struct", Some(&text))
}

pub fn array_of(length: i64, element: Type) -> Type {
    let text = format!("{length} x {}", nested_spelling(&element));
    Structure::from([("length", Attr::i64(length)), ("elementType", Attr::Type(element))])
        .spelt("llvm.array", Some(&text))
}

pub fn pointer(space: i64) -> Type {
    let text = (space != 0).then(|| space.to_string());
    Structure::from([("addressSpace", Attr::i64(space))]).spelt("llvm.ptr", text.as_deref())
}

/// Within another of LLVM's types, the prefix is left out.
fn nested_spelling(ty: &Type) -> String {
    let text = ty.to_string();
    text.strip_prefix("!llvm.").map_or(text.clone(), str::to_owned)
}

/// What `!llvm.func` says. A function that returns `void` has no result.
pub struct Signature<'a> {
    pub inputs: &'a [Type],
    pub results: &'a [Type],
    pub is_variadic: bool,
}

impl<'a> Signature<'a> {
    pub fn of(ty: &'a Type) -> Option<Self> {
        let (inputs, results) = ty.parameter("signature")?.as_type()?.signature()?;
        Some(Signature { inputs, results, is_variadic: ty.parameter("variadic")?.as_bool()? })
    }

    pub fn structure(&self) -> Structure {
        let results = self.results.iter().filter(|result| !result.is_named("llvm.void")).cloned().collect();
        let signature = Type::function(self.inputs.to_vec(), results);
        Structure::from([("signature", Attr::Type(signature)), ("variadic", Attr::bool(self.is_variadic))])
    }

    pub fn to_type(&self) -> Type {
        let result = self.results.first().map_or("void".to_owned(), nested_spelling);
        let mut inputs = self.inputs.iter().map(nested_spelling).chain(self.is_variadic.then(|| "...".to_owned()));
        self.structure().spelt("llvm.func", Some(&format!("{result} ({})", inputs.join(", "))))
    }
}

/// Whether we cannot tell what it is.
pub fn is_unread(ty: &Type) -> bool {
    ty.is_unknown() || ty.dialect_name().is_some() && ty.structure().is_none()
}

pub fn address_space(ty: &Type) -> Option<i64> {
    ty.parameter("addressSpace").filter(|_| ty.is_named("llvm.ptr"))?.as_int()
}

pub fn is_pointer(ty: &Type) -> Maybe {
    (ty.is_named("llvm.ptr") || !is_unread(ty)).then(|| ty.is_named("llvm.ptr"))
}

/// The members of a struct that writes them.
pub fn members(ty: &Type) -> Option<Vec<Type>> {
    let body = ty.parameter("body").filter(|_| ty.is_named("llvm.struct"))?;
    body.as_array()?.iter().map(|member| member.as_type().cloned()).collect()
}

/// The length and the element type of an array.
pub fn array(ty: &Type) -> Option<(i64, &Type)> {
    Some((
        ty.parameter("length").filter(|_| ty.is_named("llvm.array"))?.as_int()?,
        ty.parameter("elementType")?.as_type()?,
    ))
}

pub fn is_float(ty: &Type) -> bool {
    ty.float().is_some_and(|kind| FLOATS.contains(&kind.name)) || ty.is_named("llvm.ppc_fp128")
}

/// Whether LLVM IR has this type, and all that it is made of.
pub fn is_compatible(ty: &Type) -> Maybe {
    match ty.kind() {
        TypeKind::Unknown => None,
        TypeKind::Integer { signedness, .. } => Some(*signedness == Signedness::Signless),
        TypeKind::Float(_) => Some(is_float(ty)),
        TypeKind::Shaped(shaped) => all([Some(is_vector(ty) && ty.rank() == Some(1)), is_compatible(&shaped.element)]),
        TypeKind::Dialect { .. } => match (array(ty), members(ty)) {
            (Some((_, element)), _) => is_compatible(element),
            (_, Some(members)) => all(members.iter().map(is_compatible)),
            _ => ty.dialect_name()?.starts_with("llvm.").then_some(true),
        },
        _ => Some(false),
    }
}

/// Whether it is a builtin type that LLVM IR lacks. Like the verifier, this does not look at elements.
pub fn is_unlowered(ty: &Type) -> bool {
    match ty.kind() {
        TypeKind::Shaped(_) => !is_vector(ty) || ty.rank() != Some(1),
        _ => is_compatible(ty) == Some(false) && ty.dialect_name().is_none(),
    }
}

/// Whether it is one of the types that have no size in memory.
pub fn is_unsized(ty: &Type) -> bool {
    ["llvm.void", "llvm.label", "llvm.metadata", "llvm.func", "llvm.token"].iter().any(|name| ty.is_named(name))
}

/// The name of a `!llvm.target` type.
fn extension(ty: &Type) -> Option<&str> {
    ty.parameter("extension").filter(|_| ty.is_named("llvm.target"))?.as_str()
}

/// Whether it is a target's own type that cannot be loaded, stored or allocated.
pub fn lacks_memory_form(ty: &Type) -> bool {
    extension(ty).is_some_and(|name| !name.starts_with("spirv.") && name != "aarch64.svcount")
}

/// Whether it is a target's own type that has no zero and cannot be a global.
pub fn lacks_zero(ty: &Type) -> bool {
    extension(ty).is_some_and(|name| !name.starts_with("spirv."))
}

/// The type at one position of an aggregate: unknown if we cannot tell, and the reason if there is none.
pub fn member(ty: &Type, position: i64) -> Result<Type, String> {
    let beyond =
        |count: i64| format!("{ty} has {}, so there is none at {position}", rules::counted(count as usize, "member"));
    if let Some((length, element)) = array(ty) {
        return if (0..length).contains(&position) { Ok(element.clone()) } else { Err(beyond(length)) };
    }
    match ty.parameter("body").and_then(Attr::as_array) {
        Some(body) => {
            let found = usize::try_from(position).ok().and_then(|position| body.get(position)?.as_type());
            found.cloned().ok_or_else(|| beyond(body.len() as i64))
        }
        None if is_unread(ty) || ty.is_named("llvm.struct") => Ok(Type::UNKNOWN),
        None => Err(format!("{ty} is neither a struct nor an array, so it has no member {position}")),
    }
}

/// As [`member`], through nested aggregates.
pub fn member_at(ty: &Type, positions: &[i64]) -> Result<Type, String> {
    positions.iter().try_fold(ty.clone(), |ty, position| member(&ty, *position))
}
