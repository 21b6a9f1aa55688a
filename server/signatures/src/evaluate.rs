//! Computes the expressions of a signature for one op.

use ir::{Attr, Dim, Shape};
use rules::{Cx, Op, Span, Value};
use rustc_hash::FxHashMap;
use upstream_dialects::shared::axes;

use crate::check::OPERAND;
use crate::functions::{Function, axis};
use crate::tree::{Expr, Item, Kind};

#[derive(Clone, Debug)]
pub(crate) enum Amount {
    Size(Dim),
    List(Shape),
    Text(String),
    /// An attribute, or an entry of one, that the op does not have.
    Absent,
}

impl Amount {
    pub fn size(&self) -> Option<&Dim> {
        if let Amount::Size(size) = self { Some(size) } else { None }
    }

    pub fn list(&self) -> Option<&[Dim]> {
        if let Amount::List(list) = self { Some(list) } else { None }
    }

    /// One size is a list of one.
    pub fn sizes(&self) -> Option<&[Dim]> {
        self.list().or_else(|| self.size().map(std::slice::from_ref))
    }

    pub fn numbers(&self) -> Option<Vec<i64>> {
        self.sizes()?.iter().map(Dim::value).collect()
    }

    pub fn is_true(&self) -> Option<bool> {
        Some(match self {
            Amount::Size(size) => !size.same(&0.into())?,
            Amount::List(list) => !list.is_empty(),
            Amount::Text(text) => !text.is_empty(),
            Amount::Absent => false,
        })
    }

    fn of_truth(holds: bool) -> Amount {
        Amount::Size(i64::from(holds).into())
    }
}

/// What the operands of an op have given the names. A name that is missing is not known.
pub(crate) struct Scope<'s> {
    pub op: &'s Op<'s>,
    pub amounts: FxHashMap<&'s str, Amount>,
    pub operands: FxHashMap<&'s str, &'s [Value]>,
}

impl Scope<'_> {
    /// `None` where it is not known, or a fault has been reported.
    pub fn evaluate(&self, cx: &mut Cx<'_>, expr: &Expr) -> Option<Amount> {
        match &expr.kind {
            Kind::Any => None,
            Kind::Number(number) => Some(Amount::Size((*number).into())),
            Kind::Text(text) => Some(Amount::Text(text.clone())),
            Kind::Name(name) => self.amounts.get(name.as_str()).cloned(),
            Kind::Attribute(name) => self.attribute(name),
            Kind::List(items) => self.list(cx, items).map(Amount::List),
            Kind::Index(parts) => self.index(cx, &parts[0], &parts[1]),
            Kind::Stride(list, first, step) => match self.evaluate(cx, list)? {
                Amount::List(list) => Some(Amount::List(list.into_iter().skip(*first).step_by(*step).collect())),
                other => Some(other),
            },
            Kind::Call(function, arguments) => self.call(cx, *function, arguments, self.place(expr)),
            Kind::If(parts) => {
                let arm = self.arm(cx, parts)?;
                self.evaluate(cx, arm)
            }
            Kind::Or(parts) => match self.evaluate(cx, &parts[0])? {
                Amount::Absent => self.evaluate(cx, &parts[1]),
                present => Some(present),
            },
            Kind::Equal(sides) => {
                are_equal(&self.evaluate(cx, &sides[0])?, &self.evaluate(cx, &sides[1])?).map(Amount::of_truth)
            }
        }
    }

    pub fn arm<'e>(&self, cx: &mut Cx<'_>, [condition, then, otherwise]: &'e [Expr; 3]) -> Option<&'e Expr> {
        Some(if self.evaluate(cx, condition)?.is_true()? { then } else { otherwise })
    }

    /// The first attribute that an expression reads, or else the op's name.
    pub fn place(&self, expr: &Expr) -> Span {
        first_attribute(expr).map_or(self.op.span, |name| self.op.attr_span(name))
    }

    fn attribute(&self, name: &str) -> Option<Amount> {
        let Some(attr) = self.op.attr(name) else { return Some(Amount::Absent) };
        let entry = |(index, number): (usize, i64)| Dim::from(number).named(format_args!("{name}[{index}]"));
        let flag = || attr.as_bool().or(matches!(attr, Attr::Unit).then_some(true)).map(Amount::of_truth);
        let is_number = !attr.ty().is_some_and(|ty| ty.is_int(1));
        let number = |value: i64| {
            if is_number { Amount::Size(Dim::from(value).named(name)) } else { Amount::of_truth(value != 0) }
        };
        let list = || Some(Amount::List(attr.ints()?.into_iter().enumerate().map(entry).collect()));
        attr.as_int()
            .map(number)
            .or_else(list)
            .or_else(flag)
            .or_else(|| Some(Amount::Text(self.op.case(name)?.to_owned())))
    }

    fn list(&self, cx: &mut Cx<'_>, items: &[Item]) -> Option<Shape> {
        let mut shape = Shape::new();
        for item in items {
            let amount = self.evaluate(cx, &item.value);
            if item.is_spread {
                shape.extend(amount?.sizes()?.iter().cloned());
            } else {
                shape.push(amount.as_ref().and_then(Amount::size).cloned().unwrap_or(Dim::UNKNOWN));
            }
        }
        Some(shape)
    }

    fn index(&self, cx: &mut Cx<'_>, list: &Expr, index: &Expr) -> Option<Amount> {
        let entries = match self.evaluate(cx, list)? {
            Amount::List(entries) => entries,
            // One number stands for all entries, as it does for a stride or a padding.
            other => return Some(other),
        };
        let at = self.place(index);
        match self.evaluate(cx, index)? {
            Amount::List(places) => {
                let pick =
                    |place: &Dim| Some(entries[axis(cx, &Amount::Size(place.clone()), entries.len(), at)?].clone());
                places.iter().map(pick).collect::<Option<_>>().map(Amount::List)
            }
            Amount::Size(place) if matches!(list.kind, Kind::Attribute(_)) && place.at_least(entries.len() as i64) => {
                Some(Amount::Absent)
            }
            place => Some(Amount::Size(entries[axis(cx, &place, entries.len(), at)?].clone())),
        }
    }

    fn call(&self, cx: &mut Cx<'_>, function: Function, arguments: &[Expr], at: Span) -> Option<Amount> {
        let operands =
            || if let Kind::Name(name) = &arguments[0].kind { self.operands.get(name.as_str()) } else { None };
        match function {
            Function::Contents => Some(Amount::List(operands()?.first()?.ints()?.into_iter().collect())),
            Function::Concat => {
                let (values, place) = (operands()?, self.evaluate(cx, &arguments[1])?);
                let axis = axis(cx, &place, values.iter().find_map(Value::rank)?, at)?;
                axes::concat(cx, OPERAND, values, axis).map(Amount::List)
            }
            _ => {
                let amounts: Vec<_> = arguments.iter().map(|own| self.evaluate(cx, own)).collect::<Option<_>>()?;
                function.apply(cx, &amounts, at)
            }
        }
    }
}

fn are_equal(a: &Amount, b: &Amount) -> Option<bool> {
    match (a, b) {
        (Amount::Text(a), Amount::Text(b)) => Some(a == b),
        (Amount::Absent, other) | (other, Amount::Absent) => Some(matches!(other, Amount::Absent)),
        _ => {
            let (a, b) = (a.sizes()?, b.sizes()?);
            if a.len() == b.len() { ir::all(a.iter().zip(b).map(|(a, b)| a.same(b))) } else { Some(false) }
        }
    }
}

fn first_attribute(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        Kind::Attribute(name) => Some(name),
        Kind::List(items) => items.iter().find_map(|item| first_attribute(&item.value)),
        Kind::Stride(list, ..) => first_attribute(list),
        Kind::Call(_, parts) => parts.iter().find_map(first_attribute),
        Kind::Index(parts) | Kind::Or(parts) | Kind::Equal(parts) => parts.iter().find_map(first_attribute),
        Kind::If(parts) => parts.iter().find_map(first_attribute),
        Kind::Any | Kind::Number(_) | Kind::Text(_) | Kind::Name(_) => None,
    }
}
