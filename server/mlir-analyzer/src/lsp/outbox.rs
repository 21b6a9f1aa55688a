//! What the worker tells the client unasked. It never waits for the client.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::watch;
use tower_lsp::Client;
use tower_lsp::lsp_types::{self as lsp, notification, request};

use super::convert;

/// Shorter work shows no progress.
const PATIENCE: Duration = Duration::from_millis(300);

#[derive(Clone)]
pub struct Outbox {
    client: Client,
    queue: UnboundedSender<BoxFuture<'static, ()>>,
    runtime: tokio::runtime::Handle,
}

/// Work that is shown in the client until this is dropped.
pub struct Progress(watch::Sender<u32>);

impl Progress {
    pub fn report(&self, percentage: u32) {
        self.0.send_if_modified(|shown| percentage > *shown && std::mem::replace(shown, percentage) != percentage);
    }
}

impl Outbox {
    pub fn new(client: Client) -> Outbox {
        let (queue, mut queued) = unbounded_channel::<BoxFuture<'static, ()>>();
        tokio::spawn(async move {
            while let Some(sending) = queued.recv().await {
                sending.await;
            }
        });
        Outbox { client, queue, runtime: tokio::runtime::Handle::current() }
    }

    /// Notifications arrive in the order of these calls.
    pub fn notify<N: notification::Notification<Params: Send> + 'static>(&self, params: N::Params) {
        let client = self.client.clone();
        self.queue.send(async move { client.send_notification::<N>(params).await }.boxed()).ok();
    }

    pub fn publish(&self, uri: lsp::Url, diagnostics: Vec<lsp::Diagnostic>, version: Option<i32>) {
        self.notify::<notification::PublishDiagnostics>(lsp::PublishDiagnosticsParams::new(uri, diagnostics, version));
    }

    pub fn warn(&self, message: &str) {
        self.show(lsp::MessageType::WARNING, message);
    }

    pub fn show(&self, typ: lsp::MessageType, message: &str) {
        self.notify::<notification::ShowMessage>(lsp::ShowMessageParams { typ, message: convert::unlinked(message) });
    }

    pub fn progress(&self, title: String) -> Progress {
        let (sender, percentages) = watch::channel(0);
        self.runtime.spawn(self.clone().show_progress(title, percentages));
        Progress(sender)
    }

    async fn show_progress(self, title: String, mut percentages: watch::Receiver<u32>) {
        if tokio::time::timeout(PATIENCE, percentages.wait_for(|_| false)).await.is_ok() {
            return;
        }
        let token = lsp::NumberOrString::String(format!("check-{}", self.client.next_request_id()));
        let create = lsp::WorkDoneProgressCreateParams { token: token.clone() };
        if self.client.send_request::<request::WorkDoneProgressCreate>(create).await.is_err() {
            return;
        }
        let tell = |step| {
            let value = lsp::ProgressParamsValue::WorkDone(step);
            self.notify::<notification::Progress>(lsp::ProgressParams { token: token.clone(), value });
        };
        let percentage = Some(*percentages.borrow_and_update());
        tell(lsp::WorkDoneProgress::Begin(lsp::WorkDoneProgressBegin { title, percentage, ..Default::default() }));
        while percentages.changed().await.is_ok() {
            let percentage = Some(*percentages.borrow_and_update());
            tell(lsp::WorkDoneProgress::Report(lsp::WorkDoneProgressReport { percentage, ..Default::default() }));
        }
        tell(lsp::WorkDoneProgress::End(lsp::WorkDoneProgressEnd::default()));
    }
}
