//! The handlers. Each queues its job before its first `.await`, which keeps edits in order.

use std::sync::mpsc;

use tokio::sync::oneshot;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::{Client, LanguageServer, lsp_types as lsp};

use super::convert;
use super::worker::{self, Document, Job, Workspace};
use crate::text::Encoding;

pub struct Backend {
    jobs: mpsc::Sender<Job>,
}

impl Backend {
    pub fn new(client: Client) -> Backend {
        let (outbox, mut published) = tokio::sync::mpsc::unbounded_channel::<lsp::PublishDiagnosticsParams>();
        tokio::spawn(async move {
            while let Some(params) = published.recv().await {
                client.publish_diagnostics(params.uri, params.diagnostics, params.version).await;
            }
        });
        Backend { jobs: worker::spawn(outbox) }
    }

    fn tell(&self, job: impl FnOnce(&mut Workspace) + Send + 'static) {
        self.jobs.send(Box::new(job)).ok();
    }

    /// A document that is not open has no answer.
    async fn ask<T: Send + 'static>(
        &self,
        uri: lsp::Url,
        question: impl FnOnce(&lsp::Url, &mut Document) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let (reply, answer) = oneshot::channel();
        self.tell(move |workspace| {
            drop(reply.send(workspace.documents.get_mut(&uri).and_then(|document| question(&uri, document))))
        });
        answer.await.map_err(|_| Error::internal_error())
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let offered = params.capabilities.general.and_then(|general| general.position_encodings).unwrap_or_default();
        let is_utf8 = offered.contains(&lsp::PositionEncodingKind::UTF8);
        self.tell(move |workspace| workspace.encoding = if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 });
        let capabilities = lsp::ServerCapabilities {
            position_encoding: Some(if is_utf8 {
                lsp::PositionEncodingKind::UTF8
            } else {
                lsp::PositionEncodingKind::UTF16
            }),
            text_document_sync: Some(lsp::TextDocumentSyncKind::INCREMENTAL.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(true.into()),
            ..lsp::ServerCapabilities::default()
        };
        let server_info = lsp::ServerInfo {
            name: env!("CARGO_PKG_NAME").to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        };
        Ok(lsp::InitializeResult { capabilities, server_info: Some(server_info) })
    }

    async fn shutdown(&self) -> Result<()> {
        Ok(())
    }

    async fn did_open(&self, params: lsp::DidOpenTextDocumentParams) {
        self.tell(|workspace| workspace.open(params.text_document));
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        self.tell(|workspace| workspace.change(params));
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.tell(|workspace| workspace.close(params.text_document.uri));
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        let lsp::TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.ask(text_document.uri, move |_, Document { buffer, file, .. }| {
            file.finish();
            file.hover(buffer.offset(position)).map(|hover| convert::hover(hover, buffer))
        })
        .await
    }

    async fn code_action(&self, params: lsp::CodeActionParams) -> Result<Option<lsp::CodeActionResponse>> {
        self.ask(params.text_document.uri, move |uri, Document { buffer, file, .. }| {
            file.finish();
            let with_edit = |action: ide::Action| lsp::CodeAction {
                edit: Some(convert::workspace_edit(file.edits(&action), uri, buffer)),
                ..convert::quick_fix(&action, uri, buffer)
            };
            Some(file.quick_fixes(buffer.offsets(params.range)).into_iter().map(with_edit).map(Into::into).collect())
        })
        .await
    }
}
