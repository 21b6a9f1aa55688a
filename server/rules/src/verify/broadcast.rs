//! NumPy's broadcasting, for every dialect.

use ir::{Dim, Shape};
use syntax::Span;

use super::Cx;
use crate::{Constraint, Value};

/// The size that two sizes broadcast to; `None` where no values of their symbols let them.
pub fn broadcast_sizes(a: &Dim, b: &Dim) -> Option<Dim> {
    match (a.differs(1), b.differs(1)) {
        _ if b.is(1) || a.same(b) == Some(true) || b.is_capped(a) => Some(a.clone()),
        _ if a.is(1) || a.is_capped(b) => Some(b.clone()),
        (true, true) => (!a.differs(b)).then(|| a.best(b)),
        (true, false) => Some(a.clone()),
        (false, true) => Some(b.clone()),
        (false, false) => Some(Dim::UNKNOWN),
    }
}

impl Cx<'_> {
    /// Broadcasts the shapes of values, aligned at the right. Ends the rule where a rank is not known,
    /// once the others have been checked.
    pub fn broadcast<'v>(
        &mut self,
        constraint: Constraint,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Option<Shape> {
        let (shape, is_complete) = self.broadcast_ranked(constraint, values)?;
        is_complete.then_some(shape)
    }

    /// The broadcast of those values whose rank is known, and whether that is all of them.
    pub(super) fn broadcast_ranked<'v>(
        &mut self,
        constraint: Constraint,
        values: impl IntoIterator<Item = &'v Value>,
    ) -> Option<(Shape, bool)> {
        let (mut shape, mut is_complete) = (Shape::new(), true);
        for value in values {
            match value.shape() {
                Some(own) => {
                    shape = self.broadcast_shapes(
                        constraint,
                        &shape,
                        &own.iter().map(|dim| dim.named(value)).collect::<Shape>(),
                        value.at(),
                    )?
                }
                None => is_complete = false,
            }
        }
        Some((shape, is_complete))
    }

    pub fn broadcast_shapes(&mut self, constraint: Constraint, a: &[Dim], b: &[Dim], at: Span) -> Option<Shape> {
        let (longer, shorter) = if a.len() >= b.len() { (a, b) } else { (b, a) };
        let mut shape = Shape::from(longer);
        for axis in longer.len() - shorter.len()..longer.len() {
            let (left, right) = (&a[axis + a.len() - longer.len()], &b[axis + b.len() - longer.len()]);
            // Where neither can be 1, they are equal.
            let must_agree = (left.is_symbolic() || right.is_symbolic()) && left.differs(1) && right.differs(1);
            shape[axis] =
                broadcast_sizes(left, right).filter(|_| !must_agree || self.unify(left, right)).or_else(|| {
                    self.outcome.clash = Some([left.clone(), right.clone()]);
                    let (left, right) = (left.explained(), right.explained());
                    self.fail(
                        constraint,
                        at,
                        format!("axis {axis} does not broadcast: {left} and {right} differ, and neither is 1"),
                    )
                })?;
        }
        Some(shape)
    }
}
