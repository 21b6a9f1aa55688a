//! Takes weights, locations and unused resources out of statements.

use analysis::{Token, Tree, lex};
use itertools::Itertools;
use rules::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::StatementKind;

use super::draft::{Draft, Locations, Weights};

/// The bytes of a constant's text that still count as small.
const LONGEST_CONSTANT: usize = 1024;
const ELIDED: &str = "dense_resource<__elided__>";

/// The token that closes the bracket at `open`.
pub fn closer(tokens: &[Token<'_>], open: usize) -> Option<usize> {
    (open + 1..tokens.len()).find(|&index| tokens[index].bracket.is_none_or(|own| own < open))
}

/// `name: "0x..."` in `{-# ... #-}`.
fn blobs<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = [Token<'a>; 2]> {
    let entries = tokens.iter().copied().tuple_windows();
    entries
        .filter_map(|(name, colon, data)| (colon.text == ":" && data.text.starts_with("\"0x")).then_some([name, data]))
}

/// For each resource of a section, its bytes of text.
pub(super) struct Resources<'t>(FxHashMap<&'t str, usize>);

impl<'t> Resources<'t> {
    pub fn of(tree: &'t Tree<'t>) -> Self {
        let metadata = tree.statements.iter().filter(|statement| statement.kind == StatementKind::Metadata);
        let all = metadata.flat_map(|statement| blobs(&statement.tokens()).collect_vec());
        Resources(all.map(|[name, data]| (name.text, tree.analysis.range(data.span).len())).collect())
    }
}

impl Draft<'_> {
    pub(super) fn trimmings(&self, statement: usize, span: Span) -> Vec<(Span, String)> {
        let (own, text) = (self.tree.statements[statement], self.tree.analysis.document().text(span));
        let elides = matches!(self.weights, Weights::Elided) && text.contains("dense");
        let unlocates =
            self.locations == Locations::Dropped && own.kind != StatementKind::Alias && text.contains("loc");
        let tokens = if elides || unlocates { lex(own.window, span) } else { Vec::new() };
        let trimming = |(index, token): (usize, &Token<'_>)| {
            let group = || Some(token.span.to(tokens[closer(&tokens, index + 1)?].span));
            let before = index.checked_sub(1).map(|before| tokens[before]);
            match (token.text, tokens.get(index + 1)?.text) {
                ("dense", "<") if elides => Some((group().filter(|all| self.is_weight(statement, *all))?, ELIDED)),
                ("dense_resource", "<") if elides => {
                    let length = self.resources.0.get(tokens.get(index + 2)?.text)?;
                    Some((group().filter(|_| *length > LONGEST_CONSTANT)?, ELIDED))
                }
                ("loc", "(") if unlocates && before.is_some_and(|own| !matches!(own.text, "=" | "[" | ",")) => {
                    Some((before?.span.at_end().to(group()?), ""))
                }
                _ => None,
            }
        };
        tokens.iter().enumerate().filter_map(trimming).map(|(span, text)| (span, text.to_owned())).collect()
    }

    /// A list in an op with operands says how the op works, so it stays while we have its text.
    fn is_weight(&self, statement: usize, literal: Span) -> bool {
        let length = self.tree.analysis.range(literal).len();
        let has_operands = self.tree.owner(statement).is_some_and(|node| !self.tree.nodes[node].op.operands.is_empty());
        length > LONGEST_CONSTANT && !has_operands || length != literal.range().len()
    }

    /// A `{-# ... #-}` with only these of its resources. `None` where nothing is left of it.
    pub(super) fn metadata(&mut self, statement: usize, used: &FxHashSet<String>) -> Option<String> {
        let tokens = self.tree.statements[statement].tokens();
        let mut is_needed = tokens.iter().any(|token| token.text == "external_resources");
        for group in blobs(&tokens).collect_vec().chunk_by(|a, b| a[0].bracket == b[0].bracket) {
            let kept = group.iter().filter(|[name, _]| used.contains(name.text));
            let text = kept.map(|[name, data]| self.verbatim(name.span.to(data.span))).join(",\n      ");
            is_needed |= !text.is_empty();
            self.edit(group[0][0].span.to(group[group.len() - 1][1].span), text);
        }
        is_needed.then(|| self.line(statement))
    }
}
