//! Axes, modes and data types that attributes name.

use std::ops::RangeInclusive;

use ir::Type;
use itertools::Itertools;
use rules::{Constraint, Cx, Fix, Op, Safety, Span, Value};

use super::{ATTRIBUTE, AXIS};
use crate::shared::axes;

/// The axis that the attribute `axis` names.
pub fn axis(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, rank: usize) -> Option<usize> {
    axes::wrapped_axis(cx, constraint, op.int("axis")?, rank, op.attr_span("axis"), "`axis`")
}

/// A list of axes, of which negative ones count from the end. No verifier checks one.
pub fn distinct_axes(cx: &mut Cx<'_>, list: &[i64], rank: usize, at: Span) -> Option<Vec<usize>> {
    axes::distinct_wrapped(cx, AXIS.warning(), list, rank, at)
}

/// The axes of an op, which older versions take as an attribute and newer ones as an operand.
pub enum Axes {
    Absent,
    Known(Vec<i64>, Span),
    /// With their number, where that is known.
    AtRunTime(Option<usize>),
}

impl Axes {
    pub fn of(op: &Op<'_>) -> Axes {
        match op.operand("axes") {
            Some(operand) if operand.ty.is_none() => Axes::Absent,
            Some(operand) => Axes::held_by(operand),
            None => op.ints("axes").map_or(Axes::Absent, |list| Axes::Known(list, op.attr_span("axes"))),
        }
    }

    fn held_by(operand: &Value) -> Axes {
        match (operand.const_ints(), operand.ints().map(|ints| ints.len())) {
            (Some(list), _) => Axes::Known(list, operand.span),
            (None, Some(0)) => Axes::Known(Vec::new(), operand.span),
            (None, count) => Axes::AtRunTime(count),
        }
    }

    /// Every axis, where none are given. The inner `None`: they are not known.
    pub fn or_all(&self, cx: &mut Cx<'_>, rank: usize) -> Option<Option<Vec<usize>>> {
        match self {
            Axes::Absent => Some(Some((0..rank).collect())),
            Axes::Known(list, at) => distinct_axes(cx, list, rank, *at).map(Some),
            Axes::AtRunTime(_) => Some(None),
        }
    }
}

/// Demands that a string attribute be one of these words, and returns it.
pub fn one_of<'o>(
    op: &'o Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    name: &str,
    words: &[&str],
) -> Option<&'o str> {
    let written = op.case(name)?;
    if words.contains(&written) {
        return Some(written);
    }
    let at = op.attr_span(name);
    let finding =
        cx.report(constraint, at, format!("`{name}` is one of {}, not \"{written}\"", words.iter().join(", ")));
    let meant = rules::closest(written, words.iter().copied())?;
    finding.fix(Fix::edit(Safety::Suggestion, format!("Change to {meant}"), vec![(at, format!("\"{meant}\""))])).stop()
}

/// Demands that an integer attribute lie in a range, and returns it.
pub fn int_within(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    name: &str,
    range: RangeInclusive<i64>,
) -> Option<i64> {
    let value = op.int(name)?;
    cx.require(constraint, range.contains(&value), op.attr_span(name), || match range.into_inner() {
        (least, i64::MAX) => format!("`{name}` must be {least} or more, not {value}"),
        (least, most) => format!("`{name}` must be {}, not {value}", (least..=most).join(" or ")),
    })?;
    Some(value)
}

pub fn positive(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, name: &str) -> Option<i64> {
    int_within(op, cx, constraint, name, 1..=i64::MAX)
}

/// Warns of a string attribute that is none of these words. The shapes do not depend on it, so the rule goes on.
pub fn advise_mode(op: &Op<'_>, cx: &mut Cx<'_>, name: &str, words: &[&str]) {
    one_of(op, cx, ATTRIBUTE.warning(), name, words);
}

/// The number of entries of a list attribute.
pub fn length(op: &Op<'_>, name: &str) -> Option<usize> {
    Some(op.attr(name)?.as_array()?.len())
}

pub fn string_type() -> Type {
    ir::Structure::default().named("onnx.String")
}

/// The element type that has this number in `TensorProto.DataType`.
pub fn data_type(number: i64) -> Option<Type> {
    Type::named(match number {
        1 => "f32",
        2 => "ui8",
        3 => "i8",
        4 => "ui16",
        5 => "i16",
        6 => "i32",
        7 => "i64",
        8 => return Some(string_type()),
        9 => "i1",
        10 => "f16",
        11 => "f64",
        12 => "ui32",
        13 => "ui64",
        16 => "bf16",
        17 => "f8E4M3FN",
        18 => "f8E4M3FNUZ",
        19 => "f8E5M2",
        20 => "f8E5M2FNUZ",
        21 => "ui4",
        22 => "i4",
        _ => return None,
    })
}
