//! The `// expected-error` comments of MLIR's test files, read as `--verify-diagnostics` does.

use ods::Trait;
use rules::Span;
use rustc_hash::FxHashSet;
use syntax::{Document, StatementKind};

use crate::File;

/// Which line a comment speaks of.
#[derive(Clone, Copy)]
enum Target {
    Offset(isize),
    Above,
    Below,
    Unknown,
}

/// `expected-error@+1 {{words}}` at the end of a line: its target, and whether it is an error that it expects.
fn designator(line: &str) -> Option<(Target, bool)> {
    line.trim_end().ends_with("}}").then_some(())?;
    line.match_indices("expected-").find_map(|(at, lead)| {
        let rest = &line[at + lead.len()..];
        let kind = ["error", "note", "remark", "warning"].into_iter().find(|kind| rest.starts_with(kind))?;
        let rest = &rest[kind.len()..];
        let (place, _) = rest.strip_prefix("-re").unwrap_or(rest).split_once("{{")?;
        let target = match place.trim_matches(' ') {
            "" => Target::Offset(0),
            "@above" => Target::Above,
            "@below" => Target::Below,
            "@unknown" => Target::Unknown,
            other => Target::Offset(other.strip_prefix('@').filter(|own| own.starts_with(['+', '-']))?.parse().ok()?),
        };
        Some((target, kind == "error"))
    })
}

fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

/// The places where a file expects errors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Expectations {
    /// By the position of each window: the line that it starts on, and the number of its section.
    starts: Vec<(usize, usize)>,
    /// Each with its section. `None` stands for any line.
    lines: FxHashSet<(usize, Option<usize>)>,
}

impl Expectations {
    fn of(document: &Document) -> Expectations {
        let mut found = Expectations::default();
        if !document.windows().iter().any(|window| window.has_expectations) {
            return found;
        }
        let (mut first_line, mut section, mut designators) = (0, 0, Vec::new());
        for window in document.windows() {
            section += usize::from(window.starts_section);
            found.starts.push((first_line, section));
            let lines = window.text.split('\n').take_while(|_| window.has_expectations).zip(first_line..);
            designators.extend(lines.filter_map(|(text, line)| Some((line, section, designator(text)?))));
            first_line += count_lines(&window.text);
        }
        for run in designators.chunk_by(|(line, ..), (next, ..)| line + 1 == *next) {
            for &(line, section, (target, _)) in run.iter().filter(|(.., (_, is_error))| *is_error) {
                let line = match target {
                    Target::Offset(offset) => Some(line.saturating_add_signed(offset)),
                    Target::Above => Some(run[0].0.saturating_sub(1)),
                    Target::Below => Some(run[run.len() - 1].0 + 1),
                    Target::Unknown => None,
                };
                found.lines.insert((section, line));
            }
        }
        found
    }

    /// Whether one is expected on a line that the span touches.
    fn touch(&self, document: &Document, span: Span) -> bool {
        let (text, (first_line, section)) =
            (&document.window(span.window).text, self.starts[document.position(span.window)]);
        let start = first_line + count_lines(&text[..span.start as usize]);
        let lines = (start..=start + count_lines(&text[span.range()])).map(Some).chain([None]);
        lines.into_iter().any(|line| self.lines.contains(&(section, line)))
    }
}

impl File {
    /// Whether a comment foresees an error on a line of the statement that holds `span`. The compiler reports a fault of
    /// an op's later lines on its first, and may report one of a label or a terminator on the op around it.
    pub(crate) fn is_expected(&self, span: Span) -> bool {
        let document = self.analysis.document();
        let expectations = self.expectations.get_or_init(|| Expectations::of(document));
        if expectations.lines.is_empty() {
            return false;
        }
        let window = document.window(span.window);
        let before = window.statements.partition_point(|statement| statement.start <= span.start);
        let Some(statement) = window.statements[..before].last() else { return expectations.touch(document, span) };
        let whole = window.span_of(statement);
        if expectations.touch(document, whole.to(span)) || expectations.touch(document, whole) {
            return true;
        }
        let is_terminator = || {
            let entry = self.analysis.registry().op(window.op_name(statement).trim_matches('"'));
            entry.is_none_or(|entry| entry.forms[0].def.has(Trait::IsTerminator))
        };
        let is_last = window
            .statements
            .get(before)
            .is_some_and(|next| matches!(next.kind, StatementKind::Tail | StatementKind::Label));
        let looks_outward = match statement.kind {
            StatementKind::Tail | StatementKind::Label => true,
            _ => is_last && is_terminator(),
        };
        let around = looks_outward.then(|| self.analysis.enclosing_heads(whole.at_start()).next()).flatten();
        around.is_some_and(|head| expectations.touch(document, head.span()))
    }
}
