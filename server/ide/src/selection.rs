//! What "expand selection" steps through.

use std::ops::Range;

use itertools::Itertools;
use rules::{Span, limits};

use crate::File;
use analysis::Token;

impl File {
    /// From the token at the cursor to its section. Each holds the one before.
    pub fn selection_ranges(&self, offset: usize) -> Vec<Range<usize>> {
        let at = self.analysis.document().locate(offset);
        let statement = self.analysis.statement_at(at);
        let within = statement.map_or_else(Vec::new, |statement| within_statement(&statement.tokens(), at));
        let mut candidates = within.into_iter().map(|span| self.analysis.range(span)).collect_vec();
        candidates.extend(
            statement.filter(|own| !own.opens_region && !own.is_tail()).map(|own| self.analysis.range(own.span())),
        );
        let from = statement.map_or(at, |own| own.span().at_start());
        let heads = statement.filter(|own| own.is_head()).into_iter().chain(self.analysis.enclosing_heads(from));
        for head in heads.take(limits::NESTING) {
            let pieces = self.analysis.pieces(head);
            candidates.extend(pieces.iter().tuple_windows().map(|(opener, tail)| {
                let close = Span { end: tail.end.min(tail.start + 1), ..tail.span() };
                self.analysis.range(opener.span()).end - 1..self.analysis.end_before(close.at_end())
            }));
            candidates.push(self.analysis.range_over(head, pieces[pieces.len() - 1]));
        }
        let (section, _) = self.analysis.section(at.window);
        let [first, last] =
            [&section[0], &section[section.len() - 1]].map(|own| self.analysis.range(own.span(0..own.text.len())));
        candidates.push(first.start..last.end);
        let mut inner = offset..offset;
        candidates.retain(|range| {
            let grows = range.start <= inner.start && inner.end <= range.end && *range != inner;
            inner = if grows { range.clone() } else { inner.clone() };
            grows
        });
        candidates
    }
}

/// The token, and for each bracket around it: the member of the list, the list, its brackets, and the word before them.
fn within_statement(tokens: &[Token<'_>], at: Span) -> Vec<Span> {
    let touched = (0..tokens.len()).filter(|&index| tokens[index].span.contains(at));
    let Some(mut index) = touched.max_by_key(|&index| tokens[index].text.len() > 1 || tokens[index].is_word()) else {
        return Vec::new();
    };
    let mut spans = vec![tokens[index].span];
    let over = |first: usize, last: usize| tokens[first].span.to(tokens[last].span);
    let closer = |open: usize| (open + 1..tokens.len()).find(|&other| tokens[other].bracket < Some(open));
    if tokens.get(index + 1).is_some_and(|next| next.opens() && tokens[index].touches(next)) {
        spans.extend(closer(index + 1).map(|close| over(index, close)));
    }
    while let Some(open) = tokens[index].bracket.filter(|_| spans.len() < limits::NESTING) {
        let Some(close) = closer(open) else { break };
        let is_comma = |other: &usize| tokens[*other].text == "," && tokens[*other].bracket == Some(open);
        let first = (open..index).rfind(is_comma).unwrap_or(open) + 1;
        let last = (index + 1..close).find(is_comma).unwrap_or(close) - 1;
        let is_led = |lead: &usize| tokens[*lead].touches(&tokens[open]) && tokens[*lead].text.len() > 1;
        index = open.checked_sub(1).filter(is_led).unwrap_or(open);
        spans.extend([over(first, last), over(open + 1, close - 1), over(index, close)]);
    }
    spans
}
