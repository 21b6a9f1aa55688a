//! The ops around the cursor, as a graph with the inferred shapes on its edges.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use analysis::Inspection;
use itertools::Itertools;
use rules::{Span, Value};
use rustc_hash::FxHashMap;
use syntax::WindowId;

use crate::inference::Known;
use crate::markdown::shortened;
use crate::{File, Severity};

/// How far the graph reaches from the cursor, toward the inputs and toward the outputs.
const MOST_STEPS: usize = 4;
const MOST_NODES: usize = 40;
const MOST_NEIGHBOURS: usize = 10;
/// Users of a value are looked for in this many windows that have its name.
const MOST_WINDOWS: usize = 8;
const LONGEST_LABEL: usize = 80;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ShapeFlow {
    /// In the order of the text.
    pub nodes: Vec<FlowNode>,
    pub edges: Vec<FlowEdge>,
}

/// An op or an argument.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FlowNode {
    pub label: String,
    pub range: Range<usize>,
    pub fault: Option<String>,
    pub is_cursor: bool,
}

/// Numbers index the nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FlowEdge {
    pub from: usize,
    pub to: usize,
    pub label: String,
}

#[derive(Clone)]
struct Node {
    /// An op's head, or an argument's name.
    span: Span,
    label: String,
    inputs: Vec<Value>,
    outputs: Vec<Value>,
    /// For the edges from each output.
    shapes: Vec<String>,
}

/// The inferred shape, and the declared one where that is wrong: the ops that follow go on from it.
fn edge_label(output: Known<'_>) -> String {
    let (inferred, declared) = (output.brief(), Known::from(output.value).brief());
    let is_wrong = output.ty().shape_clashes(&output.value.ty) || output.ty().element().differs(output.value.element());
    shortened(&if is_wrong { format!("{inferred}, declared {declared}") } else { inferred }, LONGEST_LABEL)
}

impl From<&rules::Op<'_>> for Node {
    fn from(op: &rules::Op<'_>) -> Node {
        let names = op.results.iter().map(|result| &result.name).filter(|name| !name.is_empty()).dedup().join(", ");
        let label = if names.is_empty() { op.name.to_owned() } else { format!("{names} = {}", op.name) };
        let shapes = Known::results(op).map(edge_label).collect();
        Node { span: op.head, label, inputs: op.operands.clone(), outputs: op.results.clone(), shapes }
    }
}

impl From<&Value> for Node {
    fn from(argument: &Value) -> Node {
        Node {
            span: argument.span,
            label: argument.to_string(),
            inputs: Vec::new(),
            outputs: vec![argument.clone()],
            shapes: vec![edge_label(argument.into())],
        }
    }
}

fn defined_at(value: &Value) -> Option<Span> {
    value.definition.as_ref().map(|definition| definition.span)
}

struct Explorer<'a> {
    file: &'a File,
    inspections: FxHashMap<WindowId, Rc<Inspection<'a>>>,
}

impl<'a> Explorer<'a> {
    fn inspect(&mut self, window: WindowId) -> Rc<Inspection<'a>> {
        self.inspections.entry(window).or_insert_with(|| self.file.analysis.inspect(window).into()).clone()
    }

    /// The op at a place; for a function or a label, its arguments.
    fn seeds(&mut self, at: Span) -> Vec<Node> {
        let window = self.file.analysis.document().window(at.window);
        // In the indentation of a line, the op of that line is meant.
        let at = window.text[at.start as usize..].trim_start_matches([' ', '\t']).len();
        let at = window.span(window.text.len() - at..window.text.len() - at);
        let Some(statement) = self.file.analysis.statement_from(at) else { return Vec::new() };
        let span = self.file.analysis.head_of(statement).unwrap_or(statement).span();
        let inspection = self.inspect(span.window);
        let op = inspection.ops.iter().find(|op| op.head == span).map(Node::from);
        let arguments = inspection.arguments.iter().filter(|argument| span.contains(argument.span)).map(Node::from);
        let op = op.filter(|op| !op.inputs.is_empty() || !op.outputs.is_empty() || arguments.clone().next().is_none());
        op.map_or_else(|| arguments.take(MOST_NEIGHBOURS).collect(), |op| vec![op])
    }

    fn producer(&mut self, input: &Value) -> Option<Node> {
        let name = defined_at(input)?;
        let inspection = self.inspect(name.window);
        let op = inspection.ops.iter().find(|op| op.results.iter().any(|result| result.span == name));
        op.map(Node::from).or_else(|| inspection.arguments.iter().find(|own| own.span == name).map(Node::from))
    }

    fn users(&mut self, output: &Value) -> Vec<Node> {
        let (section, own) = self.file.analysis.section(output.span.window);
        let finder = memchr::memmem::Finder::new(output.name.as_bytes());
        let mentions = |text: &[u8]| {
            let ends_there = |end: usize| !text.get(end).copied().is_some_and(syntax::is_name_byte);
            finder.find_iter(text).any(|start| ends_there(start + output.name.len()))
        };
        let mut users = Vec::new();
        for window in section[own..].iter().filter(|window| mentions(window.text.as_bytes())).take(MOST_WINDOWS) {
            let inspection = self.inspect(window.id);
            let ops = inspection.ops.iter().filter(|op| op.head.window == window.id);
            let using = ops.filter(|op| op.operands.iter().any(|operand| defined_at(operand) == Some(output.span)));
            users.extend(using.take(MOST_NEIGHBOURS - users.len()).map(Node::from));
            if users.len() == MOST_NEIGHBOURS {
                break;
            }
        }
        users
    }

    fn neighbourhood(&mut self, seeds: &[Node]) -> Vec<Node> {
        let mut nodes = seeds.to_vec();
        let mut pending: VecDeque<_> = (0..nodes.len()).flat_map(|seed| [(seed, true, 0), (seed, false, 0)]).collect();
        while let Some((index, is_upward, steps)) = pending.pop_front().filter(|_| nodes.len() < MOST_NODES) {
            let Node { inputs, outputs, .. } = nodes[index].clone();
            let neighbours: Vec<Node> = if is_upward {
                inputs.iter().take(MOST_NEIGHBOURS).filter_map(|input| self.producer(input)).collect()
            } else {
                let named = outputs.iter().filter(|output| !output.name.is_empty()).dedup_by(|a, b| a.span == b.span);
                named.take(MOST_NEIGHBOURS).flat_map(|output| self.users(output)).collect()
            };
            for neighbour in neighbours {
                if nodes.len() < MOST_NODES && nodes.iter().all(|node| node.span != neighbour.span) {
                    pending.extend((steps + 1 < MOST_STEPS).then_some((nodes.len(), is_upward, steps + 1)));
                    nodes.push(neighbour);
                }
            }
        }
        nodes
    }
}

impl File {
    /// The file must be fully checked.
    pub fn shape_flow(&self, offset: usize) -> ShapeFlow {
        let mut explorer = Explorer { file: self, inspections: FxHashMap::default() };
        let seeds = explorer.seeds(self.analysis.document().locate(offset));
        let mut nodes = explorer.neighbourhood(&seeds);
        nodes.sort_by_key(|node| self.analysis.range(node.span).start);
        let edge = |to: usize, input: &Value| {
            let name = defined_at(input)?;
            let is_meant =
                |output: &Value| output.span == name && output.number.unwrap_or(0) == input.number.unwrap_or(0);
            nodes.iter().enumerate().find_map(|(from, node)| {
                Some(FlowEdge { from, to, label: node.shapes[node.outputs.iter().position(is_meant)?].clone() })
            })
        };
        let inputs = nodes.iter().enumerate().flat_map(|(to, node)| node.inputs.iter().map(move |input| (to, input)));
        let edges = inputs.filter_map(|(to, input)| edge(to, input)).unique().collect();
        let faults = self.diagnostics();
        let shown = |node: &Node| {
            let head = self.analysis.statement_at(node.span).filter(|own| own.span() == node.span);
            let spans =
                head.map_or(vec![node.span], |head| self.analysis.pieces(head).iter().map(|own| own.span()).collect());
            let ranges = spans.into_iter().map(|span| self.analysis.range(span)).collect_vec();
            let own = faults.iter().filter(|fault| ranges.iter().any(|range| range.contains(&fault.range.start)));
            let worst = own.filter(|fault| fault.severity != Severity::Hint).rev().max_by_key(|fault| fault.severity);
            FlowNode {
                label: shortened(&node.label, LONGEST_LABEL),
                range: self.analysis.range(node.span),
                fault: worst.map(|fault| fault.message.clone()),
                is_cursor: seeds.iter().any(|seed| seed.span == node.span),
            }
        };
        ShapeFlow { nodes: nodes.iter().map(shown).collect(), edges }
    }
}
