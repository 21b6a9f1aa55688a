//! Ops that build composites and take them apart.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::types::{COOPERATIVE_MATRIX, Composite, is_unread, is_vector, width};

rules::constraints! {
    /// There is at least one index, and each names a member of a composite.
    INDICES = "spirv/composite-indices", Error;
    /// What goes into a composite or comes out of it has the type of that member.
    MEMBER = "spirv/composite-member", Error;
    /// A shuffle has an index for each component of its result, which is -1 or lies within its two vectors.
    SHUFFLE = "spirv.VectorShuffle/components", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["CompositeExtract"], extract);
    dialect.rule(&["CompositeInsert"], insert);
    dialect.rule(&["CompositeConstruct"], construct);
    dialect.rule(&["VectorShuffle"], shuffle);
}

/// The type of the member that the op's `indices` name.
fn member<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o Type> {
    let (indices, at) = (op.ints("indices")?, op.attr_span("indices"));
    cx.require(INDICES, !indices.is_empty(), at, || "there must be at least one index".to_owned())?;
    indices.into_iter().try_fold(&op.operand("composite")?.ty, |ty, index| {
        (!is_unread(ty)).then_some(())?;
        let Some(composite) = Composite::of(ty) else {
            return cx.fail(INDICES, at, format!("{ty} is no composite of SPIR-V, so it has no member {index}"));
        };
        composite.member(index).or_else(|| cx.fail(INDICES, at, format!("{ty} has no member {index}")))
    })
}

fn extract(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ty = member(op, cx)?;
    cx.result_type(MEMBER, 0, ty);
    Some(())
}

fn insert(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ty = member(op, cx)?;
    cx.require_type(MEMBER, op.operand("object")?, ty, "the member is")?;
    cx.result_type(MEMBER, 0, &op.operand("composite")?.ty);
    Some(())
}

fn construct(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    let composite = Composite::of(&result.ty)?;
    // One value fills a cooperative matrix.
    let count = if result.ty.is_named(COOPERATIVE_MATRIX) { 1 } else { composite.count()? };
    if op.operands.len() as i64 == count {
        let mut parts = op.operands.iter().zip(0..);
        return parts
            .try_for_each(|(part, index)| cx.require_type(MEMBER, part, composite.member(index)?, "the member is"));
    }
    cx.require(MEMBER, is_vector(&result.ty), op.span, || {
        format!("{} is built of {}, not {}", result.ty, counted(count as usize, "value"), op.operands.len())
    })?;
    for part in &op.operands {
        (!part.ty.is_unknown()).then_some(())?;
        cx.require(MEMBER, !part.element().differs(result.element()), part.at(), || {
            format!("{part} is {}, but the components are {}", part.ty, result.element())
        })?;
    }
    let given: i64 = op.operands.iter().map(|part| width(&part.ty)).sum();
    cx.require(MEMBER, given == count, result.at(), || {
        format!("the parts have {given} components, but {} has {count}", result.ty)
    })
}

fn shuffle(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (picks, at, result) = (op.attr("components").and_then(Attr::ints)?, op.attr_span("components"), op.result()?);
    let count = result.ty.element_count()?;
    cx.require(SHUFFLE, picks.len() as i64 == count, at, || {
        format!("there are {} for the {count} components of {}", counted(picks.len(), "index"), result.ty)
    })?;
    let total = op.operands.iter().map(|vector| vector.ty.element_count()).sum::<Option<i64>>()?;
    let outside = picks.iter().find(|pick| !(-1..total).contains(*pick) && **pick != i64::from(u32::MAX))?;
    cx.fail(SHUFFLE, at, format!("the vectors have {total} components, so there is no component {outside}"))
}
