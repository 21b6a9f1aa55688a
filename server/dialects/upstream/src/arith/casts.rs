use std::cmp::Ordering;

use ir::{Container, Signedness, Type, TypeKind};
use reader::Behaviour;
use rules::{Cx, Fix, Op, Safety, Value};

use super::integers;

rules::constraints! {
    /// An extension makes the elements wider, a truncation narrower, and a bitcast or `convertf` keeps their width.
    WIDTH = "arith.cast/width", Error;
    /// An index cast goes from `index` to an integer, or back.
    INDEX = "arith.cast/index", Error;
    /// A cast changes only the element type.
    SHAPE = "arith.cast/shape", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["extf", "scaling_extf"], |op, cx| resize(op, cx, Ordering::Greater));
    dialect.rule(&["truncf", "scaling_truncf"], |op, cx| resize(op, cx, Ordering::Less));
    dialect.rule(&["bitcast"], |op, cx| resize(op, cx, Ordering::Equal));
    dialect.rule(&["convertf"], convert_float);
    dialect.rule(&["extsi"], |op, cx| resize(op, cx, Ordering::Greater).and(integers::convert(op, cx, true)));
    dialect.rule(&["extui"], |op, cx| resize(op, cx, Ordering::Greater).and(integers::convert(op, cx, false)));
    dialect.rule(&["trunci"], |op, cx| resize(op, cx, Ordering::Less).and(integers::convert(op, cx, true)));
    dialect.rule(&["index_cast"], |op, cx| index_cast(op, cx).and(integers::convert(op, cx, true)));
    dialect.rule(&["index_castui"], |op, cx| index_cast(op, cx).and(integers::convert(op, cx, false)));
    dialect.rule(&["sitofp", "uitofp", "fptosi", "fptoui"], keeps_shape);
}

/// The op that converts between two element types, keeping the values as far as it can.
fn conversion(from: &Type, to: &Type) -> Option<&'static str> {
    use TypeKind::{Float, Index, Integer};
    let is_signless = |ty: &Type| ty.signedness().is_none_or(|signedness| signedness == Signedness::Signless);
    let is_boolean = from.is_int(1);
    Some(match (from.kind(), to.kind(), to.bit_width().cmp(&from.bit_width())) {
        _ if !is_signless(from) || !is_signless(to) => return None,
        (Float(_), Float(_), Ordering::Greater) => "extf",
        (Float(_), Float(_), Ordering::Less) => "truncf",
        (Float(_), Integer { .. }, _) => "fptosi",
        (Integer { .. }, Float(_), _) if is_boolean => "uitofp",
        (Integer { .. }, Float(_), _) => "sitofp",
        (Integer { .. }, Integer { .. }, Ordering::Greater) if is_boolean => "extui",
        (Integer { .. }, Integer { .. }, Ordering::Greater) => "extsi",
        (Integer { .. }, Integer { .. }, Ordering::Less) => "trunci",
        (Integer { .. }, Index, _) if is_boolean => "index_castui",
        (Integer { .. }, Index, _) | (Index, Integer { .. }, _) => "index_cast",
        _ => return None,
    })
}

pub fn write_cast(value: &Value, ty: &Type) -> Option<String> {
    let name = conversion(value.element(), ty.element()).filter(|_| is_converted(ty))?;
    Some(format!("arith.{name} {value} : {} to {ty}", value.ty))
}

/// Whether the conversions take values of this type, whatever their elements.
fn is_converted(ty: &Type) -> bool {
    ty.container().is_none_or(|own| matches!(own, Container::Tensor | Container::Vector) && ty.rank().is_some())
}

/// The fix that takes the op which does convert these types.
fn other_conversion(op: &Op<'_>, from: &Type, to: &Type) -> Option<Fix> {
    let is_plain = op.attrs.is_empty() && op.operands.len() == 1 && is_converted(&op.result()?.ty);
    let name = format!("arith.{}", conversion(from, to).filter(|_| is_plain)?);
    Some(Fix::edit(Safety::Suggestion, format!("Use {name}"), vec![(op.span, name)]))
}

fn resize(op: &Op<'_>, cx: &mut Cx<'_>, demanded: Ordering) -> Option<()> {
    let (from, result) = (op.operand("in")?.element(), op.result()?);
    let to = result.element();
    let widths = from.bit_width().zip(to.bit_width());
    if let Some((old, new)) = widths.filter(|(old, new)| new.cmp(old) != demanded) {
        let demand = match demanded {
            Ordering::Greater => "a wider type",
            Ordering::Less => "a narrower type",
            Ordering::Equal => "a type of the same width",
        };
        let message = format!("{} gives {demand}, but {from} has {old} bits and {to} has {new}", op.name);
        cx.report(WIDTH, result.at(), message).fixes.extend(other_conversion(op, from, to));
        return None;
    }
    keeps_shape(op, cx)
}

fn convert_float(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (from, result) = (op.operand("in")?.element(), op.result()?);
    cx.require(WIDTH, from.same(result.element()) != Some(true), result.at(), || {
        format!("arith.convertf gives another type of the same width, not {from} again")
    })?;
    resize(op, cx, Ordering::Equal)
}

fn index_cast(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (from, result) = (op.operand("in")?.element(), op.result()?);
    let to = result.element();
    if from.is_int_or_index() && to.is_int_or_index() && from.is_index() == to.is_index() {
        let message = format!("one of the two types must be index and the other an integer, not {from} and {to}");
        cx.report(INDEX, result.at(), message).fixes.extend(other_conversion(op, from, to));
        return None;
    }
    keeps_shape(op, cx)
}

fn keeps_shape(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operand("in")?, op.result()?);
    let is_foreign = |value: &Value| value.ty.is_foreign();
    let is_memref = |value: &Value| value.ty.container() == Some(Container::MemRef);
    if is_foreign(input) || is_foreign(result) || is_memref(input) && is_memref(result) {
        return Some(());
    }
    let expected = input.ty.with_element(result.element().clone());
    if expected.differs(&result.ty) {
        cx.result_type(SHAPE, 0, &expected).exact();
    }
    Some(())
}
