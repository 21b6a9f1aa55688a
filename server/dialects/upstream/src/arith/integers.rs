//! Integer arithmetic on sizes, for `arith` and `index`.
//!
//! A symbol stands for a size, so it is taken to fit 32 bits. A number that overflows its type is unknown.

use ir::{Dim, Maybe, Type};
use rules::{Comparison, Cx, Op, Rule, Value};

/// The name of each operation in `arith` and in `index`, and its rule.
pub const OPERATIONS: &[(&str, &str, Rule)] = &[
    ("addi", "add", |op, cx| binary(op, cx, |a, b| a + b)),
    ("subi", "sub", |op, cx| binary(op, cx, |a, b| a - b)),
    ("muli", "mul", |op, cx| binary(op, cx, |a, b| a * b)),
    ("divsi", "divs", |op, cx| binary(op, cx, truncated_quotient)),
    ("divui", "divu", |op, cx| unsigned(op, cx, |a, b| a.floor_div(b))),
    ("floordivsi", "floordivs", |op, cx| binary(op, cx, |a, b| a.floor_div(b))),
    ("ceildivsi", "ceildivs", |op, cx| binary(op, cx, |a, b| a.ceil_div(b))),
    ("ceildivui", "ceildivu", |op, cx| unsigned(op, cx, |a, b| a.ceil_div(b))),
    ("remsi", "rems", |op, cx| binary(op, cx, |a, b| a - truncated_quotient(a, b) * b)),
    ("remui", "remu", |op, cx| unsigned(op, cx, |a, b| a.modulo(b))),
    ("minsi", "mins", |op, cx| binary(op, cx, |a, b| a.min(b))),
    ("minui", "minu", |op, cx| unsigned(op, cx, |a, b| a.min(b))),
    ("maxsi", "maxs", |op, cx| binary(op, cx, |a, b| a.max(b))),
    ("maxui", "maxu", |op, cx| unsigned(op, cx, |a, b| a.max(b))),
    ("shli", "shl", |op, cx| binary(op, cx, |a, b| a * power_of_two(b))),
    ("shrsi", "shrs", |op, cx| binary(op, cx, |a, b| a.floor_div(power_of_two(b)))),
    ("shrui", "shru", |op, cx| unsigned(op, cx, |a, b| a.floor_div(power_of_two(b)))),
    ("andi", "and", |op, cx| binary(op, cx, |a, b| bitwise(a, b, |a, b| a & b))),
    ("ori", "or", |op, cx| binary(op, cx, |a, b| bitwise(a, b, |a, b| a | b))),
    ("xori", "xor", |op, cx| binary(op, cx, |a, b| bitwise(a, b, |a, b| a ^ b))),
];

/// The integer, if the type holds it as a signed number. `true` is 1.
fn within(ty: &Type, int: Dim) -> Dim {
    let width = ty.int_width().unwrap_or(64);
    let fits = match int.value() {
        Some(number) if width <= 1 => matches!(number, 0 | 1),
        Some(number) => width >= 64 || matches!(number >> (width - 1), 0 | -1),
        None => width >= 32,
    };
    if fits { int } else { Dim::UNKNOWN }
}

/// The contents of an integer, or of a tensor of which something is known.
fn contents(value: &Value) -> Option<Vec<Dim>> {
    let is_data = value.ty.shaped().is_some()
        && value.facts.as_ref().is_none_or(|facts| facts.ints.is_none() && facts.constant.is_none());
    if is_data || value.ty.element_count() > Some(rules::limits::TRACKED_ELEMENTS as i64) {
        return None;
    }
    Some(value.ints()?.into_iter().map(|int| within(value.element(), int)).collect())
}

fn set_contents(op: &Op<'_>, cx: &mut Cx<'_>, ints: impl Iterator<Item = Dim>) -> Option<()> {
    let element = op.result()?.element();
    let ints: Vec<_> = ints.map(|int| within(element, int)).collect();
    (!ints.iter().all(Dim::is_unknown)).then(|| cx.result_ints(0, ints))
}

fn binary(op: &Op<'_>, cx: &mut Cx<'_>, combine: impl Fn(&Dim, &Dim) -> Dim) -> Option<()> {
    let [left, right] = op.operands.as_slice() else { return None };
    // Only bitwise operations do not care whether `true` is 1 or -1.
    let is_bitwise = || ["arith.andi", "arith.ori", "arith.xori"].contains(&op.name);
    let (left, right) = (contents(left).filter(|_| !left.element().is_int(1) || is_bitwise())?, contents(right)?);
    (left.len() == right.len()).then_some(())?;
    set_contents(op, cx, left.iter().zip(&right).map(|(a, b)| combine(a, b)))
}

fn unsigned(op: &Op<'_>, cx: &mut Cx<'_>, combine: fn(&Dim, &Dim) -> Dim) -> Option<()> {
    binary(op, cx, |a, b| if a.at_least(0) && b.at_least(0) { combine(a, b) } else { Dim::UNKNOWN })
}

/// Rounds towards zero.
fn truncated_quotient(a: &Dim, b: &Dim) -> Dim {
    match a.value().zip(b.value()) {
        Some((a, b)) => a.checked_div(b).into(),
        None if a.at_least(0) && b.at_least(0) || a.modulo(b).is(0) => a.floor_div(b),
        None => Dim::UNKNOWN,
    }
}

fn power_of_two(exponent: &Dim) -> Dim {
    exponent.value().filter(|exponent| (0..31).contains(exponent)).map(|exponent| 1i64 << exponent).into()
}

fn bitwise(a: &Dim, b: &Dim, combine: fn(i64, i64) -> i64) -> Dim {
    a.value().zip(b.value()).map(|(a, b)| combine(a, b)).into()
}

/// The contents stay, where the result's type holds them.
pub fn convert(op: &Op<'_>, cx: &mut Cx<'_>, is_signed: bool) -> Option<()> {
    let input = op.operands.first()?;
    let converted = |int: Dim| match is_signed {
        true if input.element().is_int(1) => -int,
        false if !int.at_least(0) => Dim::UNKNOWN,
        _ => int,
    };
    set_contents(op, cx, contents(input)?.into_iter().map(converted))
}

pub fn compare(op: &Op<'_>, cx: &mut Cx<'_>, predicate: &str) -> Option<()> {
    let less = |a: &Dim, b: &Dim| -> Maybe { if a.is_below(b) { Some(true) } else { a.at_least(b).then_some(false) } };
    if let ([left, right], "eq" | "ne") = (op.operands.as_slice(), predicate)
        && (left.ty.is_index() || left.ty.int_width() >= Some(32))
    {
        let [left, right] = [left, right].map(|value| within(&value.ty, value.int()));
        cx.result_comparison(0, Comparison { left, right, is_equality: predicate == "eq" });
    }
    let negated = |answer: Maybe| answer.map(|yes| !yes);
    binary(op, cx, |a, b| {
        let answer = match predicate {
            "eq" => a.same(b),
            "ne" => negated(a.same(b)),
            _ if predicate.starts_with('u') && !(a.at_least(0) && b.at_least(0)) => None,
            "slt" | "ult" => less(a, b),
            "sgt" | "ugt" => less(b, a),
            "sge" | "uge" => negated(less(a, b)),
            "sle" | "ule" => negated(less(b, a)),
            _ => None,
        };
        answer.map(i64::from).into()
    })
}
