//! Follows a type against the flow of values, to where it is chosen.

use analysis::Analysis;
use ir::Type;
use ods::Trait;
use rules::{Op, Value};
use rustc_hash::FxHashSet;
use syntax::Span;

use crate::written::{Written, defined_at, is_checked};

/// No walk against the flow looks at more.
pub(super) const MOST_VALUES: usize = 256;

/// A value, by its name where it is defined, and the type to write for it.
pub(super) struct Source {
    pub name: Span,
    pub type_span: Span,
    pub ty: Type,
}

fn is_refinement(new: &Type, old: &Type) -> bool {
    let keeps_sizes = match (new.sizes(), old.sizes()) {
        (Some(new), Some(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| old.is_none() || new == old)
        }
        (_, old) => old.is_none(),
    };
    keeps_sizes && new.with_sizes(None) == old.with_sizes(None)
}

/// Such as `tensor.empty`, whose result may have any type.
pub(super) fn is_made_anew(op: &Op<'_>) -> bool {
    is_checked(op) && !op.has_trait(Trait::ConstantLike) && op.operands.iter().all(|operand| operand.ty.is_index())
}

/// The written types to change for values to have other types: back through ops that keep a type, to arguments
/// and to ops that make a value from nothing but sizes.
pub fn sources_of(analysis: &Analysis, values: &[(Span, Type)]) -> Option<Vec<(Span, Type)>> {
    let found = sources(&mut Written::new(analysis), values)?;
    Some(found.into_iter().map(|source| (source.type_span, source.ty)).collect())
}

pub(super) fn sources(written: &mut Written<'_>, values: &[(Span, Type)]) -> Option<Vec<Source>> {
    let (mut pending, mut seen, mut sources) = (values.to_vec(), FxHashSet::default(), Vec::new());
    while let Some((name, ty)) = pending.pop().filter(|_| seen.len() < MOST_VALUES) {
        if !seen.insert(name) {
            continue;
        }
        let inspection = written.window(name.window);
        let (value, op) = defined_at(&inspection, name)?;
        if let Some(op) = op {
            is_checked(op).then_some(())?;
            if !is_refinement(&ty, &value.ty) || op.operands.iter().any(|other| other.type_span == value.type_span) {
                let alike: Vec<&Value> = op.operands.iter().filter(|operand| operand.ty == value.ty).collect();
                (!alike.is_empty() || is_made_anew(op)).then_some(())?;
                for operand in alike {
                    pending.push((operand.definition.as_ref()?.span, ty.clone()));
                }
            }
        }
        sources.push(Source { name, type_span: value.type_span?, ty });
    }
    (seen.len() < MOST_VALUES).then_some(sources)
}
