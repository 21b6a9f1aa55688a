//! Constants, and those that a pipeline may specialize.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::types::{ARRAY, Composite, STRUCT, is_unread};
use crate::shared::symbols;

rules::constraints! {
    /// The value of a constant has the type of its result, or fills its arrays.
    VALUE = "spirv.Constant/value", Error;
    /// A specialization constant is a number of SPIR-V with an id that is not negative, a composite of such constants,
    /// or an op on constants.
    SPECIALIZATION = "spirv/specialization", Error;
}

const SPECIALIZED: [&str; 3] =
    ["spirv.SpecConstant", "spirv.SpecConstantComposite", "spirv.EXT.SpecConstantCompositeReplicate"];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["Constant"], constant);
    dialect.rule(&["EXT.ConstantCompositeReplicate"], replicated);
    dialect.rule(&["SpecConstant"], spec_constant);
    dialect.rule(&["SpecConstantComposite"], spec_composite);
    dialect.rule(&["EXT.SpecConstantCompositeReplicate"], spec_replicated);
    dialect.rule(&["SpecConstantOperation"], spec_operation);
    dialect.rule(&["mlir.referenceof"], reference);
}

/// The innermost type of nested arrays, and how many of it there are.
fn flattened(ty: &Type) -> Option<(&Type, i64)> {
    match Composite::of(ty).filter(|_| ty.is_named(ARRAY)) {
        Some(array) => {
            flattened(array.member(0)?).and_then(|(inner, count)| Some((inner, count.checked_mul(array.count()?)?)))
        }
        None => Some((ty, 1)).filter(|_| !is_unread(ty)),
    }
}

/// Why `value` is no constant of this type.
fn misfit(value: &Attr, ty: &Type) -> Option<String> {
    match value {
        _ if is_unread(ty) => None,
        Attr::Elements(elements) if ty.is_named(ARRAY) => {
            let (inner, count) = flattened(ty)?;
            let fits = !inner.differs(elements.ty.element()) && elements.ty.element_count()? == count;
            (!fits).then(|| format!("{ty} holds {count} of {inner}, but the value is {}", elements.ty))
        }
        Attr::Int(..) | Attr::Float(..) | Attr::Elements(_) => {
            let own = value.ty().filter(|own| own.differs(ty))?;
            Some(format!("the value is {own}, but stands for {ty}"))
        }
        Attr::Array(members) if ty.is_named(ARRAY) => {
            let member = Composite::of(ty)?.member(0)?;
            members.iter().find_map(|value| misfit(value, member))
        }
        Attr::Array(_) if ty.is_named(STRUCT) => None,
        Attr::Opaque => None,
        _ => Some(format!("this is no constant of {ty}")),
    }
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let value = op.attr("value")?;
    if let Some(message) = misfit(value, &op.result()?.ty) {
        return cx.fail(VALUE, op.attr_span("value"), message);
    }
    cx.result_constant(0, value);
    Some(())
}

fn replicated(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (own, result) = (op.attr("value")?.ty()?, op.result()?);
    let members = std::iter::successors(Some(&result.ty), |ty| Composite::of(ty)?.member(0));
    cx.require(
        VALUE,
        members.skip(1).any(|member| is_unread(member) || !member.differs(own)) || is_unread(&result.ty),
        op.attr_span("value"),
        || format!("{} has no members of type {own}", result.ty),
    )
}

fn spec_constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.require(SPECIALIZATION, op.int("spec_id").is_none_or(|id| id >= 0), op.attr_span("spec_id"), || {
        "the id cannot be negative".to_owned()
    })?;
    let is_number = match op.attr("default_value")? {
        Attr::Int(_, ty) | Attr::Float(_, ty) => ty.bit_width().is_some_and(|bits| [1, 8, 16, 32, 64].contains(&bits)),
        other => *other == Attr::Opaque,
    };
    cx.require(SPECIALIZATION, is_number, op.attr_span("default_value"), || {
        "the default is a boolean, or a number of 8, 16, 32 or 64 bits".to_owned()
    })
}

fn declared_composite<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<Composite<'o>> {
    let ty = op.type_attr("type").filter(|ty| !is_unread(ty))?;
    Composite::of(ty).or_else(|| cx.fail(SPECIALIZATION, op.attr_span("type"), format!("{ty} is no composite")))
}

fn require_member(op: &Op<'_>, cx: &mut Cx<'_>, attribute: &str, reference: &Attr, member: &Type) -> Option<()> {
    let at = op.attr_span(attribute);
    let constant = symbols::resolve(cx, SPECIALIZATION, reference, at, &SPECIALIZED)?;
    let own = constant.ty.as_ref()?;
    cx.require(SPECIALIZATION, !own.differs(member), at, || format!("{reference} is {own}, but the member is {member}"))
}

fn spec_composite(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (composite, parts) = (declared_composite(op, cx)?, op.attr("constituents")?.as_array()?);
    let count = composite.count()?;
    cx.require(SPECIALIZATION, parts.len() as i64 == count, op.attr_span("constituents"), || {
        format!("the type has {}, not {}", counted(count as usize, "member"), parts.len())
    })?;
    parts
        .iter()
        .zip(0..)
        .try_for_each(|(part, index)| require_member(op, cx, "constituents", part, composite.member(index)?))
}

fn spec_replicated(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let member = declared_composite(op, cx)?.member(0)?;
    require_member(op, cx, "constituent", op.attr("constituent")?, member)
}

fn spec_operation(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let constants = ["spirv.Constant", "spirv.mlir.referenceof", "spirv.SpecConstantOperation"];
    let other = op.operands.iter().find(|operand| operand.producer().is_some_and(|own| !constants.contains(&own)))?;
    cx.fail(SPECIALIZATION, other.span, format!("{other} is no constant"))
}

fn reference(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let constant = symbols::named_by(op, cx, SPECIALIZATION, "spec_const", &SPECIALIZED)?;
    cx.result_type(SPECIALIZATION, 0, constant.ty.as_ref()?);
    Some(())
}
