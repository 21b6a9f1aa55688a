//! Demands that an attribute or a type be one of a few.

use std::fmt::Display;

use ir::Type;
use itertools::Itertools;
use rules::{Constraint, Cx, Op, Span};

/// `a, b or c`
pub fn either<T: Display>(choices: &[T]) -> String {
    match choices {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.iter().join(", ")),
        _ => choices.iter().join(""),
    }
}

/// Demands one of these cases, where the attribute is known. `when` ends the message: " with `relu`".
pub fn require_case(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    name: &str,
    cases: &[&str],
    when: &str,
) -> Option<()> {
    let Some(case) = op.case(name) else { return Some(()) };
    let at = op.attr_span(name);
    require!(cx, constraint, cases.contains(&case), at, "`{name}` must be {}{when}, not {case}", either(cases))
}

/// As [`require_case`], for an integer.
pub fn require_number(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    name: &str,
    numbers: &[i64],
    when: &str,
) -> Option<()> {
    let Some(number) = op.int(name) else { return Some(()) };
    let at = op.attr_span(name);
    require!(cx, constraint, numbers.contains(&number), at, "`{name}` must be {}{when}, not {number}", either(numbers))
}

/// Whether it is one of the builtin types that are these words.
pub fn is_among(ty: &Type, words: &[&str]) -> bool {
    words.iter().any(|word| Type::named(word).as_ref() == Some(ty))
}

/// Demands one of the builtin types that are these words. `what` names the type: "the element type".
pub fn require_among(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    ty: &Type,
    words: &[&str],
    at: Span,
    what: &str,
) -> Option<()> {
    let holds = ty.is_unknown() || is_among(ty, words);
    require!(cx, constraint, holds, at, "{what} must be {}, not {ty}", either(words))
}

/// The builtin type that is this word.
pub fn scalar(word: &str) -> Type {
    Type::named(word).unwrap_or_default()
}
