//! What a condition on sizes says of the code that it guards.

use ir::Dim;

use crate::Value;

/// The test for equality whose answer an `i1` is.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    pub left: Dim,
    pub right: Dim,
    /// Otherwise it is true where they differ.
    pub is_equality: bool,
}

/// When a region runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Guard {
    /// Nothing is known.
    Open,
    /// What inference finds wrong there can do no harm, so it raises no warning.
    Never,
    /// Only where these are equal, which its ops then know.
    Equal(Dim, Dim),
}

impl Guard {
    pub fn equal(left: &Dim, right: &Dim) -> Guard {
        if left.differs(right) { Guard::Never } else { Guard::Equal(left.clone(), right.clone()) }
    }
}

impl Value {
    /// The guard of code that runs where this `i1` is as `wanted`.
    pub fn guard(&self, wanted: bool) -> Guard {
        let Some(facts) = &self.facts else { return Guard::Open };
        match (self.int().value(), &facts.comparison) {
            (Some(answer), _) if (answer != 0) != wanted => Guard::Never,
            (_, Some(test)) if test.is_equality == wanted => Guard::equal(&test.left, &test.right),
            _ => Guard::Open,
        }
    }
}
