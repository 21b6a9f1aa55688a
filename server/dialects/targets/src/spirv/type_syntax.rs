//! Reads SPIR-V's types, which TableGen does not declare.

use ir::{Attr, Sizes, Structure, Type};
use itertools::Itertools;
use reader::{Behaviour, Read, Reader, Stop};
use rules::Span;

use super::types::{IMAGE, TENSOR, is_vector, keyword, pointer_structure, width};
use crate::shared::syntax::shaped_body;

rules::constraints! {
    /// A type is composed of SPIR-V's own: its numbers, vectors of up to four, and the types of the dialect.
    TYPE = "spirv/type", Error;
}

#[rustfmt::skip]
const STORAGE_CLASSES: &[&str] = &[
    "Function", "StorageBuffer", "Uniform", "UniformConstant", "Input", "Output", "Workgroup", "CrossWorkgroup",
    "Private", "Generic", "PushConstant", "AtomicCounter", "Image", "CallableDataKHR", "IncomingCallableDataKHR",
    "RayPayloadKHR", "HitAttributeKHR", "IncomingRayPayloadKHR", "ShaderRecordBufferKHR", "PhysicalStorageBuffer",
    "TaskPayloadWorkgroupEXT", "CodeSectionINTEL", "DeviceOnlyINTEL", "HostOnlyINTEL",
];
const SCOPES: &[&str] =
    &["CrossDevice", "Device", "Workgroup", "Subgroup", "Invocation", "QueueFamily", "ShaderCallKHR"];
const IMAGE_PARAMETERS: [(&str, &[&str]); 5] = [
    ("dim", &["Dim1D", "Dim2D", "Dim3D", "Cube", "Rect", "Buffer", "SubpassData"]),
    ("depth", &["NoDepth", "IsDepth", "DepthUnknown"]),
    ("arrayed", &["NonArrayed", "Arrayed"]),
    ("sampling", &["SingleSampled", "MultiSampled"]),
    ("samplerUse", &["SamplerUnknown", "NeedSampler", "NoSampler"]),
];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_syntax(&["array"], |r| bracketed(r, array));
    dialect.type_syntax(&["rtarray"], |r| bracketed(r, runtime_array));
    dialect.type_syntax(&["ptr"], |r| bracketed(r, pointer));
    dialect.type_syntax(&["struct"], |r| bracketed(r, structure));
    dialect.type_syntax(&["matrix"], |r| bracketed(r, matrix));
    dialect.type_syntax(&["coopmatrix"], |r| bracketed(r, cooperative_matrix));
    dialect.type_syntax(&["image"], |r| bracketed(r, image));
    dialect.type_syntax(&["sampled_image"], |r| bracketed(r, sampled_image));
    dialect.type_syntax(&["arm.tensor"], |r| bracketed(r, tensor));
}

fn bracketed(r: &mut Reader<'_>, inside: fn(&mut Reader<'_>) -> Read<Structure>) -> Read<Structure> {
    r.expect("<")?;
    let structure = inside(r)?;
    r.expect(">").map(|()| structure)
}

fn reject<T>(r: &Reader<'_>, start: Span, message: String) -> Read<T> {
    Err(Stop::Fault(rules::Finding::new(TYPE, r.since(start), message).into()))
}

/// A type inside one of SPIR-V.
fn member(r: &mut Reader<'_>) -> Read<Type> {
    let (start, ty) = (r.here(), r.plain_type()?);
    let is_valid = match (ty.dialect_name(), ty.int_width()) {
        (Some(name), _) => name.starts_with("spirv"),
        (_, Some(bits)) => [1, 8, 16, 32, 64].contains(&bits),
        _ => ty.is_unknown() || ty.is_float() || is_vector(&ty) && ty.rank() == Some(1) && width(&ty) <= 4,
    };
    if is_valid { Ok(ty) } else { reject(r, start, format!("a type of SPIR-V cannot hold {ty}")) }
}

/// `4 x `, `N` times.
fn counts<const N: usize>(r: &mut Reader<'_>) -> Read<[i64; N]> {
    let (start, sizes) = (r.here(), r.tensor_sizes()?);
    let known = sizes.and_then(|sizes| sizes.into_iter().collect::<Option<Vec<_>>>());
    match known.and_then(|sizes| sizes.try_into().ok()) {
        Some(sizes) => Ok(sizes),
        None if r.here() == start => r.expected("a size"),
        None => reject(r, start, format!("this type has {}", rules::counted(N, "static size"))),
    }
}

/// A case behind a comma.
fn case<'c>(r: &mut Reader<'_>, cases: &[&'c str]) -> Read<&'c str> {
    r.expect(",")?;
    known_case(r, cases)
}

fn known_case<'c>(r: &mut Reader<'_>, cases: &[&'c str]) -> Read<&'c str> {
    let at = r.next_span();
    let Some(word) = r.word().or_else(|| r.string()) else {
        return r.expected(&format!("a case such as {}", cases[0]));
    };
    cases.iter().find(|case| **case == word).copied().ok_or_else(|| {
        let finding = rules::Finding::new(TYPE, at, format!("this is one of {}, not {word}", cases.join(", ")));
        let meant = rules::spelling::closest(word, cases.iter().copied()).filter(|_| at.range().len() == word.len());
        Stop::Fault(rules::spelling::suggest(finding, at, meant).into())
    })
}

/// `"Function"`, as ops write it.
pub fn quoted_storage_class(r: &mut Reader<'_>) -> Read<&'static str> {
    if r.peek() == b'"' { known_case(r, STORAGE_CLASSES) } else { r.expected("a storage class in quotes") }
}

/// 0 where there is none.
fn stride(r: &mut Reader<'_>) -> Read<Attr> {
    if !r.eat(",") {
        return Ok(Attr::i64(0));
    }
    r.expect("stride")?;
    r.expect("=")?;
    let (start, stride) = (r.here(), r.int()?);
    if stride == 0 { reject(r, start, "a stride is positive".to_owned()) } else { Ok(Attr::i64(stride)) }
}

fn array(r: &mut Reader<'_>) -> Read<Structure> {
    let (start, [count]) = (r.here(), counts(r)?);
    if count == 0 {
        return reject(r, start, "an array has at least one element".to_owned());
    }
    Ok([("count", Attr::i64(count)), ("elementType", Attr::Type(member(r)?)), ("stride", stride(r)?)].into())
}

fn runtime_array(r: &mut Reader<'_>) -> Read<Structure> {
    Ok([("elementType", Attr::Type(member(r)?)), ("stride", stride(r)?)].into())
}

fn pointer(r: &mut Reader<'_>) -> Read<Structure> {
    Ok(pointer_structure(member(r)?, case(r, STORAGE_CLASSES)?))
}

/// `name, (f32 [0, NonWritable], i32 [4]), Block`
fn structure(r: &mut Reader<'_>) -> Read<Structure> {
    let name = r.word().or_else(|| r.string()).unwrap_or("");
    if !name.is_empty() && !r.eat(",") {
        // It stands for the struct of this name around it.
        return Err(Stop::Unknown);
    }
    let (start, mut offsets, mut is_decorated) = (r.here(), Vec::new(), false);
    let members = r.delimited("(", ")", |r| {
        let ty = r.plain_type()?;
        if r.at("[") {
            r.delimited("[", "]", |r| {
                if r.at_number() {
                    return r.int().map(|offset| offsets.push(Attr::i64(offset)));
                }
                is_decorated = true;
                decoration(r)
            })?;
        }
        Ok(Attr::Type(ty))
    })?;
    if !offsets.is_empty() && offsets.len() != members.len() {
        return reject(r, start, "either each member of a struct has an offset, or none".to_owned());
    }
    while r.eat(",") {
        is_decorated = true;
        decoration(r)?;
    }
    // Decorations come in any order, so two lists of them are never known to differ.
    let decorations = if is_decorated { Attr::Opaque } else { Attr::Unit };
    let [members, offsets] = [members, offsets].map(|list| Attr::Array(list.into()));
    Ok([("name", Attr::String(name.into())), ("members", members), ("offsets", offsets), ("decorations", decorations)]
        .into())
}

fn decoration(r: &mut Reader<'_>) -> Read<()> {
    if r.word().is_none() {
        return r.expected("a decoration");
    }
    if r.eat("=") { r.attr().map(drop) } else { Ok(()) }
}

fn matrix(r: &mut Reader<'_>) -> Read<Structure> {
    let (start, [columns], column) = (r.here(), counts(r)?, r.plain_type()?);
    let is_column = is_vector(&column) && column.rank() == Some(1) && column.element().is_float();
    if column.is_unknown() {
        return Err(Stop::Unknown);
    }
    if !is_column || ![columns, width(&column)].iter().all(|count| (2..=4).contains(count)) {
        return reject(r, start, "a matrix has 2 to 4 columns, each a vector of 2 to 4 floats".to_owned());
    }
    let (rows, element) = (Attr::i64(width(&column)), Attr::Type(column.element().clone()));
    Ok([("columns", Attr::i64(columns)), ("rows", rows), ("columnType", Attr::Type(column)), ("elementType", element)]
        .into())
}

fn cooperative_matrix(r: &mut Reader<'_>) -> Read<Structure> {
    let ([rows, columns], element) = (counts(r)?.map(Attr::i64), Attr::Type(member(r)?));
    let [scope, role] =
        [case(r, SCOPES)?, case(r, &["MatrixA", "MatrixB", "MatrixAcc"])?].map(|case| Attr::Keyword(case.into()));
    Ok([("rows", rows), ("columns", columns), ("elementType", element), ("scope", scope), ("use", role)].into())
}

fn image(r: &mut Reader<'_>) -> Read<Structure> {
    let mut image = Structure::from([("elementType", Attr::Type(r.plain_type()?))]);
    for (name, cases) in IMAGE_PARAMETERS {
        image.parameters.push((name.into(), Attr::Keyword(case(r, cases)?.into())));
    }
    r.expect(",")?;
    let Some(format) = r.word() else { return r.expected("the format of the image") };
    image.parameters.push(("format".into(), Attr::Keyword(format.into())));
    Ok(image)
}

fn sampled_image(r: &mut Reader<'_>) -> Read<Structure> {
    let (start, image) = (r.here(), r.plain_type()?);
    if !image.is_unknown()
        && (!image.is_named(IMAGE) || matches!(keyword(&image, "dim"), Some("Buffer" | "SubpassData")))
    {
        return reject(r, start, "only an image that is no Buffer and no SubpassData can be sampled".to_owned());
    }
    Ok([("imageType", Attr::Type(image))].into())
}

fn tensor(r: &mut Reader<'_>) -> Read<Structure> {
    let (start, sizes) = (r.here(), r.tensor_sizes()?);
    let is_valid =
        |sizes: &Sizes| !sizes.is_empty() && !sizes.contains(&Some(0)) && sizes.iter().map(Option::is_some).all_equal();
    if !sizes.as_ref().is_none_or(is_valid) {
        return reject(r, start, "the sizes of a tensor are all positive, or all `?`".to_owned());
    }
    Ok(tensor_structure(sizes, member(r)?))
}

fn tensor_structure(sizes: Option<Sizes>, element: Type) -> Structure {
    Structure::default().shaped(sizes, element, |_, sizes, element| {
        let body = shaped_body(sizes.as_deref(), &element);
        tensor_structure(sizes, element).spelt(TENSOR, Some(&body))
    })
}
