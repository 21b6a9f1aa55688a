//! Runs tree-sitter over one window and lowers its tree to statements.

use std::cell::RefCell;

use itertools::Itertools;
use tree_sitter::{Language, Parser};

use crate::coarse::Coarse;
use crate::settled::Settled;
use crate::{Cursor, Span, Statement, StatementKind, is_name_byte, may_cut};

struct Outliner {
    parser: Parser,
    kinds: Vec<Option<StatementKind>>,
    region_open: u16,
    input: String,
}

thread_local! {
    static OUTLINER: RefCell<Outliner> = RefCell::new(Outliner::new());
}

/// The statements of `text`, and whether the last one ends before `next`, which is the start of the text behind it.
pub(crate) fn statements(text: &str, next: Option<&str>) -> (Vec<Statement>, bool) {
    let mut statements = OUTLINER.with_borrow_mut(|outliner| outliner.statements(text, next.unwrap_or("")));
    let own = statements.partition_point(|statement| (statement.start as usize) < text.len());
    let before = |last: &Statement| text.get(last.start as usize..last.end as usize);
    let is_cut = |last| before(last).zip(next).is_some_and(|(before, next)| may_cut(before, next));
    let ends_within = statements[..own].last().is_none_or(is_cut);
    let ends_there = next.is_none() || ends_within && own < statements.len();
    statements.truncate(own);
    (statements, ends_there)
}

/// Behind the `=` of `%a, %b:2 =`.
fn end_of_results(text: &str, head: &Statement) -> Option<u32> {
    let own = text.as_bytes()[head.start as usize..head.end as usize].strip_prefix(b"%")?;
    let name = own.iter().take_while(|&&byte| is_name_byte(byte)).count();
    if own[name..].starts_with(b" =") {
        return Some(head.start + name as u32 + 3);
    }
    let mut cursor = Cursor::new(text, Span { start: head.start, end: head.end, ..Span::default() });
    while cursor.peek() == b'%' {
        cursor.token();
        if cursor.eat(":") {
            cursor.digits()?;
        }
        if !cursor.eat(",") {
            break;
        }
    }
    cursor.eat("=").then(|| cursor.behind().end)
}

/// Where the scanner had to look ahead, a statement includes the gap behind it.
fn end_of_last_token(text: &str, statement: &Statement) -> u32 {
    let own = &text[statement.start as usize..statement.end as usize];
    if !own.contains('/') {
        return statement.start + own.trim_end_matches([' ', '\t', '\n', '\r']).len() as u32;
    }
    let mut cursor = Cursor::new(text, Span { start: statement.start, end: statement.end, ..Span::default() });
    while !cursor.at_end() {
        let is_named = matches!(cursor.token().as_bytes().first(), Some(b'#' | b'!'));
        if is_named && cursor.peek() == b'<' && cursor.is_adjacent() {
            cursor.dialect_body();
        }
    }
    cursor.behind().end
}

impl Outliner {
    fn new() -> Self {
        let language = Language::new(tree_sitter_mlir::LANGUAGE);
        let mut parser = Parser::new();
        parser.set_language(&language).expect("the grammar is generated for this tree-sitter");
        let kind_of = |id| match language.node_kind_for_id(id)? {
            "head" | "operation_line" => Some(StatementKind::Head),
            "tail" => Some(StatementKind::Tail),
            "label_text" => Some(StatementKind::Label),
            "alias_text" => Some(StatementKind::Alias),
            "metadata_text" => Some(StatementKind::Metadata),
            "stray_text" => Some(StatementKind::Stray),
            _ => None,
        };
        Outliner {
            parser,
            kinds: (0..language.node_kind_count() as u16).map(kind_of).collect(),
            region_open: language.id_for_node_kind("region_open", true),
            input: String::new(),
        }
    }

    fn statements(&mut self, own: &str, next: &str) -> Vec<Statement> {
        let Settled { statements: settled, stretches } = Settled::of(own);
        let starts = [0].into_iter().chain(stretches.iter().map(|stretch| stretch.end));
        let ends = stretches.iter().map(|stretch| stretch.start).chain([own.len()]);
        let mut parsed = self.parse(starts.zip(ends).map(|(start, end)| &own[start..end]).chain([next]));
        let (mut stretches, mut hidden) = (stretches.iter().peekable(), 0);
        for statement in &mut parsed {
            while let Some(stretch) = stretches.next_if(|next| next.start < (statement.start + hidden) as usize) {
                hidden += stretch.len() as u32;
            }
            [&mut statement.start, &mut statement.name_start, &mut statement.end]
                .into_iter()
                .for_each(|at| *at += hidden);
        }
        parsed.into_iter().merge_by(settled, |a, b| a.start < b.start).collect()
    }

    fn parse<'t>(&mut self, parts: impl IntoIterator<Item = &'t str>) -> Vec<Statement> {
        self.input.clear();
        self.input.push(tree_sitter_mlir::OUTLINE_MARKER.into());
        self.input.extend(parts);
        let text = &self.input[1..];
        Coarse::start_text();
        let mut rest = |offset: usize, _| self.input.as_bytes().get(offset..).unwrap_or_default();
        let tree = self
            .parser
            .parse_custom_encoding::<Coarse, _, _>(&mut rest, None, None)
            .expect("parsing is never cancelled");
        let offset = |byte: usize| byte as u32 - 1;
        let mut statements = Vec::new();
        let mut cursor = tree.walk();
        let mut more = cursor.goto_first_child() && cursor.goto_first_child();
        while more {
            let node = cursor.node();
            if let Some(&Some(kind)) = self.kinds.get(usize::from(node.kind_id())) {
                let (start, end) = (offset(node.start_byte()), offset(node.end_byte()));
                // A plain line starts at the end of the one before.
                let indent = text.as_bytes()[start as usize..end as usize]
                    .iter()
                    .take_while(|byte| matches!(byte, b'\n' | b' '));
                let start = start + indent.count() as u32;
                let mut statement = Statement { kind, opens_region: false, start, end, name_start: start };
                if kind == StatementKind::Head {
                    statement.name_start = end_of_results(text, &statement).unwrap_or(start);
                }
                if matches!(text.as_bytes()[..end as usize].last(), Some(b' ' | b'\t' | b'\n' | b'\r')) {
                    statement.end = end_of_last_token(text, &statement);
                } else if text[..end as usize].ends_with('{') {
                    let last = node.children(&mut node.walk()).last();
                    statement.opens_region = last.is_some_and(|last| last.kind_id() == self.region_open);
                }
                statements.push(statement);
            }
            more = cursor.goto_next_sibling();
        }
        statements
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[rustfmt::skip]
    const LINES: &[&str] = &[
        "%a = t.op %b : i32", "%a:2 = t.op %b, %c : (i32, i32) -> (i32, i32)", "t.store %a, %b[%c] : memref<4xf32>",
        "%a = \"t.op\"(%b) <{k = 1}> : (i32) -> i32", "%a = t.generic ins(%b : i32) {", "t.loop %i = %a to %b{",
        "^bb0(%a: f32):", "}", "} -> tensor<4xf32>", "} -> i32 {", "} else {", "}) : () -> ()", "} -> i32 t.op", "%a =",
        "%a,", "%a:x = t.op %b : i32", "t.op (", "t.op {k = 1,", "\"open", "// remark", "", "return %a : i32", "^bb1",
        "#map = affine_map<(d0) -> (d0)>", ": i32", "attributes {k = 1}", "{", "{-#", "#-}", "!t.body<", "stray ?",
    ];

    #[test]
    fn settled_statements_are_those_that_the_parser_finds() {
        let (mut outliner, mut settled) = (Outliner::new(), 0);
        for seed in 0..4000 {
            let mut dice = fastrand::Rng::with_seed(seed);
            let line_end = if seed % 4 == 0 { "\r\n" } else { "\n" };
            let mut line = |_| {
                let kinds = if dice.u8(..4) == 0 { LINES.len() } else { 10 };
                [&"  "[dice.usize(..3)..], LINES[dice.usize(..kinds)], line_end].concat()
            };
            let text: String = (0..12).map(&mut line).collect();
            settled += Settled::of(&text).statements.len();
            assert_eq!(outliner.statements(&text, "%z = t.op"), outliner.parse([&*text, "%z = t.op"]), "{text}");
        }
        assert!(settled > 5000, "only {settled} statements were settled");
    }
}
