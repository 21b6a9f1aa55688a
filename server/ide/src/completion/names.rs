//! Blocks, symbols and aliases.

use syntax::StatementKind;

use super::item::{Completion, CompletionKind, MOST_ITEMS};
use crate::caret::Caret;
use crate::{File, Symbol, SymbolKind, fuzzy};
use analysis::Stmt;

impl File {
    /// Those of the region at the cursor but its entry block, to which nothing may branch.
    pub(super) fn block_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let at = caret.head.filter(|_| !caret.starts_line() || caret.awaits_more()).map(|head| head.span().at_start());
        let opener = at.and_then(|at| self.analysis.outward(at, |_| false).find(|(_, encloses)| *encloses));
        let within = opener
            .into_iter()
            .flat_map(|(opener, _)| self.analysis.region_of(opener, |window| window.text.contains('^')));
        let item =
            |label: Stmt<'_>| Some(Completion::new(CompletionKind::Block, label.tokens().first()?.text, label.text()));
        within.skip(1).filter(|statement| statement.kind == StatementKind::Label).filter_map(item).collect()
    }

    /// Those of the nearest module, or of the one named before `::`. A symbol that is being defined gets none.
    pub(super) fn symbol_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let is_first = !caret.tokens.iter().any(|token| token.is_name('@')) && caret.bracket().is_none();
        let def = caret.head.and_then(|head| self.analysis.def_of(head));
        if is_first && def.is_some_and(|def| def.attribute("sym_name").is_some()) {
            return Vec::new();
        }
        let offset = self.analysis.range(caret.word).start;
        let outline = self.section_symbols(self.analysis.section(caret.window.id).0);
        let mut table = &outline;
        while let Some(inner) = table.iter().find(|own| own.kind == SymbolKind::Module && own.range.contains(&offset)) {
            table = &inner.children;
        }
        if let [.., outer, first, second] = caret.tokens.as_slice()
            && (first.text, second.text) == (":", ":")
        {
            let Some(outer) = table.iter().find(|symbol| symbol.name == outer.text) else { return Vec::new() };
            table = &outer.children;
        }
        let is_offered = |symbol: &&Symbol| symbol.name.starts_with('@') && symbol.name_range.start != offset;
        table
            .iter()
            .filter(is_offered)
            .map(|own| Completion::new(CompletionKind::Symbol, &own.name, &own.detail))
            .collect()
    }

    /// Locations are offered only in a `loc(...)`, and nothing else is.
    pub(super) fn alias_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let wants_location = caret.tokens.iter().any(|token| token.text == "loc");
        let windows = self.analysis.section(caret.window.id).0.iter().filter(|window| window.has_aliases);
        let aliases =
            windows.flat_map(|window| self.analysis.statements(window)).filter(|own| own.kind == StatementKind::Alias);
        let items = aliases.filter(|alias| !alias.span().contains(caret.word)).filter_map(|alias| {
            let (name, value) = alias.text().split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
            let fits = value.starts_with("loc(") == wants_location && fuzzy::matches(caret.typed(), name);
            fits.then(|| Completion::new(CompletionKind::Alias, name, value))
        });
        items.take(MOST_ITEMS).collect()
    }
}
