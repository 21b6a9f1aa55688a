//! How small a symbolic size can be, given that no axis has a negative size.

use crate::polynomial::{Factor, Operator, Polynomial, WasSize};
use crate::{Symbol, SymbolKind};

/// How many quotients, minima and maxima one question may replace by their operands.
const MOST_RELAXATIONS: u32 = 12;

impl Polynomial {
    /// A value that it is never below.
    pub fn lower_bound(&self) -> Option<i64> {
        Search { relaxations: MOST_RELAXATIONS }.least(self)
    }
}

/// The upper bound of a size that has one.
fn greatest(factor: &Factor) -> Option<i64> {
    match factor {
        Factor::Symbol(Symbol { kind: SymbolKind::Bounded { most, .. }, .. }, _) => most.map(i64::from),
        _ => None,
    }
}

struct Search {
    relaxations: u32,
}

impl Search {
    fn least(&mut self, polynomial: &Polynomial) -> Option<i64> {
        self.termwise(polynomial).or_else(|| self.relaxed(polynomial))
    }

    /// Where each term has a least value of its own.
    fn termwise(&mut self, polynomial: &Polynomial) -> Option<i64> {
        let has_least = |(factors, coefficient): (&[Factor], i64)| {
            coefficient > 0 || factors.iter().all(|factor| greatest(factor).is_some())
        };
        polynomial.terms().all(has_least).then_some(())?;
        polynomial.terms().try_fold(0i64, |sum, (factors, coefficient)| {
            let term = factors.iter().try_fold(coefficient, |product, factor| match coefficient {
                ..0 => product.checked_mul(greatest(factor)?),
                _ => product.checked_mul(self.of_factor(factor).filter(|least| *least >= 0 || factors.len() == 1)?),
            });
            sum.checked_add(term?)
        })
    }

    fn of_factor(&mut self, factor: &Factor) -> Option<i64> {
        match factor {
            Factor::Symbol(Symbol { kind: SymbolKind::Bounded { least, .. }, .. }, _) => Some((*least).into()),
            Factor::Symbol(symbol, WasSize(was_size)) => {
                (*was_size || matches!(symbol.kind, SymbolKind::Named | SymbolKind::Axis(_))).then_some(0)
            }
            Factor::Binary(Operator::Lesser, pair) => Some(self.least(&pair.0)?.min(self.least(&pair.1)?)),
            Factor::Binary(Operator::Greater, pair) => self.least(&pair.0).max(self.least(&pair.1)),
            Factor::Binary(Operator::Quotient, pair) => match pair.1.as_constant() {
                Some(divisor @ 1..) => Some(self.least(&pair.0)?.div_euclid(divisor)),
                _ => (self.least(&pair.0)? >= 0 && self.least(&pair.1)? >= 0).then_some(0),
            },
        }
    }

    /// Where terms offset each other, as in `n - floor(n / 2)`: one of them gives way to a bound in its operands.
    fn relaxed(&mut self, polynomial: &Polynomial) -> Option<i64> {
        let candidates = polynomial.terms().filter_map(|(factors, coefficient)| match factors {
            [factor @ Factor::Binary(operator, pair)] => Some((factor, *operator, pair, coefficient)),
            _ => None,
        });
        let (factor, operator, pair, coefficient) = candidates.min_by_key(|(.., coefficient)| *coefficient > 0)?;
        self.relaxations = self.relaxations.checked_sub(1)?;
        let rest = polynomial.add(&Polynomial::of(factor.clone()), coefficient.checked_neg()?)?;
        if operator == Operator::Quotient {
            // a - (d - 1) <= d * floor(a / d) <= a
            let divisor = pair.1.as_constant().filter(|divisor| *divisor > 0)?;
            let scaled = Polynomial::default().add(&rest, divisor)?.add(&pair.0, coefficient)?;
            let least = self.least(&scaled)?.checked_sub(coefficient.max(0).checked_mul(divisor - 1)?)?;
            return Some(least.checked_add(divisor - 1)?.div_euclid(divisor));
        }
        let [a, b] = [&pair.0, &pair.1].map(|side| self.least(&rest.add(side, coefficient)?));
        let is_greater_of_both = (operator == Operator::Greater) == (coefficient > 0);
        if is_greater_of_both { a.max(b) } else { a.min(b) }
    }
}
