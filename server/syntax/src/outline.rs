//! Runs tree-sitter over one window and lowers its tree to statements.

use std::cell::RefCell;

use tree_sitter::{Language, Parser};

use crate::coarse::Coarse;
use crate::{Statement, StatementKind};

struct Outliner {
    parser: Parser,
    kinds: Vec<Option<StatementKind>>,
    results: u16,
    region_open: u16,
    input: Vec<u8>,
}

thread_local! {
    static OUTLINER: RefCell<Outliner> = RefCell::new(Outliner::new());
}

pub(crate) fn statements(text: &str) -> Vec<Statement> {
    OUTLINER.with_borrow_mut(|outliner| outliner.statements(text))
}

impl Outliner {
    fn new() -> Self {
        let language = Language::new(tree_sitter_mlir::LANGUAGE);
        let mut parser = Parser::new();
        parser.set_language(&language).expect("the grammar is generated for this tree-sitter");
        let kind_of = |id| match language.node_kind_for_id(id)? {
            "head" => Some(StatementKind::Head),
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
            results: language.id_for_node_kind("results", true),
            region_open: language.id_for_node_kind("region_open", true),
            input: Vec::new(),
        }
    }

    fn statements(&mut self, text: &str) -> Vec<Statement> {
        self.input.clear();
        self.input.push(tree_sitter_mlir::OUTLINE_MARKER);
        self.input.extend_from_slice(text.as_bytes());
        let mut rest = |offset: usize, _| self.input.get(offset..).unwrap_or_default();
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
                let mut statement = Statement { kind, opens_region: false, start, end, name_start: start };
                if kind == StatementKind::Head && text.as_bytes()[start as usize] == b'%' {
                    let results = node.child(0).filter(|first| first.kind_id() == self.results);
                    statement.name_start = results.map_or(start, |results| offset(results.end_byte()));
                }
                if text[..end as usize].ends_with('{') {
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
