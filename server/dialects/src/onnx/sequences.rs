//! Sequences and optionals: `!onnx.Seq<T>` and `!onnx.Opt<T>`.

use ir::{Container, Dim, Shape, Type, TypeKind};
use sema::{Behaviour, Constraint, Cx, Op, Value};

use super::attributes::{axis, data_type, int_within, string_type};
use super::joining::require_parts;
use super::operands::{given, optional_result, rank_within, require_scalar, scalar_result};
use super::{ATTRIBUTE, AXIS, ELEMENT_TYPES, OPERAND_SHAPE, OPTIONAL, RESULT_ELEMENT, RESULT_SHAPE, SPLIT_SIZES};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["SequenceEmpty"], |op, cx| {
        holds(op, cx, RESULT_ELEMENT.error_if(true), &data_type(op.int("dtype").unwrap_or(1))?)
    });
    dialect.rule(&["SequenceConstruct"], |op, cx| {
        cx.same_element(ELEMENT_TYPES, &op.operands)?;
        holds(op, cx, RESULT_ELEMENT, op.operands.first()?.element())
    });
    dialect.rule(&["SequenceInsert"], insert);
    dialect
        .rule(&["SequenceErase"], |op, cx| holds(op, cx, RESULT_ELEMENT, member(&op.operands.first()?.ty)?.element()));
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

/// What a sequence or an optional holds. `None` for any other type, and for a member that is written as an alias.
pub fn member(ty: &Type) -> Option<Type> {
    let text = ty.dialect_body("onnx.Seq").or_else(|| ty.dialect_body("onnx.Opt"))?;
    let (name, body) = text.strip_suffix('>')?.split_once('<')?;
    if let Some(name) = name.strip_prefix('!') {
        return Some(TypeKind::Dialect { name: name.into(), body: Some(body.into()) }.into());
    }
    let mut parts: Vec<_> = body.split('x').map(str::trim).collect();
    let is_size = |part: &&str| matches!(*part, "?" | "*") || part.parse::<u32>().is_ok();
    let element = parts.split_off(parts.iter().take_while(|part| is_size(part)).count()).join("x");
    let element = if element == "!onnx.String" { string_type() } else { Type::named(&element)? };
    let sizes = (parts != ["*"]).then(|| parts.iter().map(|part| part.parse().ok()).collect());
    (name == "tensor").then(|| Type::shaped_of(Container::Tensor, sizes, element))
}

fn sequence_of(member: &Type) -> Type {
    TypeKind::Dialect { name: "onnx.Seq".into(), body: Some(member.to_string().into()) }.into()
}

/// Demands that the tensors of the resulting sequence have this element type.
fn holds(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, element: &Type) -> Option<()> {
    let result = op.result()?;
    let declared = member(&result.ty)?;
    if !declared.element().differs(element) {
        return Some(());
    }
    let ty = sequence_of(&declared.with_element(element.clone()));
    let message = format!("the element type is {element}, not {}: the result is {ty}", declared.element());
    let finding = cx.report(constraint, result.at(), message);
    let title = format!("Change the type of {result} to {ty}");
    finding.fix(sema::Fix::retype(sema::Safety::Safe, title, vec![(result.type_span?, ty)])).stop()
}

fn insert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (sequence, tensor) = (op.operand("input_sequence")?, op.operand("tensor")?);
    let members = Value { ty: member(&sequence.ty)?, ..sequence.clone() };
    cx.require(ELEMENT_TYPES.error_if(true), !members.element().differs(tensor.element()), tensor.at(), || {
        format!("{sequence} holds tensors of {}, but {tensor} is one of {}", members.element(), tensor.element())
    })?;
    holds(op, cx, RESULT_ELEMENT, tensor.element())?;
    require_scalar(cx, OPERAND_SHAPE.warning(), given(op, "position"))
}

fn take_member(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = member(&op.operands.first()?.ty).filter(Type::is_tensor)?;
    optional_result(op, cx, 0, member.shape().as_deref(), Some(member.element()));
    Some(())
}

fn concat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = member(&op.operand("input_sequence")?.ty)?;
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
    holds(op, cx, RESULT_ELEMENT, input.element());
    let mut shape: Shape = input.shape()?;
    let axis = axis(op, cx, AXIS, shape.len())?;
    match given(op, "split") {
        Some(split) => shape[axis] = part_size(cx, split, &shape[axis])?,
        None if int_within(op, cx, ATTRIBUTE, "keepdims", 0..=1)? == 1 => shape[axis] = 1.into(),
        None => _ = shape.remove(axis),
    }
    let (result, part) = (op.result()?, Type::tensor(shape.iter().map(Dim::value), input.element().clone()));
    let (declared, ty) = (member(&result.ty)?, sequence_of(&part));
    cx.require(RESULT_SHAPE, !declared.shape_clashes(&part), result.at(), || {
        format!("each part is {part}, not {declared}: the result is {ty}")
    })?;
    cx.result_type(RESULT_SHAPE, 0, &ty);
    Some(())
}

fn optional(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input").filter(|input| !input.ty.is_unknown())?;
    cx.require(OPTIONAL, op.written("type").is_some() == input.ty.is_none(), op.span, || {
        "onnx.Optional needs either an input or the attribute `type`".to_owned()
    })
}

fn require_optional(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("input").filter(|input| !input.ty.is_unknown())?;
    cx.require(super::UNSUPPORTED, input.ty.dialect_body("onnx.Opt").is_some(), input.at(), || {
        format!("onnx-mlir needs {input} to be an `!onnx.Opt`, not {}", input.ty)
    })
}
