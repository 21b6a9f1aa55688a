//! The ops around the cursor, as a graph with the inferred shapes on its edges.

mod explorer;
mod node;
mod sides;

use std::collections::VecDeque;
use std::ops::Range;

use itertools::Itertools;
use rules::Value;

use crate::inference::Known;
use crate::markdown::shortened;
use crate::{Diagnostic, File, Severity};
use explorer::{Explorer, MOST_NEIGHBOURS};
use node::{Node, defined_at};

/// How far the graph reaches from the cursor, toward the inputs and toward the outputs.
const MOST_STEPS: usize = 4;
const MOST_NODES: usize = 40;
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
    /// Of the fault.
    pub severity: Option<Severity>,
    pub is_cursor: bool,
    /// The constants, weights and sizes that it takes, which have no nodes of their own.
    pub folded: Vec<String>,
    /// The op in whose region it stands, other than a function.
    pub within: Option<String>,
}

/// Numbers index the nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FlowEdge {
    pub from: usize,
    pub to: usize,
    pub label: String,
}

#[derive(Clone, Copy)]
enum Toward {
    Inputs,
    Outputs,
}

struct Drawing<'a> {
    file: &'a File,
    explorer: Explorer<'a>,
    faults: Vec<Diagnostic>,
}

impl File {
    /// The file must be fully checked.
    pub fn shape_flow(&self, offset: usize) -> ShapeFlow {
        let faults = self.diagnostics().into_iter().filter(|fault| fault.severity != Severity::Hint).collect();
        let mut drawing = Drawing { file: self, explorer: Explorer::new(&self.analysis, offset), faults };
        let seeds = drawing.explorer.seeds();
        let mut nodes = drawing.neighbourhood(&seeds);
        nodes.sort_by_key(|node| self.analysis.range(node.span).start);
        ShapeFlow {
            nodes: nodes.iter().map(|node| drawing.shown(node, &nodes, &seeds)).collect(),
            edges: edges(&nodes),
        }
    }
}

impl Drawing<'_> {
    fn neighbourhood(&mut self, seeds: &[Node]) -> Vec<Node> {
        let mut nodes = seeds.to_vec();
        let both_ways = |seed| [(seed, Toward::Inputs, 0), (seed, Toward::Outputs, 0)];
        let mut pending: VecDeque<_> = (0..nodes.len()).flat_map(both_ways).collect();
        while let Some((index, toward, steps)) = pending.pop_front().filter(|_| nodes.len() < MOST_NODES) {
            let neighbours = match toward {
                Toward::Inputs => self.producers(&nodes[index]),
                Toward::Outputs => self.users(&nodes[index]),
            };
            for neighbour in neighbours {
                if nodes.len() < MOST_NODES && nodes.iter().all(|node| node.span != neighbour.span) {
                    pending.extend((steps + 1 < MOST_STEPS).then_some((nodes.len(), toward, steps + 1)));
                    nodes.push(neighbour);
                }
            }
        }
        nodes
    }

    /// What is beside the main path gets a node only where it has a fault.
    fn producers(&mut self, node: &Node) -> Vec<Node> {
        let sides = self.explorer.side_inputs(node);
        let mut found: Vec<_> = node.exits().iter().filter_map(|exit| self.explorer.op(*exit)).collect();
        for input in node.inputs.iter().take(4 * MOST_NEIGHBOURS) {
            let is_side = sides.iter().any(|side| side.span == input.span);
            found.extend(self.explorer.producer(input).filter(|own| !is_side || self.fault(own).is_some()));
        }
        found.truncate(MOST_NEIGHBOURS);
        found
    }

    fn users(&mut self, node: &Node) -> Vec<Node> {
        let users = self.explorer.users(node).into_iter();
        let (queries, others): (Vec<_>, Vec<_>) =
            users.partition(|user| sides::is_size_query(user) && self.fault(user).is_none());
        if others.is_empty() { queries } else { others }
    }

    /// The worst, and of those the first.
    fn fault(&self, node: &Node) -> Option<&Diagnostic> {
        self.faults.first()?;
        let analysis = &self.file.analysis;
        let head = analysis.statement_at(node.span).filter(|own| own.span() == node.span);
        let spans = head.map_or(vec![node.span], |head| analysis.pieces(head).iter().map(|own| own.span()).collect());
        let ranges = spans.into_iter().map(|span| analysis.range(span)).collect_vec();
        let own = self.faults.iter().filter(|fault| ranges.iter().any(|range| range.contains(&fault.range.start)));
        own.rev().max_by_key(|fault| fault.severity)
    }

    fn shown(&mut self, node: &Node, all: &[Node], seeds: &[Node]) -> FlowNode {
        let has_no_edge = |input: &&Value| all.iter().all(|other| other.shape_for(input).is_none());
        let sides = self.explorer.side_inputs(node).into_iter().filter(has_no_edge);
        let within = self.explorer.parent(node.span).map(|parent| shortened(&parent.label, LONGEST_LABEL));
        let fault = self.fault(node);
        FlowNode {
            label: shortened(&node.label, LONGEST_LABEL),
            range: self.file.analysis.range(node.span),
            fault: fault.map(|fault| fault.message.clone()),
            severity: fault.map(|fault| fault.severity),
            is_cursor: seeds.iter().any(|seed| seed.span == node.span),
            folded: sides.map(folded_label).unique().collect(),
            within,
        }
    }
}

/// `%pad = [0, 1]`, or `%weight: 8x3xf32`.
fn folded_label(input: &Value) -> String {
    let known = Known::from(input);
    let contents = input.const_ints().and_then(|ints| known.listed(ints.iter().map(i64::to_string).collect()));
    let label = contents.map_or_else(|| format!("{input}: {}", known.brief()), |ints| format!("{input} = {ints}"));
    shortened(label.trim_end_matches(": "), LONGEST_LABEL)
}

fn edges(nodes: &[Node]) -> Vec<FlowEdge> {
    let index_of = |span| nodes.iter().position(|node| node.span == span);
    let mut edges = Vec::new();
    for (to, node) in nodes.iter().enumerate() {
        // A value that enters a region is drawn up to its argument.
        let enters = |input: &Value| {
            defined_at(input).is_some_and(|name| node.receivers(name).any(|(_, own)| index_of(own.span).is_some()))
        };
        for input in node.inputs.iter().filter(|input| !enters(input)) {
            let source = nodes.iter().enumerate().find_map(|(from, other)| Some((from, other.shape_for(input)?)));
            edges.extend(source.map(|(from, shape)| FlowEdge { from, to, label: shortened(shape, LONGEST_LABEL) }));
        }
        let exits = node.exits().iter().filter_map(|exit| index_of(*exit));
        edges.extend(exits.map(|from| FlowEdge { from, to, label: String::new() }));
    }
    edges.into_iter().unique().collect()
}
