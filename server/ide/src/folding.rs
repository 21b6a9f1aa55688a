use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rules::Span;
use syntax::{StatementKind, Window, is_section_marker};

use crate::File;
use analysis::Stmt;

/// A shorter one is a table that its author wants to see.
const MOST_LINES_OF_A_CONSTANT: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    Section,
    /// A region or a block.
    Body,
    /// Resources, or a constant that is written over many lines.
    Weights,
    Aliases,
    Comment,
}

/// It spans lines. Those behind its first are hidden; the `}` of a region is not among them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    pub range: Range<usize>,
    pub kind: FoldKind,
}

/// Each is a depth, a start, the place before which it ends, and a kind.
type Drafts = Vec<(usize, Span, Span, FoldKind)>;

impl File {
    /// In the order of the text. Where there are more than `limit`, the innermost are left out.
    pub fn folds(&self, limit: usize) -> Vec<Fold> {
        let mut drafts = Drafts::new();
        for section in self.analysis.sections() {
            let (first, last) = (&section[0], &section[section.len() - 1]);
            let end = last.span(last.text.len()..last.text.len());
            drafts.extend(first.starts_section.then(|| (0, first.span(0..0), end, FoldKind::Section)));
            self.draft_statements(section, &mut drafts);
            section.iter().for_each(|window| draft_comments(window, &mut drafts));
        }
        drafts.sort_by_key(|(depth, ..)| *depth);
        let fold = |(_, start, end, kind): (usize, Span, Span, FoldKind)| {
            let range = self.analysis.range(start).start..self.analysis.end_before(end);
            self.spans_lines(start, range.end).then_some(Fold { range, kind })
        };
        drafts.into_iter().filter_map(fold).take(limit).sorted_by_key(|fold| fold.range.start).collect()
    }

    fn spans_lines(&self, start: Span, end: usize) -> bool {
        let window = self.analysis.document().window(start.window);
        let line_end =
            window.text[start.start as usize..].find(['\n', '\r']).map(|length| start.start as usize + length);
        line_end.is_some_and(|line_end| self.analysis.range(window.span(line_end..line_end)).start < end)
    }

    fn draft_statements(&self, section: &[Arc<Window>], drafts: &mut Drafts) {
        // For each open region: its `{`, and the label of its current block unless that is the entry block.
        let mut open = Vec::<(Span, Option<Span>)>::new();
        let mut aliases = None::<(Span, Span)>;
        let mut previous = None::<Stmt<'_>>;
        for statement in self.analysis.walk(section, |_| true) {
            let (span, depth) = (statement.span(), open.len() + 1);
            if statement.kind == StatementKind::Alias {
                aliases.get_or_insert((span, span)).1 = span.at_end();
            } else {
                drafts.extend(aliases.take().map(|(first, end)| (depth, first, end, FoldKind::Aliases)));
            }
            let is_entry = previous.replace(statement).is_some_and(|previous| previous.opens_region);
            let ended = match statement.kind {
                StatementKind::Tail => open.pop().map_or([None; 2], |(brace, label)| [label, Some(brace)]),
                StatementKind::Label if !is_entry => [open.last_mut().and_then(|(_, label)| label.replace(span)), None],
                StatementKind::Metadata => {
                    drafts.push((depth, span, span.at_end(), FoldKind::Weights));
                    [None; 2]
                }
                StatementKind::Head if is_long_constant(statement) => {
                    drafts.push((depth, span, span.at_end(), FoldKind::Weights));
                    [None; 2]
                }
                _ => [None; 2],
            };
            let starts = ended.into_iter().zip([depth, depth - 1]);
            drafts.extend(starts.filter_map(|(start, depth)| Some((depth, start?, span.at_start(), FoldKind::Body))));
            open.extend(statement.opens_region.then(|| (Span { start: span.end - 1, ..span }, None)));
        }
        drafts.extend(aliases.map(|(first, end)| (1, first, end, FoldKind::Aliases)));
    }
}

fn is_long_constant(statement: Stmt<'_>) -> bool {
    let has_many_lines =
        memchr::memchr_iter(b'\n', statement.text().as_bytes()).nth(MOST_LINES_OF_A_CONSTANT).is_some();
    has_many_lines && !statement.opens_region && statement.tokens().iter().any(|token| token.text == "dense")
}

/// Runs of lines that hold only a comment.
fn draft_comments(window: &Window, drafts: &mut Drafts) {
    if memchr::memmem::find(window.text.as_bytes(), b"//").is_none() {
        return;
    }
    let lines = window.text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line))
    });
    let is_comment = |line: &str| line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with("//");
    for (is_run, mut run) in &lines.chunk_by(|(_, line)| is_comment(line) && !is_section_marker(line)) {
        if let (true, Some((first, _)), Some((last, _))) = (is_run, run.next(), run.last()) {
            drafts.push((usize::MAX, window.span(first), window.span(last).at_end(), FoldKind::Comment));
        }
    }
}
