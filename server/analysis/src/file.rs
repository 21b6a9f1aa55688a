//! One file, kept checked while it is edited.

use std::ops::Range;
use std::sync::Arc;

use ir::Type;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use syntax::{Document, Nesting, Span, Text, Window, WindowId, WindowSize};

use crate::Coverage;
use crate::check::{Checker, Inspection, Recording, Resolved, Retyping, World};
use crate::names::Name;
use crate::progress::Progress;
use crate::source::{Source, section_id};
use crate::store::{Checked, Item, Key};
use reader::{Alias, Aliases, Context, Registry, read_window};
use rules::{Deferred, Finding, Proviso};

#[derive(Clone, Debug)]
pub struct Analysis {
    source: Source,
    progress: Progress,
}

impl Analysis {
    /// Parses the text. Nothing is checked until [`Analysis::advance`].
    pub fn new(registry: Arc<Registry>, text: &str, size: WindowSize) -> Analysis {
        let document = Document::new(text, size);
        let all = 0..document.windows().len();
        let source = Source {
            registry,
            document,
            nesting: Nesting::default(),
            aliases: FxHashMap::default(),
            no_aliases: Arc::default(),
        };
        let mut analysis = Analysis { source, progress: Progress::default() };
        analysis.follow_windows(&[], all, Vec::new());
        analysis
    }

    /// Starts anew with another text.
    pub fn replace(&mut self, text: &str) {
        *self = Analysis::new(self.source.registry.clone(), text, self.source.document.window_size());
    }

    pub fn document(&self) -> &Document {
        &self.source.document
    }

    pub fn nesting(&self) -> &Nesting {
        &self.source.nesting
    }

    pub fn registry(&self) -> &Registry {
        &self.source.registry
    }

    /// Follows an edit that put `inserted` in the place of `range` and so gave `after`.
    pub fn edit(&mut self, range: Range<usize>, inserted: &str, after: &dyn Text) {
        let stale = self.progress.stale.iter().map(|&position| self.source.document.windows()[position].id).collect();
        let (removed, added) = self.source.document.edit(range, inserted, after);
        self.follow_windows(&removed, added, stale);
    }

    fn follow_windows(&mut self, removed: &[Arc<Window>], added: Range<usize>, mut stale: Vec<WindowId>) {
        let Source { document, nesting, aliases, .. } = &mut self.source;
        let new = &document.windows()[added.clone()];
        stale.extend(new.iter().map(|window| window.id));
        stale.extend(nesting.update(document, removed, added.clone()));
        let is_alive =
            |id: WindowId| document.windows().get(document.position(id)).is_some_and(|window| window.id == id);
        for gone in removed.iter().filter(|window| !is_alive(window.id)) {
            self.progress.have_votes_changed |=
                self.progress.store.replace(document, gone.id, None, Checked::default(), &mut stale);
        }
        let turns_dump = |old: &Arc<Window>| is_alive(old.id) && document.window(old.id).starts_dump != old.starts_dump;
        if removed.iter().any(turns_dump) {
            let rest = document.windows()[added.end..].iter().take_while(|window| !window.starts_section);
            stale.extend(rest.map(|window| window.id));
        }
        stale.retain(|id| is_alive(*id));
        let starts = |windows: &[Arc<Window>]| {
            windows
                .iter()
                .enumerate()
                .filter(|(_, window)| window.starts_section)
                .map(|(at, window)| (at, window.id))
                .collect_vec()
        };
        let have_sections_changed = starts(removed) != starts(new) || removed.is_empty();
        self.progress.have_votes_changed |= have_sections_changed;
        let are_aliases_kept = match (removed, new) {
            _ if !removed.iter().chain(new).any(|window| window.has_aliases) => true,
            ([old], [new]) => (aliases.get_mut(&section_id(nesting.layout(new.id).open[0])))
                .is_some_and(|aliases| aliases.follow_move(old, new)),
            _ => false,
        };
        if have_sections_changed || !are_aliases_kept {
            self.update_aliases(removed, added, &mut stale);
        }
        self.progress.stale = stale.into_iter().map(|id| self.source.document.position(id)).collect();
        self.progress.sweep = 0;
    }

    fn update_aliases(&mut self, removed: &[Arc<Window>], added: Range<usize>, stale: &mut Vec<WindowId>) {
        let Source { registry, document, aliases, no_aliases, .. } = &mut self.source;
        let windows = document.windows();
        let first = (0..added.start).rev().find(|&at| windows[at].starts_section).unwrap_or(0);
        let end = (added.end..windows.len()).find(|&at| windows[at].starts_section).unwrap_or(windows.len());
        let keys = removed.iter().chain(&windows[first..end]).map(|window| window.id);
        let old: FxHashMap<_, _> = keys.filter_map(|id| aliases.remove_entry(&id)).collect();
        let sections = windows[first..end].chunk_by(|_, next| !next.starts_section).collect_vec();
        for (section, new) in
            sections.iter().zip(sections.par_iter().map(|section| Aliases::of(registry, section)).collect::<Vec<_>>())
        {
            let is_within = |id: &&WindowId| {
                (0..section.len()).contains(&document.position(**id).wrapping_sub(document.position(section[0].id)))
            };
            for name in old.get(&section[0].id).unwrap_or(no_aliases).differences(&new) {
                stale.extend(self.progress.store.readers(Key::alias(name)).iter().filter(is_within));
            }
            if !new.is_empty() {
                aliases.insert(section[0].id, new.into());
            }
        }
    }

    /// Checks what edits have made stale, asking `goes_on` between batches. Returns whether all is checked.
    pub fn advance(&mut self, goes_on: &mut (dyn FnMut() -> bool + Send)) -> bool {
        self.progress.advance(&self.source, goes_on)
    }

    pub fn finish(&mut self) {
        self.advance(&mut || true);
    }

    /// How many windows are known to need checking.
    pub fn stale_windows(&self) -> usize {
        self.progress.stale.len()
    }

    /// In no particular order. They are complete, and their spans valid, only when all is checked.
    pub fn findings<'a>(&'a self) -> impl Iterator<Item = &'a Finding> {
        let sections = self.sections();
        let of_section = move |section: &'a [Arc<Window>]| {
            let checked = section.iter().filter_map(|window| self.progress.store.checked(window.id));
            let mut reported = rustc_hash::FxHashSet::default();
            let is_news = move |finding: &&'a Finding| !finding.is_repeated || reported.insert(&finding.message);
            let mut claims = rustc_hash::FxHashSet::default();
            let counts = move |deferred: &&'a Deferred| match &deferred.proviso {
                Proviso::UsedAgain => self.is_used_again(deferred.finding.span),
                claim @ Proviso::Claimed(..) => !claims.insert(claim),
            };
            let deferred = checked.clone().flat_map(|checked| &checked.deferred).filter(counts);
            checked.flat_map(|checked| &checked.findings).chain(deferred.map(|own| &own.finding)).filter(is_news)
        };
        sections.flat_map(of_section).chain(self.source.aliases.values().flat_map(|aliases| &aliases.findings))
    }

    /// Whether the value that is used here has another use.
    fn is_used_again(&self, used: rules::Span) -> bool {
        let Some((name, span)) = self.name_at(used.at_start()).filter(|_| self.stale_windows() == 0) else {
            return false;
        };
        // The `#1` of `%0#1` tells the results of one op apart.
        let number = |name: rules::Span| {
            let behind = self.source.document.window(name.window).text[name.end as usize..].strip_prefix('#');
            behind.and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()).unwrap_or("0")
        };
        let mut uses = self.mentions(name, span, None).into_iter().filter(|mention| !mention.is_definition);
        uses.any(|other| other.span != span && number(other.span) == number(span))
    }

    /// What the check of a window has found, which may lie in an earlier one.
    pub fn findings_of(&self, window: WindowId) -> &[Finding] {
        self.progress.store.checked(window).map_or(&[], |checked| &checked.findings)
    }

    /// It is complete only when all is checked.
    pub fn coverage(&self) -> Coverage {
        let mut coverage = Coverage::default();
        let checked = self.document().windows().iter().filter_map(|window| self.progress.store.checked(window.id));
        checked.for_each(|checked| coverage.add(&checked.coverage));
        coverage
    }

    /// Checks a window again, keeping its ops and how each size was derived. Nothing is stored between calls.
    pub fn inspect(&self, window: WindowId) -> Inspection<'_> {
        let position = self.source.document.position(window);
        let mut checker = Checker::new(self.source.world(position), &self.progress.store, &self.progress.releases);
        checker.inspection = Some(Inspection::default());
        checker.run(self.source.read(position, None));
        checker.inspection.unwrap_or_default()
    }

    /// Inspects a window as if `text` stood at `span`. `None` where that would change the window's structure.
    pub fn inspect_edited<T>(&self, span: Span, text: &str, look: impl FnOnce(Inspection<'_>) -> T) -> Option<T> {
        let world = self.source.world(self.source.document.position(span.window));
        let old = &world.window.text;
        let window = &world.window.with_text([&old[..span.start as usize], text, &old[span.end as usize..]].concat());
        let structure = |statement: &syntax::Statement| (statement.kind, statement.opens_region);
        window.statements.iter().map(structure).eq(world.window.statements.iter().map(structure)).then(|| {
            let mut checker = Checker::new(World { window, ..world }, &self.progress.store, &self.progress.releases);
            checker.inspection = Some(Inspection::default());
            checker.run(read_window(
                world.registry,
                Context::new(world.registry, world.aliases, None).within(world.document),
                window,
                world.layout,
            ));
            look(checker.inspection.unwrap_or_default())
        })
    }

    /// The release that the section of a window is written for, as to the dialect of this op.
    pub fn release(&self, window: WindowId, op_name: &str) -> Option<u32> {
        let (registry, section) = (self.registry(), self.source.nesting.layout(window).open[0]);
        Some(self.progress.releases.get(registry, section, &registry.dialect_of(op_name)?.name)?.0)
    }

    /// The alias of this name, with its sigil, in the section of a window.
    pub fn alias(&self, window: WindowId, name: &str) -> Option<&Alias> {
        self.source.world(self.source.document.position(window)).aliases.by_name.get(name)
    }

    pub(crate) fn aliases_of(&self, window: WindowId) -> &Aliases {
        self.source.world(self.source.document.position(window)).aliases
    }

    /// The type that is written at a span.
    pub fn type_at(&self, span: Span) -> Option<Type> {
        self.source.world(self.source.document.position(span.window)).type_at(span)
    }

    /// For the name of a value where it is defined: its own window, and the others that look it up.
    pub fn windows_that_may_use(&self, definition: Span) -> impl Iterator<Item = WindowId> {
        self.windows_that_see(definition.window, definition).chain([definition.window])
    }

    /// The windows that look up a value which this one exports.
    pub(crate) fn windows_that_see(&self, window: WindowId, definition: Span) -> impl Iterator<Item = WindowId> {
        let store = &self.progress.store;
        let exports = store.checked(window).into_iter().flat_map(|checked| &checked.exports);
        let own =
            exports.filter(move |export| matches!(&export.item, Item::Value(binding) if binding.span == definition));
        own.flat_map(|export| store.readers(export.key)).copied()
    }

    /// The windows in which the regions end that outlast this one.
    pub(crate) fn region_ends(&self, window: WindowId) -> impl Iterator<Item = WindowId> {
        let next =
            self.document().windows().get(self.document().position(window) + 1).filter(|next| !next.starts_section);
        let regions = next.map(|next| next.id).into_iter().flat_map(|next| self.nesting().layout(next).open.iter());
        regions.flat_map(|region| self.progress.store.readers(Key::log(*region))).copied()
    }

    /// Checks a window again, recording what each mention of a name means, and what `rival` would mean there.
    pub(crate) fn resolve(&self, window: WindowId, name: Name<'_>, rival: Option<&str>) -> Vec<Resolved> {
        let position = self.source.document.position(window);
        let mut checker = Checker::new(self.source.world(position), &self.progress.store, &self.progress.releases);
        checker.recording = Some(Recording { name, rival, resolved: Vec::new() });
        checker.run(self.source.read(position, None));
        checker.recording.map(|recording| recording.resolved).unwrap_or_default()
    }

    /// Checks on with the types of `retyping` in the place of the written ones, until nothing more follows from them.
    pub fn settle(&mut self, retyping: &mut dyn Retyping) {
        self.progress.settle(&self.source, retyping);
    }

    /// Puts the ops of one window on trial. Nothing is stored.
    pub fn try_window(&self, window: WindowId, retyping: &mut dyn Retyping) {
        let position = self.source.document.position(window);
        let read = self.source.read(position, Some(retyping.overlay()));
        let mut checker = Checker::new(self.source.world(position), &self.progress.store, &self.progress.releases);
        checker.retyping = Some(retyping);
        checker.run(read);
    }
}
