//! What an op's definition demands of several operands and results together. This infers results too.

use ir::{Dim, Type, TypeKind};
use itertools::Itertools;
use ods::{Aspect, Relation, Trait, Transform};
use smol_str::SmolStr;

use super::Cx;
use crate::codes::{MISMATCH, TERMINATOR};
use crate::{Op, Severity, Value};

pub(super) fn check(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let def = op.def()?;
    if cx.outcome.findings.iter().any(|finding| finding.severity == Severity::Error) {
        return None;
    }
    let before = cx.outcome.findings.len();
    for known in &def.traits {
        check_trait(*known, op, cx);
        (cx.outcome.findings.len() == before).then_some(())?;
    }
    for relation in &def.relations {
        check_relation(relation, op, cx);
        (cx.outcome.findings.len() == before).then_some(())?;
    }
    own_terminator(op, def.implicit_terminator.as_ref().filter(|name| !name.is_empty())?, cx)
}

/// Custom syntax adds the terminator where a block has none.
fn own_terminator(op: &Op<'_>, name: &SmolStr, cx: &mut Cx<'_>) -> Option<()> {
    let mut exits = op.regions.iter().flat_map(|region| &region.exits);
    let other = exits.find(|exit| exit.is_terminator == Some(true) && exit.name != *name && exit.operands.is_some())?;
    cx.fail(TERMINATOR, other.span, format!("a block of {} ends with {name}, not {}", op.name, other.name))
}

fn check_trait(known: Trait, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let operands = || op.operands.iter();
    let results = || 0..op.results.len();
    match known {
        Trait::SameOperandsAndResultType => {
            // A dialect's type may be shaped, and then a `?` fits any size.
            let is_static = |value: &&Value| match value.ty.kind() {
                TypeKind::Dialect { body, .. } => value.ty.is_foreign() && body.iter().all(|body| !body.contains('?')),
                _ => false,
            };
            same_dialect_type(operands().chain(&op.results).filter(is_static), cx)?;
            same(Aspect::Element, operands(), results(), cx)?;
            same(Aspect::Shape, operands(), results(), cx)
        }
        Trait::SameOperandsAndResultElementType => same(Aspect::Element, operands(), results(), cx),
        Trait::SameOperandsAndResultShape => same(Aspect::Shape, operands(), results(), cx),
        Trait::SameOperandsAndResultRank => same(Aspect::Rank, operands(), results(), cx),
        Trait::SameOperandsElementType => same(Aspect::Element, operands(), 0..0, cx),
        Trait::SameOperandsShape => same(Aspect::Shape, operands(), 0..0, cx),
        Trait::SameTypeOperands => same(Aspect::Type, operands(), 0..0, cx),
        Trait::Elementwise => elementwise(op, cx),
        Trait::ResultsBroadcastableShape => {
            let (shape, is_complete) = cx.broadcast_ranked(MISMATCH, operands())?;
            for (index, result) in op.results.iter().enumerate().filter(|_| !op.operands.is_empty()) {
                // An operand of unknown rank may add leading axes.
                let leading = if is_complete { 0 } else { result.ty.rank()?.saturating_sub(shape.len()) };
                let sizes = std::iter::repeat_n(Dim::UNKNOWN, leading)
                    .chain(shape.iter().map(|dim| if !is_complete && dim.is(1) { Dim::UNKNOWN } else { dim.clone() }));
                // The trait itself compares only the last axes. TOSA's verifiers demand the rank too.
                let is_longer = is_complete && result.ty.rank() > Some(shape.len());
                let is_verified = !is_longer || op.dialect.is_some_and(|dialect| dialect.is_bundled);
                cx.result_shape(MISMATCH.error_if(is_verified), index, sizes);
            }
            Some(())
        }
        _ => Some(()),
    }
}

/// Scalars aside, operands and results are containers of one kind and shape.
fn elementwise(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_container =
        |value: &&Value| value.ty.container().is_some_and(|container| container != ir::Container::MemRef);
    let is_scalar = |value: &&Value| value.ty.bit_width().is_some() || value.ty.is_index();
    let Some(first) = op.operands.iter().find(is_container) else {
        let result =
            op.results.iter().find(is_container).filter(|_| op.operands.iter().all(|value| is_scalar(&value)))?;
        return cx.fail(
            MISMATCH,
            result.at(),
            format!("the operands are scalars, so the result cannot be {}", result.ty),
        );
    };
    let others = op
        .operands
        .iter()
        .filter(is_container)
        .chain(op.results.iter().filter(|value| is_container(value) || is_scalar(value)));
    for other in others {
        let kind = |value: &Value| (value.ty.container(), value.ty.rank().is_some());
        cx.require(MISMATCH, kind(other) == kind(first), other.at(), || {
            format!("{} works element by element, so {} does not go with {}", op.name, other.ty, first.ty)
        })?;
    }
    same(Aspect::Shape, op.operands.iter().filter(is_container), 0..op.results.len(), cx)
}

fn same_dialect_type<'v>(values: impl Iterator<Item = &'v Value>, cx: &mut Cx<'_>) -> Option<()> {
    let mut values = values.filter(|value| matches!(value.ty.kind(), TypeKind::Dialect { .. }));
    let Some(first) = values.next() else { return Some(()) };
    match values.find(|value| cx.tells_apart(&value.ty, &first.ty)) {
        Some(other) => cx.require_type(MISMATCH, other, &first.ty, &format!("must have the type of {first},")),
        None => Some(()),
    }
}

fn same<'v, 'a: 'v>(
    aspect: Aspect,
    inputs: impl Iterator<Item = &'v Value> + Clone,
    results: impl Iterator<Item = usize> + Clone,
    cx: &mut Cx<'a>,
) -> Option<()> {
    let op = cx.op;
    let first = inputs.clone().next()?;
    match aspect {
        Aspect::Type => {
            if let Some(other) = inputs.clone().find(|value| value.ty.differs(&first.ty)) {
                return cx.require_type(MISMATCH, other, &first.ty, &format!("must have the type of {first},"));
            }
            same_dialect_type(inputs.clone().chain(results.clone().map(|index| &op.results[index])), cx)?;
            for index in results.clone() {
                cx.result_type(MISMATCH, index, &first.ty);
            }
            same(Aspect::Shape, inputs, results, cx)?;
        }
        Aspect::Element => {
            cx.same_element(MISMATCH, inputs)?;
            for index in results {
                cx.result_element(MISMATCH, index, first.element());
            }
        }
        Aspect::Shape => {
            let mut same_kind = |value: &Value| {
                let is_mixed =
                    value.ty.shaped().is_some() != first.ty.shaped().is_some() && value.ty.shape_clashes(&first.ty);
                cx.require(MISMATCH, !is_mixed, value.at(), || {
                    format!("{value} must have the shape of {first}, which is {}", first.ty)
                })
            };
            inputs.clone().try_for_each(&mut same_kind)?;
            results.clone().try_for_each(|index| same_kind(&op.results[index]))?;
            let shape = cx.same_shape(MISMATCH, inputs)?;
            for index in results {
                cx.result_shape(MISMATCH, index, shape.iter().map(|dim| dim.named(first)));
            }
        }
        Aspect::Rank => {
            let rank = inputs.clone().find_map(Value::rank)?;
            inputs.clone().try_for_each(|value| cx.require_rank(MISMATCH, value, rank))?;
            for index in results {
                cx.result_shape(MISMATCH, index, std::iter::repeat_n(Dim::UNKNOWN, rank));
            }
        }
        Aspect::ElementCount => {
            let count = first.element_count();
            for (other, at) in inputs
                .map(|value| (value.element_count(), value.at()))
                .chain(results.map(|index| (op.results[index].element_count(), op.results[index].at())))
            {
                cx.same_size(MISMATCH, &count, &other, at, || "the element counts".to_owned())?;
            }
        }
    }
    Some(())
}

fn check_relation(relation: &Relation, op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let results_named = |names: &[SmolStr]| {
        let slots = names.iter().filter_map(|name| op.def()?.result_slot(name)).collect::<smallvec::SmallVec<[_; 2]>>();
        (0..op.results.len()).filter(move |index| slots.contains(&op.results[*index].slot.into()))
    };
    let typed_attr = |name: &SmolStr| {
        let attr = op.written(name)?;
        Some(Value {
            name: format!("`{name}`").into(),
            span: attr.span,
            ty: attr.value.ty()?.clone(),
            ..Value::default()
        })
    };
    match relation {
        Relation::Match(aspect, names) => {
            let attrs: Vec<Value> = names.iter().filter_map(typed_attr).collect();
            let inputs = names.iter().flat_map(|name| op.operands_of(name)).chain(&attrs);
            if inputs.clone().next().is_some() {
                return same(*aspect, inputs, results_named(names), cx);
            }
            same(*aspect, results_named(names).map(|index| &op.results[index]), 0..0, cx)
        }
        Relation::Pairwise(names) => {
            let group =
                |name: &str| if op.operands_of(name).is_empty() { op.results_of(name) } else { op.operands_of(name) };
            names.iter().tuple_windows().try_for_each(|(from, to)| {
                cx.require_passes(MISMATCH, group(from), op.span, group(to), &format!("`{to}`"))
            })
        }
        Relation::Derived { from, to, transform } => {
            let attr = typed_attr(from);
            let source = op.operand(from).or(op.results_of(from).first()).or(attr.as_ref())?;
            let ty: Type = transform.apply(&source.ty);
            for operand in op.operands_of(to) {
                cx.require_type(MISMATCH, operand, &ty, "the other types of the op call for")?;
            }
            for index in results_named(std::slice::from_ref(to)) {
                cx.result_type(MISMATCH, index, &ty);
                if let Some(shape) = source
                    .shape()
                    .filter(|_| ty.shaped().is_some() && matches!(transform, Transform::Same | Transform::Booleans))
                {
                    cx.result_shape(MISMATCH, index, shape);
                }
            }
            Some(())
        }
    }
}
