//! What the client can show, and what the server offers.

use tower_lsp::lsp_types as lsp;

use super::{actions, convert};
use crate::text::Encoding;

/// VS Code's own limit, for clients that state none.
const MOST_FOLDS: usize = 5000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub shows_progress: bool,
    pub versions_edits: bool,
    pub resolves_edits: bool,
    pub expands_snippets: bool,
    pub nests_symbols: bool,
    pub takes_parameter_offsets: bool,
    pub asks_for_visible_tokens: bool,
    pub most_folds: usize,
}

impl From<&lsp::ClientCapabilities> for Abilities {
    fn from(client: &lsp::ClientCapabilities) -> Abilities {
        let has = |look: &dyn Fn() -> Option<bool>| look() == Some(true);
        let text = client.text_document.as_ref();
        let is_utf8 = has(&|| {
            Some(client.general.as_ref()?.position_encodings.as_ref()?.contains(&lsp::PositionEncodingKind::UTF8))
        });
        let most_folds = text.and_then(|text| text.folding_range.as_ref()?.range_limit);
        Abilities {
            encoding: if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            shows_progress: has(&|| client.window.as_ref()?.work_done_progress),
            versions_edits: has(&|| client.workspace.as_ref()?.workspace_edit.as_ref()?.document_changes),
            resolves_edits: has(&|| {
                let actions = text?.code_action.as_ref()?;
                Some(actions.data_support? && actions.resolve_support.as_ref()?.properties.iter().any(|p| p == "edit"))
            }),
            expands_snippets: has(&|| text?.completion.as_ref()?.completion_item.as_ref()?.snippet_support),
            nests_symbols: has(&|| text?.document_symbol.as_ref()?.hierarchical_document_symbol_support),
            takes_parameter_offsets: has(&|| {
                let information = text?.signature_help.as_ref()?.signature_information.as_ref()?;
                information.parameter_information.as_ref()?.label_offset_support
            }),
            asks_for_visible_tokens: has(&|| text?.semantic_tokens.as_ref()?.requests.range),
            most_folds: most_folds.map_or(MOST_FOLDS, |limit| limit as usize),
        }
    }
}

pub fn offered(abilities: Abilities) -> lsp::ServerCapabilities {
    let characters = |all: &str| Some(all.chars().map(String::from).collect());
    let code_actions = lsp::CodeActionOptions {
        code_action_kinds: Some(actions::KINDS.into()),
        resolve_provider: Some(true),
        ..Default::default()
    };
    let semantic_tokens = lsp::SemanticTokensOptions {
        legend: convert::token_legend(),
        range: Some(true),
        full: Some(lsp::SemanticTokensFullOptions::Bool(true)),
        ..Default::default()
    };
    lsp::ServerCapabilities {
        position_encoding: Some(match abilities.encoding {
            Encoding::Utf8 => lsp::PositionEncodingKind::UTF8,
            Encoding::Utf16 => lsp::PositionEncodingKind::UTF16,
        }),
        text_document_sync: Some(lsp::TextDocumentSyncKind::INCREMENTAL.into()),
        hover_provider: Some(true.into()),
        definition_provider: Some(lsp::OneOf::Left(true)),
        references_provider: Some(lsp::OneOf::Left(true)),
        document_highlight_provider: Some(lsp::OneOf::Left(true)),
        rename_provider: Some(lsp::OneOf::Right(lsp::RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        })),
        document_symbol_provider: Some(lsp::OneOf::Left(true)),
        workspace_symbol_provider: Some(lsp::OneOf::Left(true)),
        workspace: Some(lsp::WorkspaceServerCapabilities {
            workspace_folders: Some(lsp::WorkspaceFoldersServerCapabilities {
                supported: Some(true),
                change_notifications: Some(lsp::OneOf::Left(true)),
            }),
            file_operations: None,
        }),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        semantic_tokens_provider: Some(semantic_tokens.into()),
        completion_provider: Some(lsp::CompletionOptions {
            trigger_characters: characters("%^@#!.\"{< "),
            ..Default::default()
        }),
        signature_help_provider: Some(lsp::SignatureHelpOptions {
            trigger_characters: characters("(,%"),
            ..Default::default()
        }),
        inlay_hint_provider: Some(lsp::OneOf::Left(true)),
        document_link_provider: Some(lsp::DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        code_action_provider: Some(code_actions.into()),
        execute_command_provider: Some(lsp::ExecuteCommandOptions {
            commands: vec![actions::REPORT_STOPS.to_owned()],
            ..Default::default()
        }),
        ..Default::default()
    }
}
