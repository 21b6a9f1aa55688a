//! Completions and signatures.

use ide::CompletionKind;
use tower_lsp::lsp_types::{self as lsp, CompletionItemKind as ItemKind};

use super::markup::markup;
use crate::lsp::abilities::{Abilities, Markup};
use crate::text::Buffer;

fn documentation(text: String, shown: Markup) -> Option<lsp::Documentation> {
    (!text.is_empty()).then(|| lsp::Documentation::MarkupContent(markup(text, shown)))
}

fn item_kind(kind: CompletionKind) -> ItemKind {
    match kind {
        CompletionKind::Dialect => ItemKind::MODULE,
        CompletionKind::Op => ItemKind::FUNCTION,
        CompletionKind::Value => ItemKind::VARIABLE,
        CompletionKind::Block => ItemKind::REFERENCE,
        CompletionKind::Symbol => ItemKind::METHOD,
        CompletionKind::Alias => ItemKind::CONSTANT,
        CompletionKind::Attribute => ItemKind::PROPERTY,
        CompletionKind::EnumCase => ItemKind::ENUM_MEMBER,
        CompletionKind::Keyword => ItemKind::KEYWORD,
        CompletionKind::Type => ItemKind::TYPE_PARAMETER,
    }
}

pub fn completions(found: ide::Completions, buffer: &Buffer, abilities: Abilities) -> lsp::CompletionList {
    let range = buffer.range(&found.range);
    let replaced = ide::Text::slice(buffer, found.range.clone());
    let item = |(rank, item): (usize, ide::Completion)| {
        let snippet = item.snippet.filter(|_| abilities.expands_snippets);
        let filter_text = match item.kind {
            // It may replace a placeholder, with which it has no letters in common.
            CompletionKind::Type => &replaced,
            // The text of an enum case may be its number.
            _ if item.text.contains(&item.label) => &item.text,
            _ => &item.label,
        };
        lsp::CompletionItem {
            filter_text: Some(if filter_text.is_empty() { &item.text } else { filter_text }.clone()),
            preselect: (item.text == replaced).then_some(true),
            label: item.label,
            kind: Some(item_kind(item.kind)),
            detail: Some(item.detail).filter(|detail| !detail.is_empty()),
            documentation: documentation(item.documentation, abilities.completion_docs),
            sort_text: Some(format!("{rank:04}")),
            insert_text_format: snippet.is_some().then_some(lsp::InsertTextFormat::SNIPPET),
            text_edit: Some(lsp::TextEdit::new(range, snippet.unwrap_or(item.text)).into()),
            ..Default::default()
        }
    };
    lsp::CompletionList {
        is_incomplete: found.is_incomplete,
        items: found.items.into_iter().enumerate().map(item).collect(),
    }
}

pub fn signature(signature: ide::Signature, abilities: Abilities) -> lsp::SignatureHelp {
    let ide::Signature { label, documentation: about, parameters, active } = signature;
    // LSP reads a missing index as 0, and editors mark nothing for one past the end.
    let active_parameter = Some(active.unwrap_or(parameters.len()) as u32);
    let parameter = |parameter: ide::Parameter| {
        let ends = [parameter.range.start, parameter.range.end].map(|end| label[..end].encode_utf16().count() as u32);
        let label = match abilities.takes_parameter_offsets {
            true => lsp::ParameterLabel::LabelOffsets(ends),
            false => lsp::ParameterLabel::Simple(label[parameter.range].to_owned()),
        };
        lsp::ParameterInformation {
            label,
            documentation: documentation(parameter.documentation, abilities.signature_docs),
        }
    };
    let parameters = Some(parameters.into_iter().map(parameter).collect());
    let only = lsp::SignatureInformation {
        label,
        documentation: documentation(about, abilities.signature_docs),
        parameters,
        active_parameter,
    };
    lsp::SignatureHelp { signatures: vec![only], active_signature: Some(0), active_parameter }
}
