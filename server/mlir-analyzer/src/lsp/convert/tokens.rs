//! Semantic tokens, in LSP's standard types so that every theme colours them.

use ide::TokenKind;
use tower_lsp::lsp_types::{self as lsp, SemanticTokenModifier as Modifier, SemanticTokenType as Type};

use crate::text::Buffer;

const TYPES: [(&[TokenKind], Type); 9] = [
    (&[TokenKind::Op], Type::FUNCTION),
    (&[TokenKind::Value, TokenKind::Constant], Type::VARIABLE),
    (&[TokenKind::Argument], Type::PARAMETER),
    (&[TokenKind::Block], Type::NAMESPACE),
    (&[TokenKind::Symbol], Type::METHOD),
    (&[TokenKind::Type], Type::TYPE),
    (&[TokenKind::Attribute], Type::MACRO),
    (&[TokenKind::AttributeName], Type::PROPERTY),
    (&[TokenKind::EnumCase], Type::ENUM_MEMBER),
];

pub fn token_legend() -> lsp::SemanticTokensLegend {
    lsp::SemanticTokensLegend {
        token_types: TYPES.map(|(_, ty)| ty).into(),
        token_modifiers: vec![Modifier::DECLARATION, Modifier::READONLY],
    }
}

pub fn semantic_tokens(tokens: &[ide::SemanticToken], buffer: &Buffer) -> lsp::SemanticTokens {
    let mut previous = lsp::Position::default();
    let encoded = |token: &ide::SemanticToken| {
        let token_type = TYPES.iter().position(|(kinds, _)| kinds.contains(&token.kind))? as u32;
        let lsp::Range { start, end } = buffer.range(&token.range);
        let before = std::mem::replace(&mut previous, start);
        Some(lsp::SemanticToken {
            delta_line: start.line - before.line,
            delta_start: start.character - if start.line == before.line { before.character } else { 0 },
            length: end.character.saturating_sub(start.character),
            token_type,
            token_modifiers_bitset: u32::from(token.is_definition) | u32::from(token.kind == TokenKind::Constant) << 1,
        })
    };
    lsp::SemanticTokens { result_id: None, data: tokens.iter().filter_map(encoded).collect() }
}
