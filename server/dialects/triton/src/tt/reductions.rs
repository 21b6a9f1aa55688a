//! Reductions, scans and maps: ops whose region works on single elements.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use crate::layout::Layout;
use crate::shared::{axes, flow};
use crate::tensors::{SAME_LAYOUT, encoding, give, give_laid_out, one_layout, same_layouts};

rules::constraints! {
    /// A reduction or a scan runs along an axis of its operands.
    AXIS = "tt.reduce/axis", Error;
    /// There is a result for each operand: the operand's type for a scan, and that without the axis for a reduction.
    RESULTS = "tt.reduce/results", Error;
    /// The region takes and gives single elements: for a reduction or a scan it takes two of each operand and gives one.
    REGION = "tt.reduce/region", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["reduce"], reduce);
    dialect.rule(&["scan"], scan);
    dialect.rule(&["map_elementwise"], map);
}

fn checked_axis(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<usize> {
    cx.require(RESULTS, op.results.len() == op.operands.len(), op.span, || {
        format!("there is a result for each of {}, not {}", counted(op.operands.len(), "operand"), op.results.len())
    })?;
    let rank = cx.same_shape(rules::codes::MISMATCH, &op.operands)?.len();
    same_layouts(cx, SAME_LAYOUT, &op.operands)?;
    // Older releases do not look at the axis of a scan.
    axes::axis(cx, AXIS.error_if(op.name == "tt.reduce"), op.int("axis")?, rank, op.attr_span("axis"), "`axis`")
}

fn reduce(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let axis = checked_axis(op, cx)?;
    for (index, operand) in op.operands.iter().enumerate() {
        let shape = axes::reduce(&operand.shape()?, &[axis], false);
        let result = (shape.as_slice(), operand.element());
        match encoding(&operand.ty).map(Layout::of) {
            _ if shape.is_empty() => drop(cx.result_type(RESULTS, index, operand.element())),
            Some(None) => give(op, cx, RESULTS, index, result),
            layout => {
                give_laid_out(op, cx, RESULTS, index, result, layout.flatten().map(|own| own.sliced(axis)).as_ref())?
            }
        }
    }
    combiner(op, cx)
}

fn scan(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    checked_axis(op, cx)?;
    for (index, operand) in op.operands.iter().enumerate() {
        cx.result_type(RESULTS, index, &operand.ty);
    }
    combiner(op, cx)
}

fn combiner(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let elements: Vec<&Type> = op.operands.iter().map(Value::element).collect();
    region(op, cx, &elements.repeat(2), &elements)
}

fn map(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    one_layout(op, cx)?;
    let (pack, body) = (op.int("pack")?, op.region(0)?);
    let fits = usize::try_from(pack).is_ok_and(|pack| pack.checked_mul(op.operands.len()) == Some(body.args.len()));
    cx.require(REGION, fits && pack.count_ones() == 1, op.attr_span("pack"), || {
        let (operands, arguments) = (counted(op.operands.len(), "operand"), counted(body.args.len(), "argument"));
        format!("`pack` is {pack}, but must be the power of two that gives {arguments} for {operands}")
    })?;
    let [taken, given] = [&op.operands, &op.results].map(|values| {
        let each =
            values.iter().flat_map(|value| std::iter::repeat_n(value.element(), body.args.len().min(pack as usize)));
        each.collect::<Vec<_>>()
    });
    region(op, cx, &taken, &given)
}

fn region(op: &Op<'_>, cx: &mut Cx<'_>, taken: &[&Type], given: &[&Type]) -> Option<()> {
    let body = op.region(0)?;
    let require = |cx: &mut Cx<'_>, values: &[Value], types: &[&Type], at, verb: &str| {
        cx.require(REGION, values.len() == types.len(), at, || {
            format!("the region {verb} {}, not {}", counted(types.len(), "value"), values.len())
        })?;
        let reason = format!("the region {verb}");
        values.iter().zip(types).try_for_each(|(value, ty)| cx.require_type(REGION, value, ty, &reason))
    };
    require(cx, &body.args, taken, op.span, "takes")?;
    let (values, at) = flow::yielded(op, cx, REGION, body, &format!("{}.return", op.name))?;
    require(cx, values, given, at, "gives")
}
