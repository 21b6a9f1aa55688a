//! Ops that read or write windows at computed places.
//!
//! A gather and a scatter relate the same three tensors: the indexed one, the indices, and the stacked windows, which
//! are the result of one and the updates of the other.

use ir::{Dim, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::codes::numbered;
use super::lists::{self, List};
use super::records::Record;
use super::{reducer, results, slices, types};

numbered! {
    /// Each axis of the indexed tensor is an axis of the window, is left out of it, or is a batching axis.
    RANK = ["gather/c1", "dynamic_gather/c1", "scatter/c2"], Error;
    /// `index_vector_dim` is an axis of the indices, or their rank.
    VECTOR_AXIS = ["gather/c2", "dynamic_gather/c2", "scatter/c22"], Error;
    /// The index map has an entry for each component of an index.
    MAP_COUNT = ["gather/c3", "dynamic_gather/c3", "scatter/c19"], Error;
    /// The axes of the window rise, none twice.
    WINDOW_ORDER = ["gather/c4", "dynamic_gather/c4", "scatter/c7"], Error;
    /// The axes of the window are axes of the result, or of the updates.
    WINDOW_RANGE = ["gather/c5", "dynamic_gather/c5", "scatter/c8"], Error;
    /// No axis is listed twice as left out of the window or as a batching axis.
    DROPPED_UNIQUE = ["gather/c6", "dynamic_gather/c6", "scatter/c9"], Error;
    /// The axes that are left out of the window rise.
    DROPPED_ORDER = ["gather/c7", "scatter/c10"], Error;
    /// The axes that are left out of the window are axes of the indexed tensor.
    DROPPED_RANGE = ["gather/c8", "dynamic_gather/c7", "scatter/c11"], Error;
    /// The slice has at most size 1 on a collapsed axis.
    COLLAPSED_SIZE = ["gather/c9", "dynamic_gather/c8"], Error;
    /// The batching axes of the indexed tensor rise.
    BATCHING_ORDER = ["gather/c10", "scatter/c12"], Error;
    /// The batching axes of the indexed tensor are among its axes.
    BATCHING_RANGE = ["gather/c11", "scatter/c13"], Error;
    /// The slice has at most size 1 on a batching axis.
    BATCHING_SIZE = "gather/c12", Error;
    /// No batching axis of the indices is listed twice.
    INDEX_BATCHING_UNIQUE = ["gather/c13", "scatter/c14"], Error;
    /// The batching axes of the indices are among their axes.
    INDEX_BATCHING_RANGE = ["gather/c14", "scatter/c15"], Error;
    /// `index_vector_dim` is no batching axis.
    VECTOR_NOT_BATCHING = ["gather/c15", "scatter/c16"], Error;
    /// The indexed tensor and the indices have as many batching axes.
    BATCHING_COUNT = ["gather/c16", "scatter/c17"], Error;
    /// Batching axes that go together have one size.
    BATCHING_SIZES = ["gather/c17", "scatter/c18"], Error;
    /// The index map names no axis twice, and no batching axis.
    MAP_UNIQUE = ["gather/c18", "dynamic_gather/c9", "scatter/c20"], Error;
    /// The index map names axes of the indexed tensor.
    MAP_RANGE = ["gather/c19", "dynamic_gather/c10", "scatter/c21"], Error;
    /// The slice has a size for each axis of the operand.
    SLICE_COUNT = ["gather/c20", "dynamic_gather/c11"], Error;
    /// Each size of the slice lies between 0 and that of the operand.
    SLICE_SIZES = ["gather/c21", "dynamic_gather/c12"], Error;
    /// The result has the sizes of the slice on its offset axes, and those of the indices on the others.
    GATHERED_SHAPE = ["gather/c22", "dynamic_gather/c13"], Error;
    /// The result has the element type of the operand.
    GATHERED_ELEMENT = ["gather/c23", "dynamic_gather/c14"], Error;
    /// The inputs have one shape.
    INPUT_SHAPES = "scatter/c1", Error;
    /// The updates have one shape.
    UPDATE_SHAPES = "scatter/c3", Error;
    /// The updates have at most the sizes of the inputs on their window axes, and those of the indices on the others.
    UPDATE_SHAPE = "scatter/c4", Error;
    /// There are as many updates and results as inputs, and at least one.
    INPUT_COUNT = "scatter/c5", Error;
    /// The results have the shapes of the inputs.
    SCATTERED_SHAPE = "scatter/c24", Error;
    /// The results have the element types that the region returns.
    SCATTERED_ELEMENT = "scatter/c25", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["gather", "dynamic_gather"], gather);
    dialect.rule(&["scatter"], scatter);
}

pub const GATHER_FIELDS: [&str; 5] =
    ["offset_dims", "collapsed_slice_dims", "operand_batching_dims", "start_indices_batching_dims", "start_index_map"];
pub const SCATTER_FIELDS: [&str; 5] = [
    "update_window_dims",
    "inserted_window_dims",
    "input_batching_dims",
    "scatter_indices_batching_dims",
    "scatter_dims_to_operand_dims",
];

/// Where an axis of the stacked windows comes from.
enum Origin {
    Window(usize),
    Indices(usize),
}

struct Indexing {
    origins: Vec<Origin>,
    dropped: List,
    batching: List,
}

impl Indexing {
    fn of(
        op: &Op<'_>,
        cx: &mut Cx<'_>,
        name: &str,
        fields: [&'static str; 5],
        [indexed, indices]: [&Value; 2],
    ) -> Option<Indexing> {
        let record = Record::of(op, name)?;
        let [window, dropped, batching, index_batching, map] = fields.map(|name| record.list(name));
        let (rank, index_rank, at) = (indexed.rank()?, indices.rank()?, record.at);
        let listed = window.count() + dropped.count() + batching.count();
        cx.require(RANK.of(op), listed == rank, at, || {
            let (listed, names) = (counted(listed, "axis"), fields[..3].join(", "));
            format!("{indexed} has rank {rank}, but {names} together have {listed}")
        })?;
        let vector = record.number("index_vector_dim");
        let Some(vector) = usize::try_from(vector).ok().filter(|axis| *axis <= index_rank) else {
            let message =
                format!("index_vector_dim must lie between 0 and {index_rank}, the rank of {indices}, not at {vector}");
            return cx.fail(VECTOR_AXIS.of(op), at, message);
        };
        let components = if vector < index_rank { indices.dim(vector) } else { Dim::from(1) };
        let is_mapped = cx.unify(&components, &Dim::from(map.count() as i64));
        cx.require(MAP_COUNT.of(op), is_mapped, at, || {
            format!("{} has {}, but each index in {indices} has {components}", map.name, counted(map.count(), "entry"))
        })?;

        let mut index_axes = (0..index_rank).filter(|axis| *axis != vector);
        let stacked_rank = window.count() + index_axes.clone().count();
        window.require_sorted(cx, WINDOW_ORDER.of(op))?;
        window.require_unique(cx, WINDOW_ORDER.of(op))?;
        window.axes(cx, WINDOW_RANGE.of(op), stacked_rank)?;
        dropped.require_apart(cx, DROPPED_UNIQUE.of(op), &batching)?;
        dropped.require_sorted(cx, DROPPED_ORDER.of(op))?;
        dropped.axes(cx, DROPPED_RANGE.of(op), rank)?;
        require_batching(op, cx, [(&batching, indexed), (&index_batching, indices)], vector)?;
        map.require_apart(cx, MAP_UNIQUE.of(op), &batching)?;
        map.axes(cx, MAP_RANGE.of(op), rank)?;

        let mut window_axes = (0..rank).filter(|axis| !dropped.has(*axis) && !batching.has(*axis));
        let origin = |axis| {
            if window.has(axis) {
                window_axes.next().map(Origin::Window)
            } else {
                index_axes.next().map(Origin::Indices)
            }
        };
        let origins = (0..stacked_rank).map(origin).collect::<Option<_>>()?;
        Some(Indexing { origins, dropped, batching })
    }
}

fn require_batching(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    [(own, indexed), (other, indices)]: [(&List, &Value); 2],
    vector: usize,
) -> Option<()> {
    own.require_sorted(cx, BATCHING_ORDER.of(op))?;
    let axes = own.axes(cx, BATCHING_RANGE.of(op), indexed.rank()?)?;
    other.require_unique(cx, INDEX_BATCHING_UNIQUE.of(op))?;
    let index_axes = other.axes(cx, INDEX_BATCHING_RANGE.of(op), indices.rank()?)?;
    cx.require(VECTOR_NOT_BATCHING.of(op), !other.has(vector), other.at, || {
        format!("{} has {vector}, which is index_vector_dim", other.name)
    })?;
    own.require_as_many(cx, BATCHING_COUNT.of(op), other)?;
    axes.into_iter().zip(index_axes).try_for_each(|(axis, index_axis)| {
        let what = || format!("the sizes of axis {axis} of {indexed} and axis {index_axis} of {indices}");
        cx.same_size(BATCHING_SIZES.of(op), &indexed.dim(axis), &indices.dim(index_axis), indices.at(), what).map(drop)
    })
}

fn gather(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let [operand, indices] = op.operands.first_chunk()?;
    let indexing = Indexing::of(op, cx, "dimension_numbers", GATHER_FIELDS, [operand, indices])?;
    let (sizes, at) = match op.operand("slice_sizes") {
        Some(tensor) => {
            let [sizes] = lists::per_axis(cx, SLICE_COUNT.of(op), std::array::from_ref(tensor), operand)?;
            (sizes, tensor.span)
        }
        None => {
            let sizes = List::of(op, "slice_sizes")?;
            sizes.require_one_per_axis(cx, SLICE_COUNT.of(op), operand)?;
            (sizes.values.into_iter().map(Dim::from).collect(), sizes.at)
        }
    };
    for (list, constraint) in [(&indexing.dropped, COLLAPSED_SIZE.of(op)), (&indexing.batching, BATCHING_SIZE)] {
        if let Some(axis) = (0..sizes.len()).find(|axis| list.has(*axis) && sizes[*axis].exceeds(1)) {
            let message =
                format!("axis {axis} is in {}, so its slice size must be 0 or 1, not {}", list.name, sizes[axis]);
            return cx.fail(constraint, at, message);
        }
    }
    slices::require_block(cx, SLICE_SIZES.of(op), &sizes, operand, at)?;
    match op.operand("slice_sizes") {
        Some(_) => results::baseline(op, cx, GATHERED_ELEMENT.of(op), 0, operand.element()),
        None => drop(cx.result_element(GATHERED_ELEMENT.of(op), 0, operand.element())),
    }
    let stacked = |index_shape: &[Dim]| {
        let size = |origin: &Origin| match *origin {
            Origin::Window(axis) => sizes[axis].named(format_args!("slice size {axis}")),
            Origin::Indices(axis) => index_shape[axis].named(format_args!("axis {axis} of {indices}")),
        };
        indexing.origins.iter().map(size).collect::<Shape>()
    };
    results::derived(op, cx, GATHERED_SHAPE.of(op), 0, indices, stacked).map(drop)
}

fn scatter(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, indices, updates) =
        (op.operands_of("inputs"), op.operand("scatter_indices")?, op.operands_of("updates"));
    cx.require(INPUT_COUNT, !inputs.is_empty(), op.span, || "there is nothing to update".to_owned())?;
    results::require_count(op, cx, INPUT_COUNT, inputs.len())?;
    types::require_shape_of_first(cx, INPUT_SHAPES, inputs)?;
    types::require_shape_of_first(cx, UPDATE_SHAPES, updates)?;
    for (input, update) in inputs.iter().zip(updates) {
        let origins = Indexing::of(op, cx, "scatter_dimension_numbers", SCATTER_FIELDS, [input, indices])?.origins;
        cx.require_rank(UPDATE_SHAPE, update, origins.len())?;
        for (axis, origin) in origins.iter().enumerate() {
            let size = update.dim(axis);
            match *origin {
                Origin::Window(own) => cx.require(UPDATE_SHAPE, !size.exceeds(input.dim(own)), update.at(), || {
                    format!("axis {axis} of {update} is {size}, but axis {own} of {input} has only {}", input.dim(own))
                })?,
                Origin::Indices(own) => {
                    drop(cx.same_size(UPDATE_SHAPE, &size, &indices.dim(own), update.at(), || {
                        format!("the sizes of axis {axis} of {update} and axis {own} of {indices}")
                    })?)
                }
            }
        }
    }
    let accumulators = reducer::accumulators(op, cx, 0, inputs, reducer::Start::ElementsOf(updates))?;
    for (index, (input, element)) in inputs.iter().zip(&accumulators).enumerate() {
        results::baseline(op, cx, SCATTERED_ELEMENT, index, element);
        results::shape_of(op, cx, SCATTERED_SHAPE, index, input)?;
    }
    Some(())
}
