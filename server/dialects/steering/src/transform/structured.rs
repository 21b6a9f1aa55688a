//! Tiling, packing and padding.

use ir::Attr;
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, Span, codes, counted};
use upstream_dialects::shared::index_list::DYNAMIC;

rules::constraints! {
    /// An interchange or a transposition lists each of the numbers from 0 up to its length once.
    PERMUTATION = "transform.structured/permutation", Error;
    /// Tiling gives a handle to each loop that it makes: one for each size that is not 0.
    LOOPS = "transform.structured/loops", Error;
    /// Sizes are given in one way, and lists that belong together are equally long.
    SIZES = "transform.structured/sizes", Error;
    /// Padded axes are not negative, each has at most one multiple, and a flag is 0 or 1.
    PADDING = "transform.structured.pad/lists", Error;
    /// The replacement is one op without operands.
    REPLACEMENT = "transform.structured.replace/body", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["structured.hoist_pad", "structured.hoist_pad.build_packing_loop_nest"], |op, cx| {
        require_permutation(op, cx, "transpose")
    });
    dialect.rule(&["structured.interchange"], |op, cx| require_permutation(op, cx, "iterator_interchange"));
    dialect.rule(&["structured.pack_transpose"], pack_transpose);
    dialect.rule(&["structured.pack_greedily"], pack_greedily);
    dialect.rule(&["structured.pad"], pad);
    dialect.rule(&["structured.fuse"], fuse);
    dialect.rule(&["structured.tile_using_for"], tile_using_for);
    dialect.rule(&["structured.tile_using_forall"], tile_using_forall);
    dialect.rule(&["structured.vectorize"], |op, cx| require_scalable_flags(op, cx, "static_vector_sizes"));
    dialect.rule(&["structured.split"], split);
    dialect.rule(&["structured.replace"], replace);
    dialect.rule(&["structured.multitile_sizes", "structured.continuous_tile_sizes"], |op, cx| {
        let (first, others) = op.results.split_first()?;
        others.iter().try_for_each(|other| cx.require_type(codes::MISMATCH, other, &first.ty, "the first result is"))
    });
    dialect.rule(&["affine.simplify_bounded_affine_ops"], bounds);
}

/// A list that is left out is empty.
fn list(op: &Op<'_>, name: &str) -> Vec<i64> {
    op.ints(name).unwrap_or_default()
}

/// Demands distinct numbers below `count`.
fn require_distinct(cx: &mut Cx<'_>, order: &[i64], count: usize, at: Span) -> Option<()> {
    if let Some(other) = order.iter().find(|number| !(0..count as i64).contains(number)) {
        return cx.fail(PERMUTATION, at, format!("an order of {} has no {other}", counted(count, "entry")));
    }
    let Some(twice) = order.iter().duplicates().next() else { return Some(()) };
    cx.fail(PERMUTATION, at, format!("an order lists each number once, but this has {twice} twice"))
}

fn require_permutation(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<()> {
    let order = list(op, name);
    require_distinct(cx, &order, order.len(), op.attr_span(name))
}

fn pack_transpose(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let names = ["outer_perm", "inner_perm"];
    names.iter().try_for_each(|name| require_permutation(op, cx, name))?;
    cx.require(PERMUTATION, names.iter().any(|name| !list(op, name).is_empty()), op.span, || {
        "a transposition needs an `outer_perm` or an `inner_perm`".to_owned()
    })
}

fn pack_greedily(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    const MULTIPLES: &str = "matmul_padded_sizes_next_multiple_of";
    require_permutation(op, cx, "matmul_inner_dims_order")?;
    let mut pairs = list(op, "static_matmul_packed_sizes").into_iter().zip(list(op, MULTIPLES));
    let axis = pairs.position(|(size, multiple)| size != 0 && multiple != 0)?;
    cx.fail(SIZES, op.attr_span(MULTIPLES), format!("axis {axis} has a packed size and a multiple, so one must be 0"))
}

fn pad(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    for name in ["nofold_flags", "pack_paddings"]
        .into_iter()
        .filter(|name| op.def().is_some_and(|def| def.attribute(name).is_some()))
    {
        if let Some(other) = list(op, name).into_iter().find(|flag| !matches!(flag, 0 | 1)) {
            return cx.fail(PADDING, op.attr_span(name), format!("each of `{name}` is 0 or 1, not {other}"));
        }
    }
    let (axes, multiples) = (list(op, "padding_dimensions"), list(op, "static_pad_to_multiple_of").len());
    if let Some(negative) = axes.iter().find(|axis| **axis < 0) {
        return cx.fail(
            PADDING,
            op.attr_span("padding_dimensions"),
            format!("an axis is not negative, as {negative} is"),
        );
    }
    cx.require(PADDING, multiples == 0 || multiples == axes.len(), op.attr_span("static_pad_to_multiple_of"), || {
        format!("there are {} for {}", counted(multiples, "multiple"), counted(axes.len(), "axis"))
    })?;
    for order in
        op.attr("transpose_paddings").and_then(Attr::as_array).unwrap_or_default().iter().filter_map(Attr::ints)
    {
        require_distinct(cx, &order, order.len(), op.attr_span("transpose_paddings"))?;
    }
    super::options::require_one_of(
        op,
        cx,
        "copy_back_op",
        &["bufferization.materialize_in_destination", "linalg.copy", "none"],
    )
}

fn require_loops(op: &Op<'_>, cx: &mut Cx<'_>, count: usize) -> Option<()> {
    let loops = op.results_of("loops").len();
    cx.require(LOOPS, loops == count, op.span, || {
        format!("these sizes make {}, but the op has results for {loops}", counted(count, "loop"))
    })
}

fn tiled_axes(sizes: &[i64]) -> usize {
    sizes.iter().filter(|size| **size != 0).count()
}

fn fuse(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // Sizes that one handle holds cannot be counted, and LLVM 19 names its attributes otherwise.
    op.def()?.attribute("static_tile_sizes").filter(|_| op.operand("packed_tile_sizes").is_none())?;
    let (sizes, mut order) = (list(op, "static_tile_sizes"), list(op, "static_tile_interchange"));
    let at = op.attr_span("static_tile_interchange");
    cx.require(PERMUTATION, order.len() <= sizes.len(), at, || {
        format!("the interchange has {}, but there are {}", counted(order.len(), "entry"), counted(sizes.len(), "size"))
    })?;
    order.retain(|entry| *entry != DYNAMIC);
    require_distinct(cx, &order, sizes.len(), at)?;
    require_loops(op, cx, if op.flag("use_forall") { 1 } else { tiled_axes(&sizes) })
}

fn require_scalable_flags(op: &Op<'_>, cx: &mut Cx<'_>, sizes: &str) -> Option<()> {
    let (count, flags) = (list(op, sizes).len(), list(op, "scalable_sizes").len());
    cx.require(SIZES, count == flags, op.attr_span("scalable_sizes"), || {
        format!("`scalable_sizes` has {} for {}", counted(flags, "entry"), counted(count, "size"))
    })
}

fn tile_using_for(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    // Only LLVM 24 has segments, of which the fourth is the handle that holds all sizes.
    let is_packed = op.ints("operandSegmentSizes").is_some_and(|segments| segments.get(3) == Some(&1));
    (!is_packed && op.operand("packed_tile_sizes").is_none()).then_some(())?;
    require_scalable_flags(op, cx, "static_sizes")?;
    require_loops(op, cx, tiled_axes(&list(op, "static_sizes")))
}

fn tile_using_forall(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ways = |name: &str| {
        usize::from(!list(op, &format!("static_{name}")).is_empty()) + op.operands_of(&format!("packed_{name}")).len()
    };
    let (threads, sizes) = (ways("num_threads"), ways("tile_sizes"));
    cx.require(SIZES, threads + sizes > 0, op.span, || "tiling needs `num_threads` or `tile_sizes`".to_owned())?;
    cx.require(SIZES, threads <= 1 && sizes <= 1, op.span, || "sizes are a list or one handle, not both".to_owned())
}

fn split(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let is_static = op.int("static_chunk_sizes")? != DYNAMIC;
    cx.require(SIZES, is_static == op.operand("dynamic_chunk_sizes").is_none(), op.span, || {
        "the place of a split is either a number or a handle".to_owned()
    })
}

fn replace(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0)?;
    let Some(last) = body.exits.first() else { return cx.fail(REPLACEMENT, body.span, "the body must hold an op") };
    let operand = last.operands.as_ref()?.first()?;
    cx.fail(REPLACEMENT, operand.span, "the replacement can have no operands")
}

fn bounds(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let values = op.operands_of("bounded_values").len();
    let name = ["lower_bounds", "upper_bounds"].into_iter().find(|name| list(op, name).len() != values)?;
    let entries = counted(list(op, name).len(), "entry");
    cx.fail(SIZES, op.attr_span(name), format!("`{name}` has {entries} for {}", counted(values, "value")))
}
