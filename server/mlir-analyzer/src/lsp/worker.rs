//! The thread that owns the open documents. It checks them between jobs, so no job waits for long work.

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::UnboundedSender;
use tower_lsp::lsp_types as lsp;

use super::convert;
use crate::text::{Buffer, Encoding};

/// How long checking runs before it looks for new jobs.
const SLICE: Duration = Duration::from_millis(10);

pub type Job = Box<dyn FnOnce(&mut Workspace) + Send>;

pub struct Document {
    pub buffer: Buffer,
    pub file: ide::File,
    version: i32,
    is_published: bool,
}

pub struct Workspace {
    pub encoding: Encoding,
    pub documents: HashMap<lsp::Url, Document>,
    outbox: UnboundedSender<lsp::PublishDiagnosticsParams>,
}

pub fn spawn(outbox: UnboundedSender<lsp::PublishDiagnosticsParams>) -> mpsc::Sender<Job> {
    let (sender, jobs) = mpsc::channel::<Job>();
    std::thread::spawn(move || {
        let mut workspace = Workspace { encoding: Encoding::default(), documents: HashMap::new(), outbox };
        while let Ok(job) = jobs.recv() {
            job(&mut workspace);
            loop {
                jobs.try_iter().for_each(|job| job(&mut workspace));
                if !workspace.check_for_a_while() {
                    break;
                }
            }
        }
    });
    sender
}

impl Workspace {
    pub fn open(&mut self, item: lsp::TextDocumentItem) {
        let (buffer, file) = rayon::join(|| Buffer::new(&item.text, self.encoding), || ide::File::open(&item.text));
        self.documents.insert(item.uri, Document { buffer, file, version: item.version, is_published: false });
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let Some(document) = self.documents.get_mut(&params.text_document.uri) else { return };
        for change in params.content_changes {
            match change.range.map(|range| document.buffer.offsets(range)) {
                Some(range) => {
                    document.buffer.replace(range.clone(), &change.text);
                    document.file.edit(range, &change.text, &document.buffer);
                }
                None => {
                    (document.buffer, document.file) =
                        (Buffer::new(&change.text, self.encoding), ide::File::open(&change.text))
                }
            }
        }
        (document.version, document.is_published) = (params.text_document.version, false);
    }

    pub fn close(&mut self, uri: lsp::Url) {
        self.documents.remove(&uri);
        self.outbox.send(lsp::PublishDiagnosticsParams::new(uri, Vec::new(), None)).ok();
    }

    /// Returns whether there was anything to do.
    fn check_for_a_while(&mut self) -> bool {
        let Some((uri, document)) = self.documents.iter_mut().find(|(_, document)| !document.is_published) else {
            return false;
        };
        let start = Instant::now();
        if document.file.advance(&mut || start.elapsed() < SLICE) {
            document.is_published = true;
            let diagnostics = document
                .file
                .diagnostics()
                .iter()
                .map(|diagnostic| convert::diagnostic(diagnostic, uri, &document.buffer))
                .collect();
            self.outbox.send(lsp::PublishDiagnosticsParams::new(uri.clone(), diagnostics, Some(document.version))).ok();
        }
        true
    }
}
