//! The `tcgen05` ops, which work on tensor memory.

use reader::Behaviour;
use rules::{Cx, Op, Value};

use crate::shared::choices::require_case;
use crate::shared::vectors::length;

rules::constraints! {
    /// The multicast, the offset and the length of a transfer go with its shape.
    SHAPE = "nvvm.tcgen05/shape", Error;
    /// The lane mask, the shift and the block scale of a product go with its group, its operands and its kind.
    PRODUCT = "nvvm.tcgen05/product", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["tcgen05.cp"], copy);
    dialect.rule(&["tcgen05.ld"], |op, cx| {
        if let Some(offset) = op.operand("offset").filter(|_| op.case("shape").is_some_and(|shape| shape != HALVES)) {
            return cx.fail(SHAPE, offset.span, format!("only {HALVES} takes an offset"));
        }
        transfer(op, cx, op.result()?)
    });
    dialect.rule(&["tcgen05.st"], |op, cx| transfer(op, cx, op.operand("val")?));
    dialect.rule(&["tcgen05.mma", "tcgen05.mma.sp"], product);
    dialect.rule(&["tcgen05.mma.block_scale", "tcgen05.mma.sp.block_scale"], |op, cx| {
        let kind = op.case("kind")?;
        let scales = if kind == "mxf4nvf4" { ["block16", "block32"] } else { ["default", "block32"] };
        require_case(op, cx, PRODUCT, "blockScale", &scales, &format!(" for {kind}"))
    });
}

const HALVES: &str = "shape_16x32bx2";

fn copy(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let shape = op.case("shape")?;
    let multicasts = match shape {
        "shape_64x128b" => &["warpx2_01_23", "warpx2_02_13"][..],
        "shape_32x128b" => &["warpx4"],
        _ => &["none"],
    };
    require_case(op, cx, SHAPE, "multicast", multicasts, &format!(" for {shape}"))
}

fn transfer(op: &Op<'_>, cx: &mut Cx<'_>, data: &Value) -> Option<()> {
    let shape = op.case("shape")?;
    require!(
        cx,
        SHAPE,
        shape != HALVES || op.operand("offset").is_some(),
        op.attr_span("shape"),
        "{HALVES} needs an offset"
    )?;
    let least = match shape {
        "shape_16x128b" => 2,
        "shape_16x256b" => 4,
        _ => 1,
    };
    require!(
        cx,
        SHAPE,
        length(&data.ty)? >= least,
        data.at(),
        "{shape} moves at least {least} registers, unlike {}",
        data.ty
    )
}

fn product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(mask) = op.operand("disableOutputLane") {
        let group = op.case("ctaGroup")?;
        let count = if group == "cta_1" { 4 } else { 8 };
        require!(cx, PRODUCT, length(&mask.ty)? == count, mask.at(), "the lane mask of {group} has {count} elements")?;
    }
    let matrix = op.operand("matrixA").filter(|_| op.flag("aShift"))?;
    require!(cx, PRODUCT, !matrix.ty.is_int(64), matrix.at(), "`aShift` needs {matrix} in tensor memory")?;
    require_case(op, cx, PRODUCT, "collectorOp", &["discard", "lastuse"], " with `aShift`")
}
