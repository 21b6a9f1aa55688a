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

/// Columns of plain text. `right` are those of numbers.
pub fn table(rows: Vec<Vec<String>>, right: &[usize]) -> String {
    let mut table = comfy_table::Table::new();
    table.load_preset(comfy_table::presets::NOTHING);
    table.add_rows(rows.into_iter().map(|row| row.into_iter().map(|cell| cell.replace(char::is_control, " "))));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if right.contains(&index) {
            column.set_cell_alignment(comfy_table::CellAlignment::Right);
        }
    }
    table.trim_fmt() + "\n"
}
