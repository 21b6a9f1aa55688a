//! The open documents, and the publishing of their diagnostics.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use tower_lsp::lsp_types as lsp;

use super::convert;
use super::links::Linker;
use super::outbox::{Outbox, Progress};
use super::settings_faults::ShownFaults;
use super::snapshot::{Lease, Snapshot};
use crate::config::{Config, Configs};
use crate::text::{Buffer, Encoding};

type Question = Box<dyn FnOnce(&mut Document) + Send>;

pub struct Document {
    pub buffer: Buffer,
    pub file: Arc<ide::File>,
    pub version: i32,
    /// Ends with this version.
    pub lease: Lease,
    /// Ends with this version too, or when it is saved again.
    pub compiler_run: Lease,
    /// What the user's compiler has said of this version.
    verdict: Vec<ide::Diagnostic>,
    config: Arc<Config>,
    is_published: bool,
    /// A panic has left `file` in doubt. The next edit starts it anew.
    is_spoilt: bool,
    touched: Instant,
    waiting: Vec<Question>,
    progress: Option<Progress>,
}

pub struct Workspace {
    pub encoding: Encoding,
    pub shows_progress: bool,
    pub documents: HashMap<lsp::Url, Document>,
    pub outbox: Outbox,
    configs: Configs,
    shown_faults: ShownFaults,
}

impl Document {
    /// Returns whether nothing is left to check.
    pub fn check_while(&mut self, goes_on: &mut (dyn FnMut() -> bool + Send)) -> bool {
        // A snapshot is taken only of what is published, so this copies nothing.
        self.is_published || self.guarded(|Document { file, .. }| Arc::make_mut(file).advance(goes_on)).unwrap_or(true)
    }

    pub fn snapshot(&self, uri: &lsp::Url) -> Snapshot {
        Snapshot { uri: uri.clone(), version: self.version, buffer: self.buffer.clone(), file: self.file.clone() }
    }

    pub fn is_excluded(&self, uri: &lsp::Url) -> bool {
        convert::path(uri).is_some_and(|path| self.config.excludes(&path))
    }

    fn publish(&mut self, uri: &lsp::Url, outbox: &Outbox) {
        let diagnostics = self.guarded(|document| {
            let (snapshot, ours) = (document.snapshot(uri), document.file.diagnostics());
            let linker = Linker::new(&snapshot);
            ours.iter().chain(&document.verdict).map(|found| linker.diagnostic(found)).collect()
        });
        let shown = diagnostics.filter(|_| !self.is_excluded(uri)).unwrap_or_default();
        outbox.publish(uri.clone(), shown, Some(self.version));
    }

    pub fn when_checked(&mut self, question: Question) {
        if self.is_published { question(self) } else { self.waiting.push(question) }
    }

    fn guarded<T>(&mut self, work: impl FnOnce(&mut Document) -> T) -> Option<T> {
        let outcome = if self.is_spoilt { None } else { survive(|| work(self)) };
        self.is_spoilt = outcome.is_none();
        outcome
    }

    fn adopt(&mut self, config: Arc<Config>) {
        if !Arc::ptr_eq(&self.config, &config) {
            (self.config, self.is_published) = (config, false);
            self.reopen(&self.buffer.text());
        }
    }

    fn reopen(&mut self, text: &str) {
        self.is_spoilt = false;
        self.guarded(|document| document.file = ide::File::open_under(document.config.settings.clone(), text).into());
    }
}

impl Workspace {
    pub fn new(outbox: Outbox) -> Workspace {
        Workspace {
            encoding: Encoding::default(),
            shows_progress: false,
            documents: HashMap::new(),
            outbox,
            configs: Configs::default(),
            shown_faults: ShownFaults::default(),
        }
    }

    pub fn open(&mut self, item: lsp::TextDocumentItem) {
        let progress = self.progress(&item.uri);
        let config = config_of(&item.uri, &mut self.configs);
        let (buffer, file) = rayon::join(
            || Buffer::new(&item.text, self.encoding),
            || survive(|| ide::File::open_under(config.settings.clone(), &item.text)),
        );
        let (is_spoilt, file) = (file.is_none(), file.unwrap_or_else(|| ide::File::open("")));
        let document = Document {
            buffer,
            file: file.into(),
            version: item.version,
            lease: Lease::default(),
            compiler_run: Lease::default(),
            verdict: Vec::new(),
            config,
            is_published: false,
            is_spoilt,
            touched: Instant::now(),
            waiting: Vec::new(),
            progress,
        };
        self.documents.insert(item.uri.clone(), document);
        self.follow_settings_of(&item.uri);
    }

    pub fn change(&mut self, params: lsp::DidChangeTextDocumentParams) {
        let Some(document) = self.documents.get_mut(&params.text_document.uri) else { return };
        (document.lease, document.compiler_run, document.verdict) = Default::default();
        for lsp::TextDocumentContentChangeEvent { range, text, .. } in params.content_changes {
            if let Some(range) = range.map(|range| document.buffer.offsets(range)) {
                document.buffer.replace(range.clone(), &text);
                document.guarded(|Document { file, buffer, .. }| Arc::make_mut(file).edit(range, &text, buffer));
            } else {
                document.buffer = Buffer::new(&text, self.encoding);
                document.reopen(&text);
            }
        }
        if document.is_spoilt {
            document.reopen(&document.buffer.text());
        }
        document.waiting.clear();
        (document.version, document.is_published, document.touched) =
            (params.text_document.version, false, Instant::now());
        self.follow_settings_of(&params.text_document.uri);
    }

    /// `said` is `None` for a run that was cancelled.
    pub fn add_verdict(&mut self, uri: &lsp::Url, version: i32, said: Option<Vec<ide::Diagnostic>>) {
        let (Some(document), Some(said)) = (self.documents.get_mut(uri), said) else { return };
        if document.version == version {
            document.verdict = said;
            if document.is_published {
                document.publish(uri, &self.outbox);
            }
        }
    }

    /// Checks anew each document whose settings have changed on disk.
    pub fn follow_settings(&mut self) {
        for (uri, document) in &mut self.documents {
            document.adopt(config_of(uri, &mut self.configs));
        }
        self.shown_faults.follow(self.documents.values().map(|document| &document.config), self.encoding, &self.outbox);
        self.configs.forget_unused();
    }

    /// Looks at the files of one document only, unless they have changed.
    fn follow_settings_of(&mut self, uri: &lsp::Url) {
        let config = config_of(uri, &mut self.configs);
        if !config.faults.is_empty() || self.documents.get(uri).is_some_and(|own| !Arc::ptr_eq(&own.config, &config)) {
            self.follow_settings();
        }
    }

    pub fn close(&mut self, uri: lsp::Url) {
        self.documents.remove(&uri);
        self.outbox.publish(uri, Vec::new(), None);
    }

    fn progress(&self, uri: &lsp::Url) -> Option<Progress> {
        self.shows_progress.then(|| self.outbox.progress(format!("Checking {}", convert::file_name(uri))))
    }

    /// Works on the document that was edited last. Returns whether there was anything to do.
    pub fn check_while(&mut self, goes_on: &mut (dyn FnMut() -> bool + Send)) -> bool {
        let unpublished = self.documents.iter_mut().filter(|(_, document)| !document.is_published);
        let Some((uri, document)) = unpublished.max_by_key(|(_, document)| document.touched) else { return false };
        if !document.check_while(goes_on) {
            let (uri, shown) = (uri.clone(), document.progress.take());
            let progress = shown.or_else(|| self.progress(&uri));
            self.documents.entry(uri).and_modify(|document| {
                document.progress = progress.inspect(|progress| progress.report(document.file.percent_checked()));
            });
            return true;
        }
        document.publish(uri, &self.outbox);
        (document.is_published, document.progress) = (true, None);
        std::mem::take(&mut document.waiting).into_iter().for_each(|question| question(document));
        true
    }
}

fn config_of(uri: &lsp::Url, configs: &mut Configs) -> Arc<Config> {
    match convert::path(uri) {
        Some(path) => configs.of(&path),
        None => configs.defaults(),
    }
}

/// A panic has logged its cause to standard error by the time that it gives `None` here.
pub fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).ok()
}
