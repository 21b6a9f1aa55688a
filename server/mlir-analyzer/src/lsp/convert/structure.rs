//! Symbols, folds and selections.

use std::ops::Range;

use tower_lsp::lsp_types as lsp;

use crate::text::Buffer;

fn symbol_kind(kind: ide::SymbolKind) -> lsp::SymbolKind {
    match kind {
        ide::SymbolKind::Pass => lsp::SymbolKind::EVENT,
        ide::SymbolKind::Module => lsp::SymbolKind::MODULE,
        ide::SymbolKind::Function => lsp::SymbolKind::FUNCTION,
        ide::SymbolKind::Global => lsp::SymbolKind::VARIABLE,
        ide::SymbolKind::AttrAlias => lsp::SymbolKind::CONSTANT,
        ide::SymbolKind::TypeAlias => lsp::SymbolKind::TYPE_PARAMETER,
    }
}

#[expect(deprecated, reason = "the field `deprecated` has no default")]
pub fn symbol_tree(symbol: ide::Symbol, buffer: &Buffer) -> lsp::DocumentSymbol {
    lsp::DocumentSymbol {
        name: symbol.name,
        detail: Some(symbol.detail).filter(|detail| !detail.is_empty()),
        kind: symbol_kind(symbol.kind),
        tags: None,
        deprecated: None,
        range: buffer.range(&symbol.range),
        selection_range: buffer.range(&symbol.name_range),
        children: Some(symbol.children.into_iter().map(|child| symbol_tree(child, buffer)).collect()),
    }
}

#[expect(deprecated, reason = "the field `deprecated` has no default")]
pub fn symbol_information(
    (symbol, container_name): (ide::Symbol, Option<String>),
    uri: &lsp::Url,
    buffer: &Buffer,
) -> lsp::SymbolInformation {
    lsp::SymbolInformation {
        name: symbol.name,
        kind: symbol_kind(symbol.kind),
        tags: None,
        deprecated: None,
        location: lsp::Location::new(uri.clone(), buffer.range(&symbol.range)),
        container_name,
    }
}

pub fn fold(fold: &ide::Fold, buffer: &Buffer) -> lsp::FoldingRange {
    let lsp::Range { start, end } = buffer.range(&fold.range);
    let kind = match fold.kind {
        ide::FoldKind::Section => Some(lsp::FoldingRangeKind::Region),
        // The one kind that editors can fold by themselves when a file opens.
        ide::FoldKind::Weights => Some(lsp::FoldingRangeKind::Imports),
        ide::FoldKind::Comment => Some(lsp::FoldingRangeKind::Comment),
        ide::FoldKind::Body | ide::FoldKind::Aliases => None,
    };
    lsp::FoldingRange { start_line: start.line, end_line: end.line, kind, ..Default::default() }
}

/// `ranges` go outward from `offset`.
pub fn selection(offset: usize, ranges: &[Range<usize>], buffer: &Buffer) -> lsp::SelectionRange {
    let within =
        |parent: Option<_>, range| lsp::SelectionRange { range: buffer.range(range), parent: parent.map(Box::new) };
    let cursor = offset..offset;
    ranges.iter().rfold(None, |parent, range| Some(within(parent, range))).unwrap_or_else(|| within(None, &cursor))
}
