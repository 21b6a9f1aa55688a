//! Matrix products, plain and with scales for groups of elements.

use reader::Behaviour;
use rules::{Cx, Op, Value};

use crate::layout::{Kind, Layout};
use crate::products::{self, Factor};
use crate::release::in_release;
use crate::shared::operands;
use crate::tensors::encoding;

rules::constraints! {
    /// A product takes `[M, K]` and `[K, N]`, and adds to `[M, N]`, all three perhaps behind one batch.
    SHAPE = "tt.dot/shape", Error;
    /// The elements of the two factors have one width.
    ELEMENTS = "tt.dot/elements", Warning;
    /// The factors have the layouts of the left and the right operand for the layout of the result.
    LAYOUTS = "tt.dot/layouts", Warning;
    /// Scales have a row for each row or column of their factor, and a column for each 16 or 32 of its terms.
    SCALES = "tt.dot_scaled/scales", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["dot"], dot);
    dialect.rule(&["dot_scaled"], dot_scaled);
    dialect.macs(&["dot"], products::macs);
    dialect.macs(&["dot_scaled"], |op| crate::shared::costs::product(op, unpacked(op, LEFT)?.shape.pop()?));
}

fn dot(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    products::into_result(op, cx, SHAPE)?;
    let (a, b) = (op.operand("a")?, op.operand("b")?);
    cx.require(ELEMENTS, a.element().bit_width()? == b.element().bit_width()?, b.at(), || {
        in_release(format!(
            "the elements of {a} and {b} must have one width, but are {} and {}",
            a.element(),
            b.element()
        ))
    })?;
    let result = Layout::of_type(&op.result()?.ty)?;
    let (left, right) = (operand_layout(cx, a, 0, result)?, operand_layout(cx, b, 1, result)?);
    let (left_width, right_width) = (left.int("kWidth")?, right.int("kWidth")?);
    cx.require(LAYOUTS, left_width == right_width, b.at(), || {
        in_release(format!("{a} and {b} must have one `kWidth`, but have {left_width} and {right_width}"))
    })
}

fn operand_layout<'v>(cx: &mut Cx<'_>, value: &'v Value, side: i64, result: Layout<'_>) -> Option<Layout<'v>> {
    let own = encoding(&value.ty).map(Layout::of);
    // Of a layout that is not read, nothing is known.
    let own = if let Some(read) = own { Some(read?) } else { None };
    let fits = |own: &Layout<'_>| {
        let parent = own.attr.field("parent");
        own.kind == Kind::DotOperand
            && own.int("opIdx").is_none_or(|own| own == side)
            && parent.is_none_or(|parent| parent.same(result.attr) != Some(false))
    };
    own.filter(fits).or_else(|| {
        let message = format!("{value} must have a layout #ttg.dot_op<{{opIdx = {side}, parent = {result}}}>");
        cx.fail(LAYOUTS, value.at(), in_release(message))
    })
}

/// The parts of one factor of a scaled product. Axes count from the end.
#[derive(Clone, Copy)]
struct Side {
    factor: &'static str,
    scale: &'static str,
    format: &'static str,
    packs_terms: &'static str,
    summed: usize,
    kept: usize,
}

const LEFT: Side =
    Side { factor: "a", scale: "a_scale", format: "a_elem_type", packs_terms: "lhs_k_pack", summed: 1, kept: 2 };
const RIGHT: Side =
    Side { factor: "b", scale: "b_scale", format: "b_elem_type", packs_terms: "rhs_k_pack", summed: 2, kept: 1 };

/// A byte holds two floats of four bits.
fn unpacked<'o>(op: &'o Op<'_>, side: Side) -> Option<Factor<'o>> {
    let mut factor = Factor::of(op.operand(side.factor)?)?;
    let packed = factor.shape.len().checked_sub(if op.flag(side.packs_terms) { side.summed } else { side.kept });
    if let Some(axis) = packed.filter(|_| op.case(side.format) == Some("e2m1")) {
        factor.shape[axis] = factor.shape[axis].named("bytes") * 2;
    }
    Some(factor)
}

fn dot_scaled(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (a, b) = (unpacked(op, LEFT)?, unpacked(op, RIGHT)?);
    let shape = products::shape(cx, SHAPE, &a, &b)?;
    cx.result_shape(SHAPE, 0, shape);
    scales(op, cx, &a, LEFT).or_else(|| (!cx.has_findings()).then_some(()))?;
    scales(op, cx, &b, RIGHT)
}

fn scales(op: &Op<'_>, cx: &mut Cx<'_>, factor: &Factor<'_>, side: Side) -> Option<()> {
    let (scale, rank) = (op.operand(side.scale).filter(|own| own.ty.element_count() != Some(1))?, factor.shape.len());
    cx.require_rank(SCALES, scale, rank)?;
    operands::require_size(cx, SCALES, scale, rank - 2, &factor.shape[rank - side.kept].named(factor.value))?;
    let (terms, columns) = (factor.shape[rank - side.summed].value()?, scale.dim(rank - 1).value()?);
    cx.require(SCALES, matches!(terms.checked_div(columns)?, 16 | 32), scale.at(), || {
        in_release(format!("a scale is for 16 or 32 terms, but {scale} has {columns} for {terms}"))
    })
}
