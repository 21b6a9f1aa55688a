//! The output formats. Those for people leave hints out.

mod github;
mod json;
mod sarif;

use std::io::{BufWriter, Write};

use ide::Severity;

use super::report::{Entry, Report};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    /// Snippets of the source.
    #[default]
    Text,
    /// One array of diagnostics.
    Json,
    /// Annotations for GitHub Actions.
    Github,
    /// SARIF 2.1.0, for code scanning.
    Sarif,
}

impl Format {
    pub fn write(self, reports: &[Report], troubles: &[anyhow::Error], out: &mut dyn Write) -> anyhow::Result<()> {
        let entries: Vec<(&str, &Entry)> =
            reports.iter().flat_map(|report| report.entries.iter().map(|entry| (&*report.name, entry))).collect();
        let mut problems = entries.iter().filter(|(_, entry)| entry.severity != Severity::Hint);
        let mut out = BufWriter::new(out);
        let outcome = match self {
            Format::Text => problems.try_for_each(|(name, entry)| writeln!(out, "{}\n", entry.rendered(name))),
            Format::Github => problems.try_for_each(|(name, entry)| writeln!(out, "{}", github::command(name, entry))),
            Format::Json => writeln!(out, "{:#}", json::diagnostics(&entries)),
            Format::Sarif => writeln!(out, "{:#}", sarif::log(&entries, troubles)),
        };
        crate::terminal::written(outcome.and_then(|()| out.flush()))
    }
}
