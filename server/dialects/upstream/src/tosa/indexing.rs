//! Ops that look elements up by index.

use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::elements::{self, Domain, stored};
use super::releases::is_current;
use super::{block_scaled, elementwise, ranks};

rules::constraints! {
    /// The operands agree in their batch, index and channel sizes.
    SIZES = "tosa.indexing/sizes", Error;
    /// A constant index lies within axis 1 of the values, and `tosa.scatter` writes no place twice.
    INDEX = "tosa.indexing/index", Error;
    /// `tosa.gather` gives a row of channels for each index, and `tosa.scatter` the shape of its values.
    RESULT_SHAPE = "tosa.indexing/result-shape", Error;
    /// A table has 256 entries for `i8` and 513 for `i16`.
    TABLE_SIZE = "tosa.table/size", Warning;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["gather"], gather);
    dialect.rule(&["row_gather", "row_gather_block_scaled"], row_gather);
    dialect.rule(&["scatter"], scatter);
    dialect.rule(&["table"], table);
}

fn common_size(cx: &mut Cx<'_>, axis: usize, what: &str, values: &[&Value]) -> Option<ir::Dim> {
    let (first, others) = values.split_first()?;
    let constraint = SIZES.error_if(is_current(cx));
    others.iter().try_fold(first.dim(axis).named(first), |size, other| {
        cx.same_size(constraint, &size, &other.dim(axis).named(other), other.at(), || {
            format!("the {what} of the operands")
        })
    })
}

fn check_indices(cx: &mut Cx<'_>, values: &Value, indices: &Value) -> Option<()> {
    let rows = values.dim(1);
    let outside = indices
        .const_ints()?
        .into_iter()
        .find(|index| *index < 0 || rows.value().is_some_and(|rows| *index >= rows))?;
    cx.fail(
        INDEX.warning(),
        indices.span,
        format!("{indices} holds {outside}, but axis 1 of {values} has the size {rows}"),
    )
}

/// Each batch has `count` indices.
fn require_distinct(cx: &mut Cx<'_>, indices: &Value, count: &ir::Dim) -> Option<()> {
    let (all, count) = (indices.const_ints()?, usize::try_from(count.value()?).ok().filter(|count| *count > 0)?);
    let twice = all.chunks(count).find_map(|batch| batch.iter().duplicates().next())?;
    cx.fail(INDEX.warning(), indices.span, format!("{indices} holds {twice} twice in one batch"))
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([values, indices], is_current) = (op.operands.first_chunk()?, is_current(cx));
    ranks::require(cx, 3, [values])?;
    ranks::require(cx, 2, [indices])?;
    elements::pass_on(op, cx, values);
    let batch = common_size(cx, 0, "batch sizes", &[values, indices])?;
    check_indices(cx, values, indices);
    let shape = [batch, indices.dim(1).named(indices), values.dim(2).named(values)];
    cx.result_shape(RESULT_SHAPE.error_if(is_current), 0, shape).axis_names(&["N", "W", "C"]);
    Some(())
}

/// The values are one tensor, or data and its scales.
fn row_gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (indices, row_count) = (op.operand("indices")?, op.operand("row_count")?);
    let all_values = block_scaled::tensor_list(op, cx, op.operands_of("values"))?;
    ranks::require(cx, 3, all_values)?;
    ranks::require(cx, 2, [indices])?;
    elements::require_single(cx, row_count)?;
    let rows = row_count.int();
    cx.require(INDEX, !rows.is_below(1), row_count.span, || format!("`row_count` must be positive, not {rows}"))?;
    check_indices(cx, all_values.first()?, indices);
    for (index, values) in all_values.iter().enumerate() {
        let batch = common_size(cx, 0, "batch sizes", &[values, indices])?;
        let shape = [batch, indices.dim(1).named(indices) * rows.named("row_count"), values.dim(2).named(values)];
        cx.result_element(elements::RESULT_ELEMENT, index, values.element());
        cx.result_shape(RESULT_SHAPE, index, shape).axis_names(&["N", "W", "C"]);
    }
    Some(())
}

fn scatter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([values, indices, input], is_current) = (op.operands.first_chunk()?, is_current(cx));
    ranks::require(cx, 3, [values, input])?;
    ranks::require(cx, 2, [indices])?;
    elements::require_same(cx, values, input)?;
    elements::pass_on(op, cx, values);
    let batch = common_size(cx, 0, "batch sizes", &[values, indices, input])?;
    let writes = common_size(cx, 1, "numbers of indices", &[indices, input])?;
    let channels = common_size(cx, 2, "channels", &[values, input])?;
    let rows = values.dim(1).named(values);
    // Before TOSA 1.0, a place may be written twice.
    cx.require(INDEX, !is_current || !writes.exceeds(&rows), indices.at(), || {
        format!("there are {writes} indices, but axis 1 of {values} has only {rows} places")
    })?;
    check_indices(cx, values, indices);
    if is_current && !cx.has_findings() {
        require_distinct(cx, indices, &writes);
    }
    cx.result_shape(RESULT_SHAPE.error_if(is_current), 0, [batch, rows, channels]).axis_names(&["N", "K", "C"]);
    Some(())
}

fn table(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ([input, table], is_current) = (op.operands.first_chunk()?, is_current(cx));
    ranks::require(cx, 1, [table])?;
    elementwise::keep_shape(cx, is_current, input);
    if is_current {
        require_open_alike(op, cx, input);
    }
    elements::require_domain(op, cx, input, Domain::Integers);
    let (entries, result) = match stored(input).int_width()? {
        8 => (256, "i8"),
        16 => (513, "i32"),
        _ => return None,
    };
    elements::require_alike(cx, false, input, table);
    elements::result_among(op, cx, false, &[result]);
    cx.require(TABLE_SIZE, !table.dim(0).differs(entries), table.at(), || {
        format!("a table for {} has {entries} entries, not {}", stored(input), table.dim(0))
    })
}

/// The verifier of a table takes a `?` of the input for a size that differs from every number.
fn require_open_alike(op: &Op<'_>, cx: &mut Cx<'_>, input: &Value) -> Option<()> {
    let result = op.result().filter(|result| !result.ty.shape_clashes(&input.ty))?;
    let axis = input
        .ty
        .sizes()?
        .iter()
        .zip(result.ty.sizes()?)
        .position(|(own, declared)| own.is_none() && declared.is_some())?;
    cx.fail(
        elementwise::RESULT_SHAPE,
        result.at(),
        format!("axis {axis} of {input} is declared `?`, so that of the result must be too"),
    )
}
