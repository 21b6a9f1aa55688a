//! Takes an example apart. A compiler stops at the first error, so each error must stand in a text of its own.

use std::ops::Range;

use ide::{Diagnostic, File, Severity};

pub struct Seeds {
    /// The example without the ops that have an error, and without those that need them.
    pub valid: String,
    /// For each error, the example without the others.
    pub faulty: Vec<String>,
}

pub fn errors(file: &File) -> Vec<Diagnostic> {
    file.diagnostics().into_iter().filter(|found| found.severity == Severity::Error).collect()
}

pub fn line_of(text: &str, offset: usize) -> usize {
    text[..offset].matches('\n').count()
}

impl Seeds {
    pub fn of(example: &str) -> Seeds {
        let mut lines: Vec<_> = error_lines(example);
        lines.dedup();
        let faulty = lines.into_iter().map(|line| without_errors(example, Some(line)));
        Seeds {
            valid: without_errors(example, None),
            faulty: faulty.filter(|text| !error_lines(text).is_empty()).collect(),
        }
    }
}

fn error_lines(text: &str) -> Vec<usize> {
    errors(&File::checked(text)).iter().map(|error| line_of(text, error.range.start)).collect()
}

/// Empties the lines of the ops that have an error, but for the one on the line `kept`.
fn without_errors(example: &str, kept: Option<usize>) -> String {
    let mut lines: Vec<&str> = example.lines().collect();
    loop {
        let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
        let faulty = error_lines(&text).into_iter().filter(|line| *line < lines.len() && Some(*line) != kept);
        let mut ops = faulty.map(|line| op_around(&lines, line));
        match ops.find(|op| lines[op.clone()].iter().any(|line| !line.is_empty())) {
            Some(op) => lines[op].fill(""),
            None => return text,
        }
    }
}

/// The lines of an op, going by their indentation.
fn op_around(lines: &[&str], line: usize) -> Range<usize> {
    let indent = |text: &str| text.len() - text.trim_start().len();
    let own = indent(lines[line]);
    let continues = |at: &usize| {
        let text = lines[*at];
        text.is_empty() || indent(text) > own || indent(text) == own && text[own..].starts_with(['}', '^', ')'])
    };
    let first = (0..=line).rev().find(|at| !continues(at)).unwrap_or(0);
    first..(line + 1..lines.len()).find(|at| !continues(at)).unwrap_or(lines.len())
}
