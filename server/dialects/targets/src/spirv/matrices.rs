//! Products of matrices, plain and cooperative.

use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::types::{component, is_vector, keyword, number, width};

rules::constraints! {
    /// The rows and columns of the operands and the result fit each other.
    SHAPE = "spirv/matrix-shape", Error;
    /// The operands and the result have one component type.
    COMPONENT = "spirv/matrix-component", Error;
    /// A cooperative product takes a `MatrixA`, a `MatrixB` and a `MatrixAcc` of one scope, and flags only for integers.
    COOPERATIVE = "spirv.KHR.CooperativeMatrixMulAdd/operands", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["MatrixTimesMatrix"], |op, cx| {
        plain(op, cx, [[(0, Columns), (1, Rows)], [(0, Rows), (2, Rows)], [(1, Columns), (2, Columns)]])
    });
    dialect.rule(&["MatrixTimesVector"], |op, cx| plain(op, cx, [[(0, Columns), (1, Rows)], [(0, Rows), (2, Rows)]]));
    dialect.rule(&["VectorTimesMatrix"], |op, cx| plain(op, cx, [[(0, Rows), (1, Rows)], [(1, Columns), (2, Rows)]]));
    dialect.rule(&["Transpose"], |op, cx| plain(op, cx, [[(0, Rows), (1, Columns)], [(0, Columns), (1, Rows)]]));
    dialect.rule(&["MatrixTimesScalar"], |op, cx| plain(op, cx, []));
    dialect.rule(&["KHR.CooperativeMatrixMulAdd"], cooperative);
}

#[derive(Clone, Copy)]
enum Axis {
    Rows,
    Columns,
}
use Axis::{Columns, Rows};

/// Two axes that must be equal, each of a value that is counted through the operands and then the result.
type Tie = [(usize, Axis); 2];

fn extent(value: &Value, axis: Axis) -> Option<(i64, &'static str)> {
    let name = match axis {
        _ if is_vector(&value.ty) => return Some((width(&value.ty), "components")),
        Rows => "rows",
        Columns => "columns",
    };
    Some((number(&value.ty, name)?, name))
}

fn require_ties(op: &Op<'_>, cx: &mut Cx<'_>, ties: &[Tie]) -> Option<()> {
    let value = |index: usize| op.operands.iter().chain(&op.results).nth(index);
    for &[(first, first_axis), (second, second_axis)] in ties {
        let (first, second) = (value(first)?, value(second)?);
        let ((count, noun), (other, other_noun)) = (extent(first, first_axis)?, extent(second, second_axis)?);
        cx.require(SHAPE, count == other, second.at(), || {
            format!("{first} has {count} {noun}, but {second} has {other} {other_noun}")
        })?;
    }
    Some(())
}

fn plain<const N: usize>(op: &Op<'_>, cx: &mut Cx<'_>, ties: [Tie; N]) -> Option<()> {
    require_ties(op, cx, &ties)?;
    let mut values = op.operands.iter().chain(&op.results).filter(|value| !super::types::is_unread(&value.ty));
    let first = values.next()?;
    let other = values.find(|value| component(&value.ty).differs(component(&first.ty)))?;
    cx.fail(
        COMPONENT,
        other.at(),
        format!("{first} has {}, but {other} has {}", component(&first.ty), component(&other.ty)),
    )
}

fn cooperative(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let scope = keyword(&op.operands.first()?.ty, "scope")?;
    for (matrix, role) in op.operands.iter().zip(["MatrixA", "MatrixB", "MatrixAcc"]) {
        let fits = keyword(&matrix.ty, "use")? == role && keyword(&matrix.ty, "scope")? == scope;
        cx.require(COOPERATIVE, fits, matrix.at(), || format!("{matrix} must be a {role} of the scope {scope}"))?;
    }
    require_ties(op, cx, &[[(0, Columns), (1, Rows)], [(0, Rows), (2, Rows)], [(1, Columns), (2, Columns)]])?;
    let float = op.operands.iter().find(|matrix| component(&matrix.ty).is_float())?;
    cx.require(COOPERATIVE, op.written("matrix_operands").is_none(), op.attr_span("matrix_operands"), || {
        format!("these flags are for integers, but {float} has {}", component(&float.ty))
    })
}
