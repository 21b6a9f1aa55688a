//! Completion. What is offered follows from the text before the cursor, so the op may be half typed.

mod attributes;
mod names;
mod ops;
mod snippets;
mod types;
mod values;

use std::ops::Range;

use crate::caret::Caret;
use crate::markdown::shortened;
use crate::{File, fuzzy};

/// A longer list is cut, and narrows as more is typed.
const MOST_ITEMS: usize = 400;
const LONGEST_DETAIL: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Dialect,
    Op,
    Value,
    Block,
    Symbol,
    Alias,
    Attribute,
    EnumCase,
    Keyword,
    Type,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    /// Markdown.
    pub documentation: String,
    /// What replaces the range. It or the label holds the characters typed there, in order.
    pub text: String,
    /// The same with all that goes with it, in the snippet syntax of TextMate.
    pub snippet: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// It lies on the cursor's line, and holds the cursor.
    pub range: Range<usize>,
    /// The best first.
    pub items: Vec<Completion>,
    /// Typing on may bring items that are not among these.
    pub is_incomplete: bool,
}

impl Completion {
    fn new(kind: CompletionKind, label: impl Into<String>, detail: &str) -> Completion {
        let (label, detail) = (label.into(), shortened(detail, LONGEST_DETAIL));
        Completion { text: label.clone(), label, kind, detail, documentation: String::new(), snippet: None }
    }
}

impl File {
    pub fn completions(&self, offset: usize) -> Completions {
        let Some(caret) = self.caret(offset) else { return Completions::default() };
        let mut found = match caret.typed().chars().next() {
            _ if self.expects_op(&caret) => self.op_completions(&caret),
            _ if caret.is_in_string() => self.offer(&caret, self.case_completions(&caret)),
            Some('%') => Completions { is_incomplete: true, ..self.offer(&caret, self.value_completions(&caret)) },
            Some('^') => self.offer(&caret, self.block_completions(&caret)),
            Some('@') => self.offer(&caret, self.symbol_completions(&caret)),
            Some('#' | '!') => {
                self.offer(&caret, [self.case_completions(&caret), self.alias_completions(&caret)].concat())
            }
            _ => self.type_completions(&caret).unwrap_or_else(|| self.offer(&caret, self.word_completions(&caret))),
        };
        found.is_incomplete |= found.items.len() >= MOST_ITEMS;
        found.items.truncate(MOST_ITEMS);
        found
    }

    /// What is worth showing unasked. Anything may follow a space, so that is only what the op leaves no choice about.
    pub fn completions_after_space(&self, offset: usize) -> Completions {
        let mut found = self.completions(offset);
        found.items.retain(|item| matches!(item.kind, CompletionKind::Type | CompletionKind::EnumCase));
        Completions { is_incomplete: false, ..found }
    }

    /// The items that fit the word being typed, in its place.
    fn offer(&self, caret: &Caret<'_>, mut items: Vec<Completion>) -> Completions {
        items.retain(|item| fuzzy::matches(caret.typed(), &item.text) || fuzzy::matches(caret.typed(), &item.label));
        items.sort_by_key(|item| !item.label.starts_with(caret.typed()));
        Completions { range: self.analysis.range(caret.word), items, is_incomplete: false }
    }
}
