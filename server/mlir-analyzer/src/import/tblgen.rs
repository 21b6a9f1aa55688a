//! Finds and runs `llvm-tblgen`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};

use super::Options;

const PROGRAM: &str = "llvm-tblgen";
const MISSING_INCLUDE: &str = "ould not find include file '";

pub fn dump(input: &Path, options: &Options) -> Result<String> {
    let program = options.tblgen.clone().or_else(newest_on_path).with_context(|| {
        format!(
            "found no {PROGRAM} on PATH: install LLVM's tools, name the program with --tblgen, \
             or give the output of `{PROGRAM} --dump-json` as the input"
        )
    })?;
    let input = Path::new(".").join(input);
    let mut command = Command::new(&program);
    command.arg("--dump-json").arg(&input).stdin(Stdio::null());
    for folder in options.includes.iter().map(PathBuf::as_path).chain(input.parent()) {
        command.arg("-I").arg(folder);
    }
    command.args(options.macros.iter().map(|name| format!("-D{name}")));
    let output = command
        .output()
        .with_context(|| format!("cannot run {}, so name your {PROGRAM} with --tblgen", program.display()))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    if let Some((missing, _)) = complaint.split_once(MISSING_INCLUDE).and_then(|(_, rest)| rest.split_once('\'')) {
        bail!("the included file {missing} was not found: {}", include_advice(missing, &program));
    }
    bail!(
        "{} failed. It must be as new as the MLIR that the file includes\n{}",
        program.display(),
        complaint.trim_end()
    )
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
fn newest_on_path() -> Option<PathBuf> {
    let folders = std::env::split_paths(&std::env::var_os("PATH")?).collect::<Vec<_>>();
    let entries = folders.iter().rev().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let versioned = entries.filter(|entry| entry.path().is_file()).filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?;
        let version = match name.strip_suffix(std::env::consts::EXE_SUFFIX)?.strip_prefix(PROGRAM)? {
            "" => stated_version(&entry.path()).unwrap_or(0),
            suffix => suffix.strip_prefix('-')?.split('.').next()?.parse().ok()?,
        };
        Some((version, entry.path()))
    });
    versioned.max_by_key(|(version, _)| *version).map(|(_, path)| path)
}

fn stated_version(program: &Path) -> Option<u32> {
    let output = Command::new(program).arg("--version").stdin(Stdio::null()).output().ok()?;
    String::from_utf8_lossy(&output.stdout).split_once("version ")?.1.split('.').next()?.parse().ok()
}
