//! Finds the statements that tree-sitter need not see.
//!
//! A plain line starts a statement whatever came before it, but for a list of results, and ends one if another plain line
//! follows. So of a run of them only the first and the last leave anything to decide.

use std::ops::Range;

use crate::plain_line::{PlainLine, plain_line};
use crate::{Statement, StatementKind};

#[derive(Default)]
pub(crate) struct Settled {
    pub statements: Vec<Statement>,
    /// The text that they take, from line end to line end.
    pub stretches: Vec<Range<usize>>,
}

/// A run of plain lines, as far as it is known.
struct Run {
    /// Behind its first line.
    start: usize,
    /// Where the latest line that may be its last starts, and how many statements are settled before that.
    last: (usize, usize),
    opens_region: bool,
}

impl Settled {
    pub fn of(text: &str) -> Settled {
        let (text, mut settled, mut run) = (text.as_bytes(), Settled::default(), None::<Run>);
        let line_end = |from: usize| memchr::memchr(b'\n', &text[from..]).map(|length| from + length);
        let mut next = line_end(0);
        while let Some(at) = next {
            let Some((statement, end)) = plain_line(&text[at..]).and_then(|line| whole_line(text, at, line)) else {
                settled.end_run(run.take());
                next = line_end(at + 1);
                continue;
            };
            match (&mut run, statement.kind) {
                (None, StatementKind::Tail) => {}
                // Empty braces are no region.
                (Some(Run { opens_region: true, .. }), StatementKind::Tail) => settled.end_run(run.take()),
                (None, _) => {
                    let last = (end, settled.statements.len());
                    run = Some(Run { start: end, last, opens_region: statement.opens_region });
                }
                (Some(run), kind) => {
                    if kind != StatementKind::Tail {
                        run.last = (at, settled.statements.len());
                    }
                    run.opens_region = statement.opens_region;
                    settled.statements.push(statement);
                }
            }
            next = Some(end);
        }
        settled.end_run(run);
        settled
    }

    fn end_run(&mut self, run: Option<Run>) {
        let Some(Run { start, last: (end, count), .. }) = run else { return };
        self.statements.truncate(count);
        self.stretches.extend((start < end).then_some(start..end));
    }
}

/// The statement of the plain line behind the line end `at`, and the place of its own `\n`.
fn whole_line(text: &[u8], at: usize, line: PlainLine) -> Option<(Statement, usize)> {
    let brace = [&b" {"[..], b"{"].into_iter().find(|brace| text[at + line.end..].starts_with(brace));
    let end = at + line.end + brace.map_or(0, <[u8]>::len);
    let line_end = end + usize::from(text.get(end) == Some(&b'\r'));
    let [start, name_start] = [line.start, line.name_start].map(|offset| (at + offset) as u32);
    let statement = Statement { kind: line.kind, opens_region: brace.is_some(), start, end: end as u32, name_start };
    (text.get(line_end) == Some(&b'\n')).then_some((statement, line_end))
}
