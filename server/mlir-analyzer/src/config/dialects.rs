//! Loads the dialect files that the settings name.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use itertools::Itertools;
use ods::Dialect;
use reader::Extensions;
use toml::Spanned;
use walkdir::WalkDir;

use super::{Config, DialectFile, stamp};
use crate::files;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

impl Config {
    /// Adds those of one path or glob.
    pub(super) fn dialects(&mut self, written: &Spanned<String>, known: &mut Extensions) {
        for path in self.dialect_paths(written).unwrap_or_default() {
            let is_loaded = self.dialect_files.iter().any(|earlier| earlier.path == path);
            if !(is_loaded && written.get_ref().contains(WILDCARDS)) {
                let dialect = self.dialect(written, &path, known);
                known.dialects.extend(dialect);
            }
        }
    }

    fn dialect_paths(&mut self, written: &Spanned<String>) -> Option<Vec<PathBuf>> {
        let (text, base) = (written.get_ref(), self.path.with_file_name(""));
        let Some(wildcard) = text.find(WILDCARDS).filter(|_| !base.join(text).exists()) else {
            return Some(vec![files::absolute(&base.join(text))]);
        };
        let (fixed, pattern) = text.split_at(text[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        let glob = match GlobBuilder::new(pattern).literal_separator(true).build() {
            Ok(glob) => glob.compile_matcher(),
            Err(cause) => return self.fault(written.span(), format!("not a valid pattern: {}", cause.kind())),
        };
        let folder = files::absolute(&base.join(fixed));
        let depth = if pattern.contains("**") { usize::MAX } else { pattern.split('/').count() };
        // A file that is added changes the time of its folder.
        self.sources.push((folder.clone(), stamp(&folder)));
        let below = WalkDir::new(&folder).max_depth(depth).sort_by_file_name().into_iter().flatten();
        let is_meant =
            |path: &PathBuf| path.strip_prefix(&folder).is_ok_and(|own| glob.is_match(own)) && path.is_file();
        match below.map(walkdir::DirEntry::into_path).filter(is_meant).collect_vec() {
            none if none.is_empty() => self.fault(written.span(), format!("no file matches `{text}`")),
            paths => Some(paths),
        }
    }

    fn dialect(&mut self, written: &Spanned<String>, path: &Path, earlier: &Extensions) -> Option<Dialect> {
        let name = path.strip_prefix(self.path.with_file_name("")).unwrap_or(path).display();
        if path.extension().is_some_and(|extension| extension == "td") {
            return self.fault(written.span(), format!("{name} is TableGen: run `mlir-analyzer dialect import` on it"));
        }
        let mut dialect = match self.read(path).and_then(|text| Ok(Dialect::from_json(&text)?)) {
            Ok(dialect) => dialect,
            Err(cause) => return self.fault(written.span(), format!("cannot load {name}: {cause}")),
        };
        if earlier.dialects.iter().any(|other| other.name == dialect.name) {
            let advice = "give all its .td files to one `dialect import`";
            return self.fault(written.span(), format!("an earlier file defines `{}` too: {advice}", dialect.name));
        }
        let beside = |stored: &Path| files::absolute(&path.with_file_name("").join(stored));
        for source in dialect.ops.iter_mut().filter_map(|op| op.docs.source.as_mut()) {
            source.file = beside(&source.file);
        }
        let (mut changed, mut missing) = (Vec::new(), Vec::new());
        for (source, fingerprint) in dialect.sources.iter().map(|(stored, fingerprint)| (beside(stored), fingerprint)) {
            match self.bytes(&source) {
                Ok(text) if ods::fingerprint(&text) == *fingerprint => {}
                Ok(_) => changed.push(source),
                Err(_) => missing.push(source),
            }
        }
        dialect.is_stale = !changed.is_empty();
        let (path, has_sources) = (path.to_owned(), !dialect.sources.is_empty());
        self.dialect_files.push(DialectFile { dialect: dialect.name.to_string(), path, changed, missing, has_sources });
        Some(dialect)
    }
}
