//! Ops that make a tensor from sizes, from elements or from other tensors.

use ir::{Dim, Type};
use reader::Behaviour;
use rules::{Cx, Op, Region, Value, counted};

use crate::shared::{axes, flow};

rules::constraints! {
    /// `empty`, `splat` and `generate` take one operand for each `?` of their result, and none is negative.
    DYNAMIC_SIZES = "tensor/dynamic-sizes", Error;
    /// The region of `generate` or `pad` takes one index for each axis, and yields an element.
    BODY = "tensor/body", Error;
    /// There is one operand of the element type for each element of the result.
    FROM_ELEMENTS = "tensor.from_elements/elements", Error;
    /// There is an input, and `dim` is one of its axes.
    CONCAT_AXIS = "tensor.concat/axis", Error;
    /// The inputs have one element type and rank, and agree on all other axes.
    CONCAT_INPUTS = "tensor.concat/inputs", Error;
    /// The result has the inputs' element type and shape, with the sum of their sizes along `dim`.
    CONCAT_RESULT = "tensor.concat/result", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["empty"], |op, cx| sized(op, cx, &op.operands));
    dialect.rule(&["splat"], splat);
    dialect.rule(&["generate"], generate);
    dialect.rule(&["from_elements"], from_elements);
    dialect.rule(&["concat"], concat);
}

fn sized(op: &Op<'_>, cx: &mut Cx<'_>, operands: &[Value]) -> Option<()> {
    let result = op.result()?;
    let sizes = result.ty.sizes()?;
    let open = sizes.iter().filter(|size| size.is_none()).count();
    cx.require(DYNAMIC_SIZES, open == operands.len(), result.at(), || {
        format!("{} has {}, but the op gives {}", result.ty, counted(open, "dynamic size"), operands.len())
    })?;
    if open > 0 {
        let mut given = operands.iter().map(|operand| operand.int().named(operand));
        let shape = sizes.iter().map(|size| size.map(Dim::from).or_else(|| given.next()).unwrap_or_default());
        cx.result_shape(DYNAMIC_SIZES, 0, shape);
    }
    Some(())
}

fn splat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    sized(op, cx, op.operands_of("dynamicSizes"))?;
    let input = op.operand("input").filter(|input| input.ty.is_int_or_index())?;
    let count = op.result()?.ty.element_count().filter(|count| *count <= rules::limits::TRACKED_ELEMENTS as i64)?;
    cx.result_ints(0, (0..count).map(|_| input.int()));
    Some(())
}

fn generate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    sized(op, cx, &op.operands)?;
    let result = op.result()?;
    let element = body_element(op, cx, op.region(0)?, result.ty.rank()?)?;
    cx.result_element(BODY, 0, &element.ty);
    Some(())
}

/// What a region yields that is called with the indices of an element.
pub(super) fn body_element<'r>(op: &Op<'_>, cx: &mut Cx<'_>, body: &'r Region, rank: usize) -> Option<&'r Value> {
    flow::require_indices(cx, BODY, &body.args, rank, body.args.first().map_or(op.span, |first| first.span))?;
    let (yielded, at) = flow::yielded(op, cx, BODY, body, "tensor.yield")?;
    let Some(element) = yielded.first() else { return cx.fail(BODY, at, "the region must yield an element") };
    cx.require(BODY, !element.ty.is_tensor(), element.at(), || {
        "the region yields an element, not a tensor".to_owned()
    })?;
    Some(element)
}

fn from_elements(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    let count = result.ty.element_count()?;
    if count != op.operands.len() as i64 {
        if result.ty.rank() == Some(1) {
            cx.result_shape(FROM_ELEMENTS, 0, [Dim::from(op.operands.len() as i64).named("operands")]);
            return None;
        }
        let given = counted(op.operands.len(), "operand");
        return cx.fail(
            FROM_ELEMENTS,
            result.at(),
            format!("{} has {count} elements, but there are {given}", result.ty),
        );
    }
    let element: &Type = result.element();
    if let Some(other) = op.operands.iter().find(|operand| operand.ty.differs(element)) {
        if other.ty.shaped().is_none() && op.operands.iter().all(|operand| operand.ty == other.ty) {
            cx.result_element(FROM_ELEMENTS, 0, &other.ty);
            return None;
        }
        let fix = cx.cast_fix(other, element).filter(|_| other.ty.shaped().is_none());
        let message = format!("{other} is {}, but the elements are {element}", other.ty);
        cx.report(FROM_ELEMENTS, other.at(), message).fixes.extend(fix);
        return None;
    }
    element.is_int_or_index().then(|| cx.result_ints(0, op.operands.iter().map(Value::int)))
}

fn concat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Some(first) = op.operands.first() else { return cx.fail(CONCAT_AXIS, op.span, "there must be an input") };
    cx.same_element(CONCAT_INPUTS, &op.operands)?;
    let axis = axes::axis(cx, CONCAT_AXIS, op.int("dim")?, first.rank()?, op.attr_span("dim"), "`dim`")?;
    let shape = axes::concat(cx, CONCAT_INPUTS, &op.operands, axis)?;
    let is_list = shape.len() == 1 && first.element().is_int_or_index();
    cx.result_element(CONCAT_RESULT, 0, first.element());
    cx.result_shape(CONCAT_RESULT, 0, shape);
    let lists = op.operands.iter().map(|input| input.ints().filter(|_| is_list)).collect::<Option<Vec<_>>>()?;
    cx.result_ints(0, lists.concat());
    Some(())
}
