//! `tosa.rescale`

use ir::{Dim, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements::{self, ELEMENT, RESULT_ELEMENT, ZERO_POINT, stored};
use super::elementwise;
use super::releases::is_current;

rules::constraints! {
    /// There is one multiplier and one shift, or with `per_channel` one of each for every channel.
    CHANNELS = "tosa.rescale/channels", Error;
    /// The multiplier is `i32` with `scale32` and `i16` without, and the other options go with it and the types.
    OPTIONS = "tosa.rescale/options", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["rescale"], rescale);
}

fn rescale(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result, is_current) = (op.operands.first()?, op.result()?, is_current(cx));
    elementwise::keep_shape(cx, false, input);
    for (value, constraint) in [(input, ELEMENT), (result, RESULT_ELEMENT)] {
        cx.require(constraint.error_if(is_current), !value.element().is_float(), value.at(), || {
            format!("{} is defined for integers, not {}", op.name, value.element())
        })?;
    }
    let counts = match op.operands.first_chunk() {
        Some([_, multiplier, shift, input_zero, output_zero]) => {
            zero_point(cx, input_zero, input, op.flag("input_unsigned"))?;
            zero_point(cx, output_zero, result, op.flag("output_unsigned"))?;
            let (scale32, own) = (op.flag("scale32"), multiplier.element());
            let wanted = Type::int(if scale32 { 32 } else { 16 });
            cx.require(OPTIONS, !own.differs(&wanted), multiplier.at(), || {
                format!("where `scale32` is {scale32}, the multiplier must be of {wanted}, not {own}")
            })?;
            [multiplier, shift].map(|value| (value.dim(0), value.ty.has_static_shape(), value.at()))
        }
        None => ["multiplier", "shift"]
            .map(|name| (op.ints(name).map(|values| values.len() as i64).into(), true, op.attr_span(name))),
    };
    options(op, cx, input);
    let channels = match (op.flag("per_channel"), input.rank()) {
        (false, _) => Dim::from(1),
        (true, Some(0)) => {
            return cx.fail(CHANNELS.error_if(is_current), input.at(), "a scalar has no channels for `per_channel`");
        }
        (true, rank) => input.dim(rank? - 1),
    };
    for ((count, is_static, at), name) in counts.into_iter().zip(["multiplier", "shift"]) {
        // The verifier takes a `?` for a size that differs from every number.
        let is_open = is_current && op.flag("per_channel") && input.ty.sizes().and_then(<[_]>::last) == Some(&None);
        cx.require(CHANNELS, !is_open || !is_static, at, || {
            format!("the channels of {input} are declared `?`, so the length of the {name} must be too")
        })?;
        let fits = cx.unify(&count, &channels);
        cx.require(CHANNELS.error_if(is_current && input.rank().is_some()), fits, at, || {
            match op.flag("per_channel") {
                true => format!("the {name} has the length {count}, but the input has {channels} channels"),
                false => format!("the {name} has the length {count}, which must be 1 without `per_channel`"),
            }
        })?;
    }
    Some(())
}

fn zero_point(cx: &mut Cx<'_>, zero_point: &Value, tensor: &Value, is_unsigned: bool) -> Option<()> {
    elements::require_single(cx, zero_point)?;
    let (own, wanted) = (stored(zero_point), stored(tensor));
    let Some(width) = wanted.int_width().filter(|_| !own.is_unknown()) else { return Some(()) };
    cx.require(ZERO_POINT, own.int_width() == Some(width), zero_point.at(), || {
        format!("the zero point of {tensor} must be an integer of {width} bits, not {own}")
    })?;
    match (elements::nonzero(zero_point), width) {
        (None, _) | (_, 8) => Some(()),
        (Some(value), 16) if is_unsigned && value.abs() == 32768.0 => Some(()),
        (Some(value), 16) if is_unsigned => elements::refuse_zero_point(cx, zero_point, value, "0 or 32768"),
        (Some(value), _) => elements::refuse_zero_point(cx, zero_point, value, "0"),
    }
}

fn options(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) -> Option<()> {
    let rounds_twice = op.flag("double_round") || op.case("rounding_mode") == Some("DOUBLE_ROUND");
    let (name, message) = match op.flag("scale32") {
        false if rounds_twice => ("scale32", "rounding twice needs `scale32`"),
        true if stored(input).int_width() == Some(48) => ("scale32", "an input of i48 cannot be scaled with `scale32`"),
        _ if op.flag("input_unsigned") && op.flag("output_unsigned") => {
            ("output_unsigned", "the input and the output cannot both be unsigned")
        }
        _ => return Some(()),
    };
    cx.fail(OPTIONS.warning(), op.attr_span(name), message)
}
