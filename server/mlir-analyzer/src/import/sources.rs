//! Finds the file of each op, of which a dump gives only the name.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ods::Dialect;

use super::includes::{Graph, text_of};
use crate::files;

/// An op whose file is none of the candidates is left without a source.
pub fn locate<I: Iterator<Item = PathBuf>>(
    dialect: &mut Dialect,
    candidates: impl Fn() -> I,
    graph: &Graph,
    output: &Path,
) {
    let sources = dialect.ops.iter().filter_map(|op| op.docs.source.as_ref());
    let (lines, mut found) = (sources.map(|source| (source.file.clone(), source.line)).into_group_map(), Vec::new());
    for (name, lines) in lines {
        let path = candidates().find(|path| path.file_name() == name.file_name() && defines_at(path, &lines));
        let stored = path.as_ref().map(|path| as_stored(path, output));
        for docs in dialect.ops.iter_mut().map(|op| &mut op.docs) {
            if let Some(source) = docs.source.take_if(|source| source.file == name) {
                docs.source = stored.clone().map(|file| ods::Source { file, ..source });
            }
        }
        found.extend(path.map(|path| files::absolute(&path)));
    }
    let fingerprinted = |path: &PathBuf| Some((as_stored(path, output), ods::fingerprint(&std::fs::read(path).ok()?)));
    // A path from the root holds on one machine only.
    let all = graph.reached_from(&found).into_iter().filter_map(fingerprinted);
    dialect.sources = all.filter(|(path, _)| path.is_relative()).collect();
}

/// Files of one name are told apart by having a definition on each of these lines.
fn defines_at(path: &Path, lines: &[u32]) -> bool {
    let text = text_of(path);
    let own = std::iter::once("").chain(text.lines()).collect_vec();
    lines.iter().all(|line| own.get(*line as usize).is_some_and(|line| line.contains("def")))
}

/// Relative to the dialect file, so that it holds in every checkout, unless the two share only the root.
pub fn as_stored(path: &Path, output: &Path) -> PathBuf {
    let (path, folder) = (files::absolute(path), files::absolute(output).with_file_name(""));
    let is_near = folder.ancestors().any(|shared| shared.parent().is_some() && path.starts_with(shared));
    let stored = pathdiff::diff_paths(&path, folder).filter(|_| is_near).unwrap_or(path);
    stored.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}
