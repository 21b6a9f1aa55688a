//! Finds the files that locations name.

use std::collections::HashMap;
use std::path::{Component, Path};

use tower_lsp::lsp_types as lsp;

use super::workspace::Document;

pub fn links(uri: &lsp::Url, Document { file, buffer, .. }: &Document) -> Vec<lsp::DocumentLink> {
    let own = uri.to_file_path().ok().filter(|_| uri.scheme() == "file");
    let mut targets = HashMap::new();
    let link = |ide::SourceLink { range, path, line, column }| {
        let mut target =
            targets.entry(path).or_insert_with_key(|path| find(Path::new(path), own.as_deref())).clone()?;
        target.set_fragment(Some(&format!("L{line},{column}")));
        Some(lsp::DocumentLink { range: buffer.range(&range), target: Some(target), tooltip: None, data: None })
    };
    file.source_links().into_iter().filter_map(link).collect()
}

/// A relative path starts where the compiler ran, which is taken to be the document's folder or one above it.
fn find(path: &Path, document: Option<&Path>) -> Option<lsp::Url> {
    // On Windows this may be a network share, which a file must not make the server touch.
    if path.is_absolute() || matches!(path.components().next(), Some(Component::Prefix(_))) {
        return lsp::Url::from_file_path(path).ok();
    }
    let mut candidates = document?.ancestors().skip(1).map(|folder| folder.join(path));
    let nearest = candidates.clone().next();
    let url = lsp::Url::from_file_path(candidates.find(|candidate| candidate.is_file()).or(nearest)?).ok()?;
    // Parsing removes `..`.
    lsp::Url::parse(url.as_str()).ok()
}
