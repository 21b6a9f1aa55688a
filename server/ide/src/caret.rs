//! What stands before the cursor. Text behind it is left out, as it need not fit while someone types.

use std::ops::Range;

use ods::Arity;
use rules::Span;
use syntax::{StatementKind, Window, is_name_byte};

use crate::File;
use analysis::{Stmt, Token, lex};

pub(crate) struct Caret<'a> {
    pub window: &'a Window,
    /// The name being typed, up to the cursor, with its sigil.
    pub word: Span,
    pub statement: Option<Stmt<'a>>,
    /// The head of the statement's op.
    pub head: Option<Stmt<'a>>,
    /// Those of the statement before `word`.
    pub tokens: Vec<Token<'a>>,
}

impl File {
    /// `None` in a comment or in resources.
    pub(crate) fn caret(&self, offset: usize) -> Option<Caret<'_>> {
        let at = self.analysis.document().locate(offset);
        let window = &**self.analysis.document().window(at.window);
        let before = &window.text[..at.start as usize];
        let rest = before.trim_end_matches(|c| u8::try_from(c).is_ok_and(is_name_byte));
        let start = rest.strip_suffix(['%', '^', '@', '#', '!']).unwrap_or(rest).len();
        let word = window.span(start..before.len());
        let statement = self.statement_being_typed(window, word.at_start());
        let tokens = statement.map_or_else(Vec::new, |own| lex(window, window.span(own.start as usize..start)));
        let gap = &before[tokens.last().map_or(statement.map_or(0, |own| own.start), |last| last.span.end) as usize..];
        let is_comment = gap.rsplit(['\n', '\r']).next().is_some_and(|line| line.contains("//"));
        let is_resource = statement.is_some_and(|own| own.kind == StatementKind::Metadata);
        let head = statement.and_then(|own| self.analysis.head_of(own));
        (!is_comment && !is_resource).then_some(Caret { window, word, statement, head, tokens })
    }

    /// A range with all of the lines that it touches, and of the ops that stand on them, regions aside.
    pub fn op_lines(&self, range: Range<usize>) -> Range<usize> {
        let around = |offset: usize| {
            let at = self.analysis.document().locate(offset);
            let window = self.analysis.document().window(at.window);
            let start = window.text[..at.start as usize].rfind(['\n', '\r']).map_or(0, |end| end + 1);
            let length = window.text[start..].find(['\n', '\r']).unwrap_or(window.text.len() - start);
            let line = window.span(start..start + length);
            let statements = self.analysis.statements(window).into_iter();
            let touching = statements.filter(|own| own.start <= line.end && line.start < own.end);
            let whole = touching.fold(line, |all, own| Span {
                start: all.start.min(own.start),
                end: all.end.max(own.end),
                ..all
            });
            self.analysis.range(whole)
        };
        around(range.start).start..around(range.end).end
    }

    /// A place in the op that is meant by a cursor: the cursor itself, or else the first op on its line.
    pub fn op_near(&self, offset: usize) -> Option<usize> {
        let lines = self.op_lines(offset..offset);
        let window = self.analysis.document().window(self.analysis.document().locate(offset).window);
        let starts = self.analysis.statements(window).into_iter().map(|own| self.analysis.range(own.span()).start);
        [offset].into_iter().chain(starts.filter(|start| lines.contains(start))).find(|at| self.is_in_op(*at))
    }

    /// Whether a place lies in a dump of a compiler's log.
    pub fn is_in_dump(&self, offset: usize) -> bool {
        self.analysis.section(self.analysis.document().locate(offset).window).0[0].starts_dump
    }

    /// An open bracket can make the parser end an op early, or take its attributes for a region.
    fn statement_being_typed<'a>(&'a self, window: &'a Window, at: Span) -> Option<Stmt<'a>> {
        let line_start = window.text[..at.start as usize].rfind(['\n', '\r']).map_or(0, |end| end + 1) as u32;
        let statements = self.analysis.statements(window).into_iter();
        let mut on_line =
            statements.filter(|own| line_start <= own.start && own.start <= at.start && own.start < own.end);
        let is_false_region = |own: &Stmt<'_>| {
            own.is_head() && own.opens_region && self.analysis.def_of(*own).is_some_and(|def| def.regions.is_empty())
        };
        (on_line.clone().find(is_false_region))
            .or_else(|| on_line.rfind(|own| own.kind != StatementKind::Stray))
            .or_else(|| self.analysis.statement_from(at))
    }
}

impl<'a> Caret<'a> {
    pub fn typed(&self) -> &'a str {
        &self.window.text[self.word.range()]
    }

    /// The text of the last token; empty where there is none.
    pub fn previous(&self) -> &'a str {
        self.tokens.last().map_or("", |last| last.text)
    }

    /// The index of the innermost bracket that is open.
    pub fn bracket(&self) -> Option<usize> {
        let last = self.tokens.last()?;
        if last.opens() { Some(self.tokens.len() - 1) } else { last.bracket }
    }

    pub fn is_in_string(&self) -> bool {
        let is_open = |last: &Token<'_>| last.text.starts_with('"') && last.string().is_none();
        self.tokens.last().is_some_and(|last| is_open(last) && last.span.end == self.word.start)
    }

    pub fn line_before(&self) -> &'a str {
        self.window.text[..self.word.start as usize].rsplit(['\n', '\r']).next().unwrap_or("")
    }

    pub fn line_after(&self) -> &'a str {
        self.window.text[self.word.end as usize..].split(['\n', '\r']).next().unwrap_or("")
    }

    pub fn starts_line(&self) -> bool {
        self.line_before().trim_start_matches([' ', '\t', '\u{feff}']).is_empty()
    }

    /// Whether the op before the cursor cannot end where it stands.
    pub fn awaits_more(&self) -> bool {
        self.bracket().is_some_and(|open| self.tokens[open].text != "{")
            || matches!(self.previous(), "," | ":" | "->" | "=")
    }

    /// The index of the `{` of the op's own attributes or properties, where the cursor is directly in them.
    pub fn dictionary(&self) -> Option<usize> {
        let open = self.bracket().filter(|&open| self.tokens[open].text == "{")?;
        let is_own = |outer: usize| self.tokens[outer].text == "<" && self.tokens[outer].bracket.is_none();
        self.tokens[open].bracket.is_none_or(is_own).then_some(open)
    }

    /// The tokens behind the op's name.
    pub fn body(&self) -> &[Token<'a>] {
        let own_head = self.statement.filter(Stmt::is_head);
        let name_end = own_head.map_or(0, |head| head.op_name().span.end);
        &self.tokens[self.tokens.partition_point(|token| token.span.start < name_end)..]
    }

    /// How many values stand before the one being typed, and the group of operands that it belongs to.
    pub fn operand(&self, arity: impl Fn(usize) -> Option<Arity>) -> (usize, usize) {
        let (mut count, mut slot, mut is_pending) = (0, 0, false);
        for token in self.body().iter().filter(|token| !token.is_name('#')) {
            let is_variadic = matches!(arity(slot), Some(Arity::Variadic | Arity::Nested));
            let ends_group = if is_variadic { matches!(token.text, ")" | "]") } else { is_pending };
            (count, slot) = (count + usize::from(is_pending), slot + usize::from(ends_group));
            is_pending = token.is_name('%');
        }
        (count, slot)
    }

    /// Whether the op's types have begun.
    pub fn is_in_types(&self) -> bool {
        self.body().iter().any(|token| token.bracket.is_none() && matches!(token.text, ":" | "->"))
    }
}
