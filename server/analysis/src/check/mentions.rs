//! Records what each mention of one name means, as the checker resolves it.

use reader::Pieces;
use rules::Value;
use syntax::{RegionId, Span};

use super::{Checker, Event};
use crate::names::{Name, NameKind};
use crate::view::lex;

pub(crate) struct Recording<'n> {
    pub name: Name<'n>,
    /// Another name of the same kind, to be looked up at each mention.
    pub rival: Option<&'n str>,
    /// A later entry for a place overrides an earlier one.
    pub resolved: Vec<Resolved>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Resolved {
    /// With sigil and quotes.
    pub span: Span,
    pub definition: Option<Span>,
    /// Mentions without a definition belong together if they have one scope.
    pub scope: RegionId,
    /// What the rival name means here.
    pub rival: Option<Span>,
}

impl<'s> Checker<'_, 's> {
    /// The sought name and its rival, if they are of this kind.
    fn sought(&self, kind: NameKind) -> Option<(&'s str, Option<&'s str>)> {
        let recording = self.recording.as_ref().filter(|recording| recording.name.kind == kind)?;
        Some((recording.name.text, recording.rival))
    }

    fn record(&mut self, resolved: Resolved) {
        self.recording.iter_mut().for_each(|recording| recording.resolved.push(resolved));
    }

    #[inline]
    pub(super) fn record_value(&mut self, value: &Value, definition: Option<Span>) {
        let Some((_, rival)) = self.sought(NameKind::Value).filter(|(name, _)| value.name.get(1..) == Some(name))
        else {
            return;
        };
        let rival = rival.and_then(|rival| Some(self.binding(&format!("%{rival}"))?.1.span));
        let span = Span { end: value.span.start + value.name.len() as u32, ..value.span };
        self.record(Resolved { span, definition, scope: self.frame().scope.0, rival });
    }

    /// At the end of a region, whose blocks are all known then.
    pub(super) fn record_blocks(&mut self, log: &[Event]) {
        let Some((name, rival)) = self.sought(NameKind::Block) else { return };
        let labelled = |name: &str| {
            log.iter().find_map(|event| match event {
                Event::Block { label, span, .. } if label.get(1..) == Some(name) => Some(*span),
                _ => None,
            })
        };
        let (first, rival, scope) = (labelled(name), rival.and_then(labelled), self.frame().region);
        for event in log {
            let successors = match event {
                Event::Block { label, span, .. } if label.get(1..) == Some(name) => {
                    self.record(Resolved { span: *span, definition: Some(*span), scope, rival });
                    continue;
                }
                Event::Exit { exit, .. } => exit.successors.as_slice(),
                Event::Target(successor) => std::slice::from_ref(successor),
                _ => continue,
            };
            for successor in successors.iter().filter(|successor| successor.label.get(1..) == Some(name)) {
                self.record(Resolved { span: successor.span, definition: first, scope, rival });
            }
        }
    }

    /// Any attribute may hold a symbol, whether or not a rule looks it up.
    pub(super) fn record_symbols(&mut self, pieces: &Pieces<'_>) {
        let Some((name, rival)) = self.sought(NameKind::Symbol) else { return };
        for (window, statement) in pieces.iter().filter(|(window, _)| window.id == self.world.window.id) {
            let tokens = lex(window, window.span_of(statement));
            let symbol = |index: usize| Name::of(&tokens, index).filter(|own| own.kind == NameKind::Symbol);
            for index in (0..tokens.len()).filter(|&index| symbol(index).is_some_and(|own| own.is_same_symbol(name))) {
                let outer = |&inner: &usize| {
                    inner.checked_sub(3).filter(|outer| tokens[outer + 1].text == ":" && tokens[outer + 2].text == ":")
                };
                let mut path: Vec<_> =
                    std::iter::successors(outer(&index), outer).map_while(symbol).map(|own| own.text).collect();
                path.reverse();
                let span = tokens[index].span;
                let definition = self.own_definition(name, span).or_else(|| self.meaning(&path, name));
                let (scope, rival) = (self.nearest_table(), rival.and_then(|rival| self.meaning(&path, rival)));
                self.record(Resolved { span, definition, scope, rival });
            }
        }
    }
}
