//! Definitions and references, as the checker resolves them.
//!
//! Nothing is kept for them: the windows that can hold a mention are checked again, this time recording one name.

mod kinds;

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use syntax::{Span, StatementKind, Window, WindowId, is_name_byte};

use crate::Analysis;
use crate::check::Resolved;
pub use kinds::{Name, NameKind};

#[derive(Clone, Copy, Debug)]
pub struct Mention {
    /// With sigil and quotes.
    pub span: Span,
    pub is_definition: bool,
}

/// What the mentions of one name mean, in the windows that have been asked so far.
struct Search<'a> {
    analysis: &'a Analysis,
    name: Name<'a>,
    rival: Option<&'a str>,
    asked: FxHashSet<WindowId>,
    found: FxHashMap<Span, Resolved>,
}

impl<'a> Search<'a> {
    fn new(analysis: &'a Analysis, name: Name<'a>, rival: Option<&'a str>) -> Self {
        Search { analysis, name, rival, asked: FxHashSet::default(), found: FxHashMap::default() }
    }

    fn ask(&mut self, windows: impl IntoIterator<Item = WindowId>) {
        let new = windows.into_iter().filter(|window| self.asked.insert(*window)).collect_vec();
        let resolved: Vec<_> =
            new.par_iter().map(|window| self.analysis.resolve(*window, self.name, self.rival)).collect();
        for new in resolved.into_iter().flatten() {
            // An op may bind what it seemed to use, and a use may come before its definition.
            let known = self.found.entry(new.span).or_insert(new);
            let rival = known.rival.or(new.rival);
            if known.definition != Some(known.span) && (known.definition.is_none() || new.definition == Some(new.span))
            {
                *known = Resolved { scope: known.scope, ..new };
            }
            known.rival = rival;
        }
    }

    /// The windows of a section whose text has the name.
    fn spelling_it(&self, section: &[Arc<Window>]) -> Vec<WindowId> {
        let sigil = Some(self.name.kind.sigil()).filter(|_| self.name.kind != NameKind::Symbol);
        let needle: String = sigil.into_iter().chain(self.name.text.chars()).collect();
        let (finder, is_escaped) = (Finder::new(&needle), needle.contains('\\'));
        let has_it = |window: &&Arc<Window>| {
            let text = window.text.as_bytes();
            let is_whole =
                |start| text.get(start + needle.len()).is_none_or(|&next| next == b'-' || !is_name_byte(next));
            finder.find_iter(text).any(is_whole) || sigil.is_none() && (is_escaped || text.contains(&b'\\'))
        };
        section.iter().filter(has_it).map(|window| window.id).collect()
    }

    fn resolve(&mut self, span: Span) -> Option<Resolved> {
        self.ask([span.window]);
        if self.found.get(&span).is_none_or(|own| own.definition.is_none()) {
            match self.name.kind {
                NameKind::Symbol => self.ask_all(span.window),
                _ => self.ask(self.analysis.region_ends(span.window)),
            }
        }
        self.found.get(&span).copied()
    }

    fn ask_all(&mut self, window: WindowId) {
        let windows = self.spelling_it(self.analysis.section(window).0);
        let ends = windows
            .iter()
            .filter(|_| self.name.kind != NameKind::Symbol)
            .flat_map(|own| self.analysis.region_ends(*own));
        self.ask(ends.chain(windows.iter().copied()).collect_vec());
        // The attributes of a module may name what it holds.
        let definitions = self.found.values().filter(|own| own.definition == Some(own.span));
        if let (NameKind::Symbol, Ok(only)) = (self.name.kind, definitions.map(|own| own.span).exactly_one()) {
            self.found.values_mut().for_each(|own| own.definition = own.definition.or(Some(only)));
        }
    }

    /// All that means what the mention at `span` does, in the windows that `is_wanted`, and its definition.
    fn group(&mut self, span: Span, is_wanted: impl Fn(&WindowId) -> bool) -> Vec<Resolved> {
        let Some(own) = self.resolve(span) else { return Vec::new() };
        match (self.name.kind, own.definition) {
            (NameKind::Block, _) => {}
            (NameKind::Value, Some(definition)) => {
                self.ask([definition.window]);
                let mut pending = vec![definition.window];
                while !pending.is_empty() {
                    let users = pending.drain(..).flat_map(|window| self.analysis.windows_that_see(window, definition));
                    pending = users.filter(|user| !self.asked.contains(user) && is_wanted(user)).unique().collect();
                    self.ask(pending.iter().copied());
                }
            }
            _ => self.ask_all(span.window),
        }
        let own = self.found[&span];
        let is_same = |other: &&Resolved| {
            other.definition == own.definition && (own.definition.is_some() || other.scope == own.scope)
        };
        self.found.values().filter(is_same).copied().collect()
    }
}

impl Analysis {
    /// Itself, or a copy that is fully checked.
    fn settled(&self) -> Cow<'_, Analysis> {
        let mut analysis = Cow::Borrowed(self);
        if self.stale_windows() > 0 {
            analysis.to_mut().finish();
        }
        analysis
    }

    /// The mentions of what the name at `span` stands for, in the order of the text. With a `reach`, uses may be left
    /// out that are more windows away.
    pub fn mentions(&self, name: Name<'_>, span: Span, reach: Option<usize>) -> Vec<Mention> {
        let position = |window: WindowId| self.document().position(window);
        let is_near =
            |window: &WindowId| reach.is_none_or(|reach| position(*window).abs_diff(position(span.window)) <= reach);
        let mut mentions = match name.kind {
            NameKind::AttrAlias | NameKind::TypeAlias => self.alias_mentions(name, span.window, is_near),
            _ => {
                let group = Search::new(&self.settled(), name, None).group(span, is_near).into_iter();
                let group = group.filter(|own| own.definition == Some(own.span) || is_near(&own.span.window));
                group.map(|own| Mention { span: own.span, is_definition: own.definition == Some(own.span) }).collect()
            }
        };
        mentions.sort_by_key(|mention| (position(mention.span.window), mention.span.start));
        mentions
    }

    pub fn definition_of(&self, name: Name<'_>, span: Span) -> Option<Span> {
        self.settled().known_definition_of(name, span)
    }

    /// By what is checked so far, for answers that must not wait.
    pub fn known_definition_of(&self, name: Name<'_>, span: Span) -> Option<Span> {
        match name.kind {
            NameKind::AttrAlias | NameKind::TypeAlias => {
                Some(self.alias(span.window, self.document().text(span))?.span)
            }
            _ => Search::new(self, name, None).resolve(span)?.definition,
        }
    }

    /// An alias means one thing in all of its section.
    fn alias_mentions(&self, name: Name<'_>, window: WindowId, is_wanted: impl Fn(&WindowId) -> bool) -> Vec<Mention> {
        let spelt = format!("{}{}", name.kind.sigil(), name.text);
        let definition = self.alias(window, &spelt).map(|alias| alias.span);
        let windows = Search::new(self, name, None).spelling_it(self.section(window).0).into_iter();
        let windows = windows.filter(|own| is_wanted(own) || definition.is_some_and(|span| span.window == *own));
        let statements = windows.flat_map(|own| self.statements(self.document().window(own)));
        let mut mentions = Vec::new();
        for statement in statements.filter(|own| own.kind != StatementKind::Metadata && own.text().contains(&spelt)) {
            let tokens = statement.tokens();
            let spans = (0..tokens.len())
                .filter(|&index| Name::of(&tokens, index) == Some(name))
                .map(|index| tokens[index].span);
            mentions.extend(spans.map(|span| Mention { span, is_definition: Some(span) == definition }));
        }
        mentions
    }

    /// Whether giving the name at `span` this new text would change what any name means.
    pub fn would_clash(&self, old: Name<'_>, span: Span, new: &str) -> bool {
        let renamed = Name { text: new, ..old };
        if let NameKind::AttrAlias | NameKind::TypeAlias = old.kind {
            return !self.alias_mentions(renamed, span.window, |_| true).is_empty();
        }
        let analysis = self.settled();
        let group = Search::new(&analysis, old, Some(new)).group(span, |_| true);
        let mut others = Search::new(&analysis, renamed, Some(old.text));
        others.ask_all(span.window);
        let Some(own) = group.first() else { return false };
        let is_captured = |other: &Resolved| match own.definition {
            Some(definition) => other.rival == Some(definition),
            None => other.scope == own.scope,
        };
        group.iter().any(|mention| mention.rival.is_some()) || others.found.values().any(is_captured)
    }
}
