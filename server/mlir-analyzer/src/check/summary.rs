//! The last lines of a run, and its verdict.

use std::fmt;

use ide::{Coverage, Severity};
use rules::counted;

use super::Options;
use super::report::{Entry, Report};

pub struct Summary<'a> {
    files: usize,
    excluded: usize,
    changed: usize,
    errors: usize,
    warnings: usize,
    fixable: usize,
    coverage: Coverage,
    options: &'a Options,
}

impl<'a> Summary<'a> {
    pub fn new(reports: &[Report], excluded: usize, options: &'a Options) -> Self {
        let count = |test: fn(&Entry) -> bool| {
            reports.iter().flat_map(|report| &report.entries).filter(|entry| test(entry)).count()
        };
        Summary {
            files: reports.len(),
            excluded,
            changed: reports.iter().filter(|report| report.is_changed).count(),
            errors: count(|entry| entry.severity == Severity::Error),
            warnings: count(|entry| entry.severity == Severity::Warning),
            fixable: reports.iter().map(|report| report.fixable).sum(),
            coverage: reports.iter().map(|report| &report.coverage).sum(),
            options,
        }
    }

    pub fn fails(&self) -> bool {
        self.errors > 0
            || self.options.deny_warnings && self.warnings > 0
            || self.options.deny_unchecked && !self.coverage.unchecked.is_empty()
            || self.options.diff && self.changed > 0
    }

    fn write_unchecked(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.coverage.unchecked.is_empty() {
            return Ok(());
        }
        let verdict = if self.options.deny_unchecked { ", which `--deny-unchecked` forbids" } else { "" };
        let (unchecked, all) = (self.coverage.unchecked_ops(), counted(self.coverage.ops, "op"));
        write!(f, "\n{unchecked} of {all} went unchecked{verdict}:")?;
        self.coverage.explanations().iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.files + self.excluded == 0 {
            return f.write_str("Found no .mlir file to check.");
        }
        write!(f, "Checked {}", counted(self.files, "file"))?;
        if self.excluded > 0 {
            write!(f, " ({} excluded)", self.excluded)?;
        }
        let is_fixing = self.options.fix.is_some() || self.options.diff;
        if is_fixing {
            write!(f, ", {} {}", if self.options.diff { "would fix" } else { "fixed" }, self.changed)?;
        }
        write!(f, ": {} and {}", counted(self.errors, "error"), counted(self.warnings, "warning"))?;
        match self.fixable {
            _ if is_fixing => f.write_str(" left."),
            0 => f.write_str("."),
            fixable => write!(f, ". `--fix` has a safe fix for {fixable}."),
        }?;
        self.write_unchecked(f)
    }
}
