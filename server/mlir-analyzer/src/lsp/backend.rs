//! The handlers. Each queues its job before its first `.await`, which keeps edits in order.

use tower_lsp::jsonrpc::Result;
use tower_lsp::{ClientSocket, LanguageServer, LspService, lsp_types as lsp};

use super::convert;
use super::outbox::Outbox;
use super::worker::Worker;
use super::workspace::Document;
use crate::text::Encoding;

pub struct Backend {
    worker: Worker,
}

pub fn service() -> (LspService<Backend>, ClientSocket) {
    LspService::build(|client| Backend { worker: Worker::spawn(Outbox::new(client)) }).finish()
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, params: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let offered = params.capabilities.general.and_then(|general| general.position_encodings).unwrap_or_default();
        let is_utf8 = offered.contains(&lsp::PositionEncodingKind::UTF8);
        let shows_progress = params.capabilities.window.and_then(|window| window.work_done_progress) == Some(true);
        self.worker.tell(move |workspace| {
            workspace.encoding = if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
            workspace.shows_progress = shows_progress;
        });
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
        self.worker.tell(|workspace| workspace.open(params.text_document));
    }

    async fn did_change(&self, params: lsp::DidChangeTextDocumentParams) {
        self.worker.tell(|workspace| workspace.change(params));
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.worker.tell(|workspace| workspace.close(params.text_document.uri));
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        let lsp::TextDocumentPositionParams { text_document, position } = params.text_document_position_params;
        self.worker
            .ask(text_document.uri, move |_, Document { buffer, file, .. }| {
                file.hover(buffer.offset(position)).map(|hover| convert::hover(hover, buffer))
            })
            .await
    }

    async fn code_action(&self, params: lsp::CodeActionParams) -> Result<Option<lsp::CodeActionResponse>> {
        self.worker
            .ask_when_checked(params.text_document.uri, move |uri, Document { buffer, file, .. }| {
                let with_edit = |action: ide::Action| lsp::CodeAction {
                    edit: Some(convert::workspace_edit(file.edits(&action), uri, buffer)),
                    ..convert::quick_fix(&action, uri, buffer)
                };
                Some(
                    file.quick_fixes(buffer.offsets(params.range)).into_iter().map(with_edit).map(Into::into).collect(),
                )
            })
            .await
    }
}
