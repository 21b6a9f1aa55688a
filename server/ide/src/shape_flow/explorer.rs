//! Finds what gives a value and what uses it, into regions and out of them.

use std::rc::Rc;

use analysis::{Analysis, Inspection};
use itertools::Itertools;
use rules::{Op, Span, Value};
use rustc_hash::FxHashMap;
use syntax::WindowId;

use super::node::{Inside, Node, defined_at, is_bulk};

pub(super) const MOST_NEIGHBOURS: usize = 10;
/// Users of a value are looked for in this many windows that have its name.
const MOST_WINDOWS: usize = 8;

pub(super) struct Explorer<'a> {
    analysis: &'a Analysis,
    cursor: Span,
    /// The heads of the ops whose regions hold the cursor.
    around_cursor: Vec<Span>,
    inspections: FxHashMap<WindowId, Rc<Inspection<'a>>>,
    ops: FxHashMap<Span, Option<Node>>,
}

impl<'a> Explorer<'a> {
    pub fn new(analysis: &'a Analysis, offset: usize) -> Explorer<'a> {
        let at = analysis.document().locate(offset);
        let window = analysis.document().window(at.window);
        // In the indentation of a line, the op of that line is meant.
        let start = window.text.len() - window.text[at.start as usize..].trim_start_matches([' ', '\t']).len();
        let statement = analysis.statement_from(window.span(start..start));
        let cursor = statement.map_or(at, |own| analysis.head_of(own).unwrap_or(own).span());
        let around_cursor = analysis.enclosing_heads(cursor.at_start()).map(|head| head.span()).collect();
        Explorer { analysis, cursor, around_cursor, inspections: FxHashMap::default(), ops: FxHashMap::default() }
    }

    fn inspect(&mut self, window: WindowId) -> Rc<Inspection<'a>> {
        self.inspections.entry(window).or_insert_with(|| self.analysis.inspect(window).into()).clone()
    }

    /// The op at the cursor; for a function or a label, its arguments.
    pub fn seeds(&mut self) -> Vec<Node> {
        let (cursor, inspection) = (self.cursor, self.inspect(self.cursor.window));
        let arguments = inspection.arguments.iter().filter(|argument| cursor.contains(argument.span)).collect_vec();
        match self.op(cursor) {
            Some(op) if !op.inputs.is_empty() || !op.outputs.is_empty() || arguments.is_empty() => vec![op],
            _ => arguments.into_iter().take(MOST_NEIGHBOURS).map(|argument| self.argument(argument)).collect(),
        }
    }

    pub fn op(&mut self, head: Span) -> Option<Node> {
        if let Some(known) = self.ops.get(&head) {
            return known.clone();
        }
        let statement = self.analysis.statement_at(head).filter(|own| own.is_head())?;
        // An op is judged in the window where it ends.
        let inspection = self.inspect(self.analysis.pieces(statement).last()?.window.id);
        let node = inspection.ops.iter().find(|op| op.head == head).map(|op| {
            let is_entered =
                !op.regions.is_empty() && !self.analysis.is_isolated(statement) && self.is_worth_entering(op);
            Node::of_op(op, if is_entered { Inside::of(op) } else { Inside::default() })
        });
        self.ops.insert(head, node.clone());
        node
    }

    /// A loop or a branch is. The body of a reduction, which sees single elements, is only while the cursor is in it.
    fn is_worth_entering(&self, op: &Op<'_>) -> bool {
        let yielded =
            op.regions.iter().flat_map(|region| &region.exits).flat_map(|exit| exit.operands.iter().flatten());
        let is_scalar_code = !op.operands.iter().chain(&op.results).any(is_bulk);
        is_scalar_code || yielded.into_iter().any(is_bulk) || self.around_cursor.contains(&op.head)
    }

    /// The op in whose region a statement or an argument stands, unless that is a function or its like.
    pub fn parent(&mut self, at: Span) -> Option<Node> {
        let statement = self.analysis.statement_at(at)?;
        let is_argument = statement.span() != at;
        let own = self.analysis.head_of(statement).filter(|_| is_argument);
        let head = own.or_else(|| self.analysis.enclosing_heads(statement.span().at_start()).next())?;
        self.op(head.span()).filter(|_| !self.analysis.is_isolated(head))
    }

    fn argument(&mut self, argument: &Value) -> Node {
        let start = self.parent(argument.span).and_then(|parent| {
            let receives = |operand: &&Value| {
                defined_at(operand).is_some_and(|name| parent.receivers(name).any(|(_, own)| own.span == argument.span))
            };
            parent.inputs.iter().find(receives).cloned()
        });
        Node::of_argument(argument, start)
    }

    pub fn producer(&mut self, input: &Value) -> Option<Node> {
        let name = defined_at(input)?;
        match self.inspect(name.window).arguments.iter().find(|own| own.span == name) {
            Some(argument) => Some(self.argument(argument)),
            None => self.op(self.analysis.statement_at(name)?.span()),
        }
    }

    /// The ops that use its outputs, the arguments that start as them, and the op whose results it gives.
    pub fn users(&mut self, node: &Node) -> Vec<Node> {
        let named = node.outputs.iter().filter(|output| !output.name.is_empty()).dedup_by(|a, b| a.span == b.span);
        let mut users = Vec::new();
        for output in named.take(MOST_NEIGHBOURS) {
            for user in self.using_ops(output) {
                let count = users.len();
                users.extend(
                    user.receivers(output.span).map(|(start, own)| Node::of_argument(own, Some(start.clone()))),
                );
                users.extend((users.len() == count).then_some(user));
            }
        }
        if node.outputs.is_empty() {
            users.extend(self.parent(node.span).filter(|parent| parent.exits().contains(&node.span)));
        }
        users
    }

    fn using_ops(&mut self, output: &Value) -> Vec<Node> {
        let (definition, (section, own)) = (output.span, self.analysis.section(output.span.window));
        let finder = memchr::memmem::Finder::new(output.name.as_bytes());
        let mentions = |text: &[u8]| {
            let ends_there = |end: usize| !text.get(end).copied().is_some_and(syntax::is_name_byte);
            finder.find_iter(text).any(|start| ends_there(start + output.name.len()))
        };
        let mut heads = Vec::new();
        for window in section[own..].iter().filter(|window| mentions(window.text.as_bytes())).take(MOST_WINDOWS) {
            let uses = |op: &&Op<'_>| op.operands.iter().any(|operand| defined_at(operand) == Some(definition));
            heads.extend(self.inspect(window.id).ops.iter().filter(uses).map(|op| op.head));
            if heads.len() >= MOST_NEIGHBOURS {
                break;
            }
        }
        heads.into_iter().unique().take(MOST_NEIGHBOURS).filter_map(|head| self.op(head)).collect()
    }
}
