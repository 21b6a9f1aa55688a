use ir::{Dim, Shape, Type};
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::operands::{given, keeps_element, named, once_ranked, require_stretches};
use super::{BROADCAST, ELEMENT_TYPES, INNER_SIZE, OPERAND_SHAPE, RESULT_ELEMENT, RESULT_SHAPE};
use crate::shared::operands::{ANY_RANK, named_shape, rank_within, require_shape, require_size, sizes, unknown_sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["MatMul"], |op, cx| {
        keeps_element(op, cx, &op.operands);
        multiply(cx, op.operand("A")?, op.operand("B")?)
    });
    dialect.rule(&["QLinearMatMul"], |op, cx| {
        keeps_element(op, cx, op.operand("y_zero_point"));
        multiply(cx, op.operand("a")?, op.operand("b")?)?;
        cx.same_element(ELEMENT_TYPES, named(op, &["a", "a_zero_point"]))?;
        cx.same_element(ELEMENT_TYPES, named(op, &["b", "b_zero_point"]))
    });
    dialect.rule(&["MatMulInteger"], integer);
    dialect.rule(&["Gemm"], gemm);
    dialect.rule(&["Det"], determinant);
}

fn require_inner(cx: &mut Cx<'_>, (a, columns): (&Value, &Dim), (b, rows): (&Value, &Dim)) -> Option<Dim> {
    cx.same_size(INNER_SIZE, &columns.plain(), &rows.plain(), b.at(), || {
        format!("the columns of {a} and the rows of {b}")
    })
}

/// As NumPy's `matmul`: a vector counts as one row on the left and as one column on the right.
fn multiply(cx: &mut Cx<'_>, a: &Value, b: &Value) -> Option<()> {
    for value in [a, b] {
        rank_within(cx, OPERAND_SHAPE.warning(), value, 1..=ANY_RANK)?;
    }
    let (mut left, mut right) = (named_shape(a)?, named_shape(b)?);
    let columns = if right.len() > 1 { right.pop() } else { None };
    require_inner(cx, (a, &left.pop()?), (b, &right.pop()?))?;
    let rows = left.pop();
    let mut shape = cx.broadcast_shapes(BROADCAST.warning(), &left, &right, b.at())?;
    shape.extend(rows.map(|rows| rows.named(format_args!("rows of {a}"))));
    shape.extend(columns.map(|columns| columns.named(format_args!("columns of {b}"))));
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}

fn integer(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (a, b) = (op.operand("A")?, op.operand("B")?);
    cx.result_element(RESULT_ELEMENT, 0, &Type::int(32));
    zero_point(op, cx, a, given(op, "a_zero_point"), 1)?;
    zero_point(op, cx, b, given(op, "b_zero_point"), 2)?;
    multiply(cx, a, b)
}

/// A zero point is one number, or one for each row of A or column of B. `inner` counts the summed axis from the end.
fn zero_point(op: &Op<'_>, cx: &mut Cx<'_>, matrix: &Value, zero_point: Option<&Value>, inner: usize) -> Option<()> {
    let (Some(zero_point), Some(mut shape)) = (zero_point, named_shape(matrix)) else { return Some(()) };
    let constraint = once_ranked(op, OPERAND_SHAPE);
    match zero_point.rank() {
        Some(1) if zero_point.dim(0).differs(1) => {
            cx.require(constraint, shape.len() == 2, zero_point.at(), || {
                format!("{zero_point} is a list of zero points, so {matrix} must have rank 2, not {}", shape.len())
            })?;
            require_size(cx, constraint.warning(), zero_point, 0, &shape[inner - 1]).map(drop)
        }
        Some(2..) => {
            if let Some(summed) = shape.iter_mut().nth_back(inner - 1) {
                *summed = 1.into();
            }
            require_shape(cx, constraint, Some(zero_point), &shape)
        }
        _ => Some(()),
    }
}

/// Since opset 29, A may be one row or a batch of matrices.
fn gemm(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (a, b) = (op.operand("A")?, op.operand("B")?);
    keeps_element(op, cx, &op.operands);
    rank_within(cx, OPERAND_SHAPE.warning(), a, 1..=ANY_RANK)?;
    let [mut rows, mut columns] = sizes(cx, OPERAND_SHAPE.warning(), b)?;
    if op.flag("transB") {
        std::mem::swap(&mut rows, &mut columns);
    }
    // onnx-mlir compiles only a matrix.
    let mut shape = named_shape(a).unwrap_or_else(|| unknown_sizes(op.result().and_then(Value::rank).unwrap_or(2)));
    if let ([.., first, second], true) = (shape.as_mut_slice(), op.flag("transA")) {
        std::mem::swap(first, second);
    }
    require_inner(cx, (a, &shape.pop()?), (b, &rows))?;
    if let Some(rows) = shape.last_mut() {
        *rows = rows.named(format_args!("rows of {a}"));
    }
    shape.push(columns.named(format_args!("columns of {b}")));
    cx.result_shape(RESULT_SHAPE, 0, &shape);
    require_stretches(cx, BROADCAST.warning(), given(op, "C"), &shape)
}

fn determinant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operand("X")?;
    keeps_element(op, cx, [input]);
    rank_within(cx, OPERAND_SHAPE.warning(), input, 2..=ANY_RANK)?;
    let mut shape: Shape = named_shape(input)?;
    let (columns, rows) = (shape.pop()?, shape.pop()?);
    cx.same_size(OPERAND_SHAPE.warning(), &rows.plain(), &columns.plain(), input.at(), || {
        format!("the rows and the columns of {input}")
    })?;
    cx.result_shape(RESULT_SHAPE, 0, shape);
    Some(())
}
