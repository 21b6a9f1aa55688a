//! The answer to `mlir-analyzer/shapeFlow`.

use serde::Serialize;
use tower_lsp::lsp_types as lsp;

use crate::text::Buffer;

#[derive(Serialize)]
pub struct ShapeFlow {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Node {
    id: String,
    label: String,
    range: lsp::Range,
    fault: Option<String>,
    severity: Option<&'static str>,
    is_cursor: bool,
    folded: Vec<String>,
    within: Option<String>,
}

#[derive(Serialize)]
struct Edge {
    from: String,
    to: String,
    label: String,
}

pub fn shape_flow(flow: ide::ShapeFlow, buffer: &Buffer) -> ShapeFlow {
    let node = |(index, ide::FlowNode { label, range, fault, severity, is_cursor, folded, within }): (usize, _)| Node {
        id: index.to_string(),
        label,
        range: buffer.range(&range),
        fault,
        severity: severity.map(|severity| severity.name()),
        is_cursor,
        folded,
        within,
    };
    let edge = |ide::FlowEdge { from, to, label }| Edge { from: from.to_string(), to: to.to_string(), label };
    ShapeFlow {
        nodes: flow.nodes.into_iter().enumerate().map(node).collect(),
        edges: flow.edges.into_iter().map(edge).collect(),
    }
}
