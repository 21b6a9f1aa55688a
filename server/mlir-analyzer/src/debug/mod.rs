//! The commands that help with a failing or a costly compile.

pub mod extract;
pub mod passes;
pub mod reduce;
pub mod stats;

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ide::File;

use crate::check::{inputs::Input, progress};
use crate::config::Configs;
use crate::terminal;
use crate::terminal::table;

#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// A table.
    #[default]
    Text,
    Json,
}

/// One file, checked under its settings.
struct Opened {
    name: String,
    text: String,
    file: File,
}

fn open(path: &Path) -> Result<Opened> {
    let config = Configs::default().of(path);
    let faults = config.rendered_faults();
    faults.iter().for_each(|fault| anstream::eprintln!("{fault}\n"));
    ensure!(faults.is_empty(), "the settings are at fault");
    if path.is_dir() {
        bail!("{} is a folder: name one file", path.display());
    }
    let path = Some(path.to_owned()).filter(|path| path != Path::new("-"));
    let name = path.as_ref().map_or_else(|| "<stdin>".to_owned(), |path| path.display().to_string());
    let bytes = path.as_ref().and_then(|path| path.metadata().ok()).map_or(0, |metadata| metadata.len());
    let input = Input { name: name.clone(), path, bytes, settings: config.settings.clone() };
    let text = input.read()?.with_context(|| format!("{name} has more than {} bytes, the limit", ide::FILE_BYTES))?;
    let file = progress::showing(text.len() as u64, |bar| {
        let mut file = File::open_under(input.settings, &text);
        while !file.advance(&mut progress::for_a_tick()) {
            bar.set_position(text.len() as u64 * u64::from(file.percent_checked()) / 100);
        }
        file
    });
    Ok(Opened { name, text, file })
}

/// Not through the terminal's stream, which strips what looks like an escape sequence.
fn print_verbatim(text: &str) -> Result<()> {
    terminal::written(std::io::stdout().write_all(text.as_bytes()))
}
