//! Ops that keep the shape of their tensor: copies, conversions, fills and random numbers.

use ir::{Dim, Structure, Type};

use super::call::{Call, Family, listed};
use crate::shared::operands::{ANY_RANK, named_shape};
use crate::torch::dtype::{self, COMPLEXES, Domain, FLOATS, INEXACT};
use crate::torch::{ARGUMENT, CHANNELS, DTYPE, RANK, SIZE};

pub const FAMILIES: &[Family] = &[
    ("alias alias_copy detach detach_copy lift_fresh_copy cpu cuda clone contiguous prims.view_of", |c| {
        let input = c.like_input()?;
        c.keeps_contents(input);
        memory_format(c)
    }),
    (
        "zero fill.Scalar bernoulli bernoulli.p bernoulli.float bernoulli.Tensor valsem.aten.bernoulli.float random \
         random.from rrelu_with_noise fake_quantize_per_tensor_affine.tensor_qparams",
        |c| c.like_input().map(drop),
    ),
    ("uniform exponential normal_functional", |c| {
        let input = c.like_input().filter(|input| !input.element_count().is(0))?;
        c.require_dtype(input, INEXACT)
    }),
    ("fill.Tensor", |c| {
        c.like_input()?;
        c.rank_within(c.tensor("value")?, 0..=0)
    }),
    ("copy", |c| {
        let shape = c.like_input()?.shape()?;
        c.require_stretches(c.tensor("src"), &shape)
    }),
    (
        "_to_copy to.dtype to.dtype_layout to.device to.prim_Device prims.convert_element_type empty_like zeros_like \
         ones_like full_like rand_like randn_like",
        |c| convert(c, &c.dtype_or(c.input()?.element())),
    ),
    ("to.other type_as", |c| convert(c, c.tensor("other")?.element())),
    ("_cast_Float dequantize.self dequantize.tensor", |c| convert(c, &dtype::named("f32"))),
    ("_cast_Long", |c| convert(c, &dtype::long())),
    ("quantized_decomposed.quantize_per_tensor", |c| convert(c, &c.dtype_or(&Type::UNKNOWN))),
    ("quantized_decomposed.quantize_per_channel", |c| {
        convert(c, &c.dtype_or(&Type::UNKNOWN));
        per_channel(c, ["scales", "zero_points"])
    }),
    ("quantized_decomposed.dequantize_per_tensor", |c| convert(c, &Type::UNKNOWN)),
    ("quantized_decomposed.dequantize_per_channel", |c| {
        convert(c, &Type::UNKNOWN);
        per_channel(c, ["scales", "zero_points"])
    }),
    ("quantize_per_tensor quantize_per_channel", |c| {
        let names = ["torch.qint8", "torch.quint8", "torch.qint32"];
        let name = c.number("dtype").and_then(|number| names.get(usize::try_from(number.checked_sub(12)?).ok()?));
        convert(c, &name.map(|name| Structure::default().named(name)).unwrap_or_default())
    }),
    ("int_repr _make_per_tensor_quantized_tensor _make_per_channel_quantized_tensor", |c| convert(c, &Type::UNKNOWN)),
    ("real", |c| convert(c, &dtype::real(c.input()?.element()))),
    ("imag", |c| {
        c.require_dtype(c.input()?, COMPLEXES)?;
        convert(c, &dtype::real(c.input()?.element()))
    }),
    ("dropout feature_dropout alpha_dropout feature_alpha_dropout", |c| {
        let input = c.like_input()?;
        probability(c)?;
        let scales =
            c.flag("train")? && c.scalar("p").is_some_and(|p| p > 0.0 && p < 1.0) && input.element_count().differs(0);
        if scales { c.require_dtype(input, INEXACT) } else { Some(()) }
    }),
    ("native_dropout", |c| {
        let input = with_mask(c)?;
        let scales = c.flag("train") == Some(true) && input.element_count().differs(0);
        if scales { c.require_dtype(input, INEXACT) } else { Some(()) }
    }),
    ("rrelu_with_noise_functional", |c| {
        c.result_like(1, c.tensor("noise")?);
        c.like_input().map(drop)
    }),
    (
        "fake_quantize_per_tensor_affine fake_quantize_per_tensor_affine_cachemask \
         _fake_quantize_per_tensor_affine_cachemask_tensor_qparams",
        fake_quantize,
    ),
    ("fake_quantize_per_channel_affine fake_quantize_per_channel_affine_cachemask", |c| {
        fake_quantize(c)?;
        c.require_dtype(c.tensor("scale")?, SCALES)?;
        c.require_dtype(c.tensor("zero_point")?, ZERO_POINTS)?;
        per_channel(c, ["scale", "zero_point"])
    }),
    ("triu tril", |c| {
        let input = c.like_input()?;
        c.rank_within(input, 2..=ANY_RANK)
    }),
    ("_assert_tensor_metadata", assert_metadata),
];

const SCALES: Domain =
    Domain { description: "the dtype f32 or bf16", admits: |own| ["f32", "bf16"].map(dtype::named).contains(own) };
const ZERO_POINTS: Domain = Domain {
    description: "the dtype si32, f32 or f16",
    admits: |own| ["si32", "f32", "f16"].map(dtype::named).contains(own),
};

fn convert(c: &mut Call<'_, '_>, to: &Type) -> Option<()> {
    let input = c.input()?;
    c.dtype(to);
    if *to == dtype::long() && !c.name.ends_with("_like") {
        c.keeps_contents(input);
    }
    c.shape(&named_shape(input)?)?;
    memory_format(c)
}

fn memory_format(c: &mut Call<'_, '_>) -> Option<()> {
    let (name, needed) = match c.number("memory_format")? {
        2 => ("channels_last", 4),
        3 => ("channels_last_3d", 5),
        _ => return Some(()),
    };
    let (input, rank) = (c.input()?, c.input()?.rank()?);
    c.require_of(RANK, rank == needed, input, || {
        format!("the format {name} needs rank {needed}, but {input} has {rank}")
    })
}

fn probability(c: &mut Call<'_, '_>) -> Option<()> {
    let p = c.scalar("p")?;
    c.require(ARGUMENT, (0.0..=1.0).contains(&p), "p", || format!("`p` is a probability, from 0 to 1, not {p}"))
}

/// The first result is like the input, and any second one tells which elements were kept.
fn with_mask<'c>(c: &mut Call<'c, '_>) -> Option<&'c rules::Value> {
    let input = c.like_input()?;
    c.dtype_of(1, &dtype::boolean());
    input.shape().into_iter().for_each(|shape| c.shape_of(1, &shape));
    Some(input)
}

fn fake_quantize(c: &mut Call<'_, '_>) -> Option<()> {
    let input = with_mask(c)?;
    c.require_dtype(input, FLOATS)?;
    let (least, most) = (c.int("quant_min"), c.int("quant_max"));
    c.require(ARGUMENT, !least.exceeds(&most), "quant_min", || {
        format!("`quant_min` is {least}, above `quant_max`, {most}")
    })
}

fn per_channel(c: &mut Call<'_, '_>, parameters: [&str; 2]) -> Option<()> {
    let input = c.input()?;
    c.tensors(&parameters).into_iter().try_for_each(|parameter| c.rank_within(parameter, 1..=1))?;
    let channels = input.dim(c.strict_dim("axis", input.rank()?)?);
    parameters.into_iter().try_for_each(|name| c.require_count(CHANNELS, name, &channels, "channel"))
}

fn assert_metadata(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, asserted) = (c.input()?, c.dtype_or(&Type::UNKNOWN));
    c.require_of(DTYPE, !asserted.differs(input.element()), input, || {
        format!("this asserts the dtype {asserted}, but {input} has {}", input.element())
    })?;
    let (sizes, shape) = (c.list("size")?, input.shape()?);
    let holds = sizes.len() == shape.len() && sizes.iter().zip(&shape).all(|(a, b): (&Dim, _)| c.cx.unify(a, b));
    c.require_of(SIZE, holds, input, || {
        format!("this asserts the shape {}, but {input} has {}", listed(&sizes), listed(&shape))
    })
}
