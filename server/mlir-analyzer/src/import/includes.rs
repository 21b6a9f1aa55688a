//! TableGen files, and the files that they include.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::files;

pub fn text_of(path: &Path) -> String {
    let bytes = Some(path).filter(|path| path.is_file()).and_then(|path| std::fs::read(path).ok());
    String::from_utf8_lossy(&bytes.unwrap_or_default()).trim_start_matches('\u{feff}').to_owned()
}

/// The paths of its `include` lines.
pub fn included_by(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| line.trim_start().strip_prefix("include")?.trim_start().strip_prefix('"')?.split('"').next())
}

/// MLIR's own files differ from machine to machine, and are no part of a project.
fn is_of_llvm(included: &str) -> bool {
    ["mlir/", "llvm/"].iter().any(|folder| included.starts_with(folder))
}

/// What each file that some roots reach includes, as TableGen resolves it.
#[derive(Default)]
pub struct Graph(BTreeMap<PathBuf, Vec<PathBuf>>);

impl Graph {
    /// `project` is a folder whose files count wherever they are included from.
    pub fn add(&mut self, root: &Path, folders: &[PathBuf], project: Option<&Path>) {
        let mut pending = vec![files::absolute(root)];
        while let Some(file) = pending.pop() {
            if self.0.contains_key(&file) {
                continue;
            }
            let resolve = |name: &str| {
                let candidates = folders.iter().map(PathBuf::as_path).chain(root.parent()).map(|own| own.join(name));
                let found = files::absolute(&candidates.into_iter().find(|path| path.is_file())?);
                (!is_of_llvm(name) || project.is_some_and(|project| found.starts_with(project))).then_some(found)
            };
            let included = included_by(&text_of(&file)).filter_map(resolve).collect_vec();
            pending.extend(included.iter().cloned());
            self.0.insert(file, included);
        }
    }

    /// These files, and all that they include.
    pub fn reached_from<'g>(&'g self, starts: impl IntoIterator<Item = &'g PathBuf>) -> BTreeSet<&'g PathBuf> {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(starts));
        while let Some(file) = pending.pop() {
            if reached.insert(file) {
                pending.extend(self.0.get(file).into_iter().flatten());
            }
        }
        reached
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }
}
