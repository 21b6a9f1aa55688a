//! `mlir-analyzer reduce`

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ide::{Judge, Verdict};
use indicatif::ProgressBar;
use rules::counted;

use super::Opened;
use crate::check::progress;
use crate::process::{self, End, Program, Run};

#[derive(clap::Args)]
pub struct Options {
    /// The module that shows the fault, or `-` for standard input. It is not changed.
    file: PathBuf,
    /// Exits with 0 if the file that it gets as its last argument still shows the fault. No shell reads it.
    #[arg(long, value_name = "COMMAND")]
    test: String,
    /// The time limit of each run. One that takes longer does not show the fault.
    #[arg(long, value_name = "SECONDS", value_parser = process::seconds, default_value = "60")]
    timeout: Duration,
}

struct Test<'a> {
    program: &'a Program,
    /// Where each candidate is written.
    path: PathBuf,
    interrupted: &'a AtomicBool,
    bar: &'a ProgressBar,
    runs: usize,
    best_lines: usize,
    trouble: Option<anyhow::Error>,
}

impl Test<'_> {
    fn run(&mut self, text: &str) -> Result<Run> {
        self.runs += 1;
        self.bar.set_message(format!("Reducing: {}, run {}", counted(self.best_lines, "line"), self.runs));
        std::fs::write(&self.path, text).context("cannot write a temporary file")?;
        self.program.run(&self.path, self.interrupted)
    }

    fn require_interesting(&mut self, name: &str, text: &str) -> Result<()> {
        let run = self.run(text)?;
        let Some(failure) = self.program.failure(run.end).filter(|_| self.goes_on()) else { return Ok(()) };
        let said = run.messages()?.lines().next().map(|line| format!(": {line:.300}")).unwrap_or_default();
        bail!("the test must exit with 0 on {name} itself, but {failure}{said}")
    }
}

impl Judge for Test<'_> {
    fn test(&mut self, candidate: &str) -> Verdict {
        match self.run(candidate).map(|run| run.end) {
            Ok(End::Exited(status)) if status.success() => {
                self.best_lines = candidate.lines().count();
                Verdict::Interesting
            }
            Ok(End::Cancelled) => Verdict::Stop,
            Ok(_) => Verdict::Boring,
            Err(trouble) => {
                self.trouble = Some(trouble);
                Verdict::Stop
            }
        }
    }

    fn goes_on(&self) -> bool {
        !self.interrupted.load(Ordering::Relaxed)
    }
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let program = &Program::new(&options.test, options.timeout)?;
    let Opened { name, text, file } = super::open(&options.file)?;
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    // A compiler may go by the extension.
    let path = folder.path().join("candidate").with_extension(options.file.extension().unwrap_or("mlir".as_ref()));
    let (interrupted, lines) = (&*process::catch_interrupts()?, text.lines().count());
    let (best, runs, trouble) = progress::spinning("Reducing", |bar| {
        let mut test = Test { program, path, interrupted, bar, runs: 0, best_lines: lines, trouble: None };
        test.require_interesting(&name, &text)?;
        anyhow::Ok((file.reduce(&text, &mut test), test.runs, test.trouble))
    })?;
    super::print_verbatim(&best)?;
    let is_interrupted = interrupted.load(Ordering::Relaxed);
    let (verb, runs) = (if is_interrupted { "Interrupted: reduced" } else { "Reduced" }, counted(runs, "run"));
    anstream::eprintln!("{verb} {} to {} in {runs} of the test.", counted(lines, "line"), best.lines().count());
    trouble.map_or(Ok(ExitCode::from(if is_interrupted { process::INTERRUPTED } else { 0 })), Err)
}
