//! Places in a text, and rustc-style snippets of them. The cost of one does not depend on the length of its line.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use ide::Severity;
use itertools::Itertools;
use ropey::Rope;

/// The characters kept on each side of a place, and of the place itself. The renderer shows fewer still.
const REACH: usize = 300;

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(serde::Serialize)]
pub struct Place {
    pub start: Position,
    /// Just behind it.
    pub end: Position,
    /// Its first line, as far as that is near.
    #[serde(skip)]
    excerpt: String,
    #[serde(skip)]
    in_excerpt: Range<usize>,
}

impl Place {
    fn shown_line(&self) -> (usize, &str) {
        (self.start.line, &self.excerpt)
    }
}

pub struct Lines {
    rope: Rope,
    /// The bytes of a byte order mark, which is in no column.
    mark: usize,
}

impl Lines {
    pub fn new(text: &str) -> Lines {
        let visible = text.strip_prefix('\u{feff}').unwrap_or(text);
        Lines { rope: Rope::from_str(visible), mark: text.len() - visible.len() }
    }

    fn position(&self, offset: usize) -> Position {
        let character = self.rope.byte_to_char(offset.saturating_sub(self.mark).min(self.rope.len_bytes()));
        let line = self.rope.char_to_line(character);
        Position { line: line + 1, column: character - self.rope.line_to_char(line) + 1 }
    }

    pub fn place(&self, range: &Range<usize>) -> Place {
        let (start, end) = (self.position(range.start), self.position(range.end));
        let line = self.rope.line(start.line - 1);
        let line_end = line.chars_at(line.len_chars()).reversed().take_while(|c| matches!(c, '\n' | '\r')).count();
        let length = line.len_chars() - line_end;
        let from = length.min(start.column - 1);
        let to = if end.line == start.line { end.column - 1 } else { length }.clamp(from, length.min(from + REACH));
        let first = from.saturating_sub(REACH);
        let excerpt = line.slice(first..length.min(to + REACH));
        let in_excerpt = excerpt.char_to_byte(from - first)..excerpt.char_to_byte(to - first);
        Place { start, end, excerpt: excerpt.into(), in_excerpt }
    }
}

/// A line below a snippet.
pub enum Footer {
    Note(String),
    Help(String),
}

/// With colours, which `anstream` drops where they do not belong.
pub fn render<'a>(
    severity: Severity,
    code: &'a str,
    message: &'a str,
    path: &'a str,
    place: &'a Place,
    links: &'a [(Place, String)],
    footers: impl IntoIterator<Item = Footer>,
) -> String {
    let level = match severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Hint => Level::NOTE,
    };
    let linked = links.iter().map(|(place, label)| (place, AnnotationKind::Context, Some(label)));
    let marks = std::iter::once((place, AnnotationKind::Primary, None)).chain(linked).collect_vec();
    let leaders = marks.iter().map(|(place, ..)| *place).unique_by(|place| place.shown_line()).collect_vec();
    let snippets = leaders.iter().map(|leader| {
        let own = marks.iter().filter(|(place, ..)| place.shown_line() == leader.shown_line());
        let annotations = own.map(|(place, kind, label)| kind.span(place.in_excerpt.clone()).label(*label));
        Snippet::source(&leader.excerpt).path(path).line_start(leader.start.line).annotations(annotations)
    });
    let footers = footers.into_iter().map(|footer| match footer {
        Footer::Note(text) => Level::NOTE.message(text.replace(char::is_control, " ")),
        Footer::Help(text) => Level::HELP.message(text.replace(char::is_control, " ")),
    });
    let group = level.primary_title(message).id(code).elements(snippets).elements(footers);
    // The renderer counts columns in the excerpt.
    let cut = leaders.iter().filter(|leader| leader.start.column > REACH + 1);
    cut.fold(Renderer::styled().render(&[group]), |text, Place { start: Position { line, column }, .. }| {
        text.replacen(&format!(":{line}:{}\n", REACH + 1), &format!(":{line}:{column}\n"), 1)
    })
}
