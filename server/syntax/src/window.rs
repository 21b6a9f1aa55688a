use std::ops::Range;

use crate::weights::{Elision, elide};
use crate::{Cursor, SectionKind, outline};

/// Stays with a window while it is edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WindowId(pub u32);

/// A range of one window's text, which edits to other windows leave valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub window: WindowId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// From here to the end of `other`, which lies in the same window.
    pub fn to(self, other: Span) -> Span {
        if self.window == other.window { Span { end: other.end.max(self.start), ..self } } else { self }
    }

    pub fn contains(self, other: Span) -> bool {
        self.window == other.window && self.start <= other.start && other.end <= self.end
    }

    pub fn at_start(self) -> Span {
        Span { end: self.start, ..self }
    }

    pub fn at_end(self) -> Span {
        Span { start: self.end, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    /// An op up to its first region, or all of it.
    Head,
    /// From the `}` of a region to the op's next region, or to its end.
    Tail,
    Label,
    Alias,
    /// `{-# ... #-}`
    Metadata,
    Stray,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statement {
    pub kind: StatementKind,
    /// Its last byte is the `{` of a region, unless that is missing.
    pub opens_region: bool,
    pub start: u32,
    pub end: u32,
    /// For a head, where the op's name starts: its results stand before that.
    pub name_start: u32,
}

/// Whole statements of one section, parsed by themselves.
#[derive(Debug)]
pub struct Window {
    pub id: WindowId,
    /// Differs between any two windows of a document, present or past.
    pub revision: u64,
    /// The text with its weights elided. Spans count in this.
    pub text: Box<str>,
    pub statements: Box<[Statement]>,
    /// A marker, or the end of a dump, comes before it.
    pub starts_section: bool,
    /// That of its section.
    pub kind: SectionKind,
    /// It starts the dump before or after a pass.
    pub starts_dump: bool,
    /// Or resources, which are named like them throughout their section.
    pub has_aliases: bool,
    /// It mentions `expected-`, as the comments of test files do.
    pub has_expectations: bool,
    pub(crate) elisions: Box<[Elision]>,
    /// The length in the file.
    pub(crate) length: usize,
}

impl Window {
    /// Also returns whether its last statement ends where the window does. `next` is the start of the text behind it,
    /// unless its section ends.
    pub(crate) fn parse(source: &str, kind: SectionKind, next: Option<&str>) -> (Window, bool) {
        let (text, elisions) = elide(source);
        let text = with_plain_space(text.into());
        let (statements, ends_there) =
            if kind == SectionKind::Prose { (Vec::new(), true) } else { outline::statements(&text, next) };
        let window = Window {
            id: WindowId::default(),
            revision: 0,
            starts_section: false,
            kind,
            starts_dump: false,
            has_aliases: statements
                .iter()
                .any(|statement| matches!(statement.kind, StatementKind::Alias | StatementKind::Metadata)),
            has_expectations: memchr::memmem::find(text.as_bytes(), b"expected-").is_some(),
            text,
            statements: statements.into(),
            elisions: elisions.into(),
            length: source.len(),
        };
        (window, ends_there)
    }

    /// This window with another text, for a trial. Its spans do not map to the file.
    pub fn with_text(&self, text: String) -> Window {
        let Window { id, revision, starts_section, kind, starts_dump, .. } = *self;
        Window { id, revision, starts_section, starts_dump, ..Window::parse(&text, kind, None).0 }
    }

    /// The name of the op that a head starts, as written: with its quotes, if it has any.
    pub fn op_name(&self, head: &Statement) -> &str {
        Cursor::new(&self.text, Span { start: head.name_start, ..self.span_of(head) }).token()
    }

    /// Whether a word follows the `}` of a tail on a later line. That may be a clause, or another op.
    pub fn may_start_op(&self, tail: &Statement) -> bool {
        let mut cursor = Cursor::new(&self.text, self.span_of(tail));
        tail.kind == StatementKind::Tail && cursor.eat("}") && cursor.starts_line() && cursor.peek_word().is_some()
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span { window: self.id, start: range.start as u32, end: range.end as u32 }
    }

    pub fn span_of(&self, statement: &Statement) -> Span {
        Span { window: self.id, start: statement.start, end: statement.end }
    }

    pub(crate) fn to_file_offset(&self, offset: usize) -> usize {
        let before = self.elisions.iter().take_while(|elision| elision.stub.end <= offset);
        before.fold(offset, |offset, elision| offset + elision.hidden - elision.stub.len())
    }

    /// An offset inside elided weights gives the start of their stub.
    pub(crate) fn to_text_offset(&self, mut offset: usize) -> usize {
        for elision in &self.elisions {
            if offset < elision.stub.start + elision.hidden {
                return offset.min(elision.stub.start);
            }
            offset = offset - elision.hidden + elision.stub.len();
        }
        offset
    }

    /// The width of the white space before a statement that starts its line.
    pub(crate) fn indent(&self, statement: &Statement) -> Option<usize> {
        let before = &self.text[..statement.start as usize];
        let rest = before.trim_end_matches([' ', '\t']);
        (rest.is_empty() || rest.ends_with(['\n', '\r', '\u{feff}'])).then(|| before.len() - rest.len())
    }
}

/// MLIR's lexer takes NUL for a space, and a lone CR ends a line. No offset moves.
fn with_plain_space(text: Box<str>) -> Box<str> {
    let mut text = String::from(text);
    let odd = memchr::memchr2_iter(0, b'\r', text.as_bytes()).filter(|at| !text[*at..].starts_with("\r\n"));
    for at in odd.collect::<Vec<_>>() {
        text.replace_range(at..=at, if text[at..].starts_with('\0') { " " } else { "\n" });
    }
    text.into()
}
