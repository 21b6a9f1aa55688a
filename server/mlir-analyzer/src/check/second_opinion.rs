//! `check --compiler`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use ide::{Diagnostic, File};

use crate::compiler::{Compiler, DEFAULT_TIME_LIMIT};
use crate::process;

#[derive(clap::Args)]
#[group(skip)]
pub struct Options {
    /// Also runs this command, such as `mlir-opt`, with each file as its last argument. It reads bytecode too.
    #[arg(long, value_name = "COMMAND")]
    compiler: Option<String>,
    /// The time limit of each run of the compiler [default: 60].
    #[arg(long, value_name = "SECONDS", value_parser = process::seconds, requires = "compiler")]
    compiler_timeout: Option<Duration>,
}

pub struct SecondOpinion {
    compiler: Compiler,
    interrupted: Arc<AtomicBool>,
}

impl SecondOpinion {
    pub fn asked_by(options: &Options) -> Result<Option<SecondOpinion>> {
        let Some(command) = &options.compiler else { return Ok(None) };
        let compiler = Compiler::new(command, options.compiler_timeout.unwrap_or(DEFAULT_TIME_LIMIT))?;
        Ok(Some(SecondOpinion { compiler, interrupted: process::catch_interrupts()? }))
    }

    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }

    /// `path` is a file that holds `text`, if there is one.
    pub fn on_text(&self, path: Option<&Path>, text: &str, file: &File) -> Result<Vec<Diagnostic>> {
        let said = on_disk(path, text.as_bytes(), |path| self.compiler.check(path, text, file, &self.interrupted))?;
        Ok(said.unwrap_or_default())
    }

    pub fn text_of(&self, path: Option<&Path>, bytecode: &[u8]) -> Result<String> {
        on_disk(path, bytecode, |path| self.compiler.print(path, &self.interrupted))
    }
}

/// A pipe cannot be read twice, so what came through one is written to a file.
fn on_disk<T>(path: Option<&Path>, contents: &[u8], work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    if let Some(path) = path.filter(|path| path.is_file() && !path.starts_with("/dev")) {
        return work(path);
    }
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let copy: PathBuf = folder.path().join("input.mlir");
    std::fs::write(&copy, contents).context("cannot write a temporary file")?;
    work(&copy)
}
