//! The operators and functions of signatures.

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::{Cx, Span, did_you_mean};
use upstream_dialects::shared::{axes, reshape};

use crate::check::{ATTRIBUTE, OPERAND};
use crate::evaluate::Amount;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    DivideUp,
    Min,
    Max,
    Length,
    Product,
    Broadcast,
    Reduce,
    Permute,
    Swap,
    Insert,
    Replace,
    Reshape,
    Concat,
    Contents,
}

const NAMED: [(&str, Function, &[&str]); 14] = [
    ("ceildiv", Function::DivideUp, &["a", "b"]),
    ("min", Function::Min, &["a", "b"]),
    ("max", Function::Max, &["a", "b"]),
    ("len", Function::Length, &["shape"]),
    ("prod", Function::Product, &["shape"]),
    ("broadcast", Function::Broadcast, &["shape", "shape"]),
    ("reduce", Function::Reduce, &["shape", "axes", "keep"]),
    ("permute", Function::Permute, &["shape", "order"]),
    ("swap", Function::Swap, &["shape", "axis", "axis"]),
    ("insert", Function::Insert, &["shape", "axis", "size"]),
    ("replace", Function::Replace, &["shape", "axis", "size"]),
    ("reshape", Function::Reshape, &["shape", "target"]),
    ("concat", Function::Concat, &["operands", "axis"]),
    ("contents", Function::Contents, &["operand"]),
];

impl Function {
    /// With the names of its parameters.
    pub fn named(name: &str) -> Result<(Function, &'static [&'static str]), String> {
        let found = NAMED.iter().find(|(own, ..)| *own == name).map(|(_, function, rest)| (*function, *rest));
        found.ok_or_else(|| format!("there is no function `{name}`{}", did_you_mean(name, NAMED.map(|(own, ..)| own))))
    }

    fn arithmetic(self) -> Option<fn(&Dim, &Dim) -> Dim> {
        Some(match self {
            Function::Add => |a, b| a + b,
            Function::Subtract => |a, b| a - b,
            Function::Multiply => |a, b| a * b,
            Function::Divide => |a, b| a.floor_div(b),
            Function::Remainder => |a, b| a.modulo(b),
            Function::DivideUp => |a, b| a.ceil_div(b),
            Function::Min => |a, b| Dim::min(a, b),
            Function::Max => |a, b| Dim::max(a, b),
            _ => return None,
        })
    }

    /// `at` is the attribute that the arguments come from.
    pub fn apply(self, cx: &mut Cx<'_>, arguments: &[Amount], at: Span) -> Option<Amount> {
        if let (Some(operator), [a, b]) = (self.arithmetic(), arguments) {
            return entry_by_entry(cx, operator, a, b, at);
        }
        let shape = arguments.first()?.list()?;
        match self {
            Function::Length => Some(Amount::Size((shape.len() as i64).into())),
            Function::Product => Some(Amount::Size(reshape::element_count(shape))),
            _ => self.reshaped(cx, shape, &arguments[1..], at).map(Amount::List),
        }
    }

    fn reshaped(self, cx: &mut Cx<'_>, input: &[Dim], arguments: &[Amount], at: Span) -> Option<Shape> {
        let (rank, mut shape) = (input.len(), Shape::from(input));
        match (self, arguments) {
            (Function::Broadcast, [other]) => return cx.broadcast_shapes(OPERAND, input, other.list()?, at),
            (Function::Reshape, [target]) => return reshape::resolve(cx, ATTRIBUTE, Some(input), target.list()?, at),
            (Function::Permute, [order]) => {
                let wrapped = order.numbers()?.into_iter().map(|axis| if axis < 0 { axis + rank as i64 } else { axis });
                return axes::permute(cx, ATTRIBUTE, input, &wrapped.collect_vec(), at, "the order");
            }
            (Function::Reduce, [reduced, keeps]) => {
                let reduced = match reduced {
                    Amount::Absent => (0..rank).collect(),
                    listed => axes::distinct_wrapped(cx, ATTRIBUTE, &listed.numbers()?, rank, at)?,
                };
                return Some(axes::reduce(input, &reduced, keeps.is_true()?));
            }
            (Function::Swap, [a, b]) => shape.swap(axis(cx, a, rank, at)?, axis(cx, b, rank, at)?),
            (Function::Insert, [place, size]) => shape.insert(axis(cx, place, rank + 1, at)?, size.size()?.clone()),
            (Function::Replace, [place, size]) => shape[axis(cx, place, rank, at)?] = size.size()?.clone(),
            _ => return None,
        }
        Some(shape)
    }
}

pub(crate) fn axis(cx: &mut Cx<'_>, amount: &Amount, rank: usize, at: Span) -> Option<usize> {
    axes::wrapped_axis(cx, ATTRIBUTE, amount.size()?.value()?, rank, at, "the axis")
}

fn entry_by_entry(
    cx: &mut Cx<'_>,
    operator: fn(&Dim, &Dim) -> Dim,
    a: &Amount,
    b: &Amount,
    at: Span,
) -> Option<Amount> {
    Some(Amount::List(match (a, b) {
        (Amount::Size(a), Amount::Size(b)) => return Some(Amount::Size(operator(a, b))),
        (Amount::List(a), Amount::Size(b)) => a.iter().map(|a| operator(a, b)).collect(),
        (Amount::Size(a), Amount::List(b)) => b.iter().map(|b| operator(a, b)).collect(),
        (Amount::List(a), Amount::List(b)) => {
            cx.require(ATTRIBUTE, a.len() == b.len(), at, || {
                format!("[{}] and [{}] must have as many entries", a.iter().join(", "), b.iter().join(", "))
            })?;
            a.iter().zip(b).map(|(a, b)| operator(a, b)).collect()
        }
        _ => return None,
    }))
}
