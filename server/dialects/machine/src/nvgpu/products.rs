//! Products of matrices, by a warp or by a warpgroup.

use ir::Type;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use crate::shared::choices::{is_among, require_among, require_case, require_number};
use crate::shared::vectors::{static_sizes, vector};

rules::constraints! {
    /// Each thread holds a row of each tile that `mmaShape` takes of the three matrices.
    FRAGMENTS = "nvgpu/mma-fragments", Error;
    /// A product is of element types, and has options, that the hardware offers.
    VARIANT = "nvgpu/mma-variant", Error;
    /// The matrices of a warpgroup have sizes that fit each other: rows in steps of 64, and at most 256 columns in steps of 8.
    WARPGROUP = "nvgpu/warpgroup-shape", Error;
    /// The only reciprocal is the approximate one that flushes to zero.
    RECIPROCAL = "nvgpu.rcp/mode", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["mma.sync"], |op, cx| product(op, cx, 1));
    dialect.rule(&["mma.sp.sync"], |op, cx| {
        require_number(op, cx, VARIANT, "sparsitySelector", &[0, 1], "")?;
        product(op, cx, 2)
    });
    dialect.rule(&["warpgroup.mma"], warpgroup_product);
    dialect.rule(&["warpgroup.mma.init.accumulator"], |op, cx| {
        let ([rows, columns], at) = (matrix(cx, op.result()?)?.0, op.result()?.at());
        require!(cx, WARPGROUP, rows % 64 == 0, at, "the rows come in steps of 64, unlike {rows}")?;
        require_columns(cx, op.result()?, columns)
    });
    dialect.rule(&["warpgroup.mma.store"], store);
    dialect.rule(&["rcp"], |op, cx| {
        require_case(op, cx, RECIPROCAL, "rounding", &["approx"], "")?;
        require!(cx, RECIPROCAL, op.flag("ftz"), op.span, "a reciprocal needs `ftz`")
    });
}

/// A sparse A holds one in `sparsity` of its elements.
fn product(op: &Op<'_>, cx: &mut Cx<'_>, sparsity: i64) -> Option<()> {
    let [a, b, c] = op.operands.first_chunk()?;
    let (sizes, at) = (op.ints("mmaShape")?, op.attr_span("mmaShape"));
    let Ok([m, n, k]) = <[i64; 3]>::try_from(sizes) else {
        return cx.fail(FRAGMENTS, at, "`mmaShape` has three sizes");
    };
    let types = ["f32", "f16", "bf16", "i8", "i4", "f64"];
    let element = a.element();
    let bits = i64::from(element.bit_width()?);
    // Integers may have a sign, and newer releases have floats of 8 bits.
    if bits != 8 && element.int_width() != Some(4) {
        require_among(cx, VARIANT, element, &types[..if sparsity == 1 { 6 } else { 5 }], a.at(), "the element type")?;
    }
    let fits = is_among(element, &["f32"]) || !op.flag("tf32Enabled");
    require!(cx, VARIANT, fits, op.attr_span("tf32Enabled"), "`tf32Enabled` is only for f32, not for {element}")?;
    // A tile is 8 by 8 sums, and as deep as one register in each of 4 threads.
    let row = (32 / bits).max(1);
    let (depth, steps) = (4 * row, [8, 8, 4 * row]);
    let is_tiled = [m, n, k].iter().zip(steps).all(|(size, step)| (1..1 << 20).contains(size) && size % step == 0);
    require!(cx, FRAGMENTS, is_tiled, at, "for {element}, `mmaShape` comes in steps of 8x8x{depth}")?;
    let (down, across, deep) = (m / 8, n / 8, k / depth);
    for (matrix, sizes) in [(a, [down * deep / sparsity, row]), (b, [deep * across, row]), (c, [down * across, 2])] {
        let expected = vector(&sizes, matrix.element().clone());
        let fits = static_sizes(&matrix.ty)? == sizes;
        require!(cx, FRAGMENTS, fits, matrix.at(), "{matrix} must be {expected} for {m}x{n}x{k}, not {}", matrix.ty)?;
    }
    Some(())
}

/// The sizes and the element type of what a descriptor or an accumulator stands for.
fn matrix<'v>(cx: &mut Cx<'_>, value: &'v Value) -> Option<([i64; 2], &'v Type)> {
    let ty = value.ty.parameter("tensor").or(value.ty.parameter("fragmented"))?.as_type()?;
    match static_sizes(ty)?.try_into() {
        Ok(sizes) => Some((sizes, ty.element())),
        Err(_) => cx.fail(WARPGROUP, value.at(), format!("a matrix has two axes, unlike {ty}")),
    }
}

fn require_columns(cx: &mut Cx<'_>, value: &Value, columns: i64) -> Option<()> {
    let fits = columns % 8 == 0 && columns <= 256;
    require!(cx, WARPGROUP, fits, value.at(), "the columns come in steps of 8 up to 256, unlike {columns}")
}

fn warpgroup_product(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [a, b, c] = op.operands.first_chunk()?;
    require!(cx, VARIANT, !op.flag("transposeA") || op.flag("transposeB"), op.span, "`transposeA` needs `transposeB`")?;
    cx.result_type(WARPGROUP, 0, &c.ty);
    let (([m, k], left), ([depth, n], right), (sizes, sum)) = (matrix(cx, a)?, matrix(cx, b)?, matrix(cx, c)?);
    require!(cx, WARPGROUP, k == depth, b.at(), "{a} has {k} columns, but {b} has {depth} rows")?;
    require!(cx, WARPGROUP, sizes == [m, n], c.at(), "the product is {m}x{n}, but {c} is {}x{}", sizes[0], sizes[1])?;
    require_columns(cx, b, n)?;
    let is_mixed = left.differs(right) && left.bit_width()? > 8;
    let fits = !is_mixed && left.is_float() == sum.is_float();
    require!(cx, VARIANT, fits, op.span, "there is no product of {left} and {right} with sums of {sum}")
}

fn store(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [sums, memref] = op.operands.first_chunk()?;
    let (sizes, element) = matrix(cx, sums)?;
    require_among(cx, VARIANT, element, &["f32"], sums.at(), "the element type")?;
    let fits = memref.ty.sizes()?.get(..2)? == sizes.map(Some);
    require!(cx, WARPGROUP, fits, memref.at(), "{sums} is {}x{}, but {memref} is {}", sizes[0], sizes[1], memref.ty)
}
