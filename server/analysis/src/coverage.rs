//! How many ops of a file were checked, so that silence is not taken for health.

use std::collections::BTreeMap;

use rules::{Op, OpState};
use smol_str::SmolStr;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub ops: usize,
    /// By dialect: the ops whose definition or custom form is not known. Ops without a prefix count under "".
    pub unchecked: BTreeMap<SmolStr, usize>,
}

impl Coverage {
    pub(crate) fn count(&mut self, op: &Op<'_>) {
        self.ops += 1;
        if op.entry.is_none() && op.described.is_none() || op.state == OpState::Opaque {
            let dialect = op.name.split_once('.').map_or("", |(dialect, _)| dialect);
            *self.unchecked.entry(dialect.into()).or_default() += 1;
        }
    }

    pub fn add(&mut self, other: &Coverage) {
        self.ops += other.ops;
        for (dialect, count) in &other.unchecked {
            *self.unchecked.entry(dialect.clone()).or_default() += count;
        }
    }
}
