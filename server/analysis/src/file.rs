//! One file, kept checked while it is edited.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use ir::Type;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use syntax::{Document, Nesting, RegionId, Span, Text, Window, WindowId, WindowSize};

use crate::Coverage;
use crate::check::{Checker, Inspection, Retyping, World};
use crate::releases::Releases;
use crate::store::{Checked, Item, Key, Store};
use reader::{Alias, Aliases, Context, Overlay, ReadWindow, Registry, read_window};
use rules::Finding;

/// Windows that are read at once, while those before them are checked.
const BATCH: usize = 16;

/// The text, and all that follows from it without checking an op.
#[derive(Clone, Debug)]
struct Source {
    registry: Arc<Registry>,
    document: Document,
    nesting: Nesting,
    /// By the first window of each section that has any.
    aliases: FxHashMap<WindowId, Arc<Aliases>>,
    no_aliases: Arc<Aliases>,
}

#[derive(Clone, Debug, Default)]
struct Progress {
    store: Store,
    releases: Releases,
    /// The positions of the windows to check.
    stale: BTreeSet<usize>,
    /// Windows are checked in sweeps through the file. This is where the current one stands.
    sweep: usize,
    have_votes_changed: bool,
}

#[derive(Clone, Debug)]
pub struct Analysis {
    source: Source,
    progress: Progress,
}

impl Source {
    fn world(&self, position: usize) -> World<'_> {
        let window = &*self.document.windows()[position];
        let layout = self.nesting.layout(window.id);
        let aliases = self.aliases.get(&section_id(layout.open[0])).unwrap_or(&self.no_aliases);
        World { registry: &self.registry, document: &self.document, aliases, window, layout }
    }

    fn read(&self, position: usize, overlay: Option<&Overlay>) -> ReadWindow<'_> {
        let World { registry, aliases, window, layout, .. } = self.world(position);
        read_window(registry, Context::new(registry, aliases, overlay), window, layout)
    }

    fn read_all(&self, positions: &[usize]) -> Vec<(usize, ReadWindow<'_>)> {
        positions.par_iter().map(|&position| (position, self.read(position, None))).collect()
    }
}

fn section_id(section: RegionId) -> WindowId {
    let (RegionId::Section(id) | RegionId::Spanning(id, _) | RegionId::Local(id, _)) = section;
    id
}

impl Progress {
    fn check<'a>(
        &mut self,
        source: &'a Source,
        position: usize,
        read: ReadWindow<'a>,
        retyping: Option<&mut dyn Retyping>,
    ) {
        let world = source.world(position);
        let mut checker = Checker::new(world, &self.store, &self.releases);
        checker.retyping = retyping.map(|retyping| retyping as _);
        let checked = checker.run(read);
        self.stale.remove(&position);
        self.sweep = position + 1;
        let mut stale = Vec::new();
        self.have_votes_changed |=
            self.store.replace(&source.document, world.window.id, Some(position), checked, &mut stale);
        self.stale.extend(stale.into_iter().map(|window| source.document.position(window)));
    }

    /// The next stale windows. There are none only when all are checked.
    fn next(&mut self, source: &Source, count: usize) -> Vec<usize> {
        if self.stale.is_empty() && std::mem::take(&mut self.have_votes_changed) {
            self.recount_votes(source);
        }
        let from = if self.stale.last().is_some_and(|last| *last >= self.sweep) { self.sweep } else { 0 };
        self.stale.range(from..).copied().take(count).collect()
    }

    fn recount_votes(&mut self, source: &Source) {
        let old = std::mem::replace(&mut self.releases, Releases::tally(&source.document, &self.store));
        let sections = source
            .document
            .windows()
            .chunk_by(|_, next| !next.starts_section)
            .map(|section| RegionId::Section(section[0].id));
        for (section, dialect) in
            sections.cartesian_product(old.dialects().chain(self.releases.dialects()).unique().collect_vec())
        {
            let [before, after] =
                [&old, &self.releases].map(|releases| releases.get(&source.registry, section, dialect));
            let has_other_release =
                before.as_ref().map(|(release, _)| release) != after.as_ref().map(|(release, _)| release);
            // Only a finding names the example.
            let is_affected = |window: &&WindowId| {
                has_other_release || self.store.checked(**window).is_some_and(|checked| !checked.findings.is_empty())
            };
            let readers = self
                .store
                .readers(Key::release(section, dialect))
                .iter()
                .filter(|_| before != after)
                .filter(is_affected);
            self.stale.extend(readers.map(|window| source.document.position(*window)));
        }
    }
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
        let (source, progress) = (&self.source, &mut self.progress);
        let mut batch = Vec::new();
        loop {
            if batch.is_empty() {
                let positions = progress.next(source, BATCH);
                match positions.as_slice() {
                    [] => return true,
                    // Waking other threads costs more than a few windows do.
                    [position, ..] if positions.len() < 4 => batch.push((*position, source.read(*position, None))),
                    _ => batch = source.read_all(&positions),
                }
            }
            let after = batch.last().filter(|_| batch.len() == BATCH).map_or(usize::MAX, |(position, _)| position + 1);
            let upcoming = progress.stale.range(after..).copied().take(BATCH).collect_vec();
            let check = || batch.into_iter().for_each(|(position, read)| progress.check(source, position, read, None));
            batch = if upcoming.is_empty() {
                check();
                Vec::new()
            } else {
                rayon::join(check, || source.read_all(&upcoming)).1
            };
            if !goes_on() {
                return progress.next(source, 1).is_empty();
            }
        }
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
        let sections = self.source.document.windows().chunk_by(|_, next| !next.starts_section);
        let of_section = move |section: &'a [Arc<Window>]| {
            let message = section
                .iter()
                .take_while(|_| section[0].starts_dump)
                .find_map(|window| Some((self.source.document.position(window.id), window.compiler_message?)));
            let is_mlir = move |finding: &&Finding| {
                message.is_none_or(|end| (self.source.document.position(finding.span.window), finding.span.start) < end)
            };
            let checked = section.iter().filter_map(|window| self.progress.store.checked(window.id));
            let mut reported = rustc_hash::FxHashSet::default();
            let is_news = move |finding: &&'a Finding| !finding.is_repeated || reported.insert(&finding.message);
            let shared = checked.clone().flat_map(|checked| &checked.if_used_again);
            let shared = shared.filter(|finding| self.is_used_again(finding.span));
            checked.flat_map(|checked| &checked.findings).chain(shared).filter(is_mlir).filter(is_news)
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
                Context::new(world.registry, world.aliases, None),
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

    /// The type that is written at a span.
    pub fn type_at(&self, span: Span) -> Option<Type> {
        self.source.world(self.source.document.position(span.window)).type_at(span)
    }

    /// For the name of a value where it is defined: its own window, and the others that look it up.
    pub fn windows_that_may_use(&self, definition: Span) -> impl Iterator<Item = WindowId> {
        let store = &self.progress.store;
        let exports = store.checked(definition.window).into_iter().flat_map(|checked| &checked.exports);
        let own =
            exports.filter(move |export| matches!(&export.item, Item::Value(binding) if binding.span == definition));
        own.flat_map(|export| store.readers(export.key)).copied().chain([definition.window])
    }

    /// Checks on with the types of `retyping` in the place of the written ones, until nothing more follows from them.
    pub fn settle(&mut self, retyping: &mut dyn Retyping) {
        let (source, progress) = (&self.source, &mut self.progress);
        loop {
            for window in retyping.touched().drain(..) {
                let readers = source
                    .nesting
                    .layout(window)
                    .shared_ops
                    .iter()
                    .flat_map(|pieces| pieces.iter().map(|piece| piece.window.id));
                progress.stale.extend(readers.chain([window]).map(|window| source.document.position(window)));
            }
            let Some(&position) = progress.next(source, 1).first() else { return };
            progress.check(source, position, source.read(position, Some(retyping.overlay())), Some(retyping));
            let checked = progress.store.checked(source.document.windows()[position].id);
            let elsewhere = retyping.adopt(checked.map_or(&[], |checked| &checked.findings), &|_| true);
            retyping.touched().extend(elsewhere.iter().map(|span| span.window));
        }
    }
}
