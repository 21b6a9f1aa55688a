//! Follows a type against the flow of values, to where it is chosen.

use ir::Type;
use ods::Trait;
use rustc_hash::FxHashSet;
use syntax::Span;

use analysis::Analysis;
use rules::{Op, OpState, Value};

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
pub(crate) fn is_made_anew(op: &Op<'_>) -> bool {
    let is_known = op.state == OpState::Read && op.def().is_some_and(|def| !def.has(Trait::ConstantLike));
    is_known && op.operands.iter().all(|operand| operand.ty.is_index())
}

/// The written types to change for values to have other types: back through ops that keep a type, to arguments
/// and to ops that make a value from nothing but sizes.
pub fn sources_of(analysis: &Analysis, values: &[(Span, Type)]) -> Option<Vec<(Span, Type)>> {
    const MOST_VALUES: usize = 256;
    let (mut pending, mut seen, mut retypes) = (values.to_vec(), FxHashSet::default(), Vec::new());
    while let Some((name, ty)) = pending.pop().filter(|_| seen.len() < MOST_VALUES) {
        if !seen.insert(name) {
            continue;
        }
        let inspection = analysis.inspect(name.window);
        if let Some(argument) = inspection.arguments.iter().find(|argument| argument.span == name) {
            retypes.push((argument.type_span?, ty));
            continue;
        }
        let op = inspection.ops.iter().find(|op| op.results.iter().any(|result| result.span == name))?;
        let [result] = op.results.as_slice() else { return None };
        if !is_refinement(&ty, &result.ty) || op.operands.iter().any(|other| other.type_span == result.type_span) {
            let alike: Vec<&Value> = op.operands.iter().filter(|operand| operand.ty == result.ty).collect();
            (!alike.is_empty() || is_made_anew(op)).then_some(())?;
            for operand in alike {
                pending.push((operand.definition.as_ref()?.span, ty.clone()));
            }
        }
        retypes.push((result.type_span?, ty));
    }
    (seen.len() < MOST_VALUES).then_some(retypes)
}
