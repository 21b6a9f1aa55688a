//! `mlir-analyzer explain`

use std::process::ExitCode;

use anyhow::{Result, bail};
use ide::File;

use crate::check::Report;
use crate::{compiler, terminal};

#[derive(clap::Args)]
pub struct Options {
    /// The code of a diagnostic, such as `use-type`.
    code: String,
}

pub fn run(Options { code }: &Options) -> Result<ExitCode> {
    if code == compiler::CODE {
        return terminal::print(&format!("{code}\n\n{}\n", compiler::EXPLANATION)).map(|()| ExitCode::SUCCESS);
    }
    let Some(mut text) = manual::explanation(code) else {
        bail!("no diagnostic has the code `{code}`{}", manual::did_you_mean(code));
    };
    if let Some(example) = manual::example(code).map(|example| example.source()) {
        let report = Report::new("example.mlir", &example, &File::checked(&example));
        for entry in report.entries.iter().filter(|entry| entry.code == code) {
            text += &format!("\n{}\n", entry.rendered(&report.name));
        }
    }
    terminal::print(&text).map(|()| ExitCode::SUCCESS)
}
