//! Arithmetic whose types TableGen does not tie together.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op};

use super::types::{Composite, is_vector, total_bits, width};

rules::constraints! {
    /// An op that gives two numbers gives a struct of two members, whose types follow from its operands.
    PAIR = "spirv/pair-result", Error;
    /// A vector of conditions, of exponents or of shifts has as many components as the values.
    COMPONENTS = "spirv/components", Error;
    /// The result has the type of the first operand, and a factor that of its components.
    SCALED = "spirv/scaled", Error;
    /// The factors of a dot product are vectors, or `i32` with a packed format, and no wider than the result.
    DOT = "spirv/dot-product", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["IAddCarry", "ISubBorrow", "SMulExtended", "UMulExtended"], extended);
    dialect.rule(&["GL.FrexpStruct"], split_float);
    dialect.rule(&["GL.Ldexp"], scale_float);
    dialect.rule(&["Select"], select);
    dialect.rule(&["VectorTimesScalar"], scale_vector);
    dialect.rule(&["ShiftLeftLogical", "ShiftRightArithmetic", "ShiftRightLogical"], like_first);
    dialect.rule(&["SDot", "SUDot", "UDot", "SDotAccSat", "SUDotAccSat", "UDotAccSat"], dot_product);
}

fn pair<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<[&'o Type; 2]> {
    let result = op.result()?;
    let members = Composite::of(&result.ty)?;
    cx.require(PAIR, members.count() == Some(2), result.at(), || {
        format!("the result has two members, but is {}", result.ty)
    })?;
    Some([members.member(0)?, members.member(1)?])
}

fn extended(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([low, high], at) = (pair(op, cx)?, op.result()?.at());
    cx.require(PAIR, !low.differs(high), at, || format!("the members must have one type, but are {low} and {high}"))?;
    op.operands.iter().try_for_each(|operand| cx.require_type(PAIR, operand, low, "the members of the result are"))
}

fn split_float(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([significand, exponent], operand) = (pair(op, cx)?, op.operands.first()?);
    cx.require_type(PAIR, operand, significand, "the first member of the result is")?;
    let fits = exponent.element().int_width() == Some(32) && width(exponent) == width(&operand.ty);
    cx.require(PAIR, fits || exponent.is_unknown() || operand.ty.is_unknown(), op.result()?.at(), || {
        format!("the exponents of {} are {}, not {exponent}", operand.ty, operand.ty.with_element(Type::int(32)))
    })
}

fn same_width(cx: &mut Cx<'_>, value: &rules::Value, like: &Type) -> Option<()> {
    let fits = value.ty.is_unknown() || like.is_unknown() || width(&value.ty) == width(like);
    cx.require(COMPONENTS, fits, value.at(), || {
        format!("{value} is {}, but needs as many components as {like}", value.ty)
    })
}

fn scale_float(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    same_width(cx, op.operand("exp")?, &op.operand("x")?.ty)
}

fn select(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    same_width(cx, op.operand("condition").filter(|condition| is_vector(&condition.ty))?, &op.result()?.ty)
}

fn like_first(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.result_type(SCALED, 0, &op.operands.first()?.ty);
    Some(())
}

fn scale_vector(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [vector, scalar] = op.operands.first_chunk()?;
    cx.require_type(SCALED, scalar, vector.element(), &format!("the components of {vector} are"))?;
    like_first(op, cx)
}

fn dot_product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (factor, result, is_packed) = (op.operands.first()?, op.result()?, op.written("format").is_some());
    let bits = total_bits(&factor.ty)?;
    if is_vector(&factor.ty) {
        cx.require(DOT, !is_packed, op.attr_span("format"), || "vectors take no packed format".to_owned())?;
    } else {
        cx.require(DOT, is_packed && bits == 32, factor.at(), || {
            "a factor that is no vector has 32 bits, and needs <PackedVectorFormat4x8Bit>".to_owned()
        })?;
    }
    cx.require(DOT, bits <= total_bits(&result.ty)?, result.at(), || {
        format!("{} is narrower than the {bits} bits of a factor", result.ty)
    })
}
