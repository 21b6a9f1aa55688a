//! Sequences and optionals: `!onnx.Seq<T>` and `!onnx.Opt<T>`.

use ir::{Attr, Dim, Shape, Structure, Type};
use reader::Behaviour;
use reader::{Read, Reader, Stop};
use rules::{Constraint, Cx, Fix, Op, Safety, Value};

use super::attributes::{axis, data_type, int_within};
use super::control_flow::common;
use super::operands::{given, is_for_onnx_mlir, optional_result, require_scalar, scalar_result};
use super::{ATTRIBUTE, AXIS, ELEMENT_TYPES, OPERAND_SHAPE, OPTIONAL, RESULT_ELEMENT, RESULT_SHAPE, SPLIT_SIZES};
use crate::shared::axes::require_parts;
use crate::shared::operands::rank_within;

pub fn install(dialect: &mut Behaviour) {
    dialect.type_syntax(&["Seq", "Opt"], holder);
    dialect.rule(&["SequenceEmpty"], |op, cx| {
        holds(op, cx, RESULT_ELEMENT.error_if(true), &data_type(op.int("dtype").unwrap_or(1))?)
    });
    dialect.rule(&["SequenceConstruct"], construct);
    dialect.rule(&["SequenceInsert"], insert);
    dialect.rule(&["SequenceErase"], |op, cx| {
        like_input(op, cx);
        require_scalar(cx, OPERAND_SHAPE.warning(), given(op, "position"))
    });
    dialect.rule(&["SequenceAt"], |op, cx| {
        take_member(op, cx);
        require_scalar(cx, OPERAND_SHAPE.warning(), op.operand("position"))
    });
    dialect.rule(&["SequenceLength"], |_, cx| {
        scalar_result(cx);
        Some(())
    });
    dialect.rule(&["ConcatFromSequence"], concat);
    dialect.rule(&["SplitToSequence"], split);
    dialect.rule(&["Optional"], optional);
    dialect.rule(&["OptionalGetElement"], |op, cx| require_optional(op, cx).and_then(|()| take_member(op, cx)));
    dialect.rule(&["OptionalHasElement"], |op, cx| {
        scalar_result(cx);
        require_optional(op, cx)
    });
}

/// `<type>`
fn holder(r: &mut Reader<'_>) -> Read<Structure> {
    let member = r.eat("<").then(|| r.attempt(Reader::plain_type)).flatten().filter(|_| r.eat(">"));
    Ok([("member", Attr::Type(member.ok_or(Stop::Unknown)?))].into())
}

/// What a sequence or an optional holds. `None` for any other type.
pub fn member(ty: &Type) -> Option<Type> {
    (ty.is_named("onnx.Seq") || ty.is_named("onnx.Opt")).then_some(())?;
    ty.parameter("member")?.as_type().cloned()
}

/// The sequence or the optional that the op gives, with another member.
fn result_holding(op: &Op<'_>, member: &Type) -> Option<Type> {
    Some(Structure::from([("member", Attr::Type(member.clone()))]).named(op.result()?.ty.dialect_name()?))
}

/// Reports that the result has another member than is declared.
fn wrong_member(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, member: &Type, reason: &str) -> Option<()> {
    let (result, ty) = (op.result()?, result_holding(op, member)?);
    cx.result_type(constraint.warning(), 0, &ty);
    let finding = cx.report(constraint, result.at(), format!("{reason}: the result is {ty}"));
    let title = format!("Change the type of {result} to {ty}");
    finding.fix(Fix::retype(Safety::Safe, title, vec![(result.type_span?, ty)])).stop()
}

/// Demands that the tensors in the result have this element type.
fn holds(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, element: &Type) -> Option<()> {
    let declared = member(&op.result()?.ty).filter(Type::is_tensor)?;
    if !declared.element().differs(element) {
        return Some(());
    }
    let reason = format!("the element type is {element}, not {}", declared.element());
    wrong_member(op, cx, constraint, &declared.with_element(element.clone()), &reason)
}

/// Says the type of the tensors in the result.
fn holds_tensors(op: &Op<'_>, cx: &mut Cx<'_>, shape: Option<Shape>, element: &Type) -> Option<()> {
    holds(op, cx, RESULT_ELEMENT, element)?;
    let (declared, shape) = (member(&op.result()?.ty)?, shape?);
    let inferred = Type::tensor(shape.iter().map(Dim::value), element.clone());
    if declared.shape_clashes(&inferred) {
        return wrong_member(op, cx, RESULT_SHAPE, &inferred, &format!("it holds {inferred}, not {declared}"));
    }
    let stated = |axis: usize| *declared.sizes()?.get(axis)?;
    let sizes = shape.iter().enumerate().map(|(axis, size)| size.value().or(stated(axis)));
    cx.result_refinement(RESULT_SHAPE, 0, &result_holding(op, &Type::tensor(sizes, element.clone()))?);
    Some(())
}

/// Says that the result holds what the first operand does.
pub fn like_input(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = member(&op.operands.first()?.best_type()).filter(Type::is_tensor)?;
    holds_tensors(op, cx, member.shape(), member.element())
}

fn construct(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.same_element(ELEMENT_TYPES, &op.operands)?;
    let (first, others) = op.operands.split_first()?;
    let shared =
        first.shape().and_then(|first| others.iter().try_fold(first, |shape, next| common(&shape, &next.shape()?)));
    holds_tensors(op, cx, shared, first.element())
}

fn insert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (sequence, tensor) = (op.operand("input_sequence")?, op.operand("tensor")?);
    let members = member(&sequence.best_type())?;
    cx.require(ELEMENT_TYPES.error_if(true), !members.element().differs(tensor.element()), tensor.at(), || {
        format!("{sequence} holds tensors of {}, but {tensor} is one of {}", members.element(), tensor.element())
    })?;
    let shared = match sequence.producer() {
        Some("onnx.SequenceEmpty") => tensor.shape(),
        _ => members.shape().zip(tensor.shape()).and_then(|(old, new)| common(&old, &new)),
    };
    holds_tensors(op, cx, shared, tensor.element());
    require_scalar(cx, OPERAND_SHAPE.warning(), given(op, "position"))
}

fn take_member(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = member(&op.operands.first()?.best_type()).filter(Type::is_tensor)?;
    optional_result(op, cx, 0, member.shape().as_deref(), Some(member.element()));
    Some(())
}

fn concat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = member(&op.operand("input_sequence")?.best_type())?;
    cx.result_element(RESULT_ELEMENT, 0, member.element());
    let mut shape = member.shape()?;
    let stacks = op.int("new_axis") == Some(1);
    let axis = axis(op, cx, AXIS, shape.len() + usize::from(stacks))?;
    if stacks {
        shape.insert(axis, Dim::UNKNOWN);
    }
    shape[axis] = Dim::UNKNOWN;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

/// The size that all parts have along the axis, where they have one.
fn part_size(cx: &mut Cx<'_>, split: &Value, whole: &Dim) -> Option<Dim> {
    let constraint = SPLIT_SIZES.error_if(true);
    rank_within(cx, OPERAND_SHAPE, split, 0..=1)?;
    match (split.rank(), split.ints()) {
        (Some(0), _) => {
            let each = split.int();
            cx.require(constraint, !each.is_below(1), split.span, || {
                format!("a part must have 1 element or more, not {each}")
            })?;
            Some(if whole.modulo(&each).is(0) { each } else { Dim::UNKNOWN })
        }
        (_, Some(parts)) => {
            require_parts(cx, constraint, &parts, whole, split.span)?;
            Some(itertools::Itertools::all_equal_value(&mut parts.into_iter()).unwrap_or_default())
        }
        _ => Some(Dim::UNKNOWN),
    }
}

fn split(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input")?;
    let Some(mut shape) = input.shape() else { return holds(op, cx, RESULT_ELEMENT, input.element()) };
    let axis = axis(op, cx, AXIS, shape.len())?;
    match given(op, "split") {
        Some(split) => shape[axis] = part_size(cx, split, &shape[axis])?,
        None if int_within(op, cx, ATTRIBUTE, "keepdims", 0..=1)? == 1 => shape[axis] = 1.into(),
        None => _ = shape.remove(axis),
    }
    holds_tensors(op, cx, Some(shape), input.element())
}

fn optional(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input").filter(|input| !input.ty.is_unknown())?;
    cx.require(OPTIONAL, op.written("type").is_some() == input.ty.is_none(), op.span, || {
        "onnx.Optional needs either an input or the attribute `type`".to_owned()
    })?;
    let member = op.type_attr("type").cloned().or(Some(input.best_type())).filter(Type::is_tensor)?;
    holds_tensors(op, cx, member.shape(), member.element())
}

fn require_optional(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input").filter(|input| !input.ty.is_unknown())?;
    cx.require(super::UNSUPPORTED, input.ty.is_named("onnx.Opt") || !is_for_onnx_mlir(op), input.at(), || {
        format!("onnx-mlir needs {input} to be an `!onnx.Opt`, not {}", input.ty)
    })
}
