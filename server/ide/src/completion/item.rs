//! What completion answers with.

use std::ops::Range;

use crate::markdown::shortened;

/// A longer list is cut, and narrows as more is typed.
pub(super) const MOST_ITEMS: usize = 400;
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
    pub(super) fn new(kind: CompletionKind, label: impl Into<String>, detail: &str) -> Completion {
        let (label, detail) = (label.into(), shortened(detail, LONGEST_DETAIL));
        Completion { text: label.clone(), label, kind, detail, documentation: String::new(), snippet: None }
    }
}
