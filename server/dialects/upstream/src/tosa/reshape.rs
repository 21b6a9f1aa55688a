//! `tosa.reshape`

use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::lists::List;
use super::releases::is_current;
use super::{elements, has_ranked_result, ranks};
use crate::shared::{refit, reshape};

rules::constraints! {
    /// The new shape holds as many elements as the input. One size may be -1, and takes those that are left.
    NEW_SHAPE = "tosa.reshape/new-shape", Error;
    /// The result has the new shape.
    RESULT_SHAPE = "tosa.reshape/result-shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["reshape"], reshape);
    dialect.refit(&["reshape"], |op, refit| {
        let target = List::of(op, 1, "new_shape")?;
        let sizes = refit::reshape_to(op, refit, &target.numbers()?)?;
        target.refit(op, refit, sizes);
        Some(())
    });
}

fn reshape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    if !is_current(cx) {
        [input, result].into_iter().try_for_each(|value| ranks::require_filled(cx, value))?;
    }
    cx.result_element(elements::RESULT_ELEMENT, 0, input.element());
    let target = List::of(op, 1, "new_shape")?;
    let is_verified = target.is_constant() && has_ranked_result(op);
    let open: Vec<_> = (0..target.values.len()).filter(|axis| target.values[*axis].is(-1)).collect();
    let counts_differ = target.is_constant() && input.element_count().differs(result.ty.element_count());
    let given: Dim = target.values.iter().filter(|size| size.exceeds(0)).product();
    let is_rejected = match open.len() {
        2.. => target.is_constant(),
        _ if target.values.iter().any(|size| size.is_below(-1)) => is_verified && (counts_differ || is_current(cx)),
        // The verifier does not see that the other sizes fail to divide the element count.
        1 => is_verified && (counts_differ || is_current(cx) && given.exceeds(input.element_count())),
        0 => is_verified && (counts_differ || is_current(cx)),
    };
    let contradicts_result = is_verified
        && result.ty.sizes().is_some_and(|sizes| {
            sizes.len() != target.values.len()
                || target.values.iter().zip(sizes).any(|(size, declared)| !size.is(-1) && size.differs(*declared))
        });
    let fix = target.change(op, "the new shape", || target_for_result(input, result));
    let constraint = NEW_SHAPE.error_if(is_rejected || contradicts_result);
    let Some(shape) = reshape::resolve(cx, constraint, input.shape().as_deref(), &target.values, target.at) else {
        cx.offer(fix);
        return None;
    };
    cx.result_shape(RESULT_SHAPE.error_if(is_verified), 0, shape.iter())
        .unverified_axes(open.into_iter().filter(|_| !counts_differ))
        .or_fix(fix);
    // Sizes that only the result declares count too.
    let declared = result.ty.shape().filter(|_| shape.iter().any(Dim::is_unknown))?;
    let is_consistent = shape.len() == declared.len() && shape.iter().zip(&declared).all(|(a, b)| !a.differs(b));
    reshape::same_count(
        cx,
        NEW_SHAPE.error_if(counts_differ),
        &input.shape().filter(|_| is_consistent)?,
        &declared,
        result.at(),
    )
}

fn target_for_result(input: &Value, result: &Value) -> Option<Vec<i64>> {
    let sizes = result.ty.sizes()?;
    let (count, known) = (input.element_count(), sizes.iter().flatten().copied().product::<Dim>());
    let fits = match sizes.iter().filter(|size| size.is_none()).count() {
        0 => !count.differs(known),
        1 => !count.modulo(known).differs(0),
        _ => false,
    };
    fits.then(|| sizes.iter().map(|size| size.unwrap_or(-1)).collect())
}
