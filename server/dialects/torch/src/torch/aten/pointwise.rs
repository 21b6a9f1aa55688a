//! Ops that work element by element: their tensors broadcast, and their dtypes are promoted.

use ir::Type;
use rules::Value;

use super::call::{Call, Family};
use crate::torch::dtype::{
    self, ANY, BOOLS, COMPLEX_PARTS, Domain, FLOATS, INEXACT, INTEGRAL, Kind, NUMBERS, REAL_NUMBERS, REALS,
};
use crate::torch::{ARGUMENT, CHANNELS, DTYPE, SIZE};

pub const FAMILIES: &[Family] = &[
    ("add.Tensor add.Scalar mul.Tensor mul.Scalar sgn nan_to_num addcmul", |c| promoting(c, ANY)),
    ("pow.Tensor_Scalar pow.Tensor_Tensor pow.Scalar", |c| promoting(c, ANY)),
    ("maximum minimum max.other min.other fmax fmin sign", |c| promoting(c, REALS)),
    ("clamp.Tensor clamp_min clamp_min.Tensor clamp_max clamp_max.Tensor", |c| promoting(c, REALS)),
    ("clamp", |c| {
        c.require(ARGUMENT, c.has("min") || c.has("max"), "min", || "clamp needs `min` or `max`".to_owned())?;
        promoting(c, REALS)
    }),
    ("neg", |c| promoting(c, NUMBERS)),
    ("sub.Tensor sub.Scalar rsub.Scalar rsub.Tensor", |c| {
        c.all_tensors().into_iter().try_for_each(|tensor| c.require_dtype(tensor, NUMBERS))?;
        promoting(c, ANY)
    }),
    (
        "relu relu6 hardtanh threshold floor ceil round trunc fix floor_divide floor_divide.Scalar fmod.Scalar \
         fmod.Tensor remainder.Scalar remainder.Tensor",
        |c| promoting(c, REAL_NUMBERS),
    ),
    (
        "elu selu celu gelu leaky_relu rrelu hardsigmoid hardswish hardshrink softshrink softplus mish log_sigmoid frac \
         round.decimals hypot nextafter igamma igammac",
        |c| promoting(c, FLOATS),
    ),
    ("silu logaddexp logaddexp2", |c| promoting(c, INEXACT)),
    (
        "bitwise_not bitwise_and.Tensor bitwise_and.Scalar bitwise_or.Tensor bitwise_or.Scalar bitwise_xor.Tensor \
         bitwise_xor.Scalar bitwise_left_shift.Tensor bitwise_right_shift.Tensor __and__.Tensor __and__.Scalar \
         __or__.Tensor __or__.Scalar __xor__.Tensor __xor__.Scalar __lshift__.Scalar __lshift__.Tensor __rshift__.Scalar \
         __rshift__.Tensor gcd lcm",
        |c| promoting(c, INTEGRAL),
    ),
    (
        "sigmoid sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh exp exp2 expm1 special_expm1 log log2 log10 \
         log1p sqrt prims.sqrt rsqrt reciprocal sinc div.Tensor div.Scalar ldexp.Tensor",
        |c| pointwise(c, ANY, Call::inexact),
    ),
    (
        "erf erfc erfinv logit atan2 copysign.Tensor copysign.Scalar xlogy.Tensor rad2deg deg2rad digamma lgamma i0 \
         special_entr special_erfcx special_i0e special_i1 special_ndtri",
        |c| pointwise(c, REALS, Call::inexact),
    ),
    (
        "eq.Tensor eq.Scalar ne.Tensor ne.Scalar isfinite isnan isinf logical_not logical_and logical_or logical_xor",
        |c| pointwise(c, ANY, |_, _| dtype::boolean()),
    ),
    (
        "gt.Tensor gt.Scalar ge.Tensor ge.Scalar lt.Tensor lt.Scalar le.Tensor le.Scalar signbit isneginf isposinf",
        |c| pointwise(c, REALS, |_, _| dtype::boolean()),
    ),
    ("abs absolute", |c| pointwise(c, NUMBERS, |_, own| dtype::real(own))),
    ("angle", |c| pointwise(c, ANY, |c, own| dtype::real(&c.inexact(own)))),
    ("square", |c| pointwise(c, ANY, |_, own| if own.is_int(1) { dtype::long() } else { own.clone() })),
    ("float_power.Tensor_Tensor", |c| pointwise(c, ANY, |_, own| dtype::promote(own, &dtype::named("f64")))),
    ("div.Tensor_mode div.Scalar_mode", divide),
    ("addcdiv", |c| {
        let (dividend, divisor) = (c.tensor("tensor1")?, c.tensor("tensor2")?);
        if dtype::kind(dividend.element()).is_some_and(|kind| kind < Kind::Float) {
            c.require_dtype(divisor, INEXACT)?;
        }
        promoting(c, ANY)
    }),
    ("isclose", |c| of_one_dtype(c, ANY, |_, _| dtype::boolean())),
    ("heaviside", |c| of_one_dtype(c, REALS, |_, own| own.clone())),
    ("complex polar", |c| of_one_dtype(c, COMPLEX_PARTS, |_, own| dtype::complex(own))),
    ("lerp.Scalar lerp.Tensor", lerp),
    ("where.self where.Scalar where.ScalarOther where.ScalarSelf", |c| {
        c.require_dtype(c.tensor("condition")?, CONDITIONS)?;
        c.dtype(&c.promoted(&[c.arg("self")?, c.arg("other")?]));
        broadcasts(c)
    }),
    ("masked_fill.Scalar masked_fill.Tensor", |c| {
        c.keeps_dtype()?;
        c.require_dtype(c.tensor("mask")?, BOOLS)?;
        c.tensor("value").map_or(Some(()), |value| c.rank_within(value, 0..=0))?;
        broadcasts(c)
    }),
    ("masked_scatter", |c| {
        let (input, mask) = (c.keeps_dtype()?, c.tensor("mask")?);
        c.require_dtype(mask, BOOLS)?;
        c.same_dtype(&[input, c.tensor("source")?])?;
        let shape = c.broadcast(&[input, mask])?;
        c.shape(&shape)
    }),
    ("prelu", prelu),
    ("glu", glu),
];

const CONDITIONS: Domain = Domain { admits: |own| own.is_int(1) || *own == dtype::named("ui8"), ..BOOLS };

/// Gives the dtype of the result from the one in which the op computes.
type ResultDtype<'c, 'a> = fn(&Call<'c, 'a>, &Type) -> Type;

/// Says that the result has the shape to which all tensors broadcast.
pub fn broadcasts(c: &mut Call<'_, '_>) -> Option<()> {
    let shape = c.broadcast(&c.all_tensors())?;
    c.shape(&shape)
}

/// The tensors, and the scalars that stand in the place of one. A factor such as `alpha` has no say in the dtype.
fn computed_on<'c>(c: &Call<'c, '_>) -> Vec<&'c Value> {
    let scalars = ["self", "other", "exponent", "min", "max"].into_iter().filter_map(|name| c.arg(name));
    c.all_tensors().into_iter().chain(scalars.filter(|value| value.ty.shaped().is_none())).collect()
}

fn pointwise<'c, 'a>(c: &mut Call<'c, 'a>, domain: Domain, outcome: ResultDtype<'c, 'a>) -> Option<()> {
    let operands = computed_on(c);
    let common = c.promoted(&operands);
    let is_admitted = dtype::kind(&common).is_none() || (domain.admits)(&common);
    let (name, culprit) = (c.name, operands.iter().find(|own| *own.element() == common).or(operands.first())?);
    c.require_of(DTYPE, is_admitted, culprit, || format!("{name} needs {}, not {common}", domain.description))?;
    c.dtype(&outcome(c, &common));
    broadcasts(c)
}

pub fn promoting(c: &mut Call<'_, '_>, domain: Domain) -> Option<()> {
    pointwise(c, domain, |_, own| own.clone())
}

fn of_one_dtype<'c, 'a>(c: &mut Call<'c, 'a>, domain: Domain, outcome: ResultDtype<'c, 'a>) -> Option<()> {
    c.same_dtype(&c.all_tensors())?;
    pointwise(c, domain, outcome)
}

fn divide(c: &mut Call<'_, '_>) -> Option<()> {
    let mode = c.text("rounding_mode");
    c.require(ARGUMENT, matches!(mode, None | Some("floor" | "trunc")), "rounding_mode", || {
        format!("`rounding_mode` is floor, trunc or none, not \"{}\"", mode.unwrap_or(""))
    })?;
    match c.is_given("rounding_mode") {
        Some(true) => promoting(c, REAL_NUMBERS),
        Some(false) => pointwise(c, ANY, Call::inexact),
        None => broadcasts(c),
    }
}

fn lerp(c: &mut Call<'_, '_>) -> Option<()> {
    // A weight of rank 0 is converted.
    let weight = c.tensor("weight").filter(|weight| weight.rank() > Some(0));
    c.same_dtype(&c.tensors(&["self", "end"]).into_iter().chain(weight).collect::<Vec<_>>())?;
    promoting(c, INEXACT)
}

fn prelu(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, weight) = (c.like_input()?, c.tensor("weight")?);
    c.same_dtype(&[input, weight])?;
    c.require_dtype(input, FLOATS)?;
    c.rank_within(weight, 0..=1)?;
    let channels = if input.rank()? < 2 { 1.into() } else { input.dim(1) };
    weight.element_count().differs(1).then_some(())?;
    c.require_count(CHANNELS, "weight", &channels, "channel")
}

fn glu(c: &mut Call<'_, '_>) -> Option<()> {
    let input = c.keeps_dtype()?;
    c.require_dtype(input, FLOATS)?;
    let mut shape = c.shape_from(input, 1)?;
    let axis = c.dim("dim", shape.len())?;
    c.require_of(SIZE, !shape[axis].modulo(2).differs(0), input, || {
        format!("glu halves axis {axis}, so its size must be even, not {}", shape[axis])
    })?;
    shape[axis] = shape[axis].floor_div(2);
    c.shape(&shape)
}
