//! Walks the statements of a file, and decides each indent and each gap.

use analysis::Stmt;
use rules::{Finding, codes};
use syntax::{Cursor, Span, StatementKind, Window};

use super::spacing::{Enclosure, Gap, Spacing};

const INDENT: usize = 2;
const FENCE: &str = "mlir-analyzer: fmt ";
/// The `<...>` of any other word holds weights, or what only a dialect can read.
const OPEN_BODIES: [&str; 9] =
    ["tensor", "memref", "vector", "complex", "tuple", "array", "strided", "affine_map", "affine_set"];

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

/// A body that must stay as it is counts as a part of the token before it.
fn tokens<'a>(statement: &Stmt<'a>) -> Vec<(Span, &'a str)> {
    let (mut cursor, mut tokens) = (Cursor::new(&statement.window.text, statement.span()), Vec::new());
    while !cursor.at_end() {
        let (start, mut ahead) = (cursor.here(), cursor);
        let is_led = tokens.last().is_some_and(|(_, last)| OPEN_BODIES.contains(last));
        let is_properties = ahead.eat("<") && ahead.at("{");
        if cursor.peek() != b'<'
            || is_led
            || is_properties
            || cursor.rest().starts_with("<=")
            || cursor.group().is_none()
        {
            let is_named = cursor.token().starts_with(['!', '#']);
            if is_named && cursor.peek() == b'<' && cursor.is_adjacent() {
                cursor.dialect_body();
            }
        }
        tokens.push((cursor.since(start), cursor.text_since(start)));
    }
    tokens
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

    /// `op_starts` are sorted. Some lie within statements.
    pub fn walk(&mut self, window: &Window, statements: &[Stmt<'_>], op_starts: &[u32]) {
        let mut end = if window.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() as u32 } else { 0 };
        for statement in statements {
            let (comments, around) = (self.inside(), self.regions.last().copied().unwrap_or(0));
            let indent = if statement.is_tail() || statement.kind == StatementKind::Label { around } else { comments };
            let gap = Span { start: end, end: statement.start, window: window.id };
            self.gap(window, gap, Indent::Fixed(comments), Indent::Fixed(indent), Spacing::AsWritten);
            self.op_indents = self.line_indents;
            self.regions.truncate(self.regions.len().saturating_sub(usize::from(statement.is_tail())));
            if statement.kind != StatementKind::Metadata {
                self.statement(statement, op_starts);
            }
            end = statement.end;
        }
        let (rest, inside) = (window.span(end as usize..window.text.len()), Indent::Fixed(self.inside()));
        self.gap(window, rest, inside, Indent::Fixed(0), Spacing::AsWritten);
    }

    fn statement(&mut self, statement: &Stmt<'_>, op_starts: &[u32]) {
        let (tokens, mut open) = (tokens(statement), Vec::<(Span, Enclosure)>::new());
        let text = |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", |(_, text)| *text);
        let is_function = statement.is_head() && statement.op_name().text.ends_with("func");
        let mut line_lead = "";
        for (index, &(span, token)) in tokens.iter().enumerate() {
            let before = [text(index.checked_sub(2)), text(index.checked_sub(1))];
            let opens_region = statement.opens_region && index + 1 == tokens.len();
            if index > 0 {
                let enclosure = open.last().map_or(Enclosure::Statement, |(_, enclosure)| *enclosure);
                let gap = Span { start: tokens[index - 1].0.end, end: span.start, ..span };
                let is_sign = |at: usize| {
                    tokens[at].1 == "="
                        && (tokens[at].0.end == statement.name_start
                            || statement.kind == StatementKind::Alias && at == 1)
                };
                let spacing = match () {
                    () if is_sign(index) || is_sign(index - 1) => Spacing::One,
                    () if opens_region && !["(", "[", "=", "<"].contains(&before[1]) => Spacing::One,
                    () if statement.kind == StatementKind::Label && open.is_empty() && token == ":" => Spacing::None,
                    () => Gap { before, after: [token, text(Some(index + 1))], enclosure }.spacing(),
                };
                let starts_op = op_starts.binary_search(&span.start).is_ok();
                let heads_region = open.is_empty()
                    && token.starts_with(char::is_alphabetic)
                    && tokens[index + 1..].iter().take(2).any(|(_, next)| *next == "{")
                    && tokens.len() - index <= 4;
                let indent = match () {
                    () if starts_op => Indent::Fixed(self.inside()),
                    () if heads_region || before[1] == "{" && token == "}" => Indent::Level,
                    () => Indent::Relative,
                };
                if self.gap(statement.window, gap, if starts_op { indent } else { Indent::Relative }, indent, spacing) {
                    line_lead = token;
                    self.op_indents = if starts_op { self.line_indents } else { self.op_indents };
                }
            }
            match token {
                "{" if opens_region => {
                    // Some printers give a region's arguments a line and a level of their own.
                    let is_nested = line_lead == "(" && self.line_indents.1 == self.op_indents.1 + INDENT;
                    let level = if statement.is_tail() { self.op_indents.1 } else { self.inside() };
                    self.regions.push(if is_nested { self.line_indents.1 } else { level });
                }
                "(" if open.is_empty()
                    && (before[1].starts_with('^') && index == 1 || is_function && before[1].starts_with('@')) =>
                {
                    open.push((span, Enclosure::Arguments));
                }
                "{" => open.push((span, Enclosure::Dictionary)),
                "(" | "[" => open.push((span, Enclosure::Other)),
                "<" if OPEN_BODIES.contains(&before[1]) && !before[1].starts_with("affine_set") => {
                    open.push((span, Enclosure::Other))
                }
                ">" => drop(open.pop_if(|(opener, _)| statement.window.text[opener.range()] == *"<")),
                ")" | "]" | "}" => drop(open.pop()),
                _ if token.starts_with('"') && Cursor::new(&statement.window.text, span).string().is_none() => {
                    self.refuse(span, "the string is not closed on its line");
                }
                _ => {}
            }
        }
        if let Some((opener, _)) = open.first().filter(|_| !statement.opens_region) {
            self.refuse(*opener, "this bracket is never closed");
        }
    }

    fn refuse(&mut self, span: Span, message: &str) {
        self.unbalanced.get_or_insert_with(|| Finding::new(codes::SYNTAX, span, message).into());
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
                "" if !leads_token => {
                    self.set(window, start, space, if self.is_mid_line { space.len().min(1) } else { 0 })
                }
                "" if self.is_mid_line => {
                    let count = if spacing == Spacing::AsWritten {
                        space.len().min(1)
                    } else {
                        usize::from(spacing == Spacing::One)
                    };
                    self.set(window, start, space, count);
                    return false;
                }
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
