//! The symbols of a file as a tree, with the passes of a dump at its top.

use std::ops::Range;
use std::sync::Arc;

use syntax::{StatementKind, Window};

use crate::File;
use analysis::Name;
use analysis::{Stmt, Token};

/// What lies deeper is left out.
const DEEPEST: usize = 32;
const LONGEST_DETAIL: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Pass,
    Module,
    Function,
    Global,
    AttrAlias,
    TypeAlias,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    /// The op that defines it, or what an alias stands for.
    pub detail: String,
    pub kind: SymbolKind,
    pub range: Range<usize>,
    /// Its name, within `range`.
    pub name_range: Range<usize>,
    pub children: Vec<Symbol>,
}

struct OpenOp<'a> {
    head: Stmt<'a>,
    is_table: bool,
    /// Where the symbols within it start among those found.
    first_child: usize,
}

impl File {
    pub fn outline(&self) -> Vec<Symbol> {
        let of_section = |section: &[Arc<Window>]| {
            let children = self.section_symbols(section);
            match self.pass(section) {
                Some(pass) => vec![Symbol { children, ..pass }],
                None => children,
            }
        };
        self.analysis.sections().flat_map(of_section).collect()
    }

    /// The symbols whose name holds the letters of `query` in order, each with the name of the one around it.
    pub fn find_symbols(&self, query: &str) -> Vec<(Symbol, Option<String>)> {
        let mut pending: Vec<_> = self.outline().into_iter().rev().map(|symbol| (symbol, None)).collect();
        let mut found = Vec::new();
        while let Some((mut symbol, container)) = pending.pop() {
            pending.extend(symbol.children.drain(..).rev().map(|child| (child, Some(symbol.name.clone()))));
            found.extend(crate::fuzzy::matches(query, &symbol.name).then_some((symbol, container)));
        }
        found
    }

    /// From `// -----// IR Dump After CSE (cse) //----- //`, or the older `// *** IR Dump After CSE ***`.
    fn pass(&self, section: &[Arc<Window>]) -> Option<Symbol> {
        const LEAD: &str = "IR Dump ";
        let (first, last) = (section.first().filter(|first| first.starts_section)?, section.last()?);
        let line = first.text.split(['\n', '\r']).next()?;
        let start = line.find(LEAD)? + LEAD.len();
        let title = line[start..].trim_end_matches([' ', '\t', '/', '-', '*']);
        let (name, detail) = title.split_once(" (").map_or((title, ""), |(name, _)| (name, title[name.len()..].trim()));
        (!name.trim().is_empty()).then(|| Symbol {
            name: name.to_owned(),
            detail: detail.to_owned(),
            kind: SymbolKind::Pass,
            range: self.analysis.range(first.span(0..0)).start
                ..self.analysis.end_before(last.span(last.text.len()..last.text.len())),
            name_range: self.analysis.range(first.span(start..start + name.len())),
            children: Vec::new(),
        })
    }

    pub(crate) fn section_symbols(&self, section: &[Arc<Window>]) -> Vec<Symbol> {
        let may_name = |text: &str| text.contains('@') || text.contains("sym_name") || text.contains("module");
        let (mut found, mut open) = (Vec::new(), Vec::<OpenOp<'_>>::new());
        for statement in self.analysis.walk(section, |window| window.has_aliases || may_name(&window.text)) {
            let op = match statement.kind {
                StatementKind::Head => {
                    let is_table = statement.may_have_region() && self.analysis.is_symbol_table(statement);
                    Some(OpenOp { head: statement, is_table, first_child: found.len() })
                }
                StatementKind::Tail => open.pop(),
                StatementKind::Alias => {
                    found.extend(self.alias_symbol(statement));
                    None
                }
                _ => None,
            };
            let Some(op) = op else { continue };
            if statement.opens_region {
                open.push(op);
            } else if open.len() < DEEPEST
                && (may_name(op.head.text()) || may_name(statement.text()))
                && let Some(symbol) = self.op_symbol(&op, statement, open.last().is_none_or(|outer| outer.is_table))
            {
                let children = found.split_off(op.first_child);
                found.push(Symbol { children, ..symbol });
            }
        }
        found
    }

    fn op_symbol(&self, op: &OpenOp<'_>, last: Stmt<'_>, is_in_table: bool) -> Option<Symbol> {
        let op_name = op.head.op_name();
        let named = [op.head, last].into_iter().find_map(|piece| {
            let tokens = piece.tokens();
            let index = self.analysis.defined_symbol(piece, &tokens, is_in_table)?;
            let takes_arguments = tokens.get(index + 1).is_some_and(|next| next.text == "(");
            Some((format!("@{}", Name::of(&tokens, index)?.text), tokens[index].span, takes_arguments))
        });
        let (name, span, takes_arguments) =
            named.or_else(|| op.is_table.then(|| (op_name.text.to_owned(), op_name.span, false)))?;
        let kind = match () {
            () if op.is_table => SymbolKind::Module,
            () if takes_arguments || op_name.text.ends_with("func") => SymbolKind::Function,
            () => SymbolKind::Global,
        };
        let detail = if name == op_name.text { String::new() } else { op_name.text.to_owned() };
        let range = self.analysis.range_over(op.head, last);
        Some(Symbol { name, detail, kind, range, name_range: self.analysis.range(span), children: Vec::new() })
    }

    /// Locations are left out: a model has one for each op.
    fn alias_symbol(&self, statement: Stmt<'_>) -> Option<Symbol> {
        let value = statement.text().split_once('=')?.1.trim_start();
        let Token { text, span, .. } = *(!value.starts_with("loc(")).then(|| statement.tokens())?.first()?;
        Some(Symbol {
            name: text.to_owned(),
            detail: value.chars().take(LONGEST_DETAIL).take_while(|c| !matches!(c, '\n' | '\r')).collect(),
            kind: if text.starts_with('!') { SymbolKind::TypeAlias } else { SymbolKind::AttrAlias },
            range: self.analysis.range(statement.span()),
            name_range: self.analysis.range(span),
            children: Vec::new(),
        })
    }
}
