//! Lists of integers, which one release gives as an operand and another as an attribute.

use ir::{Dim, Shape};
use itertools::Itertools;
use rules::{Constraint, Cx, Fix, Op, Refit, Safety, Span, Value, counted};

use super::shapes;

pub(super) struct List<'a> {
    pub name: &'static str,
    pub values: Shape,
    /// The operand, or the value of the attribute.
    pub at: Span,
    pub operand: Option<&'a Value>,
}

impl<'a> List<'a> {
    /// The operand at this position, or else the attribute of this name.
    pub fn of(op: &'a Op<'_>, position: usize, name: &'static str) -> Option<List<'a>> {
        List::new(op, op.operands.get(position), name)
    }

    /// The operand or the attribute of this name.
    pub fn named(op: &'a Op<'_>, name: &'static str) -> Option<List<'a>> {
        List::new(op, op.operand(name), name)
    }

    fn new(op: &Op<'_>, operand: Option<&'a Value>, name: &'static str) -> Option<List<'a>> {
        let mut values: Shape = match operand {
            Some(operand) => shapes::contents(operand)?,
            None => op.ints(name)?.into_iter().map(Dim::from).collect(),
        };
        // Passes write MLIR's own mark for a dynamic size into these lists.
        values.iter_mut().filter(|value| value.is(i64::MIN)).for_each(|value| *value = Dim::UNKNOWN);
        Some(List { name, values, at: operand.map_or_else(|| op.attr_span(name), |operand| operand.span), operand })
    }

    /// Whether a verifier can see the values.
    pub fn is_constant(&self) -> bool {
        self.operand.is_none_or(|operand| operand.constant().is_some())
    }

    /// Reports a fault of the values, with a link to the op that gives them.
    pub fn fail<T>(&self, cx: &mut Cx<'_>, constraint: Constraint, message: String) -> Option<T> {
        let definition = self.operand.and_then(|operand| operand.definition.as_ref());
        let link = definition.map(|definition| (definition.span, format!("`{}` is defined here", self.name)));
        cx.report(constraint, self.at, message).links.extend(link);
        None
    }

    /// Demands one entry for each axis of the input.
    pub fn require_rank(&self, cx: &mut Cx<'_>, constraint: Constraint, rank: usize) -> Option<()> {
        if self.values.len() == rank {
            return Some(());
        }
        let entries = counted(self.values.len(), "entry");
        self.fail(cx, constraint, format!("`{}` has {entries}, but the input has rank {rank}", self.name))
    }

    pub fn numbers(&self) -> Option<Vec<i64>> {
        self.values.iter().map(Dim::value).collect()
    }

    /// Gives the list other values, in a carry.
    pub fn refit(&self, op: &Op<'_>, refit: &mut Refit<'_>, values: Vec<i64>) {
        match self.operand {
            Some(operand) => drop(refit.set_contents(op, operand, values)),
            None => refit.set_attribute(op, self.name, values),
        }
    }

    /// The fix that gives the list other values. They are computed only where a fix is wanted.
    pub fn change(&self, op: &Op<'_>, what: &str, values: impl FnOnce() -> Option<Vec<i64>>) -> Option<Fix> {
        let values = ir::is_explaining().then(values)??;
        let listed = values.iter().join(", ");
        let title = format!("Change {what} to [{listed}]");
        if values.len() == self.values.len() && self.values.iter().zip(&values).all(|(old, new)| old.is(*new)) {
            return None;
        }
        match self.operand {
            Some(operand) => Fix::constant(title, op, operand, values),
            None if values.is_empty() => None,
            None => {
                let written =
                    if op.has_keyword_attrs { format!("[{listed}]") } else { format!("array<i64: {listed}>") };
                Some(Fix::edit(Safety::Suggestion, title, vec![(self.at, written)]))
            }
        }
    }
}
