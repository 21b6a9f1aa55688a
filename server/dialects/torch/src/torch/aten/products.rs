//! Products of vectors and matrices.

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::Value;

use super::call::{Call, Family};
use crate::shared::{axes, einsum};
use crate::torch::dtype::{self, Domain, Kind, NUMBERS};
use crate::torch::{ARGUMENT, BROADCAST, INNER_SIZE, RANK, SIZE};

pub const FAMILIES: &[Family] = &[
    ("matmul", |c| multiply(c, ["self", "other"], None)),
    ("mm", |c| multiply(c, ["self", "mat2"], Some([2, 2]))),
    ("bmm", |c| multiply(c, ["self", "mat2"], Some([3, 3]))),
    ("mv", |c| multiply(c, ["self", "vec"], Some([2, 1]))),
    ("dot", |c| multiply(c, ["self", "tensor"], Some([1, 1]))),
    ("addmm", |c| multiply(c, ["mat1", "mat2"], Some([2, 2]))),
    ("baddbmm addbmm", |c| multiply(c, ["batch1", "batch2"], Some([3, 3]))),
    ("_int_mm _scaled_mm _scaled_mm_v2", |c| {
        let factors = [c.input()?, c.tensor("mat2")?];
        if c.name == "_int_mm" {
            c.dtype(&dtype::named("si32"));
            factors.into_iter().try_for_each(|factor| c.require_dtype(factor, BYTES))?;
        }
        let shape = product(c, factors, Some([2, 2]))?;
        c.shape(&shape)
    }),
    ("outer", |c| {
        let factors = c.all_tensors();
        c.dtype(&c.promoted(&factors));
        let ([rows], [columns]) = (c.sizes(factors.first()?)?, c.sizes(factors.get(1)?)?);
        c.shape(&[rows, columns])
    }),
    ("linear", linear),
    ("bilinear", bilinear),
    ("_trilinear", trilinear),
    ("einsum", by_equation),
];

const BYTES: Domain = Domain { description: "an integer dtype of 8 bits", admits: |own| own.int_width() == Some(8) };

/// The ranks that an op demands of its two factors. Then their batches do not broadcast.
type Ranks = Option<[usize; 2]>;

fn in_one_dtype(c: &mut Call<'_, '_>) -> Option<()> {
    let dtype = c.same_dtype(&c.all_tensors())?;
    c.dtype(&dtype);
    c.require_dtype(c.input()?, NUMBERS)
}

/// Where the factors are not the first arguments, the product is added to `self`.
fn multiply(c: &mut Call<'_, '_>, [left, right]: [&str; 2], ranks: Ranks) -> Option<()> {
    in_one_dtype(c)?;
    let mut shape = product(c, [c.tensor(left)?, c.tensor(right)?], ranks)?;
    if c.name == "addbmm" {
        shape.remove(0);
    }
    if left != "self" {
        c.require_stretches(c.tensor("self"), &shape)?;
    }
    c.shape(&shape)
}

fn product(c: &mut Call<'_, '_>, [left, right]: [&Value; 2], ranks: Ranks) -> Option<Shape> {
    let mut factor = |value: &Value, rank: Option<usize>| match rank {
        Some(rank) => {
            c.rank_within(value, rank..=rank)?;
            Some((0..rank).map(|axis| value.dim(axis).named(value)).collect())
        }
        None => c.shape_from(value, 1),
    };
    let (mut a, mut b) = (factor(left, ranks.map(|ranks| ranks[0]))?, factor(right, ranks.map(|ranks| ranks[1]))?);
    let columns = if b.len() > 1 { b.pop() } else { None };
    c.same_size(INNER_SIZE, [&a.pop()?, &b.pop()?], right, "the inner sizes")?;
    let rows = a.pop();
    let mut shape = match (ranks, a.as_slice(), b.as_slice()) {
        (Some(_), [a], [b]) => Shape::from_elem(c.same_size(SIZE, [a, b], right, "the batches")?, 1),
        _ => c.cx.broadcast_shapes(BROADCAST, &a, &b, right.at())?,
    };
    shape.extend(rows.into_iter().chain(columns));
    Some(shape)
}

fn linear(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, weight) = (c.input()?, c.tensor("weight")?);
    // Only for a matrix is the bias sure to be part of the product.
    let dtype = c.same_dtype(&if input.rank() == Some(2) && weight.rank() == Some(2) {
        c.all_tensors()
    } else {
        vec![input, weight]
    })?;
    c.dtype(&dtype);
    c.rank_within(weight, 1..=2)?;
    let (mut shape, mut features) = (c.shape_from(input, 1)?, c.shape_from(weight, 1)?);
    c.same_size(
        INNER_SIZE,
        [&shape.pop()?, &features.pop()?],
        weight,
        "the features that the input has and the weight takes",
    )?;
    shape.extend(features);
    c.require_stretches(c.tensor("bias"), &shape)?;
    c.shape(&shape)
}

fn bilinear(c: &mut Call<'_, '_>) -> Option<()> {
    in_one_dtype(c)?;
    let (left, right) = (c.tensor("input1")?, c.tensor("input2")?);
    let [features, of_left, of_right] = c.sizes(c.tensor("weight")?)?;
    let mut shape = c.shape_from(left, 1)?;
    c.same_size(INNER_SIZE, [&shape.pop()?, &of_left], left, "the features that the input has and the weight takes")?;
    c.require_shape("input2", &[&shape[..], &[of_right]].concat())?;
    let bias = c.tensor("bias").map_or(Dim::UNKNOWN, |bias| bias.dim(0));
    shape.push(c.same_size(SIZE, [&features, &bias], right, "the features that the weight gives and the bias has")?);
    c.shape(&shape)
}

/// Each factor gets new axes, and their broadcast product is summed.
fn trilinear(c: &mut Call<'_, '_>) -> Option<()> {
    c.dtype(&c.promoted(&c.all_tensors()));
    let (rank, mut shape) = (c.input()?.rank()? + c.list("expand1")?.len(), Shape::new());
    for (factor, name) in c.all_tensors().into_iter().zip(["expand1", "expand2", "expand3"]) {
        let (own, added) = (c.shape_from(factor, 0)?, c.dims(name, rank)?);
        c.require_of(RANK, own.len() + added.len() == rank, factor, || {
            format!("{factor} must have rank {}, not {}", rank.saturating_sub(added.len()), own.len())
        })?;
        shape = c.cx.broadcast_shapes(BROADCAST, &shape, &axes::unsqueeze(own, added), factor.at())?;
    }
    let summed = c.dims("sumdim", rank)?;
    c.shape(&axes::reduce(&shape, &summed, false))
}

fn by_equation(c: &mut Call<'_, '_>) -> Option<()> {
    let (tensors, at) = (c.members("tensors")?, c.at("equation"));
    let equation = without_ellipses(c.text("equation")?, &tensors)?;
    let parsed = einsum::parse(&equation, tensors.len());
    let (terms, output) = parsed.map_or_else(|fault| c.cx.fail(ARGUMENT, at, fault), Some)?;
    let shape =
        einsum::output_shape(&terms, &output, &tensors).unwrap_or_else(|fault| c.cx.fail(INNER_SIZE, at, fault))?;
    let (summed, factors) = (einsum::summed_sizes(&terms, &output, &tensors)?, tensors.iter().collect_vec());
    let own = c.promoted(&factors);
    match factors.as_slice() {
        // It is a plain sum, which widens integers.
        [_] if !summed.is_empty() && dtype::kind(&own) < Some(Kind::Float) => {
            c.dtype(&dtype::promote(&own, &dtype::long()));
        }
        [_, _] if is_contraction(&equation, &tensors) => {
            let own = c.same_dtype(&factors)?;
            c.dtype(&own);
        }
        // Whether a sum widens them depends on the path that PyTorch takes.
        _ if !summed.is_empty() && dtype::kind(&own) < Some(Kind::Float) => {}
        _ => c.dtype(&own),
    }
    c.shape(&shape)
}

/// Whether two tensors both run along a summed letter, so that PyTorch multiplies them as matrices.
fn is_contraction(equation: &str, tensors: &[Value]) -> bool {
    let (inputs, output) = equation.split_once("->").unwrap_or((equation, ""));
    let runs_along = |letter: char| {
        inputs
            .split(',')
            .zip(tensors)
            .all(|(term, tensor)| term.find(letter).is_some_and(|axis| tensor.dim(axis).exceeds(1)))
    };
    inputs.chars().filter(|letter| !output.contains(*letter)).any(runs_along)
}

/// In PyTorch each `...` may stand for another number of axes, and the output may leave it out. Letters say the same.
pub fn without_ellipses(equation: &str, tensors: &[Value]) -> Option<String> {
    let equation = equation.replace(' ', "");
    let (inputs, output) = equation.split_once("->").map_or((&*equation, None), |(left, right)| (left, Some(right)));
    if !equation.contains("...") || inputs.split(',').count() != tensors.len() {
        return Some(equation);
    }
    let unused: String = ('A'..='Z').chain('a'..='z').filter(|letter| !equation.contains(*letter)).collect();
    let elided = |(term, tensor): (&str, &Value)| {
        Some(if term.contains("...") { (tensor.rank()? + 3).saturating_sub(term.len()) } else { 0 })
    };
    let counts: Vec<_> = inputs.split(',').zip(tensors).map(elided).collect::<Option<_>>()?;
    let letters = unused.get(..counts.iter().copied().max()?)?;
    let spelt = |(term, count): (&str, usize)| term.replacen("...", &letters[letters.len() - count..], 1);
    let once = inputs.chars().filter(|letter| letter.is_ascii_alphabetic() && inputs.matches(*letter).count() == 1);
    let output =
        output.map_or_else(|| letters.chars().chain(once.sorted()).collect(), |own| spelt((own, letters.len())));
    Some(format!("{}->{output}", inputs.split(',').zip(counts).map(spelt).join(",")))
}
