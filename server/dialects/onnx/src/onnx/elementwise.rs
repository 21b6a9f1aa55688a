//! Ops that work element by element. On small integer tensors they compute sizes too.

use ir::{Dim, Shape, Signedness, Type};
use reader::Behaviour;
use rules::{Comparison, Cx, Fix, Op, Safety, Value};

use super::attributes::{int_within, one_of};
use super::operands::{
    given, is_for_onnx_mlir, keeps_element, keeps_shape, named, once_ranked, optional_result, require_scalar,
    require_stretches,
};
use super::{ATTRIBUTE, AXIS, BROADCAST, ELEMENT_TYPES, OPERAND_SHAPE, RESULT_ELEMENT, RESULT_SHAPE, UNSUPPORTED};
use crate::shared::axes::wrapped_axis;
use crate::shared::contents::{Contents, fill, has_contents, pass_on};
use crate::shared::operands::{ANY_RANK, broadcast_up_to, named_shape, rank_within};

#[rustfmt::skip]
const UNARY: &[&str] = &[
    "Abs", "Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Binarizer", "BitwiseNot", "Ceil", "Celu", "ClipV6", "Cos",
    "Cosh", "Elu", "Erf", "Exp", "Floor", "HardSigmoid", "HardSwish", "Imputer", "LeakyRelu", "Log", "Mish", "Neg", "Not",
    "Reciprocal", "Relu", "Round", "Selu", "Shrink", "Sigmoid", "Sign", "Sin", "Sinh", "Softplus", "Softsign", "Sqrt",
    "Tan", "Tanh", "ThresholdedRelu",
];
#[rustfmt::skip]
const ARITHMETIC: &[&str] = &[
    "Add", "And", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Div", "Max", "Mean", "Min", "Mul", "Or", "Sub", "Sum", "Xor",
];

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(UNARY, unary);
    dialect.rule(ARITHMETIC, arithmetic);
    dialect.rule(&["Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"], comparison);
    dialect.rule(&["BitShift"], bit_shift);
    dialect.rule(&["Mod"], modulo);
    dialect.rule(&["Pow"], power);
    dialect.rule(&["PRelu"], parametric_relu);
    dialect.rule(&["Where"], select);
    dialect.rule(&["Clip", "ClipV11", "ClipV12"], clip);
    dialect.rule(&["Gelu"], gelu);
    dialect.rule(&["IsNaN", "IsInf"], classify);
    dialect.rule(&["Cast", "CastLike"], cast);
    dialect.rule(&["Identity"], identity);
    dialect.rule(&["LayoutTransform"], layout_transform);
    dialect.rule(&["Dropout"], dropout);
    dialect.rule(&["CumSum"], cumulative_sum);
    dialect.rule(&["Trilu"], triangle);
    dialect.rule(&["Custom"], custom);
}

pub fn like_first(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    keeps_element(op, cx, [input]);
    keeps_shape(cx, input)
}

fn unary(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    like_first(op, cx)?;
    let operation: fn(Dim) -> Dim = match op.name {
        "onnx.Neg" => |value| -value,
        "onnx.Abs" => {
            |value| value.value().and_then(i64::checked_abs).map_or_else(|| value.max(-value.clone()), Dim::from)
        }
        "onnx.Not" => |value| truth(value.same(&0.into())),
        _ => return Some(()),
    };
    let input = op.operands.first()?;
    cx.result_ints(
        0,
        Contents::known(input)?.values.into_iter().map(|value| stored(operation(value), input.element())),
    );
    Some(())
}

fn truth(answer: Option<bool>) -> Dim {
    answer.map(i64::from).into()
}

/// An integer as an element of this type holds it: unknown where it may wrap around. Sizes fit in 32 bits.
fn stored(value: Dim, element: &Type) -> Dim {
    let Some(width) = element.int_width() else { return Dim::UNKNOWN };
    let is_unsigned = width == 1 || element.signedness() == Some(Signedness::Unsigned);
    let fits = match value.value() {
        Some(number) if number < 0 && is_unsigned => false,
        Some(number) => width >= 64 || matches!(number >> width.saturating_sub(u32::from(!is_unsigned)), 0 | -1),
        None => width >= 32 && (!is_unsigned || value.at_least(0)),
    };
    if fits { value } else { Dim::UNKNOWN }
}

/// Says that the result has the shape to which the operands broadcast.
fn broadcast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Shape> {
    // Before opset 7, an attribute said where the second operand is aligned.
    if op.int("broadcast") == Some(1) && op.written("axis").is_some() {
        return keeps_shape(cx, op.operands.first()?).and(None);
    }
    let is_verified = !matches!(op.name, "onnx.Mod" | "onnx.Pow");
    let constraint = if is_verified { once_ranked(op, BROADCAST) } else { BROADCAST.warning() };
    let shape = broadcast_up_to(cx, constraint, &op.operands, op.result()?.ty.rank())?;
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    Some(shape)
}

/// Says the contents of the result, by folding those of the operands.
fn compute(op: &Op<'_>, cx: &mut Cx<'_>, shape: &[Dim], operation: fn(Dim, Dim) -> Dim) -> Option<()> {
    op.operands.iter().any(has_contents).then_some(())?;
    let inputs: Vec<_> = op.operands.iter().map(Contents::of).collect::<Option<_>>()?;
    let element = op.result()?.element();
    fill(cx, 0, shape, |position| {
        let values = inputs.iter().map(|input| input.at(&position).unwrap_or_default());
        Some(stored(values.reduce(operation)?, element))
    })
}

/// Integer division rounds towards zero.
fn quotient(a: Dim, b: Dim) -> Dim {
    match a.value().zip(b.value()) {
        Some((a, b)) => a.checked_div(b).into(),
        None if a.at_least(0) && b.at_least(0) => a.floor_div(b),
        None => Dim::UNKNOWN,
    }
}

fn arithmetic(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keeps_element(op, cx, &op.operands);
    let shape = broadcast(op, cx)?;
    let operation: fn(Dim, Dim) -> Dim = match op.name {
        "onnx.Add" | "onnx.Sum" => |a, b| a + b,
        "onnx.Sub" => |a, b| a - b,
        "onnx.Mul" => |a, b| a * b,
        "onnx.Div" => quotient,
        "onnx.Min" => |a, b| a.min(&b),
        "onnx.Max" => |a, b| a.max(b),
        "onnx.And" => |a, b| truth(ir::all([a, b].map(|value| value.value().map(|value| value != 0)))),
        "onnx.Or" => |a, b| truth(ir::any([a, b].map(|value| value.value().map(|value| value != 0)))),
        _ => return Some(()),
    };
    compute(op, cx, &shape, operation)
}

fn is_greater(a: &Dim, b: &Dim) -> Option<bool> {
    if a.exceeds(b) { Some(true) } else { b.at_least(a).then_some(false) }
}

fn comparison(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.same_element(ELEMENT_TYPES, &op.operands);
    cx.result_element(RESULT_ELEMENT, 0, &Type::int(1));
    let shape = broadcast(op, cx)?;
    if let ("onnx.Equal", [left, right]) = (op.name, op.operands.as_slice())
        && [left, right].iter().all(|value| has_contents(value) && value.element_count().is(1))
    {
        cx.result_comparison(0, Comparison { left: left.int(), right: right.int(), is_equality: true });
    }
    let operation: fn(Dim, Dim) -> Dim = match op.name {
        "onnx.Equal" => |a, b| truth(a.same(&b)),
        "onnx.Greater" => |a, b| truth(is_greater(&a, &b)),
        "onnx.Less" => |a, b| truth(is_greater(&b, &a)),
        "onnx.GreaterOrEqual" => |a, b| truth(is_greater(&b, &a).map(|is_less| !is_less)),
        _ => |a, b| truth(is_greater(&a, &b).map(|is_more| !is_more)),
    };
    compute(op, cx, &shape, operation)
}

fn bit_shift(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    one_of(op, cx, ATTRIBUTE.warning(), "direction", &["LEFT", "RIGHT"]);
    arithmetic(op, cx)
}

fn modulo(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let element =
        op.operand("A").map(Value::element).filter(|element| element.is_float() || element.is_int_or_index())?;
    let wanted = i64::from(element.is_float());
    cx.require(
        if wanted == 1 { ATTRIBUTE } else { UNSUPPORTED },
        op.int("fmod")? == wanted || !is_for_onnx_mlir(op),
        op.attr_span("fmod"),
        || format!("onnx-mlir needs `fmod` to be {wanted} for {element}"),
    )?;
    keeps_element(op, cx, &op.operands);
    let shape = broadcast(op, cx)?;
    compute(op, cx, &shape, |a, b| a.modulo(b))
}

fn power(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keeps_element(op, cx, op.operand("X"));
    broadcast(op, cx).map(drop)
}

fn parametric_relu(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, slope] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, &op.operands);
    let shape = named_shape(input)?;
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    require_stretches(cx, BROADCAST.error_if(slope.rank() > input.rank()), Some(slope), &shape)
}

fn select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [condition, if_true, if_false] = op.operands.as_slice() else { return None };
    keeps_element(op, cx, [if_true, if_false]);
    let shape = broadcast(op, cx)?;
    let (condition, if_true, if_false) = (Contents::known(condition)?, Contents::of(if_true)?, Contents::of(if_false)?);
    fill(cx, 0, &shape, |position| {
        if condition.at(&position)?.value()? != 0 { &if_true } else { &if_false }.at(&position)
    })
}

fn clip(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    keeps_element(op, cx, &op.operands);
    keeps_shape(cx, op.operand("input")?);
    named(op, &["min", "max"]).try_for_each(|bound| require_scalar(cx, OPERAND_SHAPE.warning(), Some(bound)))
}

fn gelu(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    one_of(op, cx, ATTRIBUTE, "approximate", &["none", "tanh"]);
    like_first(op, cx)
}

fn classify(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let detects = op.name == "onnx.IsNaN" || op.flag("detect_negative") || op.flag("detect_positive");
    cx.require(once_ranked(op, UNSUPPORTED), detects || !is_for_onnx_mlir(op), op.attr_span("detect_positive"), || {
        "onnx-mlir needs `detect_negative` or `detect_positive` to be 1".to_owned()
    });
    cx.result_element(RESULT_ELEMENT, 0, &Type::int(1));
    keeps_shape(cx, op.operand("X")?)
}

fn cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    let element = op.operand("target_type").map(Value::element).or(op.type_attr("to"))?;
    cx.result_element(RESULT_ELEMENT.error_if(true), 0, element).or_fix(target_fix(op));
    keeps_shape(cx, input)?;
    let convert = |value: Dim| match element.int_width() {
        Some(1) => truth(value.same(&0.into()).map(|is_zero| !is_zero)),
        _ if input.element().is_int(1) => truth(value.value().map(|value| value != 0)),
        _ => stored(value, element),
    };
    element.int_width()?;
    cx.result_ints(0, Contents::known(input)?.values.into_iter().map(convert));
    Some(())
}

/// The fix that casts to the declared element type.
fn target_fix(op: &Op<'_>) -> Option<Fix> {
    let (to, declared) = (op.written("to").filter(|_| ir::is_explaining())?, op.result()?.element());
    Some(Fix::edit(Safety::Suggestion, format!("Change `to` to {declared}"), vec![(to.span, declared.to_string())]))
}

fn identity(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    if !input.ty.is_tensor() {
        return super::sequences::like_input(op, cx);
    }
    like_first(op, cx)?;
    pass_on(cx, input)
}

fn layout_transform(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operand("data")?, op.result()?);
    let shape = input.shape()?;
    // The verifier stops at the first dynamic size.
    let is_static = |axis: &usize| shape[*axis].value().is_some() && result.dim(*axis).value().is_some();
    cx.result_shape(RESULT_SHAPE.error_if(result.rank() == Some(shape.len())), 0, &shape)
        .unverified_axes((0..shape.len()).skip_while(is_static));
    Some(())
}

fn dropout(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    like_first(op, cx);
    optional_result(op, cx, 1, op.operand("data")?.shape().as_deref(), Some(&Type::int(1)));
    named(op, &["ratio", "training_mode"]).try_for_each(|flag| require_scalar(cx, OPERAND_SHAPE.warning(), Some(flag)))
}

fn cumulative_sum(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, axis] = op.operands.as_slice() else { return None };
    like_first(op, cx);
    for flag in ["exclusive", "reverse"] {
        int_within(op, cx, ATTRIBUTE.warning(), flag, 0..=1)?;
    }
    require_scalar(cx, OPERAND_SHAPE.warning(), Some(axis))?;
    wrapped_axis(cx, AXIS.warning(), axis.int().value()?, input.rank()?, axis.span, "the axis").map(drop)
}

fn triangle(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    like_first(op, cx);
    rank_within(cx, OPERAND_SHAPE.warning(), op.operand("input")?, 2..=ANY_RANK)?;
    require_scalar(cx, OPERAND_SHAPE.warning(), given(op, "k"))
}

/// An op of another domain may say that its result is like one of its inputs, or their broadcast.
fn custom(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let pattern = one_of(op, cx, ATTRIBUTE.warning(), "shape_infer_pattern", &["SameAs", "MDBroadcast"])?;
    let chosen = op.ints("inputs_for_infer").unwrap_or_else(|| (0..op.operands.len() as i64).collect());
    let mut inputs = Vec::new();
    for index in chosen {
        inputs.push(usize::try_from(index).ok().and_then(|index| op.operands.get(index)).or_else(|| {
            let message = format!("there is no input {index} among {}", op.operands.len());
            cx.fail(ATTRIBUTE.warning(), op.attr_span("inputs_for_infer"), message)
        })?);
    }
    let first = *inputs.first().filter(|first| op.results.len() == 1 && first.ty.is_tensor())?;
    let shape = if pattern == "SameAs" { first.shape() } else { cx.broadcast(BROADCAST.warning(), inputs) };
    optional_result(op, cx, 0, shape.as_deref(), op.type_attr("output_element_type").or(Some(first.element())));
    Some(())
}
