use std::ops::Range;

use crate::weights::Elision;
use crate::{cut, outline};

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
    /// Its last byte is the `{` of a region.
    pub opens_region: bool,
    pub start: u32,
    pub end: u32,
    /// For a head, where the op's name starts: its results stand before that.
    pub name_start: u32,
}

/// Whole lines of one section, parsed by themselves.
#[derive(Debug)]
pub struct Window {
    pub id: WindowId,
    /// Differs between any two windows of a document, present or past.
    pub revision: u64,
    /// The text with its weights elided. Spans count in this.
    pub text: Box<str>,
    pub statements: Box<[Statement]>,
    pub starts_section: bool,
    /// That section is the dump after a pass, which may show one op of a module without the others.
    pub starts_dump: bool,
    /// A dump shares standard error with the compiler's messages. This is where the first one starts.
    pub compiler_message: Option<u32>,
    /// Or resources, which are named like them throughout their section.
    pub has_aliases: bool,
    /// It mentions `expected-`, as the comments of test files do.
    pub has_expectations: bool,
    pub(crate) elisions: Box<[Elision]>,
    /// The length in the file.
    pub(crate) length: usize,
}

impl Window {
    pub(crate) fn parse(id: WindowId, revision: u64, text: Box<str>, elisions: Box<[Elision]>) -> Window {
        let text = with_plain_space(text);
        let statements: Box<[Statement]> = outline::statements(&text).into();
        let length = elisions.iter().fold(text.len(), |length, elision| length + elision.hidden - elision.stub.len());
        Window {
            id,
            revision,
            starts_section: crate::is_section_marker(&text),
            starts_dump: cut::is_dump_marker(&text),
            compiler_message: cut::first_compiler_message(&text).map(|start| start as u32),
            has_aliases: statements
                .iter()
                .any(|statement| matches!(statement.kind, StatementKind::Alias | StatementKind::Metadata)),
            has_expectations: memchr::memmem::find(text.as_bytes(), b"expected-").is_some(),
            text,
            statements,
            elisions,
            length,
        }
    }

    /// This window with another text, for a trial. Its spans do not map to the file.
    pub fn with_text(&self, text: String) -> Window {
        Window::parse(self.id, self.revision, text.into(), Box::default())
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
