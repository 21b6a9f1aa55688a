use std::sync::Arc;

use ods::Trait;
use rayon::prelude::*;
use reader::{Aliases, Context, Overlay, ReadWindow, Registry, read_window};
use rustc_hash::FxHashMap;
use syntax::{Document, Nesting, RegionId, WindowId};

use crate::check::World;

/// The text, and all that follows from it without checking an op.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub registry: Arc<Registry>,
    pub document: Document,
    pub nesting: Nesting,
    /// By the first window of each section that has any.
    pub aliases: FxHashMap<WindowId, Arc<Aliases>>,
    pub no_aliases: Arc<Aliases>,
}

impl Source {
    pub fn world(&self, position: usize) -> World<'_> {
        let window = &*self.document.windows()[position];
        let layout = self.nesting.layout(window.id);
        let aliases = self.aliases.get(&section_id(layout.open[0])).unwrap_or(&self.no_aliases);
        World { registry: &self.registry, document: &self.document, aliases, window, layout }
    }

    pub fn read(&self, position: usize, overlay: Option<&Overlay>) -> ReadWindow<'_> {
        let World { registry, aliases, window, layout, .. } = self.world(position);
        read_window(registry, Context::new(registry, aliases, overlay).within(&self.document), window, layout)
    }

    /// Whether a window starts a section, or a function that no earlier window can tell more of than its symbols.
    pub fn starts_isolated(&self, position: usize) -> bool {
        let World { window, layout, registry, .. } = self.world(position);
        let has =
            |name: &str, wanted| registry.op(name.trim_matches('"')).is_some_and(|op| op.forms[0].def.has(wanted));
        let is_function =
            window.statements.first().is_some_and(|head| has(window.op_name(head), Trait::IsIsolatedFromAbove));
        window.starts_section || is_function && layout.owners.iter().all(|owner| has(owner, Trait::SymbolTable))
    }

    /// A window, and those that have a part in its ops.
    pub fn windows_read_with(&self, window: WindowId) -> impl Iterator<Item = WindowId> {
        let pieces = self.nesting.layout(window).shared_ops.iter().flat_map(|pieces| pieces.iter());
        pieces.map(|piece| piece.window.id).chain([window])
    }

    pub fn read_all(&self, positions: &[usize]) -> Vec<(usize, ReadWindow<'_>)> {
        positions.par_iter().map(|&position| (position, self.read(position, None))).collect()
    }
}

pub(crate) fn section_id(section: RegionId) -> WindowId {
    let (RegionId::Section(id) | RegionId::Spanning(id, _) | RegionId::Local(id, _)) = section;
    id
}
