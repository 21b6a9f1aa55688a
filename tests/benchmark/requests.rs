//! The editor's requests in the middle of the flat model, each at its most costly.

use serde_json::{Value, json};
use tests::client::{position, range};
use tests::models;

use crate::Figures;
use crate::editor::{Editor, median};

pub fn each(server: &str, text: &str) -> Figures {
    let mut editor = Editor::open(server, text).0;
    let line = models::spare_digit(text).0 - 1;
    let after = |lead: &str| position(line, text.lines().nth(line).unwrap().find(lead).unwrap() + lead.len());
    let at = |lead: &str| json!({"position": after(lead), "context": null});
    // A quarter of all ops use `%zero`, twice each.
    let shared = json!({"position": after("%z"), "newName": "other", "context": {"includeDeclaration": true}});
    let screen = json!({"range": {"start": position(line - 30, 0), "end": position(line + 30, 0)}});
    let requests: [(_, _, Value); 16] = [
        ("hover, ms", "textDocument/hover", at("%z")),
        ("definition, ms", "textDocument/definition", at("%z")),
        ("highlights, ms", "textDocument/documentHighlight", at("%z")),
        ("50,000 references, ms", "textDocument/references", shared.clone()),
        ("rename of them all, ms", "textDocument/rename", shared),
        ("completion of an op, ms", "textDocument/completion", at("tosa.")),
        ("completion of a value, ms", "textDocument/completion", at(", %")),
        ("completion of a type, ms", "textDocument/completion", at("-> ")),
        ("signature help, ms", "textDocument/signatureHelp", at("%z")),
        ("outline, ms", "textDocument/documentSymbol", json!({})),
        ("folding, ms", "textDocument/foldingRange", json!({})),
        ("links, ms", "textDocument/documentLink", json!({})),
        ("inlay hints of a screen, ms", "textDocument/inlayHint", screen.clone()),
        ("semantic tokens of a screen, ms", "textDocument/semanticTokens/range", screen),
        (
            "code actions, ms",
            "textDocument/codeAction",
            json!({"range": range(line, 4..4), "context": {"diagnostics": []}}),
        ),
        ("shape flow, ms", "mlir-analyzer/shapeFlow", at("tosa.")),
    ];
    requests
        .map(|(figure, method, params)| (figure, median([(); 3].map(|()| editor.ask(method, params.clone())))))
        .into()
}
