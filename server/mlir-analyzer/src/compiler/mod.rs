//! Asks the project's own compiler, whose verifiers are C++ and so out of our reach.
//!
//! Only the command line or the user's own editor settings may name it, and never a file of the workspace.

mod messages;

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use ide::{Diagnostic, File, Severity};
use itertools::Itertools;

pub use crate::process::DEFAULT_TIME_LIMIT;
use crate::process::{End, Program};
use messages::{Message, Remark};

pub const CODE: &str = "compiler";
pub const EXPLANATION: &str = "The compiler that `--compiler` or your editor's settings name has said this, \
    or has crashed or hung.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Compiler(Program);

impl Compiler {
    pub fn new(command_line: &str, time_limit: Duration) -> Result<Compiler> {
        Program::new(command_line, time_limit).map(Compiler)
    }

    /// What it says of the file at `path` that `file` does not. `None` where it was cancelled.
    pub fn check(&self, path: &Path, text: &str, file: &File, cancel: &AtomicBool) -> Result<Option<Vec<Diagnostic>>> {
        let run = self.0.run(path, cancel)?;
        if matches!(run.end, End::Cancelled) {
            return Ok(None);
        }
        let stderr = run.messages()?;
        let messages = messages::parse(&stderr);
        let has_error = messages.iter().any(|message| message.severity == Severity::Error);
        let is_explained = has_error && matches!(run.end, End::Exited(status) if status.code() == Some(1));
        let placer = Placer::new(path, text, file);
        let messages = messages.into_iter().take(rules::limits::DIAGNOSTICS);
        let mut said = messages.map(|message| placer.diagnostic(message)).dedup().collect_vec();
        if let Some(failure) = self.0.failure(run.end).filter(|_| !is_explained) {
            said.push(Refusal(with_cause(failure, &stderr)).into());
        }
        Ok(Some(file.news_of(said)))
    }

    /// The text of a file of bytecode. Reading it, the compiler verifies it too.
    pub fn print(&self, path: &Path, cancel: &AtomicBool) -> Result<String> {
        let run = self.0.run(path, cancel)?;
        if let Some(failure) = self.0.failure(run.end) {
            bail!(Refusal(with_cause(failure, &run.messages()?)));
        }
        let text = String::from_utf8(run.output()?).ok().filter(|text| !text.trim().is_empty());
        text.with_context(|| format!("`{}` printed no text for {}", self.0.name, path.display()))
    }
}

/// The compiler ran, and did not accept a file.
#[derive(Debug)]
pub struct Refusal(String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<Refusal> for Diagnostic {
    fn from(Refusal(message): Refusal) -> Diagnostic {
        Diagnostic { range: 0..0, severity: Severity::Error, code: CODE, message, links: Vec::new() }
    }
}

/// Adds the line of standard error that says most.
fn with_cause(failure: String, stderr: &str) -> String {
    let mut lines = stderr.lines().map(str::trim).filter(|line| !line.is_empty());
    let telling =
        lines.clone().find(|line| ["Assertion", "ERROR", "error", "UNREACHABLE"].iter().any(|own| line.contains(own)));
    match telling.or_else(|| lines.next()) {
        Some(cause) => format!("{failure}: {}", messages::shortened(cause)),
        None => failure,
    }
}

/// Finds the places that a compiler names.
struct Placer<'a> {
    path: &'a Path,
    text: &'a str,
    file: &'a File,
    /// As LLVM counts lines, only a line feed ends one.
    line_starts: Vec<usize>,
}

impl<'a> Placer<'a> {
    fn new(path: &'a Path, text: &'a str, file: &'a File) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Placer { path, text, file, line_starts }
    }

    fn range(&self, remark: &Remark) -> Option<Range<usize>> {
        let place = remark.place.as_ref()?;
        // A wrapper may hand the compiler the text and not the path.
        if place.path == "<stdin>"
            || crate::files::absolute(Path::new(&place.path)) == crate::files::absolute(self.path)
        {
            let start = self.line_starts.get((place.line as usize).checked_sub(1)?)?;
            let offset = self.text.len().min(start + (place.column as usize).saturating_sub(1));
            return Some(self.file.token_range((0..=offset).rfind(|at| self.text.is_char_boundary(*at))?));
        }
        let named = remark.text.strip_prefix('\'').and_then(|rest| rest.split_once("' op ")).map(|(name, _)| name);
        self.file.op_from(&place.path, place.line, place.column, |name| named.is_none_or(|named| named.ends_with(name)))
    }

    fn diagnostic(&self, Message { severity, main, notes }: Message) -> Diagnostic {
        let with_place = |remark: &Remark| match &remark.place {
            Some(place) => format!("{}:{}: {}", place.path, place.line, remark.text),
            None => remark.text.clone(),
        };
        let (range, message) =
            self.range(&main).map_or_else(|| (0..0, with_place(&main)), |range| (range, main.text.clone()));
        // The frames of a call stack come from the op's own location.
        let notes = notes.iter().filter(|note| note.text != "called from");
        let link = |note: &Remark| {
            self.range(note).map_or_else(|| (range.clone(), with_place(note)), |own| (own, note.text.clone()))
        };
        Diagnostic { links: notes.map(link).collect(), range, severity, code: CODE, message }
    }
}
