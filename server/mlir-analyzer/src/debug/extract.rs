//! `mlir-analyzer extract`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};

use super::Opened;
use crate::check::progress;

#[derive(clap::Args)]
pub struct Options {
    /// The op, as diagnostics name it: `model.mlir:114`. A column may follow.
    #[arg(value_name = "FILE:LINE", value_parser = place)]
    place: Place,
    /// How many steps of the op's producers come along.
    #[arg(long, value_name = "N", default_value_t = 0)]
    depth: usize,
}

#[derive(Clone)]
struct Place {
    path: PathBuf,
    line: usize,
    column: usize,
}

fn place(text: &str) -> Result<Place> {
    fn numbered(text: &str) -> Option<(&str, usize)> {
        let (rest, number) = text.rsplit_once(':')?;
        Some((rest, number.parse().ok().filter(|number| *number > 0)?))
    }
    let (rest, last) = numbered(text).context("expected a file and a line from 1, as in `model.mlir:114`")?;
    Ok(match numbered(rest).filter(|_| !PathBuf::from(rest).exists()) {
        Some((path, line)) => Place { path: path.into(), line, column: last },
        None => Place { path: rest.into(), line: last, column: 1 },
    })
}

pub fn run(Options { place: Place { path, line, column }, depth }: &Options) -> Result<ExitCode> {
    let Opened { name, text, file } = super::open(path)?;
    let rope = ropey::Rope::from_str(&text);
    let own = rope
        .get_line(line - 1)
        .filter(|own| own.len_chars() > 0)
        .with_context(|| format!("{name} has no line {line}"))?;
    let is_blank = |c: &char| c.is_whitespace() || *c == '\u{feff}';
    let start = (column - 1).min(own.len_chars() - 1);
    let start = start + own.chars_at(start).take_while(is_blank).count();
    let offset = rope.line_to_byte(line - 1) + own.char_to_byte(start);
    let no_op = || anyhow!("there is no op on line {line} of {name}");
    (start < own.len_chars()).then_some(()).ok_or_else(no_op)?;
    let module = progress::spinning("Extracting", |_| file.extract(offset, *depth)).map_err(|_| no_op())?;
    super::print_verbatim(&module).map(|()| ExitCode::SUCCESS)
}
