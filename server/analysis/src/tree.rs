//! All the ops of a section at once, for work that follows data through it.

use std::ops::Range;
use std::sync::Arc;

use ir::Attr;
use rayon::prelude::*;
use rules::{Op, Producers, Span, Value};
use rustc_hash::FxHashMap;
use syntax::{StatementKind, Window};

use crate::{Analysis, Name, Stmt};

/// The place of an op in the order of the text.
pub type NodeId = usize;

pub struct Node<'a> {
    pub op: Op<'a>,
    pub parent: Option<NodeId>,
    /// Which of its parent's regions holds it, in the order of the text.
    pub region: usize,
    /// Behind the last op in its regions.
    pub end: NodeId,
    /// From its head to its last tail.
    pub statements: Range<usize>,
    /// Its regions hold symbols, as those of a module do.
    pub is_symbol_table: bool,
    /// The symbol that it defines.
    pub symbol: Option<&'a str>,
}

pub struct Tree<'a> {
    pub analysis: &'a Analysis,
    pub section: &'a [Arc<Window>],
    pub nodes: Vec<Node<'a>>,
    pub statements: Vec<Stmt<'a>>,
    /// For each statement: the op that it is a piece of, or else the one around it.
    owners: Vec<Option<NodeId>>,
    symbols: FxHashMap<(Option<NodeId>, &'a str), NodeId>,
}

impl<'a> Tree<'a> {
    pub fn new(analysis: &'a Analysis, section: &'a [Arc<Window>]) -> Tree<'a> {
        let inspected: Vec<_> = section.par_iter().map(|window| analysis.inspect(window.id).ops).collect();
        // An op is judged in the window where it ends, so the last sight of it counts.
        let mut ops: FxHashMap<Span, Op<'a>> = inspected.into_iter().flatten().map(|op| (op.head, op)).collect();
        let statements: Vec<_> = analysis.walk(section, |_| true).collect();
        let (nodes, owners, symbols) = Default::default();
        let mut tree = Tree { analysis, section, nodes, statements, owners, symbols };
        let mut open: Vec<(NodeId, usize)> = Vec::new();
        for index in 0..tree.statements.len() {
            let statement = tree.statements[index];
            if statement.is_head() {
                open.push((tree.add(index, ops.remove(&statement.span()).unwrap_or_default(), open.last()), 0));
            }
            tree.owners.push(open.last().map(|(node, _)| *node));
            let Some((node, region)) = open.last_mut().filter(|_| statement.is_head() || statement.is_tail()) else {
                continue;
            };
            (tree.nodes[*node].end, tree.nodes[*node].statements.end) = (tree.nodes.len(), index + 1);
            *region += usize::from(statement.is_tail());
            open.pop_if(|_| !statement.opens_region);
        }
        tree
    }

    fn add(&mut self, index: usize, op: Op<'a>, around: Option<&(NodeId, usize)>) -> NodeId {
        let (id, head, parent) = (self.nodes.len(), self.statements[index], around.map(|(node, _)| *node));
        let is_in_table = parent.is_none_or(|parent| self.nodes[parent].is_symbol_table);
        let tokens = if is_in_table { head.tokens() } else { Vec::new() };
        let symbol = self.analysis.defined_symbol(head, &tokens, true).and_then(|at| Some(Name::of(&tokens, at)?.text));
        if let Some(symbol) = symbol {
            self.symbols.entry((parent, symbol)).or_insert(id);
        }
        let is_symbol_table = is_in_table && head.opens_region && self.analysis.is_symbol_table(head);
        let region = around.map_or(0, |(_, region)| *region);
        self.nodes.push(Node {
            op,
            parent,
            region,
            end: id + 1,
            statements: index..index + 1,
            is_symbol_table,
            symbol,
        });
        id
    }

    pub fn head(&self, node: NodeId) -> Stmt<'a> {
        self.statements[self.nodes[node].statements.start]
    }

    /// Its last tail, or its head if it has no region.
    pub fn last_piece(&self, node: NodeId) -> Stmt<'a> {
        self.statements[self.nodes[node].statements.end - 1]
    }

    /// The op and all those in its regions.
    pub fn subtree(&self, node: NodeId) -> Range<NodeId> {
        node..self.nodes[node].end
    }

    /// The ops right in the regions of an op, or those at the top.
    pub fn children(&self, parent: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        let Range { start, end } = parent.map_or(0..self.nodes.len(), |node| node + 1..self.nodes[node].end);
        let within = move |node: &NodeId| *node < end;
        std::iter::successors(Some(start).filter(within), move |node| Some(self.nodes[*node].end).filter(within))
    }

    /// The op itself, then those around it.
    pub fn outward(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |node| self.nodes[*node].parent)
    }

    /// Whether it stands at the top or right in a symbol table.
    pub fn is_global(&self, node: NodeId) -> bool {
        self.nodes[node].parent.is_none_or(|parent| self.nodes[parent].is_symbol_table)
    }

    /// Whether it is a global op with a body, of any dialect, that is no symbol table.
    pub fn is_function(&self, node: NodeId) -> bool {
        self.is_global(node) && !self.nodes[node].is_symbol_table && self.head(node).opens_region
    }

    /// The op itself if it is a function, or else the one that holds it.
    pub fn function_of(&self, node: NodeId) -> Option<NodeId> {
        self.outward(node).find(|node| self.is_function(*node))
    }

    /// Whether no op follows it in its block.
    pub fn ends_block(&self, node: NodeId) -> bool {
        let next = self.statements.get(self.nodes[node].statements.end);
        next.is_some_and(|next| matches!(next.kind, StatementKind::Tail | StatementKind::Label))
    }

    /// The last statement that starts at or before a place.
    pub fn statement_of(&self, at: Span) -> Option<usize> {
        let place = |span: Span| (self.analysis.document().position(span.window), span.start);
        self.statements.partition_point(|statement| place(statement.span()) <= place(at)).checked_sub(1)
    }

    pub fn owner(&self, statement: usize) -> Option<NodeId> {
        self.owners[statement]
    }

    /// The op whose result a value is.
    pub fn producer(&self, value: &Value) -> Option<NodeId> {
        let name = value.definition.as_ref()?.span;
        let index = self.statement_of(name)?;
        let statement = self.statements[index];
        self.owner(index).filter(|_| statement.is_head() && name.start < statement.name_start)
    }

    /// What `@name` means in an op: the symbol of the nearest table that has it.
    pub fn symbol(&self, user: Option<NodeId>, name: &str) -> Option<NodeId> {
        let mut tables = user.into_iter().flat_map(|user| self.outward(user)).map(Some).chain([None]);
        tables.find_map(|table| self.symbols.get(&(table, name)).copied())
    }

    /// The op with a signature that this one passes its operands to.
    pub fn callee(&self, node: NodeId) -> Option<NodeId> {
        let op = &self.nodes[node].op;
        let named = op.attrs.iter().filter_map(|attr| {
            let Attr::SymbolRef(path) = &attr.value else { return None };
            let outermost = self.symbol(Some(node), path.first()?)?;
            path[1..].iter().try_fold(outermost, |table, name| self.symbols.get(&(Some(table), name.as_str())).copied())
        });
        let takes_operands = |callee: &NodeId| {
            let signature = self.nodes[*callee].op.type_attr("function_type").and_then(|ty| ty.signature());
            signature
                .is_some_and(|(inputs, results)| (inputs.len(), results.len()) == (op.operands.len(), op.results.len()))
        };
        named.into_iter().find(takes_operands)
    }
}

impl Producers for Tree<'_> {
    fn of(&self, value: &Value) -> Option<&Op<'_>> {
        Some(&self.nodes[self.producer(value)?].op)
    }
}
