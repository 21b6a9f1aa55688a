//! The normal form of a symbolic size: a sum of products of symbols, floor quotients, minima and maxima.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use smol_str::SmolStr;

/// An integer that is fixed at run time, named after the value that first has it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol {
    /// How many regions enclose the value, counted from its function: no symbol outlives its region.
    pub depth: u16,
    /// The value as written, such as `%x` or `%0#1`; for [`SymbolKind::Named`], the name.
    pub name: SmolStr,
    pub kind: SymbolKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum SymbolKind {
    /// A size that the model names, such as `batch`.
    Named,
    /// A size that the model names, and promises to lie within these bounds.
    Bounded { least: u32, most: Option<u32> },
    /// The size of an axis of the value.
    Axis(u32),
    /// The value itself, which may be negative.
    Scalar,
    /// An element of the value, which may be negative.
    Element(u32),
}

impl SymbolKind {
    pub fn is_named(self) -> bool {
        matches!(self, SymbolKind::Named | SymbolKind::Bounded { .. })
    }
}

/// Whether an integer has been the size of an axis, and so is not negative. That does not make it another symbol, so
/// all these compare equal.
#[derive(Clone, Copy, Debug, Eq)]
pub(crate) struct WasSize(pub bool);

impl PartialEq for WasSize {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Ord for WasSize {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for WasSize {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Operator {
    Quotient,
    Lesser,
    Greater,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Factor {
    Symbol(Symbol, WasSize),
    Binary(Operator, Arc<(Polynomial, Polynomial)>),
}

/// Products, each with its factors sorted, and their coefficients, none zero. The empty product is the constant term.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Polynomial(BTreeMap<Vec<Factor>, i64>);

/// An expression with more symbols and terms than this counts as unknown.
const MOST_PARTS: usize = 48;

impl Polynomial {
    pub fn constant(value: i64) -> Polynomial {
        Polynomial((value != 0).then(|| (Vec::new(), value)).into_iter().collect())
    }

    pub fn of(factor: Factor) -> Polynomial {
        Polynomial(BTreeMap::from([(vec![factor], 1)]))
    }

    pub fn terms(&self) -> impl Iterator<Item = (&[Factor], i64)> {
        self.0.iter().map(|(factors, coefficient)| (factors.as_slice(), *coefficient))
    }

    pub fn constant_term(&self) -> i64 {
        self.0.get([].as_slice()).copied().unwrap_or(0)
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant_term())
    }

    pub fn as_factor(&self) -> Option<&Factor> {
        match self.terms().exactly_one() {
            Ok(([factor], 1)) => Some(factor),
            _ => None,
        }
    }

    fn parts(&self) -> usize {
        let parts = |factor: &Factor| match factor {
            Factor::Symbol(..) => 1,
            Factor::Binary(_, pair) => pair.0.parts() + pair.1.parts(),
        };
        self.0.len() + self.0.keys().flatten().map(parts).sum::<usize>()
    }

    fn add_term(&mut self, mut factors: Vec<Factor>, coefficient: i64) -> Option<()> {
        let (twins, before) = self.0.remove_entry(&factors).unwrap_or_default();
        for (factor, twin) in factors.iter_mut().zip(twins) {
            if matches!(twin, Factor::Symbol(_, WasSize(true))) {
                *factor = twin;
            }
        }
        let sum = before.checked_add(coefficient)?;
        self.0.extend((sum != 0).then_some((factors, sum)));
        Some(())
    }

    fn bounded(self) -> Option<Polynomial> {
        (self.parts() <= MOST_PARTS).then_some(self)
    }

    /// `self + other * times`
    pub fn add(&self, other: &Polynomial, times: i64) -> Option<Polynomial> {
        let mut sum = self.clone();
        for (factors, coefficient) in other.terms() {
            sum.add_term(factors.to_vec(), coefficient.checked_mul(times)?)?;
        }
        sum.bounded()
    }

    pub fn multiply(&self, other: &Polynomial) -> Option<Polynomial> {
        let mut product = Polynomial::default();
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                product.add_term(left.iter().merge(right).cloned().collect(), a.checked_mul(b)?)?;
            }
        }
        product.bounded()
    }

    pub fn floor_divide(&self, divisor: &Polynomial) -> Option<Polynomial> {
        match divisor.as_constant() {
            Some(0) => None,
            Some(negative @ ..0) => Polynomial::default().add(self, -1)?.divide_by_constant(negative.checked_neg()?),
            Some(positive) => self.divide_by_constant(positive),
            None => self.divide_exactly(divisor).or_else(|| self.quotient(divisor.clone())),
        }
    }

    pub fn apply(&self, operator: Operator, other: &Polynomial) -> Option<Polynomial> {
        if operator == Operator::Quotient {
            return self.floor_divide(other);
        }
        let (a, b) = (self.max(other), self.min(other));
        for (low, high) in [(a, b), (b, a)] {
            if high.add(low, -1)?.lower_bound() >= Some(0) {
                return Some(if operator == Operator::Lesser { low } else { high }.clone());
            }
        }
        // max(max(p, q) + r, s) = max(p + r, s) where s is never below q + r, and likewise for min
        for (outer, other) in [(a, b), (b, a)] {
            let is_alike = |factor: &Factor| matches!(factor, Factor::Binary(inner, _) if *inner == operator);
            let Some((factor, pair, 1)) = outer.extreme_terms().find(|(factor, ..)| is_alike(factor)) else { continue };
            let rest = outer.add(&Polynomial::of(factor.clone()), -1)?;
            for (kept, dropped) in [(&pair.0, &pair.1), (&pair.1, &pair.0)] {
                let dropped = dropped.add(&rest, 1)?;
                let (low, high) = if operator == Operator::Greater { (&dropped, other) } else { (other, &dropped) };
                if high.add(low, -1)?.lower_bound() >= Some(0) {
                    return kept.add(&rest, 1)?.apply(operator, other);
                }
            }
        }
        Polynomial::of(Factor::Binary(operator, Arc::new((a.clone(), b.clone())))).bounded()
    }

    /// The terms that are one minimum or maximum, with its two sides and its coefficient.
    pub fn extreme_terms(&self) -> impl Iterator<Item = (&Factor, &(Polynomial, Polynomial), i64)> {
        self.terms().filter_map(|(factors, coefficient)| match factors {
            [factor @ Factor::Binary(Operator::Lesser | Operator::Greater, pair)] => {
                Some((factor, &**pair, coefficient))
            }
            _ => None,
        })
    }

    fn quotient(&self, divisor: Polynomial) -> Option<Polynomial> {
        Polynomial::of(Factor::Binary(Operator::Quotient, Arc::new((self.clone(), divisor)))).bounded()
    }

    /// Takes whole multiples out, so that equal quotients are spelt alike.
    fn divide_by_constant(&self, divisor: i64) -> Option<Polynomial> {
        let (mut whole, mut rest) = (Polynomial::default(), Polynomial::default());
        for (factors, coefficient) in self.terms() {
            whole.add_term(factors.to_vec(), coefficient.div_euclid(divisor))?;
            rest.add_term(factors.to_vec(), coefficient.rem_euclid(divisor))?;
        }
        if rest.as_constant().is_some() {
            return Some(whole);
        }
        let common = rest.variable_gcd(divisor);
        let (rest, divisor) =
            if common > 1 { (rest.divide_by_constant(common)?, divisor / common) } else { (rest, divisor) };
        // (a / b + c) / d = (a + b c) / (b d)
        let offset = rest.constant_term();
        if let Some(Factor::Binary(Operator::Quotient, inner)) =
            rest.add(&Polynomial::constant(offset), -1)?.as_factor()
            && let Some(inner_divisor) = inner.1.as_constant()
        {
            let flat = inner.0.add(&inner.1, offset)?.divide_by_constant(inner_divisor.checked_mul(divisor)?)?;
            return whole.add(&flat, 1);
        }
        whole.add(&rest.quotient(Polynomial::constant(divisor))?, 1)
    }

    /// The greatest common divisor of `start` and the coefficients of all terms but the constant one.
    pub fn variable_gcd(&self, start: i64) -> i64 {
        let gcd = |mut a: u64, mut b: u64| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        let variable = self.terms().filter(|(factors, _)| !factors.is_empty());
        variable.fold(start.unsigned_abs(), |common, (_, c)| gcd(common, c.unsigned_abs())).try_into().unwrap_or(1)
    }

    /// Long division, where it leaves no remainder.
    fn divide_exactly(&self, divisor: &Polynomial) -> Option<Polynomial> {
        fn leading(polynomial: &Polynomial) -> Option<(&[Factor], i64)> {
            polynomial.terms().max_by_key(|(factors, _)| (factors.len(), *factors))
        }
        let (divisor_factors, divisor_coefficient) = leading(divisor)?;
        let (mut quotient, mut rest) = (Polynomial::default(), self.clone());
        for _ in 0..MOST_PARTS {
            let Some((factors, coefficient)) = leading(&rest) else { return Some(quotient) };
            let mut factors = factors.to_vec();
            for factor in divisor_factors {
                factors.remove(factors.iter().position(|own| own == factor)?);
            }
            (coefficient.checked_rem(divisor_coefficient)? == 0).then_some(())?;
            let term = Polynomial(BTreeMap::from([(factors, coefficient / divisor_coefficient)]));
            rest = rest.add(&term.multiply(divisor)?, -1)?;
            quotient = quotient.add(&term, 1)?;
        }
        None
    }

    pub fn visit_symbols<'a>(&'a self, visit: &mut dyn FnMut(&'a Symbol, WasSize)) {
        for factor in self.0.keys().flatten() {
            match factor {
                Factor::Symbol(symbol, was_size) => visit(symbol, *was_size),
                Factor::Binary(_, pair) => [&pair.0, &pair.1].iter().for_each(|side| side.visit_symbols(visit)),
            }
        }
    }

    pub fn substitute(&self, value_of: &mut dyn FnMut(&Symbol, WasSize) -> Option<Polynomial>) -> Option<Polynomial> {
        self.terms().try_fold(Polynomial::default(), |sum, (factors, coefficient)| {
            let product = factors.iter().try_fold(Polynomial::constant(1), |product, factor| {
                product.multiply(&match factor {
                    Factor::Symbol(symbol, was_size) => value_of(symbol, *was_size)?,
                    Factor::Binary(operator, pair) => {
                        pair.0.substitute(value_of)?.apply(*operator, &pair.1.substitute(value_of)?)?
                    }
                })
            })?;
            sum.add(&product, coefficient)
        })
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            SymbolKind::Named | SymbolKind::Bounded { .. } | SymbolKind::Scalar => f.write_str(&self.name),
            SymbolKind::Axis(axis) => write!(f, "dim({}, {axis})", self.name),
            SymbolKind::Element(index) => write!(f, "{}[{index}]", self.name),
        }
    }
}

impl fmt::Display for Factor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = |side: &Polynomial| match side.as_constant().is_some() || side.as_factor().is_some() {
            true => side.to_string(),
            false => format!("({side})"),
        };
        match self {
            Factor::Symbol(symbol, _) => symbol.fmt(f),
            Factor::Binary(Operator::Lesser, pair) => write!(f, "min({}, {})", pair.0, pair.1),
            Factor::Binary(Operator::Greater, pair) => write!(f, "max({}, {})", pair.0, pair.1),
            Factor::Binary(Operator::Quotient, pair) => write!(f, "floor({} / {})", side(&pair.0), side(&pair.1)),
        }
    }
}

impl fmt::Display for Polynomial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.is_empty() {
            return f.write_str("0");
        }
        let terms = self.terms().sorted_by_key(|(factors, coefficient)| (*coefficient < 0, factors.is_empty()));
        for (position, (factors, coefficient)) in terms.enumerate() {
            f.write_str(match (position, coefficient < 0) {
                (0, false) => "",
                (0, true) => "-",
                (_, false) => " + ",
                (_, true) => " - ",
            })?;
            let number =
                (coefficient.unsigned_abs() != 1 || factors.is_empty()).then(|| coefficient.unsigned_abs().to_string());
            f.write_str(&number.into_iter().chain(factors.iter().map(Factor::to_string)).join(" * "))?;
        }
        Ok(())
    }
}
