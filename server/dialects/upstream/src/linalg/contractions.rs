//! What a contraction demands of the maps that it is given.

use ir::{AffineExpr, AffineMap};
use itertools::Itertools;
use rules::{Cx, Op};

use super::CONTRACTION;

/// The loop on each axis, where that is all that the map has and no loop comes twice.
fn picked_loops(map: &AffineMap) -> Option<Vec<usize>> {
    let loops: Vec<usize> = map.results.iter().map(AffineExpr::as_dim).collect::<Option<_>>()?;
    loops.iter().all_unique().then_some(loops)
}

fn listed(loops: &[usize]) -> String {
    format!("({})", loops.iter().map(|place| format!("d{place}")).join(", "))
}

/// `own` are the maps that the op has by default.
pub(super) fn check(op: &Op<'_>, cx: &mut Cx<'_>, given: &[&AffineMap], own: &[AffineMap]) -> Option<()> {
    if matches!(op.name, "linalg.elementwise" | "linalg.scaled_contract") {
        return Some(());
    }
    let at = op.attr_span("indexing_maps");
    let mut picked = Vec::new();
    for (map, operand) in given.iter().zip(&op.operands) {
        picked.push(picked_loops(map).or_else(|| {
            cx.fail(CONTRACTION, at, format!("the map of {operand} may only pick loops, and each of them once"))
        })?);
    }
    let [left, right, output] = picked.as_slice() else { return Some(()) };
    let fault = match own.iter().filter_map(picked_loops).collect_vec().as_slice() {
        [] => free_contraction_fault(given.last()?.dims, [left, right], output),
        own => (0..3).find_map(|place| {
            let reason = matmul_fault(op.name, place, &picked[place], &own[place])?;
            Some(format!("the map of {} gives {}, but {reason}", op.operands[place], listed(&picked[place])))
        }),
    };
    fault.map_or(Some(()), |fault| cx.fail(CONTRACTION, at, fault))
}

/// Each loop is in the output, or else summed over both inputs.
fn free_contraction_fault(loops: usize, inputs: [&[usize]; 2], output: &[usize]) -> Option<String> {
    let summed = (0..loops).filter(|place| !output.contains(place)).collect_vec();
    match summed.iter().find(|place| !inputs.iter().all(|input| input.contains(place))) {
        Some(place) => {
            Some(format!("d{place} is not in the output, so it is summed over and both inputs must have it"))
        }
        None => summed.is_empty().then(|| "a contraction sums over a loop, but the output has all of them".to_owned()),
    }
}

/// An input of a matmul may be transposed, or broadcast as long as it keeps the loop that is summed over.
fn matmul_fault(name: &str, place: usize, picked: &[usize], own: &[usize]) -> Option<String> {
    let is_batched = name != "linalg.matmul";
    if place == 2 {
        return (is_batched && picked != own).then(|| format!("the output is indexed by {}", listed(own)));
    }
    if !picked.iter().all(|place| own.contains(place)) {
        return Some(format!("this input has only the loops {}", listed(own)));
    }
    let summed = own.iter().max()?;
    let is_broadcast = picked.contains(summed) && own.iter().filter(|place| picked.contains(place)).eq(picked);
    (picked.len() < own.len() && !is_broadcast)
        .then(|| format!("a broadcast input keeps d{summed}, and the order of {}", listed(own)))
}
