//! Finds the files that locations name.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use ide::{SourceLink, Target};
use tower_lsp::lsp_types as lsp;

use super::convert;
use super::snapshot::Snapshot;

/// Looks for each file once.
pub struct Linker<'a> {
    snapshot: &'a Snapshot,
    own_path: Option<PathBuf>,
    found: RefCell<HashMap<String, Option<lsp::Url>>>,
}

impl<'a> Linker<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Linker<'a> {
        Linker { snapshot, own_path: convert::path(&snapshot.uri), found: RefCell::default() }
    }

    pub fn document_links(&self) -> Vec<lsp::DocumentLink> {
        let link = |source: SourceLink| {
            let (range, target) = (self.snapshot.buffer.range(&source.range), self.url(Target::Source(&source))?);
            Some(lsp::DocumentLink { range, target: Some(target), tooltip: None, data: None })
        };
        self.snapshot.file.source_links().into_iter().filter_map(link).collect()
    }

    pub fn url(&self, target: Target<'_>) -> Option<lsp::Url> {
        let (mut url, position) = match target {
            Target::Source(source) => self.location(source).map(|own| (own.uri, own.range.start))?,
            Target::Offset(offset) => (self.snapshot.uri.clone(), self.snapshot.buffer.position(offset)),
        };
        url.set_fragment(Some(&format!("L{},{}", position.line + 1, position.character + 1)));
        Some(url)
    }

    /// With the source lines of its op among its links.
    pub fn diagnostic(&self, found: &ide::Diagnostic) -> lsp::Diagnostic {
        let Snapshot { uri, buffer, file, .. } = self.snapshot;
        let mut diagnostic = convert::diagnostic(found, uri, buffer);
        for frame in file.source_stack(found.range.start) {
            let Some(location) = self.location(&frame.link) else { continue };
            let link = lsp::DiagnosticRelatedInformation { location, message: format!("from {frame}") };
            diagnostic.related_information.get_or_insert_default().push(link);
        }
        diagnostic
    }

    fn location(&self, SourceLink { path, line, column, .. }: &SourceLink) -> Option<lsp::Location> {
        let mut found = self.found.borrow_mut();
        let url = found.entry(path.clone()).or_insert_with(|| find(Path::new(path), self.own_path.as_deref()));
        let start = lsp::Position::new(line.saturating_sub(1), column.saturating_sub(1));
        Some(lsp::Location::new(url.clone()?, lsp::Range::new(start, start)))
    }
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
