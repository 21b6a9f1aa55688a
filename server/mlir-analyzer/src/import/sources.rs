//! Finds the file of each op, of which a dump gives only the name.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use ods::Dialect;
use walkdir::WalkDir;

use super::Options;
use crate::files;

/// How far below a folder an included file is looked for.
const DEPTH: usize = 8;

/// An op whose file is not found is left without a source.
pub fn locate(dialect: &mut Dialect, options: &Options, output: &Path) {
    let sources = dialect.ops.iter().filter_map(|op| op.docs.source.as_ref());
    let lines = sources.map(|source| (source.file.clone(), source.line)).into_group_map();
    for (name, lines) in lines {
        let stored = find(&name, &lines, options).map(|path| as_stored(&path, output));
        for docs in dialect.ops.iter_mut().map(|op| &mut op.docs) {
            if let Some(source) = docs.source.take_if(|source| source.file == name) {
                docs.source = stored.clone().map(|file| ods::Source { file, ..source });
            }
        }
    }
}

/// Files of one name are told apart by having a definition on each of these lines.
fn find(name: &Path, lines: &[u32], options: &Options) -> Option<PathBuf> {
    let inputs = options.inputs.iter().map(|input| files::absolute(input));
    let folders = inputs.clone().map(|input| input.with_file_name("")).chain(options.includes.iter().cloned());
    let below = folders.flat_map(|folder| WalkDir::new(folder).max_depth(DEPTH).sort_by_file_name()).flatten();
    let mut candidates = inputs.chain(below.map(walkdir::DirEntry::into_path));
    candidates.find(|path| {
        let defines = |text: Vec<u8>| {
            let text = String::from_utf8_lossy(&text);
            let own = std::iter::once("").chain(text.lines()).collect_vec();
            lines.iter().all(|line| own.get(*line as usize).is_some_and(|line| line.contains("def")))
        };
        path.file_name() == name.file_name() && path.is_file() && std::fs::read(path).is_ok_and(defines)
    })
}

/// Relative to the dialect file, so that it holds in every checkout, unless the two share only the root.
fn as_stored(path: &Path, output: &Path) -> PathBuf {
    let (path, folder) = (files::absolute(path), files::absolute(output).with_file_name(""));
    let is_near = folder.ancestors().any(|shared| shared.parent().is_some() && path.starts_with(shared));
    let stored = pathdiff::diff_paths(&path, folder).filter(|_| is_near).unwrap_or(path);
    stored.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}
