//! Attributes that hold an axis or a list of integers.

use std::fmt::Display;

use ir::{Attr, Dim};
use itertools::Itertools;
use rules::{Constraint, Cx, Op, Span, Value, counted};

use crate::shared::axes;

/// The axis of `value` that an attribute names.
pub fn axis(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, name: &str, value: &Value) -> Option<usize> {
    axes::axis(cx, constraint, op.int(name)?, value.rank()?, op.attr_span(name), name)
}

/// An integer attribute that is no less than `least`.
pub fn at_least(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, name: &str, least: i64) -> Option<i64> {
    let number = op.int(name)?;
    cx.require(constraint, number >= least, op.attr_span(name), || {
        format!("{name} must be at least {least}, not {number}")
    })?;
    Some(number)
}

/// The contents of operands that must each hold an integer for every axis of `value`.
pub fn per_axis<const N: usize>(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    tensors: &[Value; N],
    value: &Value,
) -> Option<[Vec<Dim>; N]> {
    let rank = value.rank()?;
    for tensor in tensors {
        cx.require(constraint, !tensor.element_count().differs(rank as i64), tensor.at(), || {
            format!("{tensor} has size {}, but {value} has rank {rank}", tensor.element_count())
        })?;
    }
    Some(tensors.each_ref().map(|tensor| tensor.ints().unwrap_or_else(|| vec![Dim::UNKNOWN; rank])))
}

pub struct List {
    pub name: &'static str,
    pub values: Vec<i64>,
    pub at: Span,
}

impl List {
    /// Empty where the attribute is left out.
    pub fn of(op: &Op<'_>, name: &'static str) -> Option<List> {
        Some(List { name, values: op.attr(name).map_or(Some(Vec::new()), Attr::ints)?, at: op.attr_span(name) })
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn has(&self, axis: usize) -> bool {
        self.values.contains(&(axis as i64))
    }

    /// `reason` says what calls for that length: "%x has rank".
    pub fn require_count(
        &self,
        cx: &mut Cx<'_>,
        constraint: Constraint,
        count: usize,
        reason: impl Display,
    ) -> Option<()> {
        cx.require(constraint, self.count() == count, self.at, || {
            format!("{} has {}, but {reason} {count}", self.name, counted(self.count(), "entry"))
        })
    }

    pub fn require_one_per_axis(&self, cx: &mut Cx<'_>, constraint: Constraint, value: &Value) -> Option<()> {
        self.require_count(cx, constraint, value.rank()?, format_args!("{value} has rank"))
    }

    pub fn require_as_many(&self, cx: &mut Cx<'_>, constraint: Constraint, other: &List) -> Option<()> {
        self.require_count(cx, constraint, other.count(), format_args!("{} has", other.name))
    }

    pub fn require_at_least(&self, cx: &mut Cx<'_>, constraint: Constraint, least: i64) -> Option<()> {
        let Some(low) = self.values.iter().find(|value| **value < least) else { return Some(()) };
        cx.fail(constraint, self.at, format!("each entry of {} must be at least {least}, not {low}", self.name))
    }

    /// The entries as axes of a shape of this rank.
    pub fn axes(&self, cx: &mut Cx<'_>, constraint: Constraint, rank: usize) -> Option<Vec<usize>> {
        match self.values.iter().find(|axis| !(0..rank as i64).contains(axis)) {
            Some(outside) => axes::distinct(cx, constraint, &[*outside], rank, self.at, self.name),
            None => Some(self.values.iter().map(|&axis| axis as usize).collect()),
        }
    }

    pub fn require_unique(&self, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
        let is_rising = self.values.is_sorted_by(|a, b| a < b);
        let Some(twice) = (!is_rising).then(|| self.values.iter().duplicates().next()).flatten() else {
            return Some(());
        };
        cx.fail(constraint, self.at, format!("{} has {twice} twice", self.name))
    }

    pub fn require_sorted(&self, cx: &mut Cx<'_>, constraint: Constraint) -> Option<()> {
        cx.require(constraint, self.values.is_sorted(), self.at, || {
            format!("{} must be in rising order, but is {:?}", self.name, self.values)
        })
    }

    /// Demands that no entry occur twice in the two lists together.
    pub fn require_apart(&self, cx: &mut Cx<'_>, constraint: Constraint, other: &List) -> Option<()> {
        self.require_unique(cx, constraint)?;
        other.require_unique(cx, constraint)?;
        let Some(shared) = self.values.iter().find(|value| other.values.contains(value)) else { return Some(()) };
        cx.fail(constraint, self.at, format!("{} and {} both have {shared}", self.name, other.name))
    }

    /// The edit that gives the attribute other entries, in its own spelling.
    pub fn rewritten(&self, op: &Op<'_>, values: &[i64]) -> Option<(Span, String)> {
        let (written, entries) = (op.written(self.name)?, values.iter().join(", "));
        let text = match written.value {
            _ if written.name_span.is_empty() => format!("[{entries}]"),
            Attr::Elements(_) => format!("dense<[{entries}]> : tensor<{}xi64>", values.len()),
            _ => format!("array<i64: {entries}>"),
        };
        Some((written.span, text))
    }
}
