//! Shows the faults of the settings files that open documents depend on.

use std::sync::Arc;

use tower_lsp::lsp_types::{self as lsp, notification};

use super::convert;
use super::outbox::Outbox;
use crate::config::{Config, FAULT_CODE};
use crate::text::{Buffer, Encoding};

/// The settings whose faults the client shows.
#[derive(Default)]
pub struct ShownFaults(Vec<Arc<Config>>);

impl ShownFaults {
    pub fn follow<'a>(&mut self, in_use: impl Iterator<Item = &'a Arc<Config>>, encoding: Encoding, outbox: &Outbox) {
        let mut faulty: Vec<_> = in_use.filter(|config| !config.faults.is_empty()).cloned().collect();
        faulty.sort_by_key(Arc::as_ptr);
        faulty.dedup_by_key(|config| Arc::as_ptr(config));
        let uri = |config: &Config| lsp::Url::from_file_path(&config.path).ok();
        let gone = self.0.iter().filter(|shown| faulty.iter().all(|config| config.path != shown.path));
        gone.filter_map(|config| uri(config)).for_each(|uri| outbox.publish(uri, Vec::new(), None));
        for config in faulty.iter().filter(|config| !self.0.iter().any(|shown| Arc::ptr_eq(shown, config))) {
            uri(config).into_iter().for_each(|uri| show(config, uri, encoding, outbox));
        }
        self.0 = faulty;
    }
}

/// The settings file is seldom open, so its first fault is also a message.
fn show(config: &Config, uri: lsp::Url, encoding: Encoding, outbox: &Outbox) {
    let buffer = Buffer::new(&config.text, encoding);
    let diagnostics: Vec<_> = (config.faults.iter().cloned())
        .map(|(range, message)| {
            let fault =
                ide::Diagnostic { range, severity: ide::Severity::Error, code: FAULT_CODE, message, links: Vec::new() };
            convert::diagnostic(&fault, &uri, &buffer)
        })
        .collect();
    if let Some(first) = diagnostics.first() {
        let message =
            convert::unlinked(&format!("{}:{}: {}", config.path.display(), first.range.start.line + 1, first.message));
        outbox.notify::<notification::ShowMessage>(lsp::ShowMessageParams { typ: lsp::MessageType::ERROR, message });
    }
    outbox.publish(uri, diagnostics, None);
}
