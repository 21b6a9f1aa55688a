//! From the answers of `ide` to the types of LSP.

use tower_lsp::lsp_types as lsp;

use crate::text::Buffer;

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

pub fn hover(hover: ide::Hover, buffer: &Buffer) -> lsp::Hover {
    let contents = lsp::MarkupContent { kind: lsp::MarkupKind::Markdown, value: hover.markdown };
    lsp::Hover { contents: lsp::HoverContents::Markup(contents), range: Some(buffer.range(&hover.range)) }
}

pub fn workspace_edit(edits: Vec<ide::TextEdit>, uri: &lsp::Url, buffer: &Buffer) -> lsp::WorkspaceEdit {
    let edits = edits.into_iter().map(|edit| lsp::TextEdit::new(buffer.range(&edit.range), edit.text)).collect();
    lsp::WorkspaceEdit::new([(uri.clone(), edits)].into())
}

pub fn quick_fix(action: &ide::Action, uri: &lsp::Url, buffer: &Buffer) -> lsp::CodeAction {
    lsp::CodeAction {
        title: action.title.clone(),
        kind: Some(lsp::CodeActionKind::QUICKFIX),
        diagnostics: action.diagnostic.as_ref().map(|own| vec![diagnostic(own, uri, buffer)]),
        is_preferred: Some(action.is_preferred),
        ..lsp::CodeAction::default()
    }
}
