//! Regenerates files that are committed, so that a build needs no LLVM.

mod docs;
mod tables;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Writes the op tables of the bundled dialects from their TableGen files.
    Tables(tables::Sources),
    /// Writes docs/diagnostics and docs/dialects.md.
    Docs,
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Tables(sources) => tables::write(&sources),
        Task::Docs => docs::write(),
    }
}
