//! What the commands have in common.

use std::io::{self, Write};

use annotate_snippets::{Group, Level, Renderer};
use anyhow::{Context, Result};

/// The exit code for a wrong call, a bad setting or a file that cannot be read.
pub const TROUBLE: u8 = 2;

pub fn complain(trouble: &anyhow::Error) {
    let title = Level::ERROR.primary_title(format!("{trouble:#}"));
    anstream::eprintln!("{}", Renderer::styled().render(&[Group::with_title(title)]));
}

/// A reader that has seen enough, as `head` does, is no fault.
pub fn written(outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write the output"),
    }
}

pub fn print(text: &str) -> Result<()> {
    written(anstream::stdout().write_all(text.as_bytes()))
}

/// For a file's own text, from which nothing may be stripped.
pub fn print_verbatim(text: &str) -> Result<()> {
    written(io::stdout().write_all(text.as_bytes()))
}
