//! Factoring and solving batches of square matrices.

use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::codes::numbered;
use super::{elements, results};

numbered! {
    /// The result has the type of the matrix that is factored, or of the right-hand side.
    RESULT = ["cholesky/c1", "triangular_solve/c4"], Error;
    /// The operands have one rank, which is at least 2.
    RANK = ["cholesky/c2", "triangular_solve/c2"], Error;
    /// The first operand is square. A right-hand side has its batch, and its size on the side that it is multiplied on.
    SIZES = ["cholesky/c3", "triangular_solve/c3"], Error;
    /// The operands have one element type.
    ELEMENTS = "triangular_solve/c1", Error;
    /// `transpose_a` is not `TRANSPOSE_INVALID`.
    TRANSPOSE = "triangular_solve/transpose", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["cholesky"], cholesky);
    dialect.rule(&["triangular_solve"], solve);
}

/// Gives the axis of the rows.
fn require_square(op: &Op<'_>, cx: &mut Cx<'_>, matrix: &Value) -> Option<usize> {
    let rank = matrix.rank()?;
    cx.require(RANK.of(op), rank >= 2, matrix.at(), || format!("{matrix} must have at least rank 2, not {rank}"))?;
    let what = || format!("the rows and columns of {matrix}");
    cx.same_size(SIZES.of(op), &matrix.dim(rank - 2), &matrix.dim(rank - 1), matrix.at(), what).map(|_| rank - 2)
}

fn cholesky(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_square(op, cx, op.operands.first()?)?;
    results::like(op, cx, RESULT.of(op), 0, op.operands.first()?)
}

fn solve(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let both @ [matrix, side] = op.operands.first_chunk()?;
    elements::require_one_baseline(cx, ELEMENTS, both)?;
    let rows = require_square(op, cx, matrix)?;
    cx.require_rank(RANK.of(op), side, rows + 2)?;
    let shared = (rows + 1, if op.flag("left_side") { rows } else { rows + 1 });
    for (own, other) in (0..rows).map(|axis| (axis, axis)).chain([shared]) {
        cx.same_size(SIZES.of(op), &matrix.dim(own), &side.dim(other), side.at(), || {
            format!("the sizes of axis {own} of {matrix} and axis {other} of {side}")
        })?;
    }
    cx.require(TRANSPOSE, op.case("transpose_a") != Some("TRANSPOSE_INVALID"), op.attr_span("transpose_a"), || {
        "transpose_a must be NO_TRANSPOSE, TRANSPOSE or ADJOINT".to_owned()
    })?;
    results::like(op, cx, RESULT.of(op), 0, side)
}
