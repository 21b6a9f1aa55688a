//! How an op comes to know a size: the equalities that earlier ops imply, and which sizes it found at odds.

use ir::{Dim, Symbol};
use smol_str::SmolStr;
use syntax::Span;

use crate::Value;

/// An equality without which an op is not valid, or a region does not run.
#[derive(Clone, Debug, PartialEq)]
pub struct Equality {
    pub symbol: Symbol,
    pub value: Dim,
    /// The op that implies it, and where its name is.
    pub implied_by: SmolStr,
    pub span: Span,
}

/// One integer that is known of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Axis(usize),
    /// An integer itself, or an element of a small integer tensor.
    Content(usize),
}

/// Puts in each equality in turn.
pub fn with_equalities(dim: &Dim, equalities: &[(Symbol, Dim)]) -> Dim {
    let equalities = if dim.is_symbolic() { equalities } else { &[] };
    equalities.iter().fold(dim.clone(), |dim, (symbol, value)| match dim.symbols().contains(&symbol) {
        true => dim.substitute(|other| (other == symbol).then(|| value.clone())),
        false => dim,
    })
}

impl Value {
    /// What a size comes to in the region that passes on this value.
    pub fn in_its_region(&self, size: &Dim) -> Dim {
        with_equalities(size, self.facts.as_ref().and_then(|facts| facts.assuming.as_deref()).unwrap_or(&[]))
    }

    pub fn measure(&self, measure: Measure) -> Dim {
        match measure {
            Measure::Axis(axis) => self.dim(axis),
            Measure::Content(index) => self.ints().and_then(|ints| ints.into_iter().nth(index)).unwrap_or_default(),
        }
    }

    /// Its contents, then its sizes.
    pub fn measures(&self) -> impl Iterator<Item = (Measure, Dim)> {
        let contents = self.ints().into_iter().flatten().enumerate().map(|(index, int)| (Measure::Content(index), int));
        contents.chain(self.shape().into_iter().flatten().enumerate().map(|(axis, size)| (Measure::Axis(axis), size)))
    }
}
