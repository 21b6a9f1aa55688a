//! Turns numbers into `?`, and `?` into numbers. Either type is valid, so no finding asks for that.

use ir::Sizes;
use rules::{Inferred, Op, Value, pinned};

use super::follow::Follower;

impl Follower<'_> {
    /// Makes the sizes of results dynamic that follow from those which the change has made so.
    pub fn open_results(&mut self, op: &Op<'_>, inferred: &[Inferred]) {
        let mut lost = Vec::new();
        for operand in op.operands.iter().filter(|operand| !operand.ty.has_static_shape()) {
            let old = operand.type_span.and_then(|span| self.changes.replaced(span)?.sizes());
            let Some((old, new)) = old.zip(operand.ty.sizes()).filter(|(old, new)| old.len() == new.len()) else {
                continue;
            };
            for axis in (0..new.len()).filter(|&axis| old[axis].is_some() && new[axis].is_none()) {
                lost.push((axis, old[axis]));
                let dim = operand.dim(axis);
                let unseen: Vec<_> = dim.symbols().into_iter().filter(|symbol| !self.opened.contains(symbol)).collect();
                self.opened.extend(unseen.into_iter().cloned());
            }
        }
        for (result, inferred) in op.results.iter().zip(inferred).filter(|(_, own)| !own.only_declared.is_empty()) {
            let Some((span, declared)) = result.type_span.zip(result.ty.sizes()) else { continue };
            let mut sizes = Sizes::from(declared);
            for (axis, dim) in &inferred.only_declared {
                let follows = dim.symbols().iter().any(|symbol| self.opened.contains(symbol));
                if follows || dim.is_unknown() && lost.contains(&(*axis, declared[*axis])) {
                    sizes[*axis] = None;
                }
            }
            if *sizes != *declared {
                self.changes.set(span, &result.ty.with_sizes(Some(sizes)), op.span);
            }
        }
    }

    /// Where `?` are to be made static: whether the op computes with anything that has changed.
    pub fn note_dependence(&mut self, op: &Op<'_>) -> bool {
        let Some(bindings) = self.reach.bindings() else { return false };
        let depends = |operand: &Value| {
            let Some(definition) = &operand.definition else { return false };
            // An argument with contents stands for a named size.
            let is_named =
                definition.producer.is_empty() && operand.facts.as_ref().is_some_and(|own| own.ints.is_some());
            self.dependent.contains(&definition.span)
                || is_named && !bindings.is_empty()
                || operand.type_span.is_some_and(|span| self.changes.replaced(span).is_some())
        };
        let exits = op.regions.iter().flat_map(|region| &region.exits);
        let is_dependent = op.operands.iter().chain(exits.flat_map(|exit| exit.operands.iter().flatten())).any(depends);
        self.dependent.extend(op.results.iter().filter(|_| is_dependent).map(|result| result.span));
        is_dependent
    }

    /// Writes the sizes that are inferred of results in the place of `?`. Returns whether there were any.
    pub fn pin_results(&mut self, op: &Op<'_>, inferred: &[Inferred]) -> bool {
        let Some(bindings) = self.reach.bindings() else { return false };
        let mut has_pinned = false;
        for (result, inferred) in op.results.iter().zip(inferred) {
            let is_due = !result.ty.has_static_shape() && self.dependent.contains(&result.span);
            let span = result.type_span.filter(|span| is_due && !self.unpinnable.contains(span));
            let Some((span, shape)) = span.zip(inferred.shape.as_ref()) else { continue };
            let sizes: Sizes = shape.iter().map(|size| pinned(size, bindings)).collect();
            if result.ty.shaped().is_some() && result.ty.sizes() != Some(&sizes) {
                has_pinned |= self.changes.set(span, &result.ty.with_sizes(Some(sizes)), op.span);
            }
        }
        has_pinned
    }
}
