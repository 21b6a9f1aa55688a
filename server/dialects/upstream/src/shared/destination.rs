//! Ops that write into an operand: each tensor that they write into gives a result of its type.

use ir::{Container, Dim, Shape, Type};
use itertools::Itertools;
use rules::{Constraint, Cx, Fix, Op, Safety, Span, Value, counted};

/// Demands one result for each tensor among `outputs`, of its type. `shape_of` says what else is known of the nth output.
pub fn tie_results(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    outputs: &[Value],
    mut shape_of: impl FnMut(usize, &Value) -> Option<Shape>,
) -> Option<()> {
    if let Some(vector) = outputs.iter().find(|output| output.ty.container() == Some(Container::Vector)) {
        return cx.fail(constraint, vector.at(), format!("{} writes into a tensor or a memref, not a vector", op.name));
    }
    // A type of another dialect may or may not be a tensor.
    outputs.iter().all(|output| output.ty.shaped().is_some()).then_some(())?;
    let tensors = || outputs.iter().enumerate().filter(|(_, output)| output.ty.is_tensor());
    let count = tensors().count();
    cx.require(constraint, count == op.results.len(), op.result().map_or(op.span, Value::at), || {
        let (written, results) = (counted(count, "tensor"), counted(count, "result"));
        format!("{} writes into {written}, so it has {results}, not {}", op.name, op.results.len())
    })?;
    for (index, (position, output)) in tensors().enumerate() {
        if ir::is_explaining() || !output.ty.has_static_shape() {
            shape_of(position, output).map(|shape| cx.result_shape(constraint, index, shape));
        }
        if ir::is_explaining() {
            cx.result_type(constraint, index, &output.ty);
        }
    }
    let stale = || op.results.iter().zip(tensors()).filter(|(result, (_, output))| result.ty.differs(&output.ty));
    let Some((result, (_, output))) = stale().next() else { return Some(()) };
    let message =
        format!("a result has the type of the operand that it is written into: {}, not {}", output.ty, result.ty);
    let finding = cx.report(constraint, result.at(), message);
    finding.axis = only_differing_axis(&result.ty, &output.ty).filter(|_| result.type_span.is_some());
    finding.link(output.span, format!("written into {output}"));
    let retypes: Option<Vec<_>> =
        stale().map(|(result, (_, output))| Some((result.type_span?, output.ty.clone()))).collect();
    let title = format!("Change the type of {result} to {}", output.ty);
    finding.fixes.extend(retypes.map(|retypes| Fix::retype(Safety::Safe, title, retypes)));
    None
}

fn only_differing_axis(a: &Type, b: &Type) -> Option<usize> {
    let (a, b) = a.sizes().zip(b.sizes()).filter(|(a, b)| a.len() == b.len())?;
    (0..a.len()).filter(|&axis| a[axis] != b[axis]).exactly_one().ok()
}

/// Demands that an operand have the shape that follows from the others, and returns all that is known of it.
pub fn require_shape(cx: &mut Cx<'_>, constraint: Constraint, value: &Value, expected: &[Dim]) -> Option<Shape> {
    let own = value.shape()?;
    let (axis, reason) = if own.len() != expected.len() {
        (None, format!("the rank is {}, not {}", expected.len(), own.len()))
    } else if let Some(axis) = (0..own.len()).find(|&axis| !cx.unify(&expected[axis], &own[axis])) {
        (Some(axis), format!("axis {axis} is {}, not {}", expected[axis].explained(), own[axis]))
    } else {
        return Some(expected.iter().zip(&own).map(|(size, own)| size.best(own)).collect());
    };
    // The declared sizes stay where nothing speaks against them.
    let declared = value.ty.sizes().filter(|sizes| sizes.len() == expected.len());
    let size = |(axis, size): (usize, &Dim)| match declared {
        Some(declared) if !size.differs(&own[axis]) => declared[axis],
        _ => size.value().filter(|size| *size >= 0),
    };
    let right_type = value.ty.with_sizes(Some(expected.iter().enumerate().map(size).collect()));
    fail_with_type(cx, constraint, value, axis, &reason, right_type)
}

/// Reports that an operand must have another type, offers to give it that, and ends the rule.
pub fn fail_with_type<T>(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    operand: &Value,
    axis: Option<usize>,
    reason: &str,
    ty: Type,
) -> Option<T> {
    let finding = cx.report(constraint, operand.at(), format!("{reason}: {operand} must be {ty}"));
    finding.axis = axis.filter(|_| operand.type_span.is_some());
    finding.fixes.extend(redefinition(operand, ty));
    None
}

/// The fix that gives an operand another type where it is defined.
pub fn redefinition(operand: &Value, ty: Type) -> Option<Fix> {
    let definition = operand.definition.as_ref().filter(|_| ty != operand.ty)?;
    // Such a tensor is made only to be written into, so its type follows from the op that does that.
    let is_blank = matches!(definition.producer.as_str(), "tensor.empty" | "linalg.fill");
    let fix = Fix::redefine(format!("Change {operand} to {ty}"), vec![(definition.span, ty)]);
    Some(Fix { safety: if is_blank { Safety::Safe } else { Safety::Suggestion }, ..fix })
}

/// Reports a fault of one axis of the type at `at`, and ends the rule.
pub fn fail_on_axis<T>(cx: &mut Cx<'_>, constraint: Constraint, at: Span, axis: usize, message: String) -> Option<T> {
    cx.report(constraint, at, message).axis = Some(axis);
    None
}
