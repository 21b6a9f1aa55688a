//! An op or an argument, as a part of the graph.

use itertools::Itertools;
use rules::{Op, Span, Value};

use crate::inference::Known;

#[derive(Clone)]
pub(super) struct Node {
    /// An op's head, or an argument's name.
    pub span: Span,
    pub label: String,
    /// For an argument of a region: the operand that it starts as.
    pub inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    /// For the edges from each output.
    pub shapes: Vec<String>,
    pub kind: NodeKind,
}

#[derive(Clone)]
pub(super) enum NodeKind {
    Argument,
    Op(Inside),
}

/// How values pass through the regions of an op. It is empty where the graph does not enter them.
#[derive(Clone, Default)]
pub(super) struct Inside {
    /// An operand, and an argument that starts as it.
    pub passed: Vec<(Value, Value)>,
    /// The heads of the terminators that give the results.
    pub exits: Vec<Span>,
}

pub(super) fn defined_at(value: &Value) -> Option<Span> {
    value.definition.as_ref().map(|definition| definition.span)
}

/// A tensor or its like, as opposed to one number.
pub(super) fn is_bulk(value: &Value) -> bool {
    value.ty.shaped().is_some() && value.ty.rank() != Some(0)
}

/// The inferred shape, and the declared one where that is wrong: the ops that follow go on from it.
fn edge_label(output: Known<'_>) -> String {
    let (inferred, declared) = (output.brief(), Known::from(output.value).brief());
    let is_wrong = output.ty().shape_clashes(&output.value.ty) || output.ty().element().differs(output.value.element());
    if is_wrong { format!("{inferred}, declared {declared}") } else { inferred }
}

impl Inside {
    /// Dialects agree that the values which pass come last in each list.
    pub fn of(op: &Op<'_>) -> Inside {
        let is_alike = |(a, b): &(&Value, &Value)| !a.element().differs(b.element());
        let mut inside = Inside::default();
        for region in &op.regions {
            let count = if region.args.len() == op.operands.len() { region.args.len() } else { op.results.len() };
            let passed = op.operands.iter().rev().zip(region.args.iter().rev()).take(count).take_while(is_alike);
            inside.passed.extend(passed.map(|(operand, argument)| (operand.clone(), argument.clone())));
            let gives_results = |given: &Vec<Value>| {
                let alike = given.iter().rev().zip(op.results.iter().rev()).take_while(is_alike);
                !op.results.is_empty() && alike.count() == op.results.len()
            };
            let exits = region.exits.iter().filter(|exit| exit.operands.as_ref().is_some_and(gives_results));
            inside.exits.extend(exits.map(|exit| exit.head));
        }
        inside
    }
}

impl Node {
    pub fn of_op(op: &Op<'_>, inside: Inside) -> Node {
        let names = op.results.iter().map(|result| &result.name).filter(|name| !name.is_empty()).dedup().join(", ");
        Node {
            span: op.head,
            label: if names.is_empty() { op.name.to_owned() } else { format!("{names} = {}", op.name) },
            inputs: op.operands.clone(),
            outputs: op.results.clone(),
            shapes: Known::results(op).map(edge_label).collect(),
            kind: NodeKind::Op(inside),
        }
    }

    pub fn of_argument(argument: &Value, start: Option<Value>) -> Node {
        Node {
            span: argument.span,
            label: argument.to_string(),
            inputs: start.into_iter().collect(),
            outputs: vec![argument.clone()],
            shapes: vec![edge_label(argument.into())],
            kind: NodeKind::Argument,
        }
    }

    pub fn exits(&self) -> &[Span] {
        if let NodeKind::Op(inside) = &self.kind { &inside.exits } else { &[] }
    }

    /// The arguments of its regions that start as a value.
    pub fn receivers(&self, definition: Span) -> impl Iterator<Item = &(Value, Value)> {
        let passed = if let NodeKind::Op(inside) = &self.kind { inside.passed.as_slice() } else { &[] };
        passed.iter().filter(move |(operand, _)| defined_at(operand) == Some(definition))
    }

    /// The label of the edge to a use, where that is a use of one of its outputs.
    pub fn shape_for(&self, input: &Value) -> Option<&str> {
        let name = defined_at(input)?;
        let is_meant = |output: &Value| output.span == name && output.number.unwrap_or(0) == input.number.unwrap_or(0);
        Some(&self.shapes[self.outputs.iter().position(is_meant)?])
    }
}
