//! What an import reads from the settings file, and adds to it.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use itertools::Itertools;
use toml_edit::{Array, DocumentMut};

use crate::config::{Config, Configs, FILE_NAME};
use crate::{files, terminal};

/// The nearest that exists. Otherwise a new one where the command runs, if that holds the folder.
pub fn path_for(folder: &Path) -> PathBuf {
    let here = files::absolute(Path::new("."));
    let existing = folder.ancestors().map(|own| own.join(FILE_NAME)).find(|path| path.is_file());
    let holds_folder = folder.starts_with(&here) && here.parent().is_some();
    existing.unwrap_or_else(|| if holds_folder { here.join(FILE_NAME) } else { folder.join(FILE_NAME) })
}

fn config(path: &Path) -> std::sync::Arc<Config> {
    Configs::default().of(path)
}

/// Each dialect with its file.
pub fn loaded_files(path: &Path) -> Vec<(String, PathBuf)> {
    config(path).dialect_files.iter().map(|file| (file.dialect.clone(), file.path.clone())).collect()
}

/// Keeps comments and layout.
pub fn add_files<'p>(path: &Path, added: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
    let shown = files::shown(path);
    let old = if path.exists() { std::fs::read_to_string(path) } else { Ok(String::new()) };
    let old = old.with_context(|| format!("cannot read {shown}"))?;
    let mut document: DocumentMut = old.parse().with_context(|| format!("cannot add the dialects to {shown}"))?;
    let listed = document.entry("dialects").or_insert_with(|| toml_edit::value(Array::new()));
    let listed = listed.as_array_mut().with_context(|| format!("`dialects` in {shown} is not a list"))?;
    // A glob may already stand for a new file.
    let (loaded, count) = (loaded_files(path), listed.len());
    for file in added.filter(|file| loaded.iter().all(|(_, own)| own != *file)) {
        let stored = super::sources::as_stored(file, path).display().to_string();
        if listed.iter().all(|own| own.as_str() != Some(&stored)) {
            listed.push(stored);
        }
    }
    if listed.len() == count {
        return Ok(());
    }
    if count == 0 && listed.len() > 1 {
        listed.iter_mut().for_each(|value| value.decor_mut().set_prefix("\n  "));
        listed.set_trailing_comma(true);
        listed.set_trailing("\n");
    }
    let new = document.to_string();
    let new = if old.contains("\r\n") { new.replace("\r\n", "\n").replace('\n', "\r\n") } else { new };
    files::write_atomically(path, &new).with_context(|| format!("cannot write {shown}"))
}

/// `--check`, which needs no TableGen.
pub fn check_sources(place: &Path) -> Result<ExitCode> {
    let config = config(&files::absolute(place).join(FILE_NAME));
    ensure!(config.faults.is_empty(), "{} is at fault: run `mlir-analyzer check`", files::shown(&config.path));
    ensure!(!config.dialect_files.is_empty(), "no {FILE_NAME} at or above {} loads a dialect file", place.display());
    let faults = config.dialect_files.iter().filter_map(|file| {
        let changed = file.changed.iter().map(|path| format!("{} has changed", files::shown(path)));
        let missing = file.missing.iter().map(|path| format!("{} is gone", files::shown(path)));
        let causes =
            changed.chain(missing).chain((!file.has_sources).then(|| "it names no .td file".to_owned())).join(", ");
        (!causes.is_empty()).then(|| format!("{} must be imported again: {causes}\n", files::shown(&file.path)))
    });
    match faults.collect::<String>() {
        none if none.is_empty() => terminal::print("Each dialect file is current.\n").map(|()| ExitCode::SUCCESS),
        faults => terminal::print(&faults).map(|()| ExitCode::FAILURE),
    }
}
