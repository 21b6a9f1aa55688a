//! Shows the faults of the settings files that open documents depend on.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tower_lsp::lsp_types as lsp;

use super::convert;
use super::outbox::Outbox;
use crate::config::{Config, FAULT_CODE};
use crate::text::{Buffer, Encoding};

/// An editor that saves by itself makes a new fault of each key. Faults that follow within this time are one.
const PAUSE_IN_EDITING: Duration = Duration::from_secs(60);
const LONGEST_MESSAGE: usize = 100;

#[derive(Default)]
pub struct ShownFaults {
    /// The settings whose faults the client shows.
    shown: Vec<Arc<Config>>,
    last_faulty: HashMap<PathBuf, Instant>,
}

impl ShownFaults {
    pub fn follow<'a>(&mut self, in_use: impl Iterator<Item = &'a Arc<Config>>, encoding: Encoding, outbox: &Outbox) {
        let mut faulty: Vec<_> = in_use.filter(|config| !config.faults.is_empty()).cloned().collect();
        faulty.sort_by_key(Arc::as_ptr);
        faulty.dedup_by_key(|config| Arc::as_ptr(config));
        let uri = |config: &Config| lsp::Url::from_file_path(&config.path).ok();
        let gone = self.shown.iter().filter(|shown| faulty.iter().all(|config| config.path != shown.path));
        gone.filter_map(|config| uri(config)).for_each(|uri| outbox.publish(uri, Vec::new(), None));
        for config in &faulty {
            let before = self.last_faulty.insert(config.path.clone(), Instant::now());
            let is_shown = self.shown.iter().any(|shown| Arc::ptr_eq(shown, config));
            let Some(uri) = uri(config).filter(|_| !is_shown) else { continue };
            let diagnostics = diagnostics(config, &uri, encoding);
            // The settings file is seldom open, so its first fault is also a message.
            if before.is_none_or(|before| before.elapsed() > PAUSE_IN_EDITING) {
                outbox.show(lsp::MessageType::ERROR, &message(&diagnostics[0], &uri));
            }
            outbox.publish(uri, diagnostics, None);
        }
        self.shown = faulty;
    }
}

fn diagnostics(config: &Config, uri: &lsp::Url, encoding: Encoding) -> Vec<lsp::Diagnostic> {
    let buffer = Buffer::new(&config.text, encoding);
    let diagnostic = |(range, message)| {
        let (severity, links) = (ide::Severity::Error, Vec::new());
        convert::diagnostic(&ide::Diagnostic { range, severity, code: FAULT_CODE, message, links }, uri, &buffer)
    };
    config.faults.iter().cloned().map(diagnostic).collect()
}

fn message(fault: &lsp::Diagnostic, uri: &lsp::Url) -> String {
    let start: String = fault.message.chars().take_while(|c| *c != '\n').take(LONGEST_MESSAGE).collect();
    let mark = if start.len() < fault.message.len() { "…" } else { "" };
    format!("{}:{}: {start}{mark}", convert::file_name(uri), fault.range.start.line + 1)
}
