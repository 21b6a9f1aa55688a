//! The `// expected-error` comments of MLIR's test files.

use std::sync::LazyLock;

use regex_lite::Regex;
use rules::Span;
use syntax::StatementKind;

use crate::File;

/// No comment is looked for further than this many lines from an op.
pub(crate) const REACH: usize = 32;

static EXPECTATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"//.*\bexpected-(?:error|warning)(?:-re)? *(?:@([+-]\d+|above|below|unknown))?")
        .expect("the pattern is valid")
});

/// As [`str::lines`], and a lone carriage return ends a line too.
fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'))
}

impl File {
    /// Whether a comment foresees a fault on a line of the statement that holds `span`, or of the op around it.
    /// The compiler may report a fault of a terminator on its parent, and one of an op's last line on its first.
    pub(crate) fn is_expected(&self, span: Span) -> bool {
        let document = self.analysis.document();
        let position = document.position(span.window);
        let neighbours =
            &document.windows()[position.saturating_sub(REACH)..document.windows().len().min(position + REACH + 1)];
        if !neighbours.iter().any(|window| window.has_expectations) {
            return false;
        }
        let (before, after) = self.lines_around(position, span.start as usize);
        let lines: Vec<&str> = before.iter().rev().chain(&after).copied().collect();
        let own = before.len();
        let targets =
            self.lines_of_op(span).into_iter().filter_map(|offset| own.checked_add_signed(offset)).collect::<Vec<_>>();
        lines.iter().enumerate().any(|(index, line)| {
            let Some(found) = EXPECTATION.captures(line) else { return false };
            let is_code = |at: &usize| !EXPECTATION.is_match(lines[*at]);
            let target = match found.get(1).map(|offset| offset.as_str()) {
                None => Some(index),
                Some("unknown") => Some(own),
                Some("below") => (index + 1..lines.len()).find(is_code),
                Some("above") => (0..index).rev().find(is_code),
                Some(offset) => offset.parse().ok().and_then(|offset| index.checked_add_signed(offset)),
            };
            target.is_some_and(|target| targets.contains(&target))
        })
    }

    /// The lines before the one that holds an offset, nearest first, and the lines from that one on.
    fn lines_around(&self, position: usize, offset: usize) -> (Vec<&str>, Vec<&str>) {
        let windows = self.analysis.document().windows();
        let text = &windows[position].text;
        let line_start = text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let earlier = windows[..position].iter().rev().flat_map(|window| lines(&window.text).rev());
        let later = windows[position + 1..].iter().flat_map(|window| lines(&window.text));
        (
            lines(&text[..line_start]).rev().chain(earlier).take(REACH).collect(),
            lines(&text[line_start..]).chain(later).take(REACH).collect(),
        )
    }

    /// The lines on which the compiler may report a fault at `span`, counted from the line of `span`.
    fn lines_of_op(&self, span: Span) -> Vec<isize> {
        let document = self.analysis.document();
        let position = document.position(span.window);
        let newlines = |text: &str| (text.matches(['\n', '\r']).count() - text.matches("\r\n").count()) as isize;
        let (mut lines, mut line, mut depth) = (vec![0], 0, 0);
        let mut is_own = true;
        let mut looks_outward = true;
        for window in document.windows()[..=position].iter().rev() {
            let mut cursor = if window.id == span.window { span.start as usize } else { window.text.len() };
            let from = window.statements.partition_point(|statement| statement.start as usize <= cursor);
            for statement in window.statements[..from].iter().rev() {
                let end = statement.end as usize;
                line -= newlines(&window.text[statement.start as usize..cursor]);
                cursor = statement.start as usize;
                let is_tail = statement.kind == StatementKind::Tail;
                if std::mem::take(&mut is_own) {
                    lines.extend(line..=line + newlines(&window.text[cursor..end]));
                    let is_last = window.statements.get(from).is_some_and(|next| next.kind == StatementKind::Tail);
                    looks_outward = is_tail || is_last || statement.kind == StatementKind::Label;
                } else {
                    depth += isize::from(is_tail) - isize::from(statement.opens_region);
                    if depth < 0 && !is_tail {
                        lines.push(line);
                        return lines;
                    }
                }
                if !looks_outward || -line > REACH as isize {
                    return lines;
                }
            }
            line -= newlines(&window.text[..cursor]);
        }
        lines
    }
}
