//! Ops that move tensors between two processes, or to and from the host, and the tokens that order them.

use ir::{Attr, Shape};
use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use super::codes::numbered;
use super::lists::List;
use super::results;

numbered! {
    /// Each row of `source_target_pairs` has a source and a target.
    PAIRS = ["collective_permute/c1", "send/c1", "recv/c1"], Error;
    /// No process is a source twice.
    SOURCES = ["collective_permute/c2", "send/c2", "recv/c2"], Error;
    /// No process is a target twice.
    TARGETS = ["collective_permute/c3", "send/c3", "recv/c3"], Error;
    /// No source or target is negative.
    PAIR_RANGE = ["collective_permute/c4", "send/c4", "recv/c4"], Error;
    /// The result has the type of the operand.
    PERMUTED = "collective_permute/c5", Error;
    /// The channel has type 1 between devices, 2 to the host, and 3 from the host.
    CHANNEL_TYPE = ["send/c5", "recv/c5"], Error;
    /// There is at least one result.
    RESULT_COUNT = ["infeed/c1", "recv/result-count"], Error;
    /// All results but the last are tensors.
    RECEIVED = ["infeed/c2", "recv/tensors"], Error;
    /// The last result is a token.
    LAST_TOKEN = ["infeed/c3", "recv/token"], Error;
    /// `layout` has a list of integers for each tensor.
    LAYOUT = "infeed/layout", Error;
    /// The id of a process has rank 0.
    ID_RANK = ["replica_id/scalar", "partition_id/scalar"], Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    declare(dialect);
    dialect.rule(&["collective_permute"], permute);
    dialect.rule(&["send"], |op, cx| channel(op, cx, 2));
    dialect.rule(&["recv"], |op, cx| received(op, cx).and_then(|_| channel(op, cx, 3)));
    dialect.rule(&["infeed"], infeed);
    dialect.rule(&["replica_id", "partition_id"], |op, cx| {
        cx.result_shape(ID_RANK.of(op), 0, Shape::new());
        Some(())
    });
}

fn pairs(op: &Op<'_>, cx: &mut Cx<'_>, is_verified: bool) -> Option<()> {
    let (attr, at) = (op.attr("source_target_pairs")?, op.attr_span("source_target_pairs"));
    let (ty, [shape, sources, targets, range]) =
        (attr.ty()?, [PAIRS, SOURCES, TARGETS, PAIR_RANGE].map(|family| family.of(op).error_if(is_verified)));
    cx.require(shape, matches!(ty.sizes()?, [_, Some(2)]), at, || {
        format!("source_target_pairs must have two columns, but is {ty}")
    })?;
    let ids = attr.ints().unwrap_or_default();
    [("the list of sources", sources), ("the list of targets", targets)].into_iter().enumerate().try_for_each(
        |(column, (name, unique))| {
            let list = List { name, values: ids.iter().skip(column).step_by(2).copied().collect(), at };
            list.require_at_least(cx, range, 0)?;
            list.require_unique(cx, unique)
        },
    )
}

fn permute(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    pairs(op, cx, true)?;
    cx.result_element(PERMUTED, 0, op.operands.first()?.element());
    results::shape_of(op, cx, PERMUTED, 0, op.operands.first()?)
}

fn channel(op: &Op<'_>, cx: &mut Cx<'_>, host_type: i64) -> Option<()> {
    let (wanted, other_end) = if op.flag("is_host_transfer") { (host_type, "the host") } else { (1, "another device") };
    let written = op.attr("channel_handle")?.field("type")?.as_int()?;
    cx.require(CHANNEL_TYPE.of(op), written == wanted, op.attr_span("channel_handle"), || {
        format!("the other end is {other_end}, so the channel must have type {wanted}, not {written}")
    })?;
    op.attr("source_target_pairs")?.ty().filter(|ty| ty.element_count() != Some(0))?;
    pairs(op, cx, false)
}

/// The results before the token.
fn received<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o [Value]> {
    let Some((last, tensors)) = op.results.split_last() else {
        return cx.fail(RESULT_COUNT.of(op), op.span, format!("{} gives at least a token", op.name));
    };
    if let Some(other) = tensors.iter().find(|value| !value.ty.is_tensor() && !value.ty.is_unknown()) {
        return cx.fail(
            RECEIVED.of(op),
            other.at(),
            format!("only the last result is no tensor, but {other} is {}", other.ty),
        );
    }
    let token = ir::Structure::default().named("stablehlo.token");
    cx.require_type(LAST_TOKEN.of(op), last, &token, "the last result must be").map(|()| tensors)
}

fn infeed(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (count, layouts) = (received(op, cx)?.len(), op.attr("layout")?.as_array()?);
    let is_list = |layout: &Attr| layout.as_array().is_some_and(|axes| axes.iter().all(|axis| axis.as_int().is_some()));
    cx.require(LAYOUT, layouts.len() == count && layouts.iter().all(is_list), op.attr_span("layout"), || {
        format!("layout must have {} of integers, one for each tensor", counted(count, "list"))
    })
}
