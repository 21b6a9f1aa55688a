//! Ops that read, write and sample images.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::types::{keyword, width};
use super::{flags, has_flag};

rules::constraints! {
    /// The dimension, the sampling and the sampler use of an image suit the op.
    KIND = "spirv/image-kind", Error;
    /// A texel has the component type of its image, and a size has a component for each axis and for the layers.
    TEXEL = "spirv/image-texel", Error;
    /// The image operands say which further operands follow. An explicit level of detail is `Lod` or `Grad`.
    OPERANDS = "spirv/image-operands", Error;
}

/// A parameter of the image's type, and the cases that an op takes.
type Demand = (&'static str, &'static [&'static str]);

const ONE_SAMPLE: Demand = ("sampling", &["SingleSampled"]);
const NO_SAMPLER: Demand = ("samplerUse", &["SamplerUnknown", "NoSampler"]);

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["ImageDrefGather"], |op, cx| access(op, cx, &[("dim", &["Dim2D", "Cube", "Rect"]), ONE_SAMPLE]));
    dialect.rule(&["ImageFetch"], |op, cx| {
        let dims: &[&str] = &["Dim1D", "Dim2D", "Dim3D", "Rect", "Buffer", "SubpassData"];
        access(op, cx, &[("dim", dims), ("samplerUse", &["NeedSampler"])])
    });
    dialect.rule(&["ImageRead"], |op, cx| access(op, cx, &[NO_SAMPLER]));
    dialect.rule(&["ImageWrite"], |op, cx| {
        access(op, cx, &[NO_SAMPLER, ("dim", &["Dim1D", "Dim2D", "Dim3D", "Cube", "Rect", "Buffer"])])
    });
    let sampling = ["ImageSampleExplicitLod", "ImageSampleImplicitLod", "ImageSampleProjDrefImplicitLod"];
    dialect.rule(&sampling, |op, cx| access(op, cx, &[ONE_SAMPLE]));
    dialect.rule(&["ImageQuerySize"], size);
}

fn image<'o>(op: &'o Op<'_>) -> Option<&'o Type> {
    let ty = &op.operands.first()?.ty;
    Some(ty.parameter("imageType").and_then(Attr::as_type).unwrap_or(ty))
}

fn access(op: &Op<'_>, cx: &mut Cx<'_>, demands: &[Demand]) -> Option<()> {
    let (image, at) = (image(op)?, op.operands.first()?.at());
    for (parameter, cases) in demands {
        let own = keyword(image, parameter)?;
        cx.require(KIND, cases.contains(&own), at, || {
            format!("{} takes an image that is {}, not {own}", op.name, cases.join(" or "))
        })?;
    }
    let (texel, sampled) = (op.operand("texel").or(op.result())?, image.parameter("elementType")?.as_type()?);
    cx.require(TEXEL, sampled.is_none() || !texel.element().differs(sampled), texel.at(), || {
        format!("the image holds {sampled}, but {texel} is {}", texel.ty)
    })?;
    further_operands(op, cx, image)
}

fn further_operands(op: &Op<'_>, cx: &mut Cx<'_>, image: &Type) -> Option<()> {
    let (has, at) = (|flag| has_flag(op, "image_operands", flag), op.attr_span("image_operands"));
    let (is_explicit, is_implicit) = (op.name.ends_with("ExplicitLod"), op.name.ends_with("ImplicitLod"));
    cx.require(OPERANDS, !is_explicit || has("Lod") != has("Grad"), at, || {
        format!("{} takes either Lod or Grad", op.name)
    })?;
    for (flag, is_allowed) in
        [("Bias", is_implicit), ("Lod", is_explicit || op.name == "spirv.ImageFetch"), ("Grad", is_explicit)]
    {
        cx.require(OPERANDS, is_allowed || !has(flag), at, || format!("{} takes no {flag}", op.name))?;
    }
    if has("Bias") || has("Lod") {
        let has_levels = ["Dim1D", "Dim2D", "Dim3D", "Cube"].contains(&keyword(image, "dim")?)
            && keyword(image, "sampling")? == "SingleSampled";
        cx.require(KIND, has_levels, at, || "this image has no levels of detail".to_owned())?;
    }
    // LLVM implements no other flag.
    let lengths = flags(op, "image_operands")
        .map(|flag| ["Bias", "Lod"].contains(&flag).then_some(1).or((flag == "Grad").then_some(2)));
    let (count, given) = (lengths.sum::<Option<usize>>()?, op.operands_of("operand_arguments"));
    cx.require(OPERANDS, given.len() == count, at, || {
        format!("the image operands take {}, not {}", counted(count, "value"), given.len())
    })?;
    let takes_integer = op.name == "spirv.ImageFetch";
    let is_fit = |ty: &Type| {
        let number = if has("Grad") { ty.element() } else { ty };
        ty.is_unknown() || if takes_integer { number.int_width().is_some() } else { number.is_float() }
    };
    let other = given.iter().find(|value| !is_fit(&value.ty))?;
    cx.fail(
        OPERANDS,
        other.at(),
        format!("{other} must be {}, but is {}", if takes_integer { "an integer" } else { "a float" }, other.ty),
    )
}

fn size(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (image, result, at) = (image(op)?, op.result()?, op.operands.first()?.at());
    let dim = keyword(image, "dim")?;
    let has_levels = !["Buffer", "Rect"].contains(&dim)
        && keyword(image, "sampling")? == "SingleSampled"
        && keyword(image, "samplerUse")? == "NeedSampler";
    cx.require(KIND, dim != "SubpassData" && !has_levels, at, || "this image has no one size to query".to_owned())?;
    let axes = match dim {
        "Dim1D" | "Buffer" => 1,
        "Dim3D" => 3,
        _ => 2,
    };
    let count = axes + i64::from(keyword(image, "arrayed")? == "Arrayed");
    cx.require(TEXEL, result.ty.is_unknown() || width(&result.ty) == count, result.at(), || {
        format!("the size has {}, but the result is {}", counted(count as usize, "component"), result.ty)
    })
}
