//! Ops on the arrays that hold a sparse tensor.

use ir::{Attr, Container, Dim, Shaped, Type};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Span, Value, counted};

use super::conversions::SLICE;
use super::encoding::Encoding;
use crate::shared::regions::{require_types, types_of};

rules::constraints! {
    /// An op names a level that the encoding has, and that stores what it asks for. It has a coordinate for each.
    LEVEL = "sparse_tensor/level", Error;
    /// A tensor is stored in an array for the positions and for the coordinates of each level that has them, and one
    /// for its values. Their elements have the types that its encoding says.
    ARRAYS = "sparse_tensor/arrays", Error;
    /// A buffer takes at least one more element, and holds as many as are sorted by a permutation of its columns.
    BUFFER = "sparse_tensor/buffer", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["positions", "coordinates"], level_array);
    dialect.rule(&["coordinates_buffer"], interleaved_array);
    dialect.rule(&["values"], |op, cx| give_array(op, cx, op.operands.first()?.element(), None));
    dialect.rule(&["assemble"], assemble);
    dialect.rule(&["disassemble"], disassemble);
    dialect.rule(&["storage_specifier.get", "storage_specifier.set"], specifier);
    dialect.rule(&["compress"], compress);
    dialect.rule(&["push_back"], |op, cx| {
        let count = op.operand("n")?;
        let number = count.constant()?.as_int().filter(|number| *number < 1)?;
        cx.fail(BUFFER, count.span, format!("at least 1 element is pushed, not {number}"))
    });
    dialect.rule(&["sort"], sort);
}

pub(super) fn level(cx: &mut Cx<'_>, encoding: &Encoding<'_>, number: i64, at: Span) -> Option<usize> {
    let count = encoding.levels.len();
    let found = usize::try_from(number).ok().filter(|level| *level < count);
    found.or_else(|| cx.fail(LEVEL, at, format!("the encoding has {}, so no level {number}", counted(count, "level"))))
}

/// The result has an axis for each batch level, and one of dynamic size.
fn give_array(op: &Op<'_>, cx: &mut Cx<'_>, element: &Type, layout: Option<Attr>) -> Option<()> {
    let tensor = &op.operands.first()?.ty;
    let encoding = Encoding::of(tensor)?;
    let mut sizes = encoding.level_sizes(tensor.sizes()?);
    sizes.truncate(encoding.levels.iter().take_while(|level| level.has("batch")).count());
    sizes.push(None);
    let plain = Type::shaped_of(Container::MemRef, Some(sizes), element.clone());
    cx.result_type(ARRAYS, 0, &Shaped { encoding: layout, ..plain.shaped()?.clone() }.into());
    Some(())
}

fn level_array(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let encoding = Encoding::of(&op.operands.first()?.ty)?;
    let level = level(cx, &encoding, op.int("level")?, op.attr_span("level"))?;
    if op.name == "sparse_tensor.positions" {
        return give_array(op, cx, &encoding.position_type(), None);
    }
    let is_interleaved = encoding.interleaved().next().is_some_and(|run| run.start <= level);
    let layout = is_interleaved.then(|| Attr::Strided { strides: [None].into(), offset: None });
    give_array(op, cx, &encoding.coordinate_type(), layout)
}

fn interleaved_array(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let tensor = op.operands.first()?;
    let encoding = Encoding::of(&tensor.ty)?;
    cx.require(LEVEL, encoding.interleaved().next().is_some(), tensor.at(), || {
        format!("{tensor} has no singleton levels whose coordinates share one buffer")
    })?;
    give_array(op, cx, &encoding.coordinate_type(), None)
}

fn require_arrays(op: &Op<'_>, cx: &mut Cx<'_>, tensor: &Value, levels: &[Value], values: &Value) -> Option<()> {
    let encoding = Encoding::of(&tensor.ty)?;
    let mut elements = Vec::new();
    for (number, level) in encoding.levels.iter().enumerate() {
        let is_shared = encoding.interleaved().any(|run| run.start < number && number < run.end);
        elements.extend(level.has_positions().then(|| encoding.position_type()));
        elements.extend((level.has_coordinates() && !is_shared).then(|| encoding.coordinate_type()));
    }
    cx.require(ARRAYS, elements.len() == levels.len(), op.span, || {
        format!("the levels of {tensor} are stored in {}, not {}", counted(elements.len(), "array"), levels.len())
    })?;
    for (array, element) in levels.iter().zip(&elements).chain([(values, tensor.element())]) {
        cx.require(ARRAYS, !array.element().differs(element), array.at(), || {
            format!("{array} must hold {element}, not {}", array.element())
        })?;
    }
    let (run, last) = (encoding.interleaved().next()?, levels.last()?);
    let columns = encoding.levels.len() - run.start;
    cx.require(ARRAYS, matches!(last.ty.sizes()?, [_, Some(own)] if *own == columns as i64), last.at(), || {
        format!("{last} must be a matrix with a column for each of {columns} levels")
    })
}

fn assemble(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let result = op.result()?;
    result.ty.sizes()?;
    cx.require(ARRAYS, result.ty.has_static_shape(), result.at(), || "the result must have a static shape".to_owned())?;
    require_arrays(op, cx, result, op.operands_of("levels"), op.operand("values")?)
}

fn disassemble(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (levels, values) = (op.operands_of("out_levels"), op.operand("out_values")?);
    require_types(cx, ARRAYS, (op.results_of("ret_levels"), op.span), &types_of(levels), "`out_lvls` has")?;
    cx.require_type(ARRAYS, op.results_of("ret_values").first()?, &values.ty, "`out_vals` has")?;
    require_arrays(op, cx, op.operand("tensor")?, levels, values)
}

fn specifier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (kind, number, at) = (op.case("specifierKind")?, op.int("level"), op.attr_span("level"));
    cx.require(LEVEL, number.is_none() == (kind == "val_mem_sz"), at, || {
        "`val_mem_sz` is for the whole tensor, and any other size is `at` a level".to_owned()
    })?;
    let encoding = Encoding::of(&op.operands.first()?.ty)?;
    cx.require(SLICE, !kind.starts_with("dim_") || encoding.is_slice(), op.attr_span("specifierKind"), || {
        format!("only a slice has a `{kind}`")
    })?;
    let level = level(cx, &encoding, number?, at)?;
    cx.require(LEVEL, kind != "pos_mem_sz" || !encoding.levels[level].has("singleton"), at, || {
        format!("level {level} is a singleton, which has no positions")
    })
}

fn compress(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (levels, given) = (Encoding::of(&op.operand("tensor")?.ty)?.levels.len(), op.operands_of("lvlCoords").len());
    cx.require(LEVEL, given + 1 == levels, op.span, || {
        format!("there is a coordinate for each of the {levels} levels but the last, not {given}")
    })
}

fn sort(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let order = op.attr("perm_map")?.as_map()?;
    let columns = order.results.iter().filter_map(|column| column.as_dim()).unique().count();
    cx.require(
        BUFFER,
        order.dims > 0 && (columns, order.results.len()) == (order.dims, order.dims),
        op.attr_span("perm_map"),
        || "`perm_map` must be a permutation of one column or more".to_owned(),
    )?;
    let rows = Dim::from(op.operand("n")?.constant()?.as_int()?);
    let width = Dim::from(columns as i64) + Dim::from(op.int("ny").unwrap_or(0));
    let joined = op.operands_of("ys").iter().map(|buffer| (buffer, rows.clone()));
    for (buffer, needed) in [(op.operand("xy")?, &rows * width)].into_iter().chain(joined) {
        let size = Dim::from(*buffer.ty.sizes()?.first()?);
        cx.require(BUFFER, !size.is_below(&needed), buffer.at(), || {
            format!("to sort {rows} rows, {buffer} needs {needed} elements, not {size}")
        })?;
    }
    Some(())
}
