//! Fourier transforms.

use ir::{Dim, Shape};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements::{self, ELEMENT};
use super::releases::is_current;
use super::{has_ranked_result, ranks};

rules::constraints! {
    /// The height and the width are powers of two, and the real and imaginary inputs have one shape.
    SIZES = "tosa.fft/sizes", Error;
    /// Both results have the shape of the input; those of a real transform have half its width, plus one.
    RESULT_SHAPE = "tosa.fft/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["fft2d"], |op, cx| transform(op, cx, |width| width));
    dialect.rule(&["rfft2d"], |op, cx| transform(op, cx, |width| width.floor_div(2) + 1));
}

fn may_be_power_of_two(size: &Dim) -> bool {
    size.value().is_none_or(|size| size.count_ones() == 1)
}

fn transform(op: &Op<'_>, cx: &mut Cx<'_>, width_of_result: fn(Dim) -> Dim) -> Option<()> {
    let (first, is_current) = (op.operands.first()?, is_current(cx));
    ranks::require(cx, 3, &op.operands)?;
    cx.same_element(ELEMENT.error_if(is_current), &op.operands)?;
    cx.require(ELEMENT.error_if(is_current), elements::stored(first).int_width().is_none(), first.at(), || {
        format!("{} is defined for floats, not {}", op.name, first.element())
    })?;
    elements::pass_on(op, cx, first);
    let mut shape = match op.operands.iter().find_map(Value::rank) {
        Some(_) => cx.same_shape(SIZES.error_if(is_current), &op.operands)?,
        None => Shape::from_elem(Dim::UNKNOWN, 3),
    };
    if let Some(axis) = (1..3).find(|axis| !may_be_power_of_two(&shape[*axis])) {
        let is_static = |axis: usize| op.operands.iter().all(|value| value.dim(axis).value().is_some());
        let is_verified = is_current && (1..3).any(|axis| is_static(axis) && !may_be_power_of_two(&shape[axis]));
        let message = format!("the {} is {}, which is no power of two", ["height", "width"][axis - 1], shape[axis]);
        cx.report(SIZES.error_if(is_verified), first.at(), message);
    }
    shape.iter_mut().for_each(|size| *size = size.named("input"));
    let width = width_of_result(shape.pop()?);
    shape.push(width);
    // The verifier of the real transform compares the second result only with the first.
    let is_real = op.name == "tosa.rfft2d";
    let is_verified = is_current && (!is_real || has_ranked_result(op));
    let first_sizes = op.results.first()?.ty.sizes().filter(|_| is_real).unwrap_or_default();
    let unverified = first_sizes.iter().positions(Option::is_none).collect_vec();
    for index in 0..op.results.len() {
        cx.result_shape(RESULT_SHAPE.error_if(is_verified), index, &shape)
            .axis_names(&["N", "H", "W"])
            .unverified_axes(unverified.iter().copied().filter(|_| index > 0));
    }
    let [real, imaginary] = op.results.first_chunk()?;
    let is_open = shape.iter().any(|size| size.value().is_none());
    cx.require(
        RESULT_SHAPE.error_if(is_current),
        !is_open || !real.ty.shape_clashes(&imaginary.ty),
        imaginary.at(),
        || format!("the results must have one shape, but are {} and {}", real.ty, imaginary.ty),
    )
}
