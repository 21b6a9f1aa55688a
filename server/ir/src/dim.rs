use std::borrow::Cow;
use std::fmt;
use std::iter::{Product, Sum};
use std::ops::{Add, Mul, Neg, Sub};
use std::sync::Arc;

use smallvec::SmallVec;

use crate::derivation::{Binding, Derivation, is_explaining};
use crate::polynomial::{Factor, Operator, Polynomial, WasSize};
use crate::{Maybe, Size, Symbol, SymbolKind};

pub type Shape = SmallVec<[Dim; 4]>;

/// A size or another integer: a number, an expression over symbols, or unknown.
///
/// `==` compares spelling, so two unknowns are equal. To compare sizes, use [`Dim::same`] or [`Dim::differs`].
#[derive(Clone, Debug, Default)]
pub struct Dim {
    form: Form,
    derivation: Option<Arc<Derivation>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
enum Form {
    #[default]
    Unknown,
    Number(i64),
    Symbolic(Arc<Polynomial>),
}

impl PartialEq for Dim {
    fn eq(&self, other: &Self) -> bool {
        self.form == other.form && self.former_sizes() == other.former_sizes()
    }
}

impl From<i64> for Dim {
    fn from(value: i64) -> Self {
        Dim { form: Form::Number(value), derivation: None }
    }
}

impl From<Size> for Dim {
    fn from(size: Size) -> Self {
        size.map_or(Dim::UNKNOWN, Dim::from)
    }
}

impl From<&Dim> for Dim {
    fn from(dim: &Dim) -> Self {
        dim.clone()
    }
}

impl From<Symbol> for Dim {
    fn from(symbol: Symbol) -> Self {
        Dim::of(Some(Polynomial::of(Factor::Symbol(symbol, WasSize(false)))))
    }
}

impl Dim {
    pub const UNKNOWN: Dim = Dim { form: Form::Unknown, derivation: None };

    fn of(polynomial: Option<Polynomial>) -> Dim {
        let form = |polynomial: Polynomial| {
            polynomial.as_constant().map_or_else(|| Form::Symbolic(polynomial.into()), Form::Number)
        };
        Dim { form: polynomial.map_or(Form::Unknown, form), derivation: None }
    }

    fn polynomial(&self) -> Option<Cow<'_, Polynomial>> {
        match &self.form {
            Form::Unknown => None,
            Form::Number(value) => Some(Cow::Owned(Polynomial::constant(*value))),
            Form::Symbolic(polynomial) => Some(Cow::Borrowed(polynomial)),
        }
    }

    /// The number, if it is one.
    pub fn value(&self) -> Option<i64> {
        if let Form::Number(value) = self.form { Some(value) } else { None }
    }

    pub fn is(&self, number: i64) -> bool {
        self.value() == Some(number)
    }

    pub fn is_unknown(&self) -> bool {
        self.form == Form::Unknown
    }

    pub fn is_symbolic(&self) -> bool {
        matches!(self.form, Form::Symbolic(_))
    }

    pub fn as_symbol(&self) -> Option<&Symbol> {
        let Form::Symbolic(polynomial) = &self.form else { return None };
        if let Factor::Symbol(symbol, _) = polynomial.as_factor()? { Some(symbol) } else { None }
    }

    pub fn symbols(&self) -> Vec<&Symbol> {
        let mut symbols = Vec::new();
        if let Form::Symbolic(polynomial) = &self.form {
            polynomial.visit_symbols(&mut |symbol, _| symbols.push(symbol));
        }
        symbols
    }

    /// Puts in the value of each symbol for which `value_of` has one.
    pub fn substitute(&self, mut value_of: impl FnMut(&Symbol) -> Option<Dim>) -> Dim {
        let Form::Symbolic(polynomial) = &self.form else { return self.clone() };
        Dim::of(polynomial.substitute(&mut |symbol, was_size| match value_of(symbol) {
            Some(value) => value.polynomial().map(Cow::into_owned),
            None => Some(Polynomial::of(Factor::Symbol(symbol.clone(), was_size))),
        }))
    }

    /// The same integer, known to be the size of an axis. If it is a lone symbol, that is then never negative.
    pub fn as_size(self) -> Dim {
        match self.as_symbol().filter(|symbol| matches!(symbol.kind, SymbolKind::Scalar | SymbolKind::Element(_))) {
            Some(symbol) => Dim::of(Some(Polynomial::of(Factor::Symbol(symbol.clone(), WasSize(true))))),
            None => self,
        }
    }

    /// Undoes [`Dim::as_size`], for a place that the tensor in question may not reach.
    pub fn forget_signs(&mut self) {
        if self.former_sizes() != 0 {
            self.form = self.substitute(|symbol| Some(symbol.clone().into())).form;
        }
    }

    /// A bit for each mention of a symbol.
    fn former_sizes(&self) -> u64 {
        let mut bits = 0;
        if let Form::Symbolic(polynomial) = &self.form {
            polynomial.visit_symbols(&mut |_, WasSize(was_size)| bits = bits << 1 | u64::from(was_size));
        }
        bits
    }

    /// A value that it is never below.
    pub fn lower_bound(&self) -> Option<i64> {
        self.value().or_else(|| self.polynomial()?.lower_bound())
    }

    fn difference(&self, other: &Dim) -> Option<Polynomial> {
        self.polynomial()?.add(&*other.polynomial()?, -1)
    }

    /// Whether the two are equal for all values of their symbols, or for none.
    pub fn same(&self, other: &Dim) -> Maybe {
        match (&self.form, &other.form) {
            (Form::Unknown, _) | (_, Form::Unknown) => None,
            (Form::Number(a), Form::Number(b)) => Some(a == b),
            (a, b) if a == b => Some(true),
            _ => {
                let difference = self.difference(other)?;
                let out_of_step =
                    difference.constant_term().checked_rem(difference.variable_gcd(0)).is_some_and(|rest| rest != 0);
                (out_of_step || self.exceeds(other) || other.exceeds(self)).then_some(false)
            }
        }
    }

    /// Whether no values of their symbols make the two equal.
    pub fn differs(&self, other: impl Into<Dim>) -> bool {
        self.same(&other.into()) == Some(false)
    }

    /// Whether it is greater for all values of their symbols.
    pub fn exceeds(&self, other: impl Into<Dim>) -> bool {
        let other = other.into();
        match self.value().zip(other.value()) {
            Some((a, b)) => a > b,
            None => self.difference(&other).and_then(|difference| difference.lower_bound()) > Some(0),
        }
    }

    /// Whether it is less for all values of their symbols.
    pub fn is_below(&self, other: impl Into<Dim>) -> bool {
        other.into().exceeds(self)
    }

    /// Whether it is no less for all values of their symbols.
    pub fn at_least(&self, other: impl Into<Dim>) -> bool {
        self.difference(&other.into()).and_then(|difference| difference.lower_bound()) >= Some(0)
    }

    /// Of two sizes that must be equal, the one that says more.
    pub fn best(&self, other: &Dim) -> Dim {
        let knowledge = |dim: &Dim| 2 * u8::from(dim.value().is_some()) + u8::from(dim.is_symbolic());
        if knowledge(other) > knowledge(self) { other.clone() } else { self.clone() }
    }

    /// Solves `self = other` for one symbol, the innermost that can be isolated. Names stay where they can, and `n = m + 2`
    /// says more than `m = n - 2`.
    pub fn solve(&self, other: &Dim) -> Option<(Symbol, Dim)> {
        let difference = self.difference(other)?;
        let solutions = difference.terms().filter_map(|(factors, coefficient)| {
            let [factor @ Factor::Symbol(symbol, _)] = factors else { return None };
            let rest = difference.add(&Polynomial::of(factor.clone()), coefficient.checked_neg()?)?;
            let divides = rest.terms().all(|(_, other)| other.checked_rem(coefficient) == Some(0));
            let value = Dim::of(rest.floor_divide(&Polynomial::constant(coefficient.checked_neg()?)));
            (divides && !value.is_unknown() && !value.symbols().contains(&symbol)).then(|| (symbol.clone(), value))
        });
        let best = solutions.max_by_key(|(symbol, value)| (symbol.depth, !symbol.kind.is_named(), value.lower_bound()));
        best.or_else(|| {
            // Where `min(a, b)` or `max(a, b)` equals what `b` never does, `a` equals it.
            let (factor, pair, sign) = difference.extreme_terms().find(|(.., sign)| sign.unsigned_abs() == 1)?;
            let value = Dim::of(Polynomial::of(factor.clone()).add(&difference, -sign));
            let [a, b] = [&pair.0, &pair.1].map(|side| Dim::of(Some(side.clone())));
            if b.differs(&value) { a.solve(&value) } else { b.solve(&value).filter(|_| a.differs(&value)) }
        })
    }

    pub fn floor_div(&self, divisor: impl Into<Dim>) -> Dim {
        let divisor = divisor.into();
        self.plain_floor_div(&divisor).derived(self, &divisor, |a, b| {
            (format!("{} / {}", a.within(Binding::Product), b.within(Binding::Atom)), Binding::Product)
        })
    }

    fn plain_floor_div(&self, divisor: &Dim) -> Dim {
        let floor = |a: i64, b: i64| Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)));
        self.combine(divisor, floor, Polynomial::floor_divide)
    }

    pub fn ceil_div(&self, divisor: impl Into<Dim>) -> Dim {
        let divisor = divisor.into();
        let quotient = match divisor.lower_bound() {
            Some(0..) => (self + &divisor - 1).plain_floor_div(&divisor),
            _ => -(-self.clone()).plain_floor_div(&divisor),
        };
        quotient.derived(self, &divisor, |a, b| {
            (format!("ceil({} / {})", a.within(Binding::Product), b.within(Binding::Atom)), Binding::Atom)
        })
    }

    /// The remainder of [`Dim::floor_div`].
    pub fn modulo(&self, divisor: impl Into<Dim>) -> Dim {
        let divisor = divisor.into();
        (self - self.plain_floor_div(&divisor) * &divisor).derived(self, &divisor, |a, b| {
            (format!("{} mod {}", a.within(Binding::Product), b.within(Binding::Atom)), Binding::Product)
        })
    }

    pub fn min(&self, other: impl Into<Dim>) -> Dim {
        self.extreme(other.into(), Operator::Lesser)
    }

    pub fn max(&self, other: impl Into<Dim>) -> Dim {
        self.extreme(other.into(), Operator::Greater)
    }

    /// Where it is always the same one of the two, that keeps its derivation.
    fn extreme(&self, other: Dim, operator: Operator) -> Dim {
        let (name, numbers): (_, fn(i64, i64) -> i64) =
            if operator == Operator::Lesser { ("min", i64::min) } else { ("max", i64::max) };
        match self.combine(&other, |a, b| Some(numbers(a, b)), |a, b| a.apply(operator, b)) {
            chosen if chosen.is_unknown() => chosen,
            chosen if chosen.form == self.form => self.clone(),
            chosen if chosen.form == other.form => other,
            either => either.derived(self, &other, |a, b| (format!("{name}({}, {})", a.text, b.text), Binding::Atom)),
        }
    }

    /// Whether it is the lesser of `other` and a size that is at least 1.
    pub fn is_capped(&self, other: &Dim) -> bool {
        let Form::Symbolic(polynomial) = &self.form else { return false };
        let (Some(Factor::Binary(Operator::Lesser, pair)), Some(other)) = (polynomial.as_factor(), other.polynomial())
        else {
            return false;
        };
        [(&pair.0, &pair.1), (&pair.1, &pair.0)]
            .iter()
            .any(|(size, cap)| **size == *other && cap.lower_bound() >= Some(1))
    }

    /// The same size as one named term of a derivation: `200 (input)`.
    pub fn named(&self, label: impl fmt::Display) -> Dim {
        let term =
            || Derivation { text: format!("{} ({label})", self.bracketed()), binding: Binding::Atom, is_term: true };
        Dim { form: self.form.clone(), derivation: is_explaining().then(|| term().into()) }
    }

    /// The same size without its derivation.
    pub fn plain(&self) -> Dim {
        Dim { form: self.form.clone(), derivation: None }
    }

    pub fn has_derivation(&self) -> bool {
        self.derivation.is_some()
    }

    /// Whether its derivation has arithmetic.
    pub fn is_computed(&self) -> bool {
        self.derivation.as_ref().is_some_and(|derivation| !derivation.is_term)
    }

    /// `2 (input) + 1 (before) = 3`, or just the size where nothing is known of how it came about.
    pub fn explained(&self) -> String {
        match &self.derivation {
            Some(derivation) if derivation.is_term || derivation.text == self.to_string() => derivation.text.clone(),
            Some(derivation) => format!("{} = {self}", derivation.text),
            None => self.to_string(),
        }
    }

    /// The size, in parentheses if it is more than a number or a symbol.
    pub fn bracketed(&self) -> String {
        self.plain().derivation().within(Binding::Atom)
    }

    fn derivation(&self) -> Derivation {
        self.derivation.as_deref().cloned().unwrap_or_else(|| {
            let is_compound = matches!(&self.form, Form::Symbolic(polynomial) if polynomial.as_factor().is_none());
            Derivation {
                text: self.to_string(),
                binding: if is_compound { Binding::Sum } else { Binding::Atom },
                is_term: true,
            }
        })
    }

    fn derived(mut self, a: &Dim, b: &Dim, write: impl FnOnce(Derivation, Derivation) -> (String, Binding)) -> Dim {
        /// A longer derivation explains nothing.
        const LONGEST: usize = 400;
        if is_explaining() {
            let (text, binding) = write(a.derivation(), b.derivation());
            self.derivation = (text.len() <= LONGEST).then(|| Derivation { text, binding, is_term: false }.into());
        }
        self
    }

    fn combine(
        &self,
        other: &Dim,
        numbers: impl FnOnce(i64, i64) -> Option<i64>,
        polynomials: impl FnOnce(&Polynomial, &Polynomial) -> Option<Polynomial>,
    ) -> Dim {
        match self.value().zip(other.value()) {
            Some((a, b)) => numbers(a, b).into(),
            None => Dim::of(self.polynomial().zip(other.polynomial()).and_then(|(a, b)| polynomials(&a, &b))),
        }
    }
}

impl<T: Into<Dim>> Add<T> for &Dim {
    type Output = Dim;
    fn add(self, other: T) -> Dim {
        let other = other.into();
        let sum = self.combine(&other, i64::checked_add, |a, b| a.add(b, 1));
        sum.derived(self, &other, |a, b| (format!("{} + {}", a.text, b.text), Binding::Sum))
    }
}

impl<T: Into<Dim>> Sub<T> for &Dim {
    type Output = Dim;
    fn sub(self, other: T) -> Dim {
        let other = other.into();
        let difference = self.combine(&other, i64::checked_sub, |a, b| a.add(b, -1));
        difference.derived(self, &other, |a, b| (format!("{} - {}", a.text, b.within(Binding::Product)), Binding::Sum))
    }
}

impl<T: Into<Dim>> Mul<T> for &Dim {
    type Output = Dim;
    fn mul(self, other: T) -> Dim {
        let other = other.into();
        let product = if self.is(0) || other.is(0) {
            Dim::from(0)
        } else {
            self.combine(&other, i64::checked_mul, Polynomial::multiply)
        };
        product.derived(self, &other, |a, b| {
            (format!("{} * {}", a.within(Binding::Product), b.within(Binding::Product)), Binding::Product)
        })
    }
}

macro_rules! by_value {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Into<Dim>> $trait<T> for Dim {
            type Output = Dim;
            fn $method(self, other: T) -> Dim {
                (&self).$method(other)
            }
        }
    )*};
}
by_value!(Add add, Sub sub, Mul mul);

impl Neg for Dim {
    type Output = Dim;
    fn neg(self) -> Dim {
        (Dim::from(0) - self).plain()
    }
}

impl<T: Into<Dim>> Sum<T> for Dim {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Dim {
        terms.map(T::into).reduce(Add::add).unwrap_or(Dim::from(0))
    }
}

impl<T: Into<Dim>> Product<T> for Dim {
    fn product<I: Iterator<Item = T>>(factors: I) -> Dim {
        factors.map(T::into).reduce(Mul::mul).unwrap_or(Dim::from(1))
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.form {
            Form::Unknown => f.write_str("?"),
            Form::Number(value) => value.fmt(f),
            Form::Symbolic(polynomial) => polynomial.fmt(f),
        }
    }
}
