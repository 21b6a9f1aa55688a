use std::fmt;

use ir::Dim;

/// Where one expression must be taken for the greater, each symbol stands for this.
const LARGE_SIZE: i64 = 1024;

/// A number, an expression over dynamic sizes, or unknown.
#[derive(Clone, Debug, PartialEq)]
pub struct Amount(pub(super) Dim);

/// For ordering. What is not known is greater than all else.
pub(super) fn magnitude(amount: &Dim) -> i64 {
    amount.substitute(|_| Some(LARGE_SIZE.into())).value().map_or(i64::MAX, |value| value.max(0))
}

impl Amount {
    pub fn number(&self) -> Option<i64> {
        self.0.value()
    }

    pub fn is_unknown(&self) -> bool {
        self.0.is_unknown()
    }

    /// `300.8 M`
    pub fn count(&self) -> String {
        self.rounded(1000.0, ["k", "M", "G", "T", "P"]).unwrap_or_else(|| self.to_string())
    }

    /// `13.3 MiB`
    pub fn bytes(&self) -> String {
        self.rounded(1024.0, ["KiB", "MiB", "GiB", "TiB", "PiB"]).unwrap_or_else(|| format!("{} B", self.0.bracketed()))
    }

    fn rounded(&self, step: f64, units: [&str; 5]) -> Option<String> {
        let scaled = std::iter::successors(Some(self.number()? as f64 / step), |value| Some(value / step));
        let (unit, value) = units.into_iter().zip(scaled).take_while(|(_, value)| *value >= 1.0).last()?;
        Some(format!("{value:.1} {unit}"))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
