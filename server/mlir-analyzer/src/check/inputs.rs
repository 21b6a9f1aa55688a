//! Finds and reads what is to be checked.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use ide::{FILE_BYTES, Settings};
use walkdir::WalkDir;

use crate::config::Configs;

const EXTENSIONS: [&str; 3] = ["mlir", "ttir", "ttgir"];

pub struct Input {
    /// As it is shown.
    pub name: String,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// 0 for a pipe.
    pub bytes: u64,
    pub settings: Arc<Settings>,
}

#[derive(Default)]
pub struct Found {
    /// Each file once, in the order of the arguments and then of the names.
    pub inputs: Vec<Input>,
    pub excluded: usize,
    pub troubles: Vec<anyhow::Error>,
}

pub fn find(arguments: &[PathBuf], configs: &mut Configs) -> Found {
    find_with(arguments, configs, has_mlir_extension)
}

/// For a run with a compiler, which can read bytecode.
pub fn find_with_bytecode(arguments: &[PathBuf], configs: &mut Configs) -> Found {
    find_with(arguments, configs, |path| {
        has_mlir_extension(path) || path.extension().is_some_and(|own| own == "mlirbc")
    })
}

fn find_with(arguments: &[PathBuf], configs: &mut Configs, is_wanted: fn(&Path) -> bool) -> Found {
    let (mut found, mut seen) = (Found::default(), HashSet::new());
    for argument in arguments {
        let before = found.inputs.len();
        if argument == Path::new("-") {
            let settings = configs.of(argument).settings.clone();
            found.inputs.push(Input { name: "<stdin>".to_owned(), path: None, bytes: 0, settings });
        } else {
            found.walk(argument, configs, is_wanted);
        }
        let mut added = found.inputs.split_off(before);
        added.retain(|input| seen.insert(input.path.as_ref().map(|path| path.canonicalize().unwrap_or(path.clone()))));
        found.inputs.append(&mut added);
    }
    found
}

fn has_mlir_extension(path: &Path) -> bool {
    path.extension().is_some_and(|own| EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

impl Found {
    fn walk(&mut self, root: &Path, configs: &mut Configs, is_wanted: fn(&Path) -> bool) {
        let mut entries = WalkDir::new(root).sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let entry = match entry {
                Ok(entry) => entry,
                Err(cause) => {
                    let name = cause.path().unwrap_or(root).display();
                    let cause = cause.io_error().map_or_else(|| cause.to_string(), ToString::to_string);
                    self.troubles.push(anyhow!("cannot read {name}: {cause}"));
                    continue;
                }
            };
            let (path, is_named) = (entry.path(), entry.depth() == 0);
            let is_hidden = !is_named && entry.file_name().as_encoded_bytes().starts_with(b".");
            if entry.file_type().is_dir() {
                if !is_named && (is_hidden || configs.of(path).excludes(path)) {
                    entries.skip_current_dir();
                }
                continue;
            }
            let is_mlir = || is_wanted(path) && path.is_file();
            if if is_named { path.is_dir() } else { is_hidden || !is_mlir() } {
                continue;
            }
            let config = configs.of(path);
            if config.excludes(path) {
                self.excluded += 1;
                continue;
            }
            self.inputs.push(Input {
                name: path.strip_prefix(".").unwrap_or(path).display().to_string(),
                path: Some(path.to_owned()),
                bytes: path.metadata().map_or(0, |metadata| metadata.len()),
                settings: config.settings.clone(),
            });
        }
    }
}

impl Input {
    /// `None` where it is past the limit.
    pub fn read(&self) -> Result<Option<String>> {
        self.read_bytes()?.map(|bytes| self.decode(bytes)).transpose()
    }

    /// `None` where it is past the limit.
    pub fn read_bytes(&self) -> Result<Option<Vec<u8>>> {
        if self.bytes > FILE_BYTES as u64 {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(self.bytes as usize);
        let mut read = |source: &mut dyn Read| source.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
        let length = match &self.path {
            Some(path) => std::fs::File::open(path).and_then(|mut file| read(&mut file)),
            None => read(&mut std::io::stdin()),
        };
        let length = length.with_context(|| format!("cannot read {}", self.name))?;
        Ok((length <= FILE_BYTES).then_some(bytes))
    }

    pub fn decode(&self, bytes: Vec<u8>) -> Result<String> {
        if let Some(format) = ide::binary_format(&self.name, &bytes) {
            bail!("{} is {format}", self.name);
        }
        String::from_utf8(bytes).map_err(|cause| {
            let (valid, rest) = cause.as_bytes().split_at(cause.utf8_error().valid_up_to());
            let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
            anyhow!("{} is not UTF-8 text (byte {:#04x} on line {line}): save it as UTF-8", self.name, rest[0])
        })
    }
}
