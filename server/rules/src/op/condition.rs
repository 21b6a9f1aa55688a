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
pub enum RunCondition {
    /// Nothing is known.
    Open,
    /// What inference finds wrong there can do no harm, so it raises no warning.
    Never,
    /// Only where these are equal, which its ops then know.
    Equal(Dim, Dim),
}

impl RunCondition {
    pub fn equal(left: &Dim, right: &Dim) -> RunCondition {
        if left.differs(right) { RunCondition::Never } else { RunCondition::Equal(left.clone(), right.clone()) }
    }
}

impl Value {
    /// The condition of code that runs where this `i1` is as `wanted`.
    pub fn run_condition(&self, wanted: bool) -> RunCondition {
        let Some(facts) = &self.facts else { return RunCondition::Open };
        match (self.int().value(), &facts.comparison) {
            (Some(answer), _) if (answer != 0) != wanted => RunCondition::Never,
            (_, Some(test)) if test.is_equality == wanted => RunCondition::equal(&test.left, &test.right),
            _ => RunCondition::Open,
        }
    }
}
