//! The steps that leave all ops in place.

use analysis::Token;
use itertools::Itertools;
use rules::Span;
use syntax::StatementKind;

use super::{Plan, Subject};
use crate::excerpt::{Draft, Locations, Weights, closer};

fn once<'t>(candidate: impl Fn() -> String + 't) -> Plan<'t> {
    Plan::new(vec![()], move |_| [candidate()])
}

pub(super) fn weights<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    once(|| Draft::whole(subject.tree, Weights::Elided).print())
}

pub(super) fn locations<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    once(|| {
        let mut draft = subject.draft();
        draft.locations = Locations::Dropped;
        draft.print()
    })
}

/// Comments, and aliases that nothing uses.
pub(super) fn layout<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    once(|| subject.draft().print())
}

struct Dictionary {
    /// What goes with its last entry.
    whole: Span,
    entries: Vec<Span>,
}

/// The dictionaries that are not part of another attribute or of a type.
fn dictionaries(tokens: &[Token<'_>]) -> Vec<Dictionary> {
    let dictionary = |(open, brace): (usize, &Token<'_>)| {
        (brace.text == "{" && brace.bracket.is_none_or(|around| tokens[around].text == "(")).then_some(())?;
        let close = closer(tokens, open)?;
        let entries = tokens[open + 1..close].split(|token| token.text == "," && token.bracket == Some(open));
        let entries = entries.filter_map(|entry| Some(entry.first()?.span.to(entry.last()?.span))).collect();
        let before = tokens[..open].iter().rfind(|token| token.text != "attributes")?;
        Some(Dictionary { whole: before.span.at_end().to(tokens[close].span), entries })
    };
    tokens.iter().enumerate().filter_map(dictionary).collect()
}

pub(super) fn attributes<'t>(subject: &'t Subject<'t>) -> Plan<'t> {
    let statements = subject.tree.statements.iter();
    let pieces = statements.filter(|own| matches!(own.kind, StatementKind::Head | StatementKind::Tail));
    let all = pieces.flat_map(|piece| dictionaries(&piece.tokens())).collect_vec();
    let entries = all.iter().enumerate().flat_map(|(at, own)| (0..own.entries.len()).map(move |entry| (at, entry)));
    Plan::new(entries.collect(), move |gone| {
        let mut draft = subject.draft();
        for group in gone.chunk_by(|a, b| a.0 == b.0) {
            let Dictionary { whole, entries } = &all[group[0].0];
            let (first, last) = (group[0].1, group[group.len() - 1].1);
            let span = match (first.checked_sub(1), entries.get(last + 1)) {
                (_, Some(next)) => entries[first].to(next.at_start()),
                (Some(before), None) => entries[before].at_end().to(entries[last]),
                (None, None) => *whole,
            };
            draft.edit(span, "");
        }
        [draft.print()]
    })
}
