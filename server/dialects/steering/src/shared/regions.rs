use ir::Type;
use rules::{Constraint, Cx, Op, Region, Span, Value, counted};
use upstream_dialects::shared::flow;

/// Demands one value of each of these types. `subject` leads the message: "the region takes".
pub fn require_types(
    cx: &mut Cx<'_>,
    constraint: Constraint,
    (values, at): (&[Value], Span),
    types: &[Type],
    subject: &str,
) -> Option<()> {
    cx.require(constraint, values.len() == types.len(), at, || {
        format!("{subject} {}, not {}", counted(types.len(), "value"), values.len())
    })?;
    values.iter().zip(types).try_for_each(|(value, ty)| cx.require_type(constraint, value, ty, subject))
}

pub fn require_arguments(cx: &mut Cx<'_>, constraint: Constraint, region: &Region, types: &[Type]) -> Option<()> {
    region.block_count?;
    require_types(cx, constraint, (&region.args, region.span), types, "the region takes")
}

/// Demands that each region with a block end with `terminator`, and pass on the op's results.
pub fn require_results(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, terminator: &str) -> Option<()> {
    op.regions.iter().try_for_each(|region| {
        let (yielded, at) = flow::yielded(op, cx, constraint, region, terminator)?;
        cx.require_passes(constraint, yielded, at, &op.results, op.name)
    })
}

/// Checks the body of a function against its signature: its arguments, and what each `terminator` returns.
pub fn require_signature(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, terminator: &str) -> Option<()> {
    let ((inputs, results), body) = (op.signature()?, op.region(0).filter(|body| body.block_count > Some(0))?);
    cx.require_passes(constraint, &body.args, op.span, &inputs, "the signature")?;
    for exit in body.exits.iter().filter(|exit| exit.name == terminator) {
        cx.require_passes(constraint, exit.operands.as_deref()?, exit.span, &results, "the signature")?;
    }
    Some(())
}

pub fn types_of(values: &[Value]) -> Vec<Type> {
    values.iter().map(|value| value.ty.clone()).collect()
}
