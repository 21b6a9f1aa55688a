//! Completion. What is offered follows from the text before the cursor, so the op may be half typed.

mod attributes;
mod item;
mod names;
mod ops;
mod snippets;
mod spelling;
mod template;
mod types;
mod values;

use crate::caret::Caret;
use crate::{File, fuzzy};
use item::MOST_ITEMS;
pub use item::{Completion, CompletionKind, Completions};

impl File {
    pub fn completions(&self, offset: usize) -> Completions {
        let Some(caret) = self.caret(offset) else { return Completions::default() };
        let mut found = match caret.typed().chars().next() {
            _ if self.expects_op(&caret) => self.op_completions(&caret),
            _ if caret.is_in_string() => self.offer(&caret, self.string_completions(&caret)),
            Some('%') => self.offer(&caret, self.value_completions(&caret)),
            Some('^') => self.offer(&caret, self.block_completions(&caret)),
            Some('@') => self.offer(&caret, self.symbol_completions(&caret)),
            Some('#' | '!') => {
                self.offer(&caret, [self.case_completions(&caret), self.alias_completions(&caret)].concat())
            }
            _ => self.type_completions(&caret).unwrap_or_else(|| self.offer(&caret, self.word_completions(&caret))),
        };
        found.is_incomplete |= found.items.len() >= MOST_ITEMS || caret.typed().starts_with('%');
        found.items.truncate(MOST_ITEMS);
        found
    }

    /// What is worth showing unasked. Anything may follow a space, so that is only what the op leaves no choice about.
    pub fn completions_after_space(&self, offset: usize) -> Completions {
        let mut found = self.completions(offset);
        found.items.retain(|item| matches!(item.kind, CompletionKind::Type | CompletionKind::EnumCase));
        // An editor that narrowed the list by itself would still offer `i16` for a finished `i1`.
        found.is_incomplete &= !found.items.is_empty();
        found
    }

    fn string_completions(&self, caret: &Caret<'_>) -> Vec<Completion> {
        let Some((names, owner)) = self.members_to_type(caret) else { return self.case_completions(caret) };
        names.into_iter().map(|name| Completion::new(CompletionKind::EnumCase, name, &format!("@{owner}"))).collect()
    }

    /// The items that fit the word being typed, in its place. A word that is whole comes first, so that taking the first
    /// item never changes it.
    fn offer(&self, caret: &Caret<'_>, mut items: Vec<Completion>) -> Completions {
        items.retain(|item| fuzzy::matches(caret.typed(), &item.text) || fuzzy::matches(caret.typed(), &item.label));
        items.sort_by_key(|item| (item.label != caret.typed(), !item.label.starts_with(caret.typed())));
        Completions { range: self.analysis.range(caret.word), items, is_incomplete: false }
    }
}
