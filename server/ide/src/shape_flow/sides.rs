//! Tells the data that flows through a model from what its ops take on the side: constants, weights and sizes.

use rules::Value;

use super::explorer::{Explorer, MOST_NEIGHBOURS};
use super::node::{Node, NodeKind, is_bulk};

/// A weight may be reshaped, transposed and broadcast on the way to its use.
const MOST_PREPARING_OPS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    /// A constant, a size, or what is made of those alone.
    Fixed,
    /// One argument of the function, perhaps prepared. Exporters pass weights so.
    Argument,
    Computed,
}

fn is_size(input: &Value, user: &Node) -> bool {
    let is_among_bulk = user.inputs.iter().chain(&user.outputs).any(is_bulk);
    let holds_sizes = input.facts.as_ref().is_some_and(|facts| facts.ints.is_some());
    is_among_bulk && (holds_sizes || input.ty.shaped().is_none() && !input.ty.is_unknown())
}

/// Whether an op only asks for the sizes of its operand.
pub(super) fn is_size_query(node: &Node) -> bool {
    !node.outputs.is_empty() && node.outputs.iter().all(|output| is_size(output, node))
}

impl Explorer<'_> {
    /// The inputs of a node that are beside the main path.
    pub fn side_inputs<'n>(&mut self, node: &'n Node) -> Vec<&'n Value> {
        let inputs = node.inputs.iter().take(4 * MOST_NEIGHBOURS);
        let origins: Vec<_> = inputs.map(|input| (input, self.origin(input, node, MOST_PREPARING_OPS))).collect();
        let has_computed = origins.iter().any(|(_, origin)| *origin == Origin::Computed);
        let is_side = |origin: Origin| origin == Origin::Fixed || origin == Origin::Argument && has_computed;
        origins.into_iter().filter(|(_, origin)| is_side(*origin)).map(|(input, _)| input).collect()
    }

    /// Whether a loop passes one of its arguments on as it is.
    fn is_invariant(&mut self, argument: &Node) -> bool {
        let passes_it = |exit: Node| exit.inputs.iter().any(|input| argument.shape_for(input).is_some());
        let parent = self.parent(argument.span);
        parent.is_some_and(|parent| parent.exits().iter().filter_map(|exit| self.op(*exit)).any(passes_it))
    }

    fn origin(&mut self, input: &Value, user: &Node, steps: usize) -> Origin {
        if input.constant().is_some() || is_size(input, user) {
            return Origin::Fixed;
        }
        let Some(producer) = self.producer(input) else { return Origin::Computed };
        match producer.kind {
            NodeKind::Argument if producer.inputs.is_empty() => return Origin::Argument,
            NodeKind::Argument if steps > 0 && self.is_invariant(&producer) => {}
            NodeKind::Op(_) if steps > 0 && producer.exits().is_empty() => {}
            _ => return Origin::Computed,
        }
        let mut all = Origin::Fixed;
        for own in &producer.inputs {
            all = match (all, self.origin(own, &producer, steps - 1)) {
                (Origin::Argument, Origin::Argument) | (_, Origin::Computed) => return Origin::Computed,
                (before, next) => before.max(next),
            };
        }
        all
    }
}
