//! Shows what a command has found, by whatever means the client has.

use std::io::{self, Write};
use std::sync::{Mutex, PoisonError};

use serde_json::{Value as Json, json};
use tempfile::NamedTempFile;
use tower_lsp::{Client, lsp_types as lsp};

use super::abilities::Abilities;
use super::convert;

pub enum View {
    Module(String),
    /// With its title.
    Diff(String, ide::DumpDiff),
    Place(lsp::Location),
    Notice(String),
}

/// Holds the files that it has written, which last as long as the server.
#[derive(Default)]
pub struct Viewer(Mutex<Vec<NamedTempFile>>);

impl Viewer {
    /// Gives the command's result, where the client shows that itself.
    pub async fn show(&self, view: View, client: &Client, abilities: Abilities) -> Option<Json> {
        let place = match view {
            View::Module(text) if abilities.shows_results => return Some(json!({"kind": "module", "text": text})),
            View::Diff(title, diff) if abilities.shows_results => {
                return Some(json!({"kind": "diff", "title": title, "before": diff.before, "after": diff.after}));
            }
            View::Module(text) => self.write(".mlir", &text),
            View::Diff(title, diff) => self.write(".diff", &format!("--- before\n+++ {title}\n{}", diff.unified)),
            View::Place(place) => Ok(place),
            View::Notice(notice) => Err(notice),
        };
        let message = match place {
            Ok(lsp::Location { uri, range }) if abilities.opens_documents => {
                let params =
                    lsp::ShowDocumentParams { uri, external: None, take_focus: Some(true), selection: Some(range) };
                client.show_document(params).await.ok();
                return None;
            }
            Ok(lsp::Location { uri, range }) => {
                let name =
                    uri.to_file_path().map_or_else(|()| convert::file_name(&uri), |path| path.display().to_string());
                format!("See {name}:{}", range.start.line + 1)
            }
            Err(notice) => notice,
        };
        client.show_message(lsp::MessageType::INFO, convert::unlinked(&message)).await;
        None
    }

    fn write(&self, extension: &str, text: &str) -> Result<lsp::Location, String> {
        let write = || {
            let mut file = tempfile::Builder::new().prefix("mlir-analyzer-").suffix(extension).tempfile()?;
            file.write_all(text.as_bytes())?;
            let uri = lsp::Url::from_file_path(file.path()).map_err(|()| io::ErrorKind::InvalidFilename)?;
            self.0.lock().unwrap_or_else(PoisonError::into_inner).push(file);
            Ok(lsp::Location::new(uri, lsp::Range::default()))
        };
        write().map_err(|cause: io::Error| format!("Cannot write a temporary file: {cause}"))
    }
}
