//! Tensors, containers, and which type may stand for which.

use ir::{Attr, Maybe, Signedness, Size, Sizes, Structure, Type, all, any};
use itertools::Itertools;
use reader::{Behaviour, Read, Reader, Stop};
use rules::Finding;

use super::TYPE;

pub const VALUE_TENSOR: &str = "torch.vtensor";
pub const MUTABLE_TENSOR: &str = "torch.tensor";

pub fn install(dialect: &mut Behaviour) {
    dialect.type_syntax(&["vtensor", "tensor"], tensor_body);
    dialect.type_syntax(&["list", "optional", "tuple", "union", "dict"], container_body);
    dialect.type_syntax(&["nn.Module"], |r| {
        let class = r.eat("<").then(|| r.string()).flatten().filter(|_| r.eat(">"));
        Ok([("class", Attr::String(class.ok_or(Stop::Unknown)?.into()))].into())
    });
}

/// Nothing, or `<[2,?],f32>` with `*` for an unknown rank and `unk` for an unknown dtype.
fn tensor_body(r: &mut Reader<'_>) -> Read<Structure> {
    if !r.eat("<") {
        return Ok(tensor_structure(None, Type::UNKNOWN, None));
    }
    let sizes = if r.eat("*") { None } else { Some(sizes(r)?) };
    r.expect(",")?;
    let dtype = if r.eat("unk") { Type::UNKNOWN } else { dtype(r)? };
    let sparsity = if r.eat(",") { Some(r.attr()?) } else { None };
    r.expect(">")?;
    Ok(tensor_structure(sizes, dtype, sparsity))
}

fn sizes(r: &mut Reader<'_>) -> Read<Sizes> {
    r.expect("[")?;
    let mut sizes = Sizes::new();
    while !r.at("]") {
        sizes.push(size(r)?);
        if !r.eat(",") {
            break;
        }
    }
    r.expect("]").map(|()| sizes)
}

fn size(r: &mut Reader<'_>) -> Read<Size> {
    let start = r.here();
    match if r.eat("?") { -1 } else { r.int()? } {
        -1 => Ok(None),
        size @ 0.. => Ok(Some(size)),
        size => Err(Stop::Fault(Finding::new(TYPE, r.since(start), format!("a size cannot be {size}")).into())),
    }
}

fn dtype(r: &mut Reader<'_>) -> Read<Type> {
    let (start, dtype) = (r.here(), r.plain_type()?);
    let advice = match dtype.int_width() {
        Some(width @ 2..) if dtype.signedness() == Some(Signedness::Signless) => {
            format!("integers have a sign, as in si{width} or ui{width}")
        }
        _ if dtype.is_index() => "sizes are si64".to_owned(),
        // An alias that is not defined has been reported.
        _ if dtype.is_unknown() => return Err(Stop::Unknown),
        _ => return Ok(dtype),
    };
    Err(Stop::Fault(Finding::new(TYPE, r.since(start), format!("{dtype} is no dtype: {advice}")).into()))
}

fn tensor_structure(sizes: Option<Sizes>, dtype: Type, sparsity: Option<Attr>) -> Structure {
    // To the compiler, `unk` is a dtype like any other.
    let has_dtype = Attr::bool(!dtype.is_unknown());
    let parameters = [("has_dtype", has_dtype), ("sparsity", sparsity.unwrap_or(Attr::Unit))];
    Structure::from(parameters).shaped(sizes, dtype, |old, sizes, dtype| {
        let keeps_rank = sizes.as_ref().map(Sizes::len) == old.rank();
        let sparsity = old.parameter("sparsity").filter(|sparsity| keeps_rank && **sparsity != Attr::Unit);
        spelt_tensor(old.dialect_name().unwrap_or(VALUE_TENSOR), sizes, dtype, sparsity.cloned())
    })
}

fn spelt_tensor(name: &str, sizes: Option<Sizes>, dtype: Type, sparsity: Option<Attr>) -> Type {
    let listed = |sizes: &Sizes| format!("[{}]", sizes.iter().map(|size| ir::Dim::from(*size)).join(","));
    let body = (sizes.is_some() || !dtype.is_unknown()).then(|| {
        let dtype = if dtype.is_unknown() { "unk".to_owned() } else { dtype.to_string() };
        let sizes = sizes.as_ref().map_or("*".to_owned(), listed);
        [sizes, dtype].into_iter().chain(sparsity.as_ref().map(Attr::to_string)).join(",")
    });
    tensor_structure(sizes, dtype, sparsity).spelt(name, body.as_deref())
}

/// The tensor type with the sizes, the dtype and the sparsity of `like`, and this name.
pub fn renamed(like: &Type, name: &str) -> Option<Type> {
    let sparsity = like.parameter("sparsity").filter(|sparsity| **sparsity != Attr::Unit);
    Some(spelt_tensor(name, like.shaped()?.sizes.clone(), like.element().clone(), sparsity.cloned()))
}

/// `<int, vtensor>`: its members leave out the `!torch.`.
fn container_body(r: &mut Reader<'_>) -> Read<Structure> {
    let member = |r: &mut Reader<'_>| {
        let mnemonic = r.word().ok_or(Stop::Unknown)?;
        Ok(Attr::Type(r.dialect_type_body(&format!("torch.{mnemonic}"))?))
    };
    Ok([("members", Attr::Array(r.delimited("<", ">", member)?.into()))].into())
}

/// The types between the brackets of a container.
pub fn members(ty: &Type) -> Option<Vec<&Type>> {
    ty.parameter("members")?.as_array()?.iter().map(Attr::as_type).collect()
}

/// What a list or an optional holds.
pub fn member(ty: &Type) -> Option<&Type> {
    ty.parameter("members")?.as_array()?.first()?.as_type()
}

pub fn is_list_of(ty: &Type, name: &str) -> bool {
    ty.is_named("torch.list") && member(ty).is_some_and(|member| member.is_named(name))
}

/// Whether a value of the type `own` may stand where `general` is asked for.
pub fn is_subtype(own: &Type, general: &Type) -> Maybe {
    own.structure().and(general.structure())?;
    let same = own.same(general);
    match (own.dialect_name()?, general.dialect_name()?) {
        _ if same == Some(true) => same,
        ("torch.union", _) => all(members(own)?.into_iter().map(|each| is_subtype(each, general))),
        (_, "torch.any") | ("torch.int" | "torch.float", "torch.number") | ("torch.none", "torch.optional") => {
            Some(true)
        }
        (_, "torch.optional" | "torch.union") => {
            any(members(general)?.into_iter().map(|each| is_subtype(own, each)).chain([same]))
        }
        ("torch.tuple", "torch.tuple") => {
            let (own, general) = (members(own)?, members(general)?);
            let each = own.iter().zip(&general).map(|(own, general)| is_subtype(own, general));
            all(each.chain([Some(own.len() == general.len())]))
        }
        (VALUE_TENSOR, VALUE_TENSOR) | (MUTABLE_TENSOR, MUTABLE_TENSOR) => {
            let has_dtype = general.element().is_unknown() || general.element() == own.element();
            Some(has_dtype && general.sizes().is_none_or(|sizes| has_sizes(own, sizes)))
        }
        _ => same,
    }
}

fn has_sizes(ty: &Type, sizes: &[Size]) -> bool {
    let fits = |(own, size): (&Size, &Size)| size.is_none() || own == size;
    ty.sizes().is_some_and(|own| own.len() == sizes.len() && own.iter().zip(sizes).all(fits))
}
