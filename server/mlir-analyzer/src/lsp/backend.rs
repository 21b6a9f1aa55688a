//! The handlers. Each queues its job before its first `.await`, which keeps edits in order.

use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp::lsp_types::{self as lsp};
use tower_lsp::{Client, ClientSocket, LanguageServer, LspService};

use super::abilities::{Abilities, Markup};
use super::actions::{APPLY_ACTION, Actions, Key, Outcome, REPORT_STOPS};
use super::compiling::{self, Compiling};
use super::debugging::{self, Place};
use super::index::{Index, Search};
use super::links::Linker;
use super::outbox::Outbox;
use super::viewer::Viewer;
use super::worker::Worker;
use super::workspace::Document;
use super::{capabilities, convert};

/// LSP's codes for a request that the server declines, and for a valid one that cannot be done.
const SERVER_CANCELLED: ErrorCode = ErrorCode::ServerError(-32802);
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

pub struct Backend {
    client: Client,
    worker: Worker,
    abilities: OnceLock<Abilities>,
    /// Absent unless the user names a compiler.
    compiling: OnceLock<anyhow::Result<Compiling>>,
    index: Index,
    viewer: Viewer,
}

pub fn service() -> (LspService<Backend>, ClientSocket) {
    let backend = |client: Client| Backend {
        worker: Worker::spawn(Outbox::new(client.clone())),
        client,
        abilities: OnceLock::new(),
        compiling: OnceLock::new(),
        index: Index::default(),
        viewer: Viewer::default(),
    };
    LspService::build(backend)
        .custom_method("mlir-analyzer/shapeFlow", Backend::shape_flow)
        .custom_method("mlir-analyzer/coverage", Backend::coverage)
        .custom_method("mlir-analyzer/bytecodeText", Backend::bytecode_text)
        .finish()
}

fn error(code: ErrorCode, message: impl Into<String>) -> Error {
    Error { code, message: message.into().into(), data: None }
}

fn argument<T: DeserializeOwned>(json: Json) -> Result<T> {
    serde_json::from_value(json).map_err(|cause| Error::invalid_params(format!("not from this server: {cause}")))
}

impl Backend {
    /// Takes the parameters of `initialize`, which tower-lsp would refuse for one value that it does not know.
    pub fn greet(&self, params: &Json) {
        if self.abilities.set(Abilities::from(params)).is_err() {
            return;
        }
        let abilities = self.abilities();
        self.worker.tell(move |workspace| {
            workspace.encoding = abilities.encoding;
            workspace.shows_progress = abilities.shows_progress;
        });
        if let Some(command) = params["initializationOptions"]["compiler"].as_str().filter(|own| !own.trim().is_empty())
        {
            self.compiling.get_or_init(|| Compiling::new(command));
        }
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&params["rootUri"]]).filter_map(|uri| uri.as_str()?.parse().ok());
        self.index.change_folders(uris, std::iter::empty());
    }

    /// Ends what the documents have started.
    pub async fn wind_up(&self) {
        let Some(compiling) = self.compiling().cloned() else { return };
        let end = self.worker.ask_workspace(move |workspace| {
            workspace.documents.values_mut().for_each(|document| document.compiler_run = Default::default());
            compiling.wait_for_runs();
        });
        end.await.ok();
    }

    fn compiling(&self) -> Option<&Compiling> {
        self.compiling.get()?.as_ref().ok()
    }

    fn abilities(&self) -> Abilities {
        self.abilities.get().copied().unwrap_or_default()
    }

    /// The question gets the byte offset of the place.
    async fn ask_at<T: Send + 'static>(
        &self,
        place: lsp::TextDocumentPositionParams,
        question: impl FnOnce(&lsp::Url, &Document, usize) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let at = move |uri: &lsp::Url, document: &mut Document| {
            question(uri, document, document.buffer.offset(place.position))
        };
        self.worker.ask(place.text_document.uri, at).await
    }

    async fn ask_actions<T: Send + 'static>(
        &self,
        uri: lsp::Url,
        question: impl FnOnce(Actions<'_>) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let abilities = self.abilities();
        self.worker.ask_aside(uri, move |snapshot, goes_on| question(Actions { snapshot, abilities, goes_on })).await
    }

    async fn outcome(&self, key: Key) -> Result<Outcome> {
        let outcome = self.ask_actions(key.uri.clone(), move |actions| actions.resolve(&key));
        outcome.await?.ok_or_else(Error::content_modified)
    }

    async fn apply_action(&self, key: Key) -> Result<()> {
        let Outcome { edit, warning, .. } = self.outcome(key).await?;
        if let (true, Some(warning)) = (self.client.apply_edit(edit).await?.applied, warning) {
            self.warn(warning);
        }
        Ok(())
    }

    fn warn(&self, message: String) {
        self.worker.tell(move |workspace| workspace.outbox.warn(&message));
    }

    async fn debug(&self, command: String, place: Place) -> Result<Option<Json>> {
        let uri = place.at.text_document.uri.clone();
        let view = self.worker.ask_aside(uri, move |snapshot, _| Some(debugging::run(&command, &place, snapshot)));
        let Some(view) = view.await? else { return Ok(None) };
        Ok(self.viewer.show(view, &self.client, self.abilities()).await)
    }

    async fn bytecode_text(&self, file: lsp::TextDocumentIdentifier) -> Result<String> {
        let text = compiling::bytecode_text(&file.uri, self.compiling().cloned()).await;
        text.map_err(|cause| error(REQUEST_FAILED, convert::unlinked(&format!("{cause:#}"))))
    }

    async fn coverage(&self, document: lsp::TextDocumentIdentifier) -> Result<Option<Json>> {
        self.worker.ask_when_checked(document.uri, |_, own| Some(convert::coverage(&own.file.coverage()))).await
    }

    async fn shape_flow(&self, place: lsp::TextDocumentPositionParams) -> Result<Option<convert::ShapeFlow>> {
        self.worker
            .ask_when_checked(place.text_document.uri, move |_, Document { buffer, file, .. }| {
                Some(convert::shape_flow(file.shape_flow(buffer.offset(place.position)), buffer))
            })
            .await
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, _: lsp::InitializeParams) -> Result<lsp::InitializeResult> {
        let abilities = self.abilities();
        let server_info = lsp::ServerInfo {
            name: env!("CARGO_PKG_NAME").to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        };
        Ok(lsp::InitializeResult { capabilities: capabilities::offered(abilities), server_info: Some(server_info) })
    }

    async fn initialized(&self, _: lsp::InitializedParams) {
        if let Some(Err(cause)) = self.compiling.get() {
            self.warn(format!("The compiler in your settings is not used: {cause:#}"));
        }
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

    async fn did_save(&self, params: lsp::DidSaveTextDocumentParams) {
        if let Some(compiling) = self.compiling() {
            compiling.check_saved(params.text_document.uri, &self.worker);
        }
    }

    async fn did_close(&self, params: lsp::DidCloseTextDocumentParams) {
        self.worker.tell(|workspace| workspace.close(params.text_document.uri));
    }

    async fn did_change_workspace_folders(&self, params: lsp::DidChangeWorkspaceFoldersParams) {
        let uris = |folders: Vec<lsp::WorkspaceFolder>| folders.into_iter().map(|folder| folder.uri);
        self.index.change_folders(uris(params.event.added), uris(params.event.removed));
    }

    async fn hover(&self, params: lsp::HoverParams) -> Result<Option<lsp::Hover>> {
        let shown = self.abilities().hovers;
        self.ask_at(params.text_document_position_params, move |uri, document, at| {
            let snapshot = document.snapshot(uri);
            let linker = Linker::new(&snapshot);
            // Plain text would spell out each address.
            let link =
                |target: ide::Target<'_>| linker.url(target).filter(|_| shown == Markup::Markdown).map(String::from);
            Some(convert::hover(snapshot.file.linked_hover(at, &link)?, &snapshot.buffer, shown))
        })
        .await
    }

    async fn goto_definition(&self, params: lsp::GotoDefinitionParams) -> Result<Option<lsp::GotoDefinitionResponse>> {
        self.ask_at(params.text_document_position_params, |uri, Document { buffer, file, .. }, at| {
            Some(convert::definition(file.definition(at)?, uri, buffer)?.into())
        })
        .await
    }

    async fn references(&self, params: lsp::ReferenceParams) -> Result<Option<Vec<lsp::Location>>> {
        self.ask_at(params.text_document_position, move |uri, Document { buffer, file, .. }, at| {
            let wanted =
                file.references(at).into_iter().filter(|own| params.context.include_declaration || !own.is_definition);
            Some(wanted.map(|own| lsp::Location::new(uri.clone(), buffer.range(&own.range))).collect())
        })
        .await
    }

    async fn document_highlight(
        &self,
        params: lsp::DocumentHighlightParams,
    ) -> Result<Option<Vec<lsp::DocumentHighlight>>> {
        self.ask_at(params.text_document_position_params, |_, Document { buffer, file, .. }, at| {
            Some(file.highlights(at).iter().map(|own| convert::highlight(own, buffer)).collect())
        })
        .await
    }

    async fn prepare_rename(
        &self,
        place: lsp::TextDocumentPositionParams,
    ) -> Result<Option<lsp::PrepareRenameResponse>> {
        self.ask_at(place, |_, Document { buffer, file, .. }, at| {
            Some(lsp::PrepareRenameResponse::Range(buffer.range(&file.rename_target(at)?)))
        })
        .await
    }

    async fn rename(&self, params: lsp::RenameParams) -> Result<Option<lsp::WorkspaceEdit>> {
        let abilities = self.abilities();
        let outcome = self.ask_at(params.text_document_position, move |uri, document, at| {
            let edits = document.file.rename(at, &params.new_name);
            Some(edits.map(|edits| convert::workspace_edit(edits, &document.snapshot(uri), abilities)))
        });
        outcome.await?.transpose().map_err(|refusal| error(REQUEST_FAILED, convert::unlinked(&refusal)))
    }

    async fn formatting(&self, params: lsp::DocumentFormattingParams) -> Result<Option<Vec<lsp::TextEdit>>> {
        let answer = self.worker.ask(params.text_document.uri, |_, Document { buffer, file, .. }| {
            let ide::Formatted { edits, refusals } = file.format();
            let line = |fault: &ide::Diagnostic| buffer.position(fault.range.start).line + 1;
            Some((convert::text_edits(edits, buffer), refusals.first().map(line)))
        });
        let Some((edits, refused)) = answer.await? else { return Ok(None) };
        if let Some(line) = refused {
            let message = format!("The section with a syntax error on line {line} was not formatted.");
            self.client.show_message(lsp::MessageType::WARNING, message).await;
        }
        Ok(Some(edits))
    }

    async fn range_formatting(&self, params: lsp::DocumentRangeFormattingParams) -> Result<Option<Vec<lsp::TextEdit>>> {
        let answer = self.worker.ask(params.text_document.uri, move |_, Document { buffer, file, .. }| {
            Some(convert::text_edits(file.format_range(buffer.offsets(params.range)), buffer))
        });
        answer.await
    }

    async fn on_type_formatting(
        &self,
        params: lsp::DocumentOnTypeFormattingParams,
    ) -> Result<Option<Vec<lsp::TextEdit>>> {
        let answer = self.ask_at(params.text_document_position, |_, document, at| {
            Some(convert::text_edits(document.file.format_closed_op(at), &document.buffer))
        });
        answer.await
    }

    async fn document_symbol(&self, params: lsp::DocumentSymbolParams) -> Result<Option<lsp::DocumentSymbolResponse>> {
        let is_nested = self.abilities().nests_symbols;
        self.worker
            .ask(params.text_document.uri, move |uri, Document { buffer, file, .. }| {
                let tree = || file.outline().into_iter().map(|own| convert::symbol_tree(own, buffer));
                let list =
                    || file.find_symbols("").into_iter().map(|own| convert::symbol_information(own, uri, buffer));
                Some(if is_nested { Vec::from_iter(tree()).into() } else { Vec::from_iter(list()).into() })
            })
            .await
    }

    async fn symbol(&self, params: lsp::WorkspaceSymbolParams) -> Result<Option<Vec<lsp::SymbolInformation>>> {
        let search = self.worker.ask_workspace(move |workspace| {
            let found = workspace.documents.iter().flat_map(|(uri, Document { buffer, file, .. })| {
                file.find_symbols(&params.query).into_iter().map(|own| convert::symbol_information(own, uri, buffer))
            });
            let open = workspace.documents.keys().filter_map(|uri| uri.to_file_path().ok()).collect();
            Search { found: found.collect(), open, encoding: workspace.encoding, query: params.query }
        });
        Ok(self.index.complete(search.await?).await)
    }

    async fn folding_range(&self, params: lsp::FoldingRangeParams) -> Result<Option<Vec<lsp::FoldingRange>>> {
        let limit = self.abilities().most_folds;
        self.worker
            .ask(params.text_document.uri, move |_, Document { buffer, file, .. }| {
                Some(file.folds(limit).iter().map(|fold| convert::fold(fold, buffer)).collect())
            })
            .await
    }

    async fn selection_range(&self, params: lsp::SelectionRangeParams) -> Result<Option<Vec<lsp::SelectionRange>>> {
        self.worker
            .ask(params.text_document.uri, move |_, Document { buffer, file, .. }| {
                let offsets = params.positions.into_iter().map(|position| buffer.offset(position));
                Some(offsets.map(|at| convert::selection(at, &file.selection_ranges(at), buffer)).collect())
            })
            .await
    }

    async fn semantic_tokens_full(
        &self,
        params: lsp::SemanticTokensParams,
    ) -> Result<Option<lsp::SemanticTokensResult>> {
        let has_other_way = self.abilities().asks_for_visible_tokens;
        let tokens = self.worker.ask(params.text_document.uri, move |_, Document { buffer, file, .. }| {
            // After any answer, even an empty one, VS Code stops asking for the visible lines.
            Some(match file.has_too_many_tokens() && has_other_way {
                true => Err(error(SERVER_CANCELLED, "the file is too long to colour at once: ask for a range")),
                false => Ok(convert::semantic_tokens(&file.semantic_tokens(0..usize::MAX), buffer).into()),
            })
        });
        tokens.await?.transpose()
    }

    async fn semantic_tokens_range(
        &self,
        params: lsp::SemanticTokensRangeParams,
    ) -> Result<Option<lsp::SemanticTokensRangeResult>> {
        self.worker
            .ask(params.text_document.uri, move |_, Document { buffer, file, .. }| {
                Some(convert::semantic_tokens(&file.semantic_tokens(buffer.offsets(params.range)), buffer).into())
            })
            .await
    }

    async fn completion(&self, params: lsp::CompletionParams) -> Result<Option<lsp::CompletionResponse>> {
        let abilities = self.abilities();
        let is_after_space =
            params.context.and_then(|context| context.trigger_character).is_some_and(|typed| typed == " ");
        self.ask_at(params.text_document_position, move |_, Document { buffer, file, .. }, at| {
            let found = if is_after_space { file.completions_after_space(at) } else { file.completions(at) };
            Some(lsp::CompletionResponse::List(convert::completions(found, buffer, abilities)))
        })
        .await
    }

    async fn signature_help(&self, params: lsp::SignatureHelpParams) -> Result<Option<lsp::SignatureHelp>> {
        let abilities = self.abilities();
        self.ask_at(params.text_document_position_params, move |_, document, at| {
            Some(convert::signature(document.file.signature(at)?, abilities))
        })
        .await
    }

    async fn inlay_hint(&self, params: lsp::InlayHintParams) -> Result<Option<Vec<lsp::InlayHint>>> {
        self.worker
            .ask_when_checked(params.text_document.uri, move |_, Document { buffer, file, .. }| {
                let hints = file.inlay_hints(buffer.offsets(params.range));
                Some(hints.into_iter().map(|hint| convert::inlay_hint(hint, buffer)).collect())
            })
            .await
    }

    async fn document_link(&self, params: lsp::DocumentLinkParams) -> Result<Option<Vec<lsp::DocumentLink>>> {
        self.worker
            .ask(params.text_document.uri, |uri, document| Some(Linker::new(&document.snapshot(uri)).document_links()))
            .await
    }

    async fn code_lens(&self, params: lsp::CodeLensParams) -> Result<Option<Vec<lsp::CodeLens>>> {
        self.worker.ask_aside(params.text_document.uri, |snapshot, _| Some(debugging::lenses(snapshot))).await
    }

    async fn code_action(&self, params: lsp::CodeActionParams) -> Result<Option<lsp::CodeActionResponse>> {
        self.ask_actions(params.text_document.uri, move |actions| Some(actions.list(params.range, &params.context)))
            .await
    }

    async fn code_action_resolve(&self, action: lsp::CodeAction) -> Result<lsp::CodeAction> {
        let Some(key) = action.data.clone().map(argument).transpose()? else { return Ok(action) };
        Ok(self.outcome(key).await?.complete(action))
    }

    async fn execute_command(&self, mut params: lsp::ExecuteCommandParams) -> Result<Option<Json>> {
        let only = params.arguments.pop().unwrap_or_default();
        match params.command.as_str() {
            APPLY_ACTION => self.apply_action(argument(only)?).await?,
            REPORT_STOPS => self.warn(argument(only)?),
            name if debugging::COMMANDS.contains(&name) => return self.debug(params.command, argument(only)?).await,
            other => return Err(Error::invalid_params(format!("there is no command {other:?}"))),
        }
        Ok(None)
    }
}
