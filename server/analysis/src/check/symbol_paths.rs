//! Where a symbol is most likely defined, also among ops that we do not know.

use ods::Trait;
use rules::{BinderForm, Likelihood, Op, SymbolInfo};
use syntax::{RegionId, Span};

use super::Checker;
use super::symbols::plain;
use crate::store::{Item, Key};

impl Checker<'_, '_> {
    pub(super) fn likelihood(&self, op: &Op<'_>) -> Likelihood {
        let is_declared = op.def().is_some_and(|def| def.attribute("sym_name").is_some());
        if op.is_generic || is_declared || op.has_trait(Trait::SymbolOpInterface) {
            return Likelihood::Certain;
        }
        let name = op.attr_span("sym_name");
        let is_leading = op.entry.is_none()
            && op.results.is_empty()
            && op.operands.iter().all(|later| later.span > name || later.span.window != name.window);
        let head = self.world.text(op.head);
        let has_body = head.ends_with('{') || head.strip_suffix('}').is_some_and(|lead| lead.trim_end().ends_with('{'));
        let passes_values = op.binders.iter().any(|binder| binder.form == BinderForm::Mentioned);
        match (is_leading, self.frame().parent.holds_symbols) {
            (true, is_in_table) if has_body && (is_in_table || !passes_values) => Likelihood::HasBody,
            (true, true) => Likelihood::InTable,
            _ => Likelihood::Unlikely,
        }
    }

    /// Whether the symbols in an op's regions are named from within it. An unknown op with arguments is a function.
    pub(super) fn holds_symbols(&self, op: &Op<'_>) -> bool {
        match (op.def(), op.written("sym_name").filter(|_| !op.is_generic)) {
            (Some(def), _) => def.has(Trait::SymbolTable),
            (None, Some(name)) => {
                !self.world.text(Span { start: name.span.end, ..op.head }).trim_start().starts_with(['(', '<'])
            }
            (None, None) => op.name.ends_with("module"),
        }
    }

    pub(super) fn nearest_table(&self) -> RegionId {
        self.frames.iter().rfind(|frame| frame.parent.holds_symbols).unwrap_or(&self.frames[0]).region
    }

    /// The first of the likeliest definitions of a name in a region.
    fn likeliest(&self, table: RegionId, name: &str) -> Option<&SymbolInfo> {
        let found =
            self.store.exports(Key::symbol(table, &plain(name))).filter_map(|(window, export)| match &export.item {
                Item::Symbol(info) if info.likelihood > Likelihood::Unlikely => {
                    Some((self.world.document.position(window), info))
                }
                _ => None,
            });
        found.min_by_key(|(at, info)| (std::cmp::Reverse(info.likelihood), *at, info.span)).map(|(_, info)| &**info)
    }

    /// `span`, if a symbol is certainly defined there, though perhaps not for the first time.
    pub(super) fn own_definition(&self, name: &str, span: Span) -> Option<Span> {
        let mut own = self.store.exports(Key::symbol(self.frame().region, &plain(name)));
        let is_it = |info: &SymbolInfo| info.span == span && info.likelihood == Likelihood::Certain;
        own.any(|(_, export)| matches!(&export.item, Item::Symbol(info) if is_it(info))).then_some(span)
    }

    /// Where the symbol is defined that `@outer::@name` means here.
    pub(super) fn meaning(&self, outer: &[&str], name: &str) -> Option<Span> {
        let mut path = outer.iter().copied().chain([name]);
        let first = path.next()?;
        let root = self.frames.iter().rev().find_map(|frame| self.likeliest(frame.region, first))?;
        path.try_fold(root, |outer, inner| self.likeliest(outer.table?, inner)).map(|info| info.span)
    }
}
