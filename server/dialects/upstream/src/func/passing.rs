//! Values that a `return` or a call passes, against a signature. Either side may be the one to correct.

use ir::Type;
use rules::{Constraint, Cx, Fix, Op, Safety, Span, Value};

pub struct Passing<'a> {
    pub values: &'a [Value],
    /// The name of the op that passes them, and all of it.
    pub name: Span,
    pub head: Span,
}

impl<'a> Passing<'a> {
    pub fn by(op: &Op<'_>, values: &'a [Value]) -> Self {
        Passing { values, name: op.span, head: op.head }
    }

    /// `is_ours`: the signature belongs to a function of this file, so it may follow a change by itself.
    pub fn require(
        &self,
        constraint: Constraint,
        (signature, name): (&[Value], &str),
        is_ours: bool,
        cx: &mut Cx<'_>,
    ) -> Option<()> {
        if cx.require_passes(constraint, self.values, self.name, signature, name).is_some() {
            return Some(());
        }
        let pairs = self.values.iter().zip(signature).filter(|_| self.values.len() == signature.len());
        let wrong: Vec<_> = pairs.filter(|(value, wanted)| value.ty.differs(&wanted.ty)).collect();
        let &(value, wanted) = wrong.first()?;
        let redefined = wrong.iter().map(|(value, wanted)| Some((value.definition.as_ref()?.span, wanted.ty.clone())));
        let redefine = redefined
            .collect::<Option<_>>()
            .map(|values| Fix::redefine(format!("Change {value} to {}", wanted.ty), values));
        let cast = self.cast(value, &wanted.ty, cx).filter(|_| wrong.len() == 1);
        let finding = cx.last_finding()?;
        finding.fixes.iter_mut().filter(|_| !is_ours).for_each(|fix| fix.safety = Safety::Suggestion);
        finding.fixes.extend(redefine.into_iter().chain(cast));
        None
    }

    fn cast(&self, value: &Value, ty: &Type, cx: &Cx<'_>) -> Option<Fix> {
        let only_sizes_differ = value.ty.is_tensor() && !value.ty.with_sizes(None).differs(&ty.with_sizes(None));
        let cast = if only_sizes_differ && !value.best_type().shape_clashes(ty) {
            format!("tensor.cast {value} : {} to {ty}", value.ty)
        } else if value.ty.with_element(ty.element().clone()) == *ty {
            let dialect = value.producer()?.split('.').next()?;
            cx.dialect_cast(dialect, value, ty).or_else(|| cx.dialect_cast("arith", value, ty))?
        } else {
            return None;
        };
        let edits = vec![
            (self.head.at_start(), format!("%{{cast}} = {cast}\n")),
            (value.span, "%{cast}".to_owned()),
            (value.type_span?, ty.to_string()),
        ];
        Some(Fix::edit(Safety::Suggestion, format!("Cast {value} to {ty}"), edits))
    }
}
