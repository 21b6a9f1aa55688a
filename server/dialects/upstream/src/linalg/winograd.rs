//! The three transforms of a Winograd convolution F(m, r): tiles of m outputs, by a kernel of size r.

use ir::Dim;
use rules::{Cx, Op};

use super::{RESULT, WINOGRAD};
use crate::shared::destination::{fail_on_axis, require_shape, tie_results};

/// `m`, `r`, and the length `m + r - 1` of a transformed tile.
fn sizes(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<(Dim, Dim, Dim)> {
    let (m, r) = match op.written("fmr") {
        Some(written) => {
            let name = op.case("fmr").or_else(|| cx.fail(WINOGRAD, written.span, "`fmr` is F_2_3, F_4_3 or F_2_5"))?;
            let (m, r) = name.strip_prefix("F_")?.split_once('_')?;
            (m.parse().ok()?, r.parse().ok()?)
        }
        None => (op.int("m")?, op.int("r")?),
    };
    let (m, r) = (Dim::from(m).named("m"), Dim::from(r).named("r"));
    let length = &m + &r - 1;
    Some((m, r, length))
}

fn finish(op: &Op<'_>, cx: &mut Cx<'_>, expected: &[Dim]) -> Option<()> {
    let outputs = op.operands_of("output");
    let shape = require_shape(cx, WINOGRAD, outputs.first()?, expected)?;
    tie_results(op, cx, RESULT, outputs, |_, _| Some(shape.clone()))
}

/// From F, H, W, C to tile height, tile width, C, F.
pub(super) fn filter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((_, r, length), filter) = (sizes(op, cx)?, op.operand("filter")?);
    let mut transformed = |axis: usize| match *filter.ty.sizes()?.get(axis)? {
        size if size == r.value() => Some(length.clone()),
        Some(1) => Some(Dim::from(1)),
        size => {
            let message = format!("axis {axis} of {filter} is the kernel size {r} or 1, not {}", Dim::from(size));
            fail_on_axis(cx, WINOGRAD, filter.at(), axis, message)
        }
    };
    let (height, width) = (transformed(1)?, transformed(2)?);
    cx.require(WINOGRAD, filter.dim(1) == r || filter.dim(2) == r, filter.at(), || {
        format!("the height or the width of {filter} must be the kernel size {r}")
    })?;
    finish(op, cx, &[height, width, filter.dim(3).named("channels"), filter.dim(0).named("filters")])
}

/// From N, H, W, C to tile height, tile width, rows of tiles, columns of tiles, N, C.
pub(super) fn input(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((m, r, length), input, output) = (sizes(op, cx)?, op.operand("input")?, op.operand("output")?);
    let declared = |value: &rules::Value, axis: usize| *value.ty.sizes()?.get(axis)?;
    let [(height, rows), (width, columns)] = [0, 1].map(|axis| {
        let size = input.dim(axis + 1).named("input");
        match (declared(input, axis + 1), declared(output, axis)) {
            (None, _) => (length.clone(), Dim::UNKNOWN),
            (_, Some(1)) => (Dim::from(1), size),
            _ => (length.clone(), (size - (&r - 1)).max(0).floor_div(&m)),
        }
    });
    finish(op, cx, &[height, width, rows, columns, input.dim(0).named("batch"), input.dim(3).named("channels")])
}

/// From tile height, tile width, rows of tiles, columns of tiles, N, F to N, H, W, F.
pub(super) fn output(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((m, _, length), value) = (sizes(op, cx)?, op.operand("value")?);
    let mut restored = |axis: usize| match (value.dim(axis), value.dim(axis + 2).named("tiles")) {
        (tile, tiles) if tile.value().is_none() || tiles.value().is_none() => Some(Dim::UNKNOWN),
        (tile, tiles) if tile.is(1) => Some(tiles),
        (tile, tiles) if tile == length => Some(&m * tiles),
        (tile, _) => {
            let message = format!("axis {axis} of {value} is {} or 1, not {tile}", length.explained());
            fail_on_axis(cx, WINOGRAD, value.at(), axis, message)
        }
    };
    let (height, width) = (restored(0)?, restored(1)?);
    finish(op, cx, &[value.dim(4).named("batch"), height, width, value.dim(5).named("filters")])
}
