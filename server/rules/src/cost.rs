//! What running an op costs, as its dialect says.

use ir::Dim;

use crate::{Op, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Cost {
    /// The multiply-accumulates of the whole op, its regions included.
    Macs(Dim),
    /// Its regions run this many times.
    Repeats(Dim),
    /// One of its regions runs.
    Branches,
}

/// `None`, like an unknown size, says that the op has a cost which cannot be told.
pub type CostOf = fn(&Op<'_>, &dyn Producers) -> Option<Cost>;
pub type MacsOf = fn(&Op<'_>) -> Option<Dim>;

/// How an op's cost is found. An op without one has no multiply-accumulates, and runs its regions once.
#[derive(Clone, Copy, Debug)]
pub enum CostHook {
    Macs(MacsOf),
    General(CostOf),
}

pub trait Producers {
    /// The op whose result a value is.
    fn of(&self, value: &Value) -> Option<&Op<'_>>;
}

impl Op<'_> {
    /// The cost of an op that has a hook. What cannot be told is an unknown count.
    pub fn cost(&self, producers: &dyn Producers) -> Option<Cost> {
        let cost = match self.entry?.cost? {
            CostHook::Macs(count) => count(self).map(Cost::Macs),
            CostHook::General(find) => find(self, producers),
        };
        Some(cost.unwrap_or(Cost::Macs(Dim::UNKNOWN)))
    }
}

impl Value {
    /// Whether it is a use of this argument of a block.
    pub fn is_use_of(&self, argument: &Value) -> bool {
        self.definition.as_ref().is_some_and(|definition| definition.span == argument.span)
    }
}
