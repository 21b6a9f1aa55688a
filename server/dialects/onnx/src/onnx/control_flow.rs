use std::sync::Arc;

use ir::{Attr, Dim, Shape, Symbol, SymbolKind, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Facts, Op, Region, RunCondition, Value, counted};

use super::operands::{given, named, optional_result};
use super::sequences::member;
use super::{ATTRIBUTE, AXIS, OPERAND_SHAPE, REGION, RESULT_ELEMENT};
use crate::shared::axes::wrapped_axis;
use crate::shared::operands::require_size;

pub fn install(dialect: &mut Behaviour) {
    dialect.run_condition(&["If"], |op, region| {
        op.operands.first().map_or(RunCondition::Open, |flag| flag.run_condition(region == 0))
    });
    dialect.rule(&["If"], branch);
    dialect.on_region(&["Loop"], enter_loop);
    dialect.rule(&["Loop"], repeat);
    dialect.on_region(&["Scan"], enter_scan);
    dialect.rule(&["Scan"], scan);
    dialect.rule(&["SequenceMap"], |op, cx| signature(op, cx, REGION.warning(), op.results.len()).map(drop));
    dialect.rule(&["Fused"], fused);
}

/// Demands that a region yield this many values, and returns them.
fn yields<'r>(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    region: &'r Region,
    count: usize,
) -> Option<&'r [Value]> {
    let values = region.yielded()?;
    if values.len() == count {
        return Some(values);
    }
    let message = format!("the region must yield {}, not {}", counted(count, "value"), values.len());
    cx.report(constraint, op.span, message).link(region.exit()?.span, "it yields here").stop()
}

/// Demands that the body take one argument for each operand, and yield this many values.
fn signature<'o>(
    op: &'o Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    count: usize,
) -> Option<(&'o [Value], &'o [Value])> {
    let body = op.region(0)?;
    cx.require(constraint, body.args.len() == op.operands.len(), body.span, || {
        format!("the body must take {}, not {}", counted(op.operands.len(), "argument"), body.args.len())
    })?;
    Some((&body.args, yields(op, cx, constraint, body, count)?))
}

fn require_single(cx: &mut Cx<'_>, value: &Value) -> Option<()> {
    let count = value.element_count();
    cx.require(OPERAND_SHAPE.warning(), !count.differs(1), value.at(), || {
        format!("{value} must have 1 element, not {count}")
    })
}

/// Whether one is a tensor and the other a sequence, say, or their element types differ.
fn differ_in_kind(a: &Type, b: &Type) -> bool {
    let kind = |ty: &Type| (ty.is_tensor(), ty.is_named("onnx.Seq"), ty.is_named("onnx.Opt"));
    match member(a).zip(member(b)) {
        _ if a.is_unknown() || b.is_unknown() => false,
        _ if kind(a) != kind(b) => true,
        Some((a, b)) => differ_in_kind(&a, &b),
        None => a.element().differs(b.element()),
    }
}

fn tensor_element(value: &Value) -> Option<&Type> {
    value.ty.is_tensor().then(|| value.element())
}

/// The sizes that two shapes of one rank have in common.
pub fn common(a: &[Dim], b: &[Dim]) -> Option<Shape> {
    let size = |(a, b): (&Dim, &Dim)| if a.same(b) == Some(true) { a.clone() } else { Dim::UNKNOWN };
    (a.len() == b.len()).then(|| a.iter().zip(b).map(size).collect())
}

fn branch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let condition = op.operand("cond")?;
    let [if_true, if_false] = [0, 1].map(|index| yields(op, cx, REGION, op.region(index)?, op.results.len()));
    let taken = condition.int().value().map(|flag| flag != 0);
    for (index, ((result, a), b)) in op.results.iter().zip(if_true?).zip(if_false?).enumerate() {
        if a.ty.is_tensor() && result.ty.is_tensor() && !differ_in_kind(&a.ty, &b.ty) {
            cx.result_element(RESULT_ELEMENT.error_if(true), index, a.element());
        } else if let Some(odd) = [a, b].into_iter().find(|value| differ_in_kind(&value.ty, &result.ty)) {
            let message = format!("a branch yields {} for a result of {}", odd.ty, result.ty);
            return cx.report(REGION, result.at(), message).link(odd.at(), "it is yielded here").stop();
        }
        let shape = match taken {
            Some(flag) => if flag { a } else { b }.shape(),
            None => a.shape().zip(b.shape()).and_then(|(a, b)| common(&a, &b)),
        };
        optional_result(op, cx, index, shape.as_deref(), None);
    }
    require_single(cx, condition)
}

/// Gives an argument a shape, where that agrees with its type.
fn assume(argument: &mut Value, shape: Option<Shape>) {
    let Some(shape) = shape.filter(|_| argument.ty.is_tensor()) else { return };
    let declared = argument.ty.shape().unwrap_or_else(|| shape.clone());
    if declared.len() == shape.len() && declared.iter().zip(&shape).all(|(a, b)| !a.differs(b)) {
        let shape = declared.iter().zip(&shape).map(|(a, b)| a.best(b)).collect();
        argument.facts = Some(Arc::new(Facts { shape: Some(shape), ..Facts::default() }));
    }
}

/// As in onnx-mlir, an unranked argument has the rank of its initial value. Its sizes may change, and stay open.
fn enter_loop(op: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    for (index, (argument, initial)) in args.iter_mut().zip(&op.operands).enumerate() {
        if argument.ty.rank().is_none() {
            let rank = if index < 2 { Some(0) } else { initial.rank() };
            let open = |rank| (0..rank).map(|axis| argument.symbol(SymbolKind::Axis(axis as _))).collect();
            let shape = rank.map(open);
            assume(argument, shape);
        }
    }
    None
}

/// Demands that a value that enters or leaves the body be of the kind of the one that it stands for.
fn require_kind(cx: &mut Cx<'_>, value: &Value, like: &Value) -> Option<()> {
    let is_optional = [value, like].iter().any(|value| value.ty.is_named("onnx.Opt") || value.ty.is_none());
    cx.require(REGION.warning(), is_optional || !differ_in_kind(&value.ty, &like.ty), value.at(), || {
        format!("{value} is {}, but stands for {like}, which is {}", value.ty, like.ty)
    })
}

/// The open sizes of a carried argument that the body leaves at their first value.
fn kept_sizes<'v>(first: &'v Value, argument: &'v Value, next: &'v Value) -> impl Iterator<Item = (Symbol, Dim)> + 'v {
    (0..argument.rank().unwrap_or(0)).filter_map(|axis| {
        let (start, before, after) = (first.dim(axis), argument.dim(axis), next.dim(axis));
        let is_kept = after == before || after.same(&start) == Some(true);
        Some((before.as_symbol().filter(|_| is_kept)?.clone(), start))
    })
}

fn repeat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let initial = op.operands_of("v_initial");
    cx.require(REGION.warning(), op.results.len() >= initial.len(), op.span, || {
        format!("the loop carries {}, but has {}", counted(initial.len(), "value"), counted(op.results.len(), "result"))
    })?;
    let (args, yielded) = signature(op, cx, REGION.warning(), op.results.len() + 1)?;
    let (next, collected) = yielded.get(1..)?.split_at_checked(initial.len())?;
    let carried = || initial.iter().zip(args.iter().skip(2)).zip(next);
    // Otherwise what is known of the body holds only for its first run.
    let is_steady = carried().all(|((_, argument), next)| {
        argument.ty.rank().is_some() || argument.rank().is_none() || argument.rank() == next.rank()
    });
    let kept: Vec<_> = carried().flat_map(|((first, argument), next)| kept_sizes(first, argument, next)).collect();
    let first_size = |symbol: &Symbol| kept.iter().find(|(own, _)| own == symbol).map(|(_, size)| size.clone());
    let in_every_run = |value: &Value| {
        Some(value.shape().filter(|_| is_steady)?.iter().map(|size| size.substitute(first_size)).collect::<Shape>())
    };
    for (index, ((first, argument), next)) in carried().enumerate() {
        require_kind(cx, argument, first)?;
        require_kind(cx, next, argument)?;
        let last = in_every_run(next);
        let shape = first.shape().zip(last).and_then(|(first, last)| common(&first, &last));
        optional_result(op, cx, index, shape.as_deref(), tensor_element(next));
    }
    let is_counted = given(op, "cond").is_none() && yielded.first()?.int().value().is_some_and(|flag| flag != 0);
    let runs = given(op, "M").filter(|_| is_counted).map(|count| count.int().max(0)).unwrap_or_default().named("runs");
    for (index, value) in collected.iter().enumerate() {
        let shape = in_every_run(value).map(|shape| [runs.clone()].into_iter().chain(shape).collect::<Shape>());
        optional_result(op, cx, initial.len() + index, shape.as_deref(), tensor_element(value));
    }
    named(op, &["M", "cond"]).try_for_each(|value| require_single(cx, value))
}

/// The state of a scan, and the inputs that it runs over.
fn scan_operands<'o>(op: &'o Op<'_>) -> Option<(&'o [Value], &'o [Value])> {
    let count = usize::try_from(op.int("num_scan_inputs")?).ok().filter(|count| *count > 0)?;
    op.operands.split_at_checked(op.operands.len().checked_sub(count)?)
}

fn listed_axis(op: &Op<'_>, name: &str, index: usize) -> i64 {
    op.attr(name).and_then(|axes| axes.as_array()?.get(index)?.as_int()).unwrap_or(0)
}

/// The state keeps its shape, and each input comes without its scanned axis.
fn enter_scan(op: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    let (state, inputs) = scan_operands(op)?;
    let slices = inputs.iter().enumerate().map(|(index, input)| {
        let (mut shape, axis) = (input.shape()?, listed_axis(op, "scan_input_axes", index));
        let axis = usize::try_from(if axis < 0 { axis + shape.len() as i64 } else { axis }).ok()?;
        (axis < shape.len()).then(|| shape.remove(axis))?;
        Some(shape)
    });
    args.iter_mut()
        .zip(state.iter().map(Value::shape).chain(slices))
        .for_each(|(argument, shape)| assume(argument, shape));
    None
}

fn scan(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (state, inputs) = scan_operands(op).filter(|(state, _)| state.len() <= op.results.len()).or_else(|| {
        let (operands, results) = (counted(op.operands.len(), "operand"), counted(op.results.len(), "result"));
        cx.fail(
            ATTRIBUTE.warning(),
            op.attr_span("num_scan_inputs"),
            format!("`num_scan_inputs` does not fit {operands} and {results}"),
        )
    })?;
    let mut steps = Dim::UNKNOWN;
    for (index, input, rank) in
        inputs.iter().enumerate().filter_map(|(index, input)| Some((index, input, input.rank()?)))
    {
        let (axis, at) = (listed_axis(op, "scan_input_axes", index), op.attr_span("scan_input_axes"));
        let axis = wrapped_axis(cx, AXIS.warning(), axis, rank, at, "the scanned axis")?;
        steps = require_size(cx, OPERAND_SHAPE.warning(), input, axis, &steps)?.named("steps");
    }
    let (args, yielded) = signature(op, cx, REGION.warning(), op.results.len())?;
    args.iter().zip(&op.operands).try_for_each(|(argument, operand)| require_kind(cx, argument, operand))?;
    for (index, value) in yielded.iter().enumerate() {
        let mut shape = value.shape();
        if let Some(first) = state.get(index) {
            require_kind(cx, value, first)?;
            shape = cx.same_shape(REGION.warning(), [first, value]);
        } else if let Some(shape) = &mut shape {
            let (axis, at) =
                (listed_axis(op, "scan_output_axes", index - state.len()), op.attr_span("scan_output_axes"));
            shape.insert(
                wrapped_axis(cx, AXIS.warning(), axis, shape.len() + 1, at, "the stacked axis")?,
                steps.clone(),
            );
        }
        optional_result(op, cx, index, shape.as_deref(), tensor_element(value));
    }
    Some(())
}

fn fused(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (args, yielded) = signature(op, cx, REGION, op.results.len())?;
    cx.require_passes(REGION, &op.operands, op.span, args, "the body")?;
    for (index, value) in yielded.iter().enumerate() {
        // The body is isolated, so its symbols mean nothing outside it.
        optional_result(op, cx, index, value.best_type().shape().as_deref(), tensor_element(value));
    }
    Some(())
}
