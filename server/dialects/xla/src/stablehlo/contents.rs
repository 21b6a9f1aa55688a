//! Follows the contents of small integer tensors, so that sizes reach the ops that take a shape as an operand.

use ir::{Dim, Maybe, Type};
use rules::{Cx, Op, Value};

fn is_small(ty: &Type) -> bool {
    ty.element().is_int_or_index()
        && ty.element_count().is_some_and(|count| count <= rules::limits::TRACKED_ELEMENTS as i64)
}

/// Arithmetic on sizes is taken not to wrap in these types.
fn holds_sizes(element: &Type) -> bool {
    element.is_int(32) || element.is_int(64) || element.is_index()
}

/// The elements in row-major order.
pub fn of(value: &Value) -> Option<Vec<Dim>> {
    let ints = is_small(&value.ty).then(|| value.ints())??;
    let as_stored = |int: Dim| match int.value() {
        Some(number) if value.element().is_int(1) => Dim::from(number & 1),
        _ => fitted(int, value.element()),
    };
    Some(ints.into_iter().map(as_stored).collect())
}

/// Unknown where the type may not hold it.
fn fitted(int: Dim, element: &Type) -> Dim {
    let width = element.int_width().unwrap_or(64).clamp(2, 64);
    let most = i64::MAX >> (64 - width);
    let fits = match int.value() {
        Some(number) => (if holds_sizes(element) { -most - 1 } else { 0 }..=most).contains(&number),
        None => holds_sizes(element),
    };
    if fits { int.plain() } else { Dim::UNKNOWN }
}

/// Says the elements of the first result, if `compute` knows them all.
pub fn set(op: &Op<'_>, cx: &mut Cx<'_>, compute: impl FnOnce() -> Option<Vec<Dim>>) -> Option<()> {
    let result = op.result().filter(|result| is_small(&result.ty))?;
    let ints = compute().filter(|ints| Some(ints.len() as i64) == result.ty.element_count())?;
    let ints: Vec<_> = ints.into_iter().map(|int| fitted(int, result.element())).collect();
    ints.iter().any(|int| !int.is_unknown()).then(|| cx.result_ints(0, ints))
}

/// Computes each element of the result from those of the operands. An operand with one element stands for all.
pub fn elementwise(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    set(op, cx, || {
        let operands: Vec<_> = op.operands.iter().map(of).collect::<Option<_>>()?;
        let element = |index: usize| {
            let inputs = operands.iter().map(|ints| ints.get(if ints.len() == 1 { 0 } else { index }));
            evaluate(op, &inputs.collect::<Option<Vec<_>>>()?)
        };
        (0..op.result()?.ty.element_count()? as usize).map(element).collect()
    })
}

fn evaluate(op: &Op<'_>, inputs: &[&Dim]) -> Option<Dim> {
    let is_boolean = op.result()?.element().is_int(1);
    Some(match (op.name.strip_prefix("stablehlo.")?, inputs) {
        ("compare", [a, b]) => {
            let is_signed = op.case("compare_type") != Some("UNSIGNED") || a.at_least(0) && b.at_least(0);
            truth(compare(op.case("comparison_direction")?, a, b).filter(|_| is_signed))
        }
        ("select", [condition, a, _]) if condition.is(1) => (*a).clone(),
        ("select", [condition, a, b]) if condition.is(0) || a.same(b) == Some(true) => (*b).clone(),
        ("and", [a, b]) if is_boolean => truth(ir::all([nonzero(a), nonzero(b)])),
        ("or", [a, b]) if is_boolean => truth(ir::any([nonzero(a), nonzero(b)])),
        ("not", [a]) if is_boolean => truth(a.same(&0.into())),
        ("convert", [a]) if is_boolean => truth(nonzero(a)),
        _ if is_boolean => return None,
        ("convert", [a]) => (*a).clone(),
        ("add", [a, b]) => *a + *b,
        ("subtract", [a, b]) => *a - *b,
        ("multiply", [a, b]) => *a * *b,
        ("divide", [a, b]) => quotient(a, b),
        ("remainder", [a, b]) => *a - quotient(a, b) * *b,
        ("maximum", [a, b]) => Dim::max(a, *b),
        ("minimum", [a, b]) => Dim::min(a, *b),
        ("clamp", [least, a, most]) => Dim::max(a, *least).min(*most),
        ("negate", [a]) => -(*a).clone(),
        ("abs", [a]) => Dim::max(a, -(*a).clone()),
        ("sign", [a]) => truth(compare("GT", a, &0.into())) - truth(compare("LT", a, &0.into())),
        _ => return None,
    })
}

fn truth(answer: Maybe) -> Dim {
    answer.map(i64::from).into()
}

fn nonzero(int: &Dim) -> Maybe {
    int.same(&0.into()).map(|is_zero| !is_zero)
}

fn compare(direction: &str, a: &Dim, b: &Dim) -> Maybe {
    let below = |a: &Dim, b: &Dim| if a.is_below(b) { Some(true) } else { a.at_least(b).then_some(false) };
    let (answer, is_negated) = match direction {
        "EQ" | "NE" => (a.same(b), direction == "NE"),
        "LT" | "GE" => (below(a, b), direction == "GE"),
        "GT" | "LE" => (below(b, a), direction == "LE"),
        _ => return None,
    };
    answer.map(|answer| answer != is_negated)
}

/// Rounds towards zero.
fn quotient(a: &Dim, b: &Dim) -> Dim {
    match a.value().zip(b.value()) {
        Some((a, b)) => a.checked_div(b).into(),
        None if a.at_least(0) && b.at_least(1) => a.floor_div(b),
        None => Dim::UNKNOWN,
    }
}
