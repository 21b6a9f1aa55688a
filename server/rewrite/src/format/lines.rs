//! Walks the statements of a file, and decides each indent and each gap.

use analysis::Stmt;
use rules::{Finding, codes};
use syntax::{Span, StatementKind, Window};

use super::marks::{Mark, Next};
use super::spacing::Spacing;

const INDENT: usize = 2;
const FENCE: &str = "mlir-analyzer: fmt ";

#[derive(Default)]
pub(super) struct Lines {
    gaps: Vec<(Span, usize)>,
    unbalanced: Option<Box<Finding>>,
    is_off: bool,
    /// For each open region: the indent of its `}`.
    regions: Vec<usize>,
    /// The old and the new indent of the line on which the current op starts, and the new one of the current line.
    op_indents: (usize, usize),
    line_indents: (usize, usize),
    is_mid_line: bool,
}

/// How the line that a gap leads to is indented.
#[derive(Clone, Copy)]
enum Indent {
    /// It starts a statement.
    Fixed(usize),
    /// It goes on with an op, level with that op's first line.
    Level,
    /// It goes on with an op, and keeps its distance from that op's first line.
    Relative,
}

fn width(space: &str) -> usize {
    space.bytes().map(|byte| if byte == b'\t' { INDENT } else { 1 }).sum()
}

/// `// CHECK-NEXT:` and the like, whose authors align them by hand.
fn is_directive(comment: &str) -> bool {
    let lead = comment.trim_start_matches(['/', ' ', '\t']).split_once(':').map_or("", |(lead, _)| lead);
    lead.starts_with(|first: char| first.is_ascii_uppercase()) && !lead.contains(|c: char| c.is_lowercase() || c == ' ')
}

impl Lines {
    pub fn start_section(&mut self) {
        *self = Lines { is_off: self.is_off, is_mid_line: self.is_mid_line, ..Lines::default() };
    }

    /// The section's changes, unless a bracket or a quote in it is never closed.
    pub fn end_section(&mut self) -> Result<Vec<(Span, usize)>, Box<Finding>> {
        self.unbalanced.take().map_or(Ok(std::mem::take(&mut self.gaps)), Err)
    }

    fn inside(&self) -> usize {
        self.regions.last().map_or(0, |indent| indent + INDENT)
    }

    pub fn walk(&mut self, window: &Window, statements: &[(Stmt<'_>, Vec<Mark>)]) {
        let mut end = if window.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() as u32 } else { 0 };
        for (statement, marks) in statements {
            let (comments, around) = (self.inside(), self.regions.last().copied().unwrap_or(0));
            let indent = if statement.is_tail() || statement.kind == StatementKind::Label { around } else { comments };
            let gap = Span { start: end, end: statement.start, window: window.id };
            self.gap(window, gap, Indent::Fixed(comments), Indent::Fixed(indent), Spacing::AsWritten);
            self.op_indents = self.line_indents;
            self.regions.truncate(self.regions.len().saturating_sub(usize::from(statement.is_tail())));
            self.follow(statement, marks);
            end = statement.end;
        }
        let (rest, inside) = (window.span(end as usize..window.text.len()), Indent::Fixed(self.inside()));
        self.gap(window, rest, inside, Indent::Fixed(0), Spacing::AsWritten);
    }

    fn follow(&mut self, statement: &Stmt<'_>, marks: &[Mark]) {
        let mut is_led_by_bracket = false;
        for mark in marks {
            match *mark {
                Mark::Gap(gap, spacing, next) => {
                    let indent = match next {
                        Next::Op => Indent::Fixed(self.inside()),
                        Next::PartOfOp => Indent::Level,
                        Next::Other => Indent::Relative,
                    };
                    let comments = if next == Next::Op { indent } else { Indent::Relative };
                    if self.gap(statement.window, gap, comments, indent, spacing) {
                        is_led_by_bracket = statement.window.text[gap.end as usize..].starts_with('(');
                        self.op_indents = if next == Next::Op { self.line_indents } else { self.op_indents };
                    }
                }
                Mark::Region => {
                    // Some printers give a region's arguments a line and a level of their own.
                    let is_nested = is_led_by_bracket && self.line_indents.1 == self.op_indents.1 + INDENT;
                    let level = if statement.is_tail() { self.op_indents.1 } else { self.inside() };
                    self.regions.push(if is_nested { self.line_indents.1 } else { level });
                }
                Mark::Unclosed(span, message) => {
                    self.unbalanced.get_or_insert_with(|| Finding::new(codes::SYNTAX, span, message).into());
                }
            }
        }
    }

    fn set(&mut self, window: &Window, start: usize, space: &str, count: usize) {
        if !self.is_off && (space.len() != count || space.contains('\t')) {
            self.gaps.push((window.span(start..start + space.len()), count));
        }
    }

    fn indent(&self, indent: Indent, space: &str) -> usize {
        match indent {
            Indent::Fixed(count) => count,
            Indent::Level => self.op_indents.1,
            Indent::Relative => self.op_indents.1 + width(space).saturating_sub(self.op_indents.0),
        }
    }

    /// Formats white space and comments. Returns whether the token behind them starts a line.
    fn gap(&mut self, window: &Window, gap: Span, comments: Indent, token: Indent, spacing: Spacing) -> bool {
        let (text, mut start) = (&window.text[gap.range()], gap.start as usize);
        let has_directive = text.contains("//") && text.lines().any(is_directive);
        let leads_token = (gap.end as usize) < window.text.len();
        for line in text.split_inclusive('\n').chain((text.is_empty() || text.ends_with('\n')).then_some("")) {
            let content = line.trim_start_matches([' ', '\t']);
            let space = &line[..line.len() - content.len()];
            match content {
                "" if self.is_mid_line => {
                    self.set(window, start, space, spacing.applied_to(space).len());
                    return false;
                }
                "" if !leads_token => self.set(window, start, space, 0),
                "" => {
                    let count = if self.is_off { width(space) } else { self.indent(token, space) };
                    self.set(window, start, space, count);
                    (self.line_indents, self.is_mid_line) = ((width(space), count), true);
                }
                "\n" | "\r\n" => self.set(window, start, space, 0),
                comment => {
                    let command = comment.split_once(FENCE).map(|(_, command)| command.trim());
                    if !self.is_mid_line && !has_directive && command.is_none() {
                        self.set(window, start, space, self.indent(comments, space));
                    }
                    self.is_off = command.map_or(self.is_off, |word| word == "off" || word != "on" && self.is_off);
                }
            }
            self.is_mid_line &= !line.ends_with('\n');
            start += line.len();
        }
        true
    }
}
