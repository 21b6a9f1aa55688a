//! Says how much of a dialect is understood.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use ods::{Dialect, Gap, Import};
use rules::counted;

use super::Options;
use crate::{files, terminal};

/// How many ops the report names for each thing that it could not read, unless it is to name all.
const EXAMPLES: usize = 4;

fn ops_by_gap<'d>(dialect: &'d Dialect, import: &Import) -> BTreeMap<Gap, Vec<&'d str>> {
    let mut by_gap = BTreeMap::<Gap, Vec<&str>>::new();
    for op in &dialect.ops {
        let gaps = op.gaps().into_iter().chain(import.with_unread_traits.contains(&op.name).then_some(Gap::Trait));
        gaps.for_each(|gap| by_gap.entry(gap).or_default().push(&op.name));
    }
    by_gap
}

pub fn table(written: &[(Dialect, PathBuf)], import: &Import) -> String {
    let head = ["Dialect", "Ops", "Syntax known", "Fully understood", "Types", "File"].map(str::to_owned).to_vec();
    let rows = written.iter().map(|(dialect, path)| {
        let by_gap = ops_by_gap(dialect, import);
        let without = |counts: fn(&Gap) -> bool| {
            dialect.ops.len() - by_gap.iter().filter(|(gap, _)| counts(gap)).flat_map(|(_, ops)| ops).unique().count()
        };
        let read = without(|gap| !matches!(gap, Gap::Constraint | Gap::Trait));
        let counts = [dialect.ops.len(), read, without(|_| true), dialect.types.len()].map(|count| count.to_string());
        [dialect.name.to_string()].into_iter().chain(counts).chain([files::shown(path)]).collect()
    });
    terminal::table([head].into_iter().chain(rows).collect(), &[1, 2, 3, 4])
}

pub fn dialect(dialect: &Dialect, import: &Import, output: &Path, options: &Options) -> String {
    let (by_gap, names_all) = (ops_by_gap(dialect, import), options.verbose);
    let understood = dialect.ops.len() - by_gap.values().flatten().unique().count();
    let mut text = format!(
        "Wrote {} of `{}` to {}: {understood} fully understood.\n",
        counted(dialect.ops.len(), "op"),
        dialect.name,
        output.display()
    );
    if !by_gap.is_empty() {
        text += "These parts could not be read, and raise nothing:\n";
    }
    let listed = |names: &[&str]| match names.split_at(if names_all { names.len() } else { names.len().min(EXAMPLES) })
    {
        (all, []) => all.join(", "),
        (first, rest) => format!("{} and {} more", first.join(", "), rest.len()),
    };
    for (gap, ops) in by_gap {
        text += &format!("  {gap}: {}\n", listed(&ops));
    }
    if let Some(classes) = import.undeclared_classes.get(&dialect.name).filter(|classes| !classes.is_empty()) {
        let classes = listed(&classes.iter().map(String::as_str).collect_vec());
        text += &format!("No input declares {classes}: if a .td file does, give that one too.\n");
    }
    text
}
