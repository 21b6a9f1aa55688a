//! How many ops went unchecked, and what would make them known.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::File;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub ops: usize,
    /// The most ops first.
    pub unchecked: Vec<Unchecked>,
}

/// The unchecked ops of one dialect.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unchecked {
    /// Empty for ops that are written without one.
    pub dialect: String,
    pub ops: usize,
    pub reason: UncheckedReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UncheckedReason {
    UnknownDialect,
    /// The dialect is known, but lacks the op or cannot read its custom form.
    UnknownForm,
    /// The op leaves out its dialect, which only the unknown op around it could tell.
    NoDialect,
}

impl UncheckedReason {
    /// How to make such ops known, as a sentence.
    pub fn advice(self) -> &'static str {
        match self {
            UncheckedReason::UnknownDialect => {
                "To make a dialect known, run `mlir-analyzer dialect import` on its .td files."
            }
            UncheckedReason::UnknownForm => {
                "The op or its custom form is not known: import the .td files that define it, or print it with \
                 `--mlir-print-op-generic`."
            }
            UncheckedReason::NoDialect => "Write their dialect, or import that of the op around them.",
        }
    }
}

impl Coverage {
    pub fn unchecked_ops(&self) -> usize {
        self.unchecked.iter().map(|group| group.ops).sum()
    }

    /// Rounded down, so it is 100 only where every op is checked.
    pub fn percent(&self) -> usize {
        (100 * (self.ops - self.unchecked_ops())).checked_div(self.ops).unwrap_or(100)
    }

    /// A line for each reason: the dialects with their counts, and the advice.
    pub fn explanations(&self) -> Vec<String> {
        const MOST_NAMED: usize = 8;
        let by_reason = self.unchecked.iter().into_group_map_by(|group| group.reason);
        let explain = |(reason, groups): (UncheckedReason, Vec<&Unchecked>)| {
            let mut counts = groups.iter().take(MOST_NAMED).map(|group| group.label()).collect_vec();
            if let Some(others) = groups.get(MOST_NAMED..).filter(|others| !others.is_empty()) {
                let ops: usize = others.iter().map(|group| group.ops).sum();
                counts.push(format!("{ops} of {}", rules::counted(others.len(), "other dialect")));
            }
            format!("{}. {}", counts.join(", "), reason.advice())
        };
        by_reason.into_iter().sorted_by_key(|(reason, _)| *reason).map(explain).collect()
    }

    fn sorted(ops: usize, mut unchecked: Vec<Unchecked>) -> Coverage {
        unchecked.sort_by(|a, b| (Reverse(a.ops), &a.dialect, a.reason).cmp(&(Reverse(b.ops), &b.dialect, b.reason)));
        Coverage { ops, unchecked }
    }
}

impl Unchecked {
    fn label(&self) -> String {
        match self.reason {
            UncheckedReason::NoDialect => format!("{} without a dialect", self.ops),
            // The generic form lets a name hold any character.
            _ => format!("{} of {}", self.ops, self.dialect.escape_debug().take(60).collect::<String>()),
        }
    }
}

impl<'a> std::iter::Sum<&'a Coverage> for Coverage {
    fn sum<Files: Iterator<Item = &'a Coverage>>(files: Files) -> Coverage {
        let files = files.collect_vec();
        let groups = files.iter().flat_map(|file| &file.unchecked);
        let totals = groups.map(|group| ((&group.dialect, group.reason), group.ops)).into_grouping_map().sum();
        let group = |((dialect, reason), ops): ((&String, _), _)| Unchecked { dialect: dialect.clone(), ops, reason };
        Coverage::sorted(files.iter().map(|file| file.ops).sum(), totals.into_iter().map(group).collect())
    }
}

impl File {
    /// Of the part of the file that has been checked.
    pub fn coverage(&self) -> Coverage {
        let counts = self.analysis.coverage();
        let groups = counts.unchecked.into_iter().map(|(dialect, ops)| {
            let reason = match self.settings.registry.dialect(&dialect) {
                Some(_) => UncheckedReason::UnknownForm,
                None if dialect.is_empty() => UncheckedReason::NoDialect,
                None => UncheckedReason::UnknownDialect,
            };
            Unchecked { dialect: dialect.into(), ops, reason }
        });
        Coverage::sorted(counts.ops, groups.collect())
    }
}
