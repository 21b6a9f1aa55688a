//! Finds and runs `llvm-tblgen`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use ods::Dump;

use super::Options;
use super::survey::has_headers;

const PROGRAM: &str = "llvm-tblgen";
const MISSING_INCLUDE: &str = "ould not find include file '";

pub struct TableGen<'a> {
    program: PathBuf,
    macros: &'a [String],
}

impl TableGen<'_> {
    pub fn new(options: &Options) -> Result<TableGen<'_>> {
        let program = options.tblgen.clone().or_else(|| newest_on_path(PROGRAM)).with_context(|| {
            format!(
                "found no {PROGRAM} on PATH: install LLVM's tools, name the program with --tblgen, \
                 or give the output of `{PROGRAM} --dump-json` as the input"
            )
        })?;
        Ok(TableGen { program, macros: &options.macros })
    }

    pub fn dump(&self, input: &Path, folders: &[PathBuf]) -> Result<Dump> {
        let (program, input) = (&self.program, Path::new(".").join(input));
        let mut command = Command::new(program);
        command.arg("--dump-json").arg(&input).stdin(Stdio::null());
        for folder in folders.iter().map(PathBuf::as_path).chain(input.parent()) {
            command.arg("-I").arg(folder);
        }
        command.args(self.macros.iter().map(|name| format!("-D{name}")));
        let output = command
            .output()
            .with_context(|| format!("cannot run {}, so name your {PROGRAM} with --tblgen", program.display()))?;
        if output.status.success() {
            return Ok(Dump::parse(&String::from_utf8_lossy(&output.stdout))?);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        if let Some((missing, _)) = complaint.split_once(MISSING_INCLUDE).and_then(|(_, rest)| rest.split_once('\'')) {
            bail!("the included file {missing} was not found: {}", include_advice(missing, program));
        }
        // The lines before the first error say only what included it, and later errors follow from it.
        let cause = complaint.lines().find(|line| line.contains("error:")).unwrap_or(complaint.trim());
        bail!("{cause}\nIf the project builds, its MLIR is another release: give its headers with -I, and --tblgen")
    }
}

/// The user's folders, and MLIR's unless they have it: those of the project's build, else of the newest LLVM.
pub fn with_headers(given: &[PathBuf], configured: Option<Vec<PathBuf>>) -> Vec<PathBuf> {
    let installed = || {
        let output =
            Command::new(newest_on_path("llvm-config")?).arg("--includedir").stdin(Stdio::null()).output().ok()?;
        Some(vec![PathBuf::from(String::from_utf8_lossy(&output.stdout).trim())])
    };
    let found = if given.iter().any(|folder| has_headers(folder)) { None } else { configured.or_else(installed) };
    given.iter().cloned().chain(found.unwrap_or_default()).collect()
}

fn include_advice(missing: &str, program: &Path) -> String {
    let installed = program.canonicalize().ok().and_then(|program| Some(program.parent()?.parent()?.join("include")));
    match installed.filter(|folder| folder.join(missing).is_file()) {
        Some(folder) => format!("add `-I {}`", folder.display()),
        None if missing.starts_with("mlir/") => "add the include folder of MLIR with -I".to_owned(),
        None => "add the folder that this path starts in with -I; a generated file is in the build folder".to_owned(),
    }
}

/// A newer TableGen reads older files, but not the other way round.
fn newest_on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::split_paths(&std::env::var_os("PATH")?).collect::<Vec<_>>();
    let entries = folders.iter().rev().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versioned = entries.filter(|entry| entry.path().is_file()).filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let version = match name.strip_suffix(std::env::consts::EXE_SUFFIX)?.strip_prefix(program)? {
            "" => stated_version(&entry.path()).unwrap_or(0),
            suffix => suffix.strip_prefix('-')?.split('.').next()?.parse().ok()?,
        };
        Some((version, entry.path()))
    });
    versioned.max_by_key(|(version, _)| *version).map(|(_, path)| path)
}

fn stated_version(program: &Path) -> Option<u32> {
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?;
    String::from_utf8_lossy(&output.stdout).split_whitespace().find_map(|word| word.split_once('.')?.0.parse().ok())
}
