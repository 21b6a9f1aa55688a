//! From the answers of `ide` to the types of LSP.

mod markup;
mod shape_flow;
mod structure;
mod tokens;
mod typing;

use tower_lsp::lsp_types as lsp;

use super::abilities::{Abilities, Markup};
use super::snapshot::Snapshot;
use crate::text::Buffer;
pub use shape_flow::{ShapeFlow, shape_flow};
pub use structure::{fold, selection, symbol_information, symbol_tree};
pub use tokens::{semantic_tokens, token_legend};
pub use typing::{completions, signature};

pub fn diagnostic(diagnostic: &ide::Diagnostic, uri: &lsp::Url, buffer: &Buffer) -> lsp::Diagnostic {
    let link = |(range, label): &(_, String)| lsp::DiagnosticRelatedInformation {
        location: lsp::Location::new(uri.clone(), buffer.range(range)),
        message: label.clone(),
    };
    lsp::Diagnostic {
        range: buffer.range(&diagnostic.range),
        severity: Some(match diagnostic.severity {
            ide::Severity::Error => lsp::DiagnosticSeverity::ERROR,
            ide::Severity::Warning => lsp::DiagnosticSeverity::WARNING,
            ide::Severity::Hint => lsp::DiagnosticSeverity::HINT,
        }),
        code: Some(lsp::NumberOrString::String(diagnostic.code.to_owned())),
        source: Some("mlir-analyzer".to_owned()),
        message: diagnostic.message.clone(),
        related_information: (!diagnostic.links.is_empty()).then(|| diagnostic.links.iter().map(link).collect()),
        ..lsp::Diagnostic::default()
    }
}

pub fn hover(hover: ide::Hover, buffer: &Buffer, shown: Markup) -> lsp::Hover {
    lsp::Hover {
        contents: lsp::HoverContents::Markup(markup::markup(hover.markdown, shown)),
        range: Some(buffer.range(&hover.range)),
    }
}

/// The answer to `mlir-analyzer/coverage`.
pub fn coverage(coverage: &ide::Coverage) -> serde_json::Value {
    serde_json::json!({
        "ops": coverage.ops,
        "unchecked": coverage.unchecked_ops(),
        "percent": coverage.percent(),
        "advice": coverage.explanations(),
    })
}

pub fn inlay_hint(hint: ide::InlayHint, buffer: &Buffer) -> lsp::InlayHint {
    lsp::InlayHint {
        position: buffer.position(hint.offset),
        label: hint.label.into(),
        kind: Some(lsp::InlayHintKind::TYPE),
        text_edits: None,
        tooltip: None,
        padding_left: None,
        padding_right: None,
        data: None,
    }
}

pub fn definition(definition: ide::Definition, uri: &lsp::Url, buffer: &Buffer) -> Option<lsp::Location> {
    Some(match definition {
        ide::Definition::InFile(range) => lsp::Location::new(uri.clone(), buffer.range(&range)),
        ide::Definition::TableGen(source) => {
            let start = lsp::Position::new(source.line.saturating_sub(1), 0);
            lsp::Location::new(lsp::Url::from_file_path(source.file).ok()?, lsp::Range::new(start, start))
        }
    })
}

pub fn highlight(reference: &ide::Reference, buffer: &Buffer) -> lsp::DocumentHighlight {
    let kind =
        if reference.is_definition { lsp::DocumentHighlightKind::WRITE } else { lsp::DocumentHighlightKind::READ };
    lsp::DocumentHighlight { range: buffer.range(&reference.range), kind: Some(kind) }
}

/// With the version where the client takes one, so that it never applies the edits to another text.
pub fn workspace_edit(
    edits: Vec<ide::TextEdit>,
    Snapshot { uri, version, buffer, .. }: &Snapshot,
    abilities: Abilities,
) -> lsp::WorkspaceEdit {
    let edits = text_edits(edits, buffer).into_iter();
    if !abilities.versions_edits {
        return lsp::WorkspaceEdit::new([(uri.clone(), edits.collect())].into());
    }
    let change = lsp::TextDocumentEdit {
        text_document: lsp::OptionalVersionedTextDocumentIdentifier::new(uri.clone(), *version),
        edits: edits.map(lsp::OneOf::Left).collect(),
    };
    lsp::WorkspaceEdit { document_changes: Some(lsp::DocumentChanges::Edits(vec![change])), ..Default::default() }
}

/// `None` for a document that is not a file.
pub fn path(uri: &lsp::Url) -> Option<std::path::PathBuf> {
    uri.to_file_path().ok().filter(|_| uri.scheme() == "file")
}

/// The last part of a path, as the user would write it.
pub fn file_name(uri: &lsp::Url) -> String {
    let encoded = uri.path().rsplit('/').next().unwrap_or_default();
    percent_encoding::percent_decode_str(encoded).decode_utf8_lossy().into_owned()
}

/// For a message that quotes a file: some clients would make a link of `[a](b)`.
pub fn unlinked(text: &str) -> String {
    text.replace("](", "] (")
}

/// Of a great many edits, those that lie close together become one: each costs both sides far more than the text between.
pub fn text_edits(mut edits: Vec<ide::TextEdit>, buffer: &Buffer) -> Vec<lsp::TextEdit> {
    const MOST_APART: usize = 10_000;
    const LONGEST_GAP: usize = 512;
    if edits.len() > MOST_APART {
        let is_near =
            |a: &ide::TextEdit, b: &ide::TextEdit| (a.range.end..a.range.end + LONGEST_GAP).contains(&b.range.start);
        edits = edits.chunk_by_mut(is_near).map(|near| joined(near, buffer)).collect();
    }
    edits.into_iter().map(|edit| lsp::TextEdit { range: buffer.range(&edit.range), new_text: edit.text }).collect()
}

fn joined(edits: &mut [ide::TextEdit], buffer: &Buffer) -> ide::TextEdit {
    let range = edits[0].range.start..edits[edits.len() - 1].range.end;
    edits.iter_mut().for_each(|edit| edit.range = edit.range.start - range.start..edit.range.end - range.start);
    ide::TextEdit { text: ide::apply_edits(&ide::Text::slice(buffer, range.clone()), edits), range }
}
