//! What the algebra of sizes claims for all values of the symbols holds for each.

use fastrand::Rng;
use ir::{Dim, Symbol, SymbolKind};
use itertools::iproduct;
use tests::dice::for_seeds;

/// Two sizes and an integer of any sign.
type Point = [i64; 3];

const KINDS: [SymbolKind; 3] = [SymbolKind::Axis(0), SymbolKind::Axis(1), SymbolKind::Scalar];

fn at(dim: &Dim, point: Point) -> Option<i64> {
    dim.substitute(|symbol| Some(point[KINDS.iter().position(|kind| *kind == symbol.kind)?].into())).value()
}

/// An expression, and its value at each point by plain arithmetic.
fn expression(dice: &mut Rng, points: &[Point], depth: u32) -> (Dim, Vec<i64>) {
    if depth == 0 || dice.u8(..5) == 0 {
        let (leaf, number) = (dice.usize(..5), dice.i64(-3..6));
        let dim = KINDS.get(leaf).map_or(number.into(), |&kind| Symbol { depth: 1, name: "%x".into(), kind }.into());
        return (dim, points.iter().map(|point| point.get(leaf).copied().unwrap_or(number)).collect());
    }
    let ((a, left), (b, right)) = (expression(dice, points, depth - 1), expression(dice, points, depth - 1));
    let divisor = dice.i64(1..5);
    let (dim, operator): (Dim, &dyn Fn(i64, i64) -> i64) = match dice.u8(..9) {
        0 => (a + b, &|a, b| a + b),
        1 | 2 => (a - b, &|a, b| a - b),
        3 => (a * b, &|a, b| a * b),
        4 => (a.floor_div(divisor), &|a, _| a.div_euclid(divisor)),
        5 => (a.ceil_div(divisor), &|a, _| -(-a).div_euclid(divisor)),
        6 => (a.modulo(divisor), &|a, _| a.rem_euclid(divisor)),
        7 => (a.min(&b), &i64::min),
        _ => (a.max(&b), &i64::max),
    };
    (dim, left.into_iter().zip(right).map(|(a, b)| operator(a, b)).collect())
}

#[test]
fn values_bounds_and_solutions_hold() {
    let points: Vec<Point> = iproduct!([0, 1, 2, 3, 7], [0, 1, 4], [-5, -1, 0, 2]).map(Into::into).collect();
    for_seeds(600, |dice| {
        let ((a, left), (b, right)) = (expression(dice, &points, 3), expression(dice, &points, 2));
        let (least, same, exceeds, solution) = (a.lower_bound(), a.same(&b), a.exceeds(&b), a.solve(&b));
        for (&point, (left, right)) in points.iter().zip(left.into_iter().zip(right)) {
            assert!(a.is_unknown() || at(&a, point) == Some(left), "{a} at {point:?}");
            assert!(least.is_none_or(|least| least <= left), "{a} is {left} at {point:?}, below {least:?}");
            assert!(same.is_none_or(|same| same == (left == right)), "{a} and {b} at {point:?}");
            assert!(!exceeds || left > right, "{a} and {b} at {point:?}");
            if let Some((symbol, value)) = solution.as_ref().filter(|_| left == right) {
                assert_eq!(at(&symbol.clone().into(), point), at(value, point), "{a} = {b} at {point:?}");
            }
        }
    });
}
