//! Values of `!tosa.shape`, and the ops that compute them.

use ir::{Attr, Dim, Elements, Shape, Structure, Type};
use reader::Behaviour;
use rules::{Constraint, Cx, Op, Value, counted};

use super::elements;
use super::reductions::{AXIS, axis_of};

rules::constraints! {
    /// A shape operand is the result of a shape op, so that it is known when the model is compiled.
    RESOLVABLE = "tosa.shape/resolvable", Error;
    /// The `N` of `!tosa.shape<N>` is the number of sizes that the op takes or gives.
    LENGTH = "tosa.shape/length", Error;
    /// Arithmetic on shapes stays within its domain: no division by zero, no slice beyond the end, no false assertion.
    DOMAIN = "tosa.shape/domain", Error;
}

pub(super) const SHAPE: &str = "tosa.shape";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.type_fault(negative_length);
    dialect.rule(&["const_shape"], constant);
    dialect.rule(&["dim"], dim);
    dialect.rule(&["assert_equal_shape"], assert_equal);
    dialect.rule(&["concat_shape"], concat);
    dialect.rule(&["slice_shape"], slice);
    dialect.rule(&["add_shape"], |op, cx| pairwise(op, cx, |a, b| a + b));
    dialect.rule(&["sub_shape"], |op, cx| pairwise(op, cx, |a, b| a - b));
    dialect.rule(&["mul_shape"], |op, cx| pairwise(op, cx, |a, b| a * b));
    dialect.rule(&["min_shape"], |op, cx| pairwise(op, cx, |a, b| a.min(b)));
    dialect.rule(&["max_shape"], |op, cx| pairwise(op, cx, |a, b| a.max(b)));
    dialect.rule(&["div_floor_shape"], |op, cx| division(op, cx, |a, b| a.floor_div(b)));
    dialect.rule(&["div_ceil_shape"], |op, cx| division(op, cx, |a, b| a.ceil_div(b)));
    dialect.rule(&["mod_shape"], |op, cx| division(op, cx, |a, b| a.modulo(b)));
    dialect.rule(&["exp2_shape"], |op, cx| each(op, cx, 0, |power| 2i64.checked_pow(power.try_into().ok()?)));
    dialect.rule(&["log2_floor_shape"], |op, cx| each(op, cx, 1, |size| Some(size.ilog2().into())));
    dialect.rule(&["log2_ceil_shape"], |op, cx| {
        each(op, cx, 1, |size| Some((size - 1).checked_ilog2().map_or(0, |log| log + 1).into()))
    });
}

pub(super) fn is_shape(ty: &Type) -> bool {
    ty.is_named(SHAPE)
}

fn written_length(ty: &Type) -> Option<i64> {
    ty.parameter("rank").filter(|_| is_shape(ty))?.as_int()
}

fn length(value: &Value) -> Option<usize> {
    usize::try_from(written_length(&value.ty)?).ok().filter(|length| *length <= Elements::MOST_VALUES)
}

/// The integers of a shape or of a small tensor.
pub(super) fn contents(value: &Value) -> Option<Shape> {
    value.ints().map(Shape::from_vec).or_else(|| Some(Shape::from_elem(Dim::UNKNOWN, length(value)?)))
}

fn negative_length(ty: &Type) -> Option<(Constraint, String)> {
    written_length(ty).filter(|length| *length < 0)?;
    Some((LENGTH, format!("the length of a shape is 0 or more, so there is no {ty}")))
}

pub(super) fn require_resolvable(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_shape_op = |name: &str| name == "tosa.dim" || name.starts_with("tosa.") && name.ends_with("_shape");
    let is_foreign = |value: &&Value| is_shape(&value.ty) && value.producer().is_some_and(|name| !is_shape_op(name));
    let operand = op.operands.iter().find(is_foreign)?;
    let origin = operand
        .producer()
        .filter(|name| !name.is_empty())
        .map_or("an argument".to_owned(), |name| format!("a result of {name}"));
    cx.fail(
        RESOLVABLE,
        operand.span,
        format!("{operand} is {origin}, but a shape must come from a shape op, such as tosa.const_shape"),
    )
}

fn result_length(cx: &mut Cx<'_>, op: &Op<'_>, count: usize) -> Option<()> {
    if length(op.result()?)? != count {
        cx.result_type(LENGTH, 0, &Structure::from([("rank", Attr::i64(count as i64))]).named(SHAPE));
    }
    Some(())
}

fn result(cx: &mut Cx<'_>, op: &Op<'_>, sizes: Shape) -> Option<()> {
    result_length(cx, op, sizes.len())?;
    cx.result_ints(0, sizes);
    Some(())
}

fn constant(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let values = op.attr("values")?;
    let ty = values.ty()?;
    cx.require(LENGTH, ty.rank()? == 1, op.attr_span("values"), || format!("`values` must have rank 1, but is {ty}"))?;
    let count = usize::try_from(ty.element_count()?).ok()?;
    // The shape of a scalar may be written with one value, which is ignored.
    if count == 1 && length(op.result()?) == Some(0) {
        return result(cx, op, Shape::new());
    }
    cx.result_constant(0, values);
    result_length(cx, op, count)
}

fn dim(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let input = op.operands.first()?;
    let axis = axis_of(op, cx, AXIS.error_if(input.rank().is_some()), input)?;
    result(cx, op, Shape::from_iter([input.dim(axis)]))
}

fn concat(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let count =
        op.operands.iter().map(length).sum::<Option<usize>>().filter(|count| *count <= Elements::MOST_VALUES)?;
    result_length(cx, op, count)?;
    cx.result_ints(0, op.operands.iter().map(contents).collect::<Option<Vec<_>>>()?.into_iter().flatten());
    Some(())
}

fn slice(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [input, start, size] = op.operands.first_chunk()?;
    [start, size].into_iter().try_for_each(|value| elements::require_single(cx, value))?;
    let (sizes, first, count) = (contents(input)?, start.int(), size.int());
    cx.require(DOMAIN, !count.is_below(1), size.span, || {
        format!("the size of the slice must be positive, not {count}")
    })?;
    let whole = Dim::from(sizes.len() as i64);
    crate::shared::slice::require_within(cx, DOMAIN, 0, &whole, [&first, &count, &1.into()], start.span)?;
    let count = usize::try_from(count.value()?).ok()?;
    result_length(cx, op, count)?;
    cx.result_ints(0, sizes.get(usize::try_from(first.value()?).ok()?..)?.get(..count)?);
    Some(())
}

fn assert_equal(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [a, b] = op.operands.first_chunk()?;
    let (left, right) = equally_long(cx, a, b)?;
    if op.flag("allow_broadcast") {
        return cx.broadcast_shapes(DOMAIN.warning(), &left, &right, b.span).map(drop);
    }
    left.iter().zip(&right).enumerate().try_for_each(|(axis, (left, right))| {
        cx.same_size(DOMAIN.warning(), left, right, b.span, || format!("the sizes of {a} and {b} on axis {axis}"))
            .map(drop)
    })
}

fn equally_long(cx: &mut Cx<'_>, a: &Value, b: &Value) -> Option<(Shape, Shape)> {
    let (left, right) = (contents(a)?, contents(b)?);
    cx.require(LENGTH, left.len() == right.len(), b.at(), || {
        format!("{a} has {}, but {b} has {}", counted(left.len(), "size"), right.len())
    })?;
    Some((left, right))
}

fn pairwise(op: &Op<'_>, cx: &mut Cx<'_>, combine: fn(&Dim, &Dim) -> Dim) -> Option<()> {
    let [a, b] = op.operands.first_chunk()?;
    let (left, right) = equally_long(cx, a, b)?;
    result(cx, op, left.iter().zip(&right).map(|(a, b)| combine(a, b)).collect())
}

fn division(op: &Op<'_>, cx: &mut Cx<'_>, divide: fn(&Dim, &Dim) -> Dim) -> Option<()> {
    require_at_least(op, cx, op.operands.get(1)?, 1);
    pairwise(op, cx, divide)
}

/// `compute` is given no value below `least`.
fn each(op: &Op<'_>, cx: &mut Cx<'_>, least: i64, compute: fn(i64) -> Option<i64>) -> Option<()> {
    let input = op.operands.first()?;
    require_at_least(op, cx, input, least);
    result(
        cx,
        op,
        contents(input)?
            .iter()
            .map(|size| size.value().filter(|size| *size >= least).and_then(compute).into())
            .collect(),
    )
}

fn require_at_least(op: &Op<'_>, cx: &mut Cx<'_>, shape: &Value, least: i64) -> Option<()> {
    let low = contents(shape)?.into_iter().find(|size| size.is_below(least))?;
    cx.fail(DOMAIN.warning(), shape.span, format!("{shape} holds {low}, but {} needs at least {least}", op.name))
}
