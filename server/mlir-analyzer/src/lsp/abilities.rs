//! What the client can do. It is read as plain JSON, so that values which are newer than this server do no harm.

use serde_json::Value as Json;

use crate::text::Encoding;

/// VS Code's own limit, for clients that state none.
const MOST_FOLDS: usize = 5000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Markup {
    #[default]
    Plain,
    Markdown,
}

/// How a client gets the edit of a code action.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Delivery {
    /// It knows only commands. It runs one, and is then asked to apply the edit.
    #[default]
    ByCommand,
    WithTheList,
    OnResolve,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub encoding: Encoding,
    pub hovers: Markup,
    pub completion_docs: Markup,
    pub signature_docs: Markup,
    pub edits: Delivery,
    pub shows_progress: bool,
    pub versions_edits: bool,
    pub expands_snippets: bool,
    pub nests_symbols: bool,
    pub takes_parameter_offsets: bool,
    pub asks_for_visible_tokens: bool,
    pub opens_documents: bool,
    /// It shows a diff or a module that a command returns, as the VS Code extension does.
    pub shows_results: bool,
    pub most_folds: usize,
}

impl From<&Json> for Abilities {
    /// From the parameters of `initialize`.
    fn from(params: &Json) -> Abilities {
        let client = &params["capabilities"];
        let has = |value: &Json| *value == true || value.is_object();
        let lists = |list: &Json, word: &str| list.as_array().is_some_and(|all| all.iter().any(|own| own == word));
        let markup = |formats: &Json| if lists(formats, "markdown") { Markup::Markdown } else { Markup::Plain };
        let text = &client["textDocument"];
        let (actions, item) = (&text["codeAction"], &text["completion"]["completionItem"]);
        let signature = &text["signatureHelp"]["signatureInformation"];
        let edits = if has(&actions["dataSupport"]) && lists(&actions["resolveSupport"]["properties"], "edit") {
            Delivery::OnResolve
        } else if has(&actions["codeActionLiteralSupport"]) {
            Delivery::WithTheList
        } else {
            Delivery::ByCommand
        };
        let is_utf8 = lists(&client["general"]["positionEncodings"], "utf-8");
        Abilities {
            encoding: if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            hovers: markup(&text["hover"]["contentFormat"]),
            completion_docs: markup(&item["documentationFormat"]),
            signature_docs: markup(&signature["documentationFormat"]),
            edits,
            shows_progress: has(&client["window"]["workDoneProgress"]),
            versions_edits: has(&client["workspace"]["workspaceEdit"]["documentChanges"]),
            expands_snippets: has(&item["snippetSupport"]),
            nests_symbols: has(&text["documentSymbol"]["hierarchicalDocumentSymbolSupport"]),
            takes_parameter_offsets: has(&signature["parameterInformation"]["labelOffsetSupport"]),
            asks_for_visible_tokens: has(&text["semanticTokens"]["requests"]["range"]),
            opens_documents: has(&client["window"]["showDocument"]["support"]),
            shows_results: has(&params["initializationOptions"]["showsResults"]),
            most_folds: text["foldingRange"]["rangeLimit"].as_u64().map_or(MOST_FOLDS, |limit| limit as usize),
        }
    }
}
