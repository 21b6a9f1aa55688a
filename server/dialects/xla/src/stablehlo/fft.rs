//! Fourier transforms over the last axes.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op};

use super::codes::numbered;
use super::lists::List;
use super::{elements, results};

numbered! {
    /// The operand has an axis for each length.
    RANK = "fft/c1", Error;
    /// `RFFT` goes from `f32` or `f64` to complex numbers, `IRFFT` back, and the others stay complex.
    ELEMENT = "fft/c2", Error;
    /// There are one, two or three lengths.
    LENGTH_COUNT = "fft/c3", Error;
    /// The last sizes of the real tensor are the lengths.
    LENGTHS = "fft/c4", Error;
    /// The shape stays, but a real length `n` on the last axis goes with `n / 2 + 1` complex numbers.
    SHAPE = "fft/c5", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["fft"], fft);
}

fn fft(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operand, kind, lengths) = (op.operands.first()?, op.case("fft_type")?, List::of(op, "fft_length")?);
    let (count, rank, element) = (lengths.count(), operand.rank()?, operand.element());
    cx.require(LENGTH_COUNT, (1..=3).contains(&count), lengths.at, || {
        format!("there must be 1 to 3 lengths, not {count}")
    })?;
    cx.require(RANK, count <= rank, operand.at(), || {
        format!("there are {count} lengths, but {operand} has rank {rank}")
    })?;
    let (fits, wanted) = match kind {
        "RFFT" => (element.float().is_some_and(|float| matches!(float.name, "f32" | "f64")), "f32 or f64"),
        _ => (element.complex_part().is_some(), "complex numbers"),
    };
    cx.require(ELEMENT, fits || element.is_unknown(), operand.at(), || {
        format!("{kind} takes {wanted}, not {element}")
    })?;

    let length = Dim::from(*lengths.values.last()?).named("length");
    let halved = if length.is(0) { length.clone() } else { length.floor_div(2) + 1 };
    let (element, taken, given) = match kind {
        "RFFT" => (elements::complex(element), (LENGTHS, &length), halved.clone()),
        // The verifier also lets one complex number stand for an empty signal.
        "IRFFT" if length.is(0) && operand.dim(rank - 1).is(1) => {
            (elements::real(element).clone(), (SHAPE, &Dim::UNKNOWN), length.clone())
        }
        "IRFFT" => (elements::real(element).clone(), (SHAPE, &halved), length.clone()),
        _ => {
            cx.result_element(ELEMENT, 0, element);
            return results::shape_of(op, cx, SHAPE, 0, operand);
        }
    };
    let leading = lengths.values[..count - 1].iter().map(|length| (LENGTHS, Dim::from(*length).named("length")));
    for (axis, (constraint, size)) in (rank - count..).zip(leading.chain([(taken.0, taken.1.clone())])) {
        cx.same_size(constraint, &operand.dim(axis), &size, operand.at(), || {
            format!("axis {axis} of {operand} and what {kind} takes there")
        })?;
    }
    cx.result_element(ELEMENT, 0, &element);
    let transformed = |shape: &[Dim]| {
        shape[..rank - 1].iter().map(|size| size.named(operand)).chain([given.clone()]).collect::<Shape>()
    };
    results::derived(op, cx, SHAPE, 0, operand, transformed).map(drop)
}
