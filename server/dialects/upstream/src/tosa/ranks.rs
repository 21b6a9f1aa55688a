//! Ranks that an op fixes, and the one rank that the operands of a broadcast have.

use ir::Size;
use itertools::Itertools;
use rules::{Cx, Fix, Op, Safety, Value, codes};

use super::writing::Spelling;

rules::constraints! {
    /// An operand has the rank that its op works on, also where only inference knows it.
    RANK = "tosa/rank", Error;
    /// Since TOSA 1.0, the operands of an elementwise op have one rank.
    EQUAL_RANKS = "tosa.elementwise/ranks", Error;
}

/// The tables check declared ranks. This checks those that are inferred.
pub(super) fn require<'v>(cx: &mut Cx<'_>, rank: usize, values: impl IntoIterator<Item = &'v Value>) -> Option<()> {
    values.into_iter().try_for_each(|value| cx.require_rank(RANK, value, rank))
}

/// Since LLVM 22 the tables refuse an axis of size 0 for every op. Before, a few verifiers did.
pub(super) fn require_filled(cx: &mut Cx<'_>, value: &Value) -> Option<()> {
    let is_empty = value.ty.sizes().is_some_and(|sizes| sizes.contains(&Some(0)));
    cx.require(codes::TYPE_CONSTRAINT, !is_empty, value.at(), || format!("{value} must not have an axis of size 0"))
}

pub(super) fn require_equal(op: &Op<'_>, operands: &[Value], cx: &mut Cx<'_>) -> Option<()> {
    let ranked = || operands.iter().filter_map(|value| Some((value, value.rank()?)));
    let Some((highest, rank)) = ranked().max_by_key(|(_, rank)| *rank) else { return Some(()) };
    let Some((lower, own)) = ranked().find(|(_, own)| *own < rank) else { return Some(()) };
    let fix = ir::is_explaining().then(|| equalise(op, operands, rank, Spelling::around(op, cx))).flatten();
    let message =
        format!("{lower} has rank {own} and {highest} has rank {rank}, but TOSA broadcasts only between equal ranks");
    cx.report(EQUAL_RANKS, lower.at(), message).fixes.extend(fix);
    None
}

/// Aligned at the right, each pair of sizes is equal or has a 1.
fn fit(a: &[Size], b: &[Size]) -> bool {
    a.iter().rev().zip(b.iter().rev()).all(|(a, b)| a == b || *a == Some(1) || *b == Some(1))
}

fn equalise(op: &Op<'_>, operands: &[Value], rank: usize, spelling: Spelling) -> Option<Fix> {
    let shapes: Vec<_> = operands.iter().map(|value| value.ty.sizes()).collect::<Option<_>>()?;
    shapes.iter().tuple_combinations().all(|(a, b)| fit(a, b)).then_some(())?;
    let lower = operands.iter().zip(shapes).filter(|(_, sizes)| sizes.len() < rank);
    let (mut lines, mut edits, mut titles) = (String::new(), Vec::new(), Vec::new());
    for ((value, sizes), name) in lower.zip(["reshaped", "also_reshaped"]) {
        let leading = std::iter::repeat_n(Some(1), rank - sizes.len());
        let ty = value.ty.with_sizes(Some(leading.chain(sizes.iter().copied()).collect()));
        lines += &format!("{}\n", spelling.expand_rank(name, value, &ty)?);
        edits.extend([(value.span, format!("%{{{name}}}")), (value.type_span?, ty.to_string())]);
        titles.push(format!("{value} to {ty}"));
    }
    edits.push((op.head.at_start(), lines));
    Some(Fix::edit(Safety::Suggestion, format!("Reshape {}", titles.join(" and ")), edits))
}
