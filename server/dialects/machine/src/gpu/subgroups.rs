//! What the threads of a workgroup or a subgroup do together.

use reader::Behaviour;
use rules::{Cx, Op, Value, counted};

use crate::shared::vectors::{is_scalable, is_vector, static_sizes};

rules::constraints! {
    /// A reduction names an operation that suits its type, or else has a body that combines two values into one.
    REDUCTION = "gpu/reduction", Error;
    /// The lanes of a cluster or a rotation, and their stride, are a power of 2. A rotation stays within them.
    LANES = "gpu/lanes", Error;
    /// A broadcast names a lane just if it is from a `specific_lane`.
    BROADCAST = "gpu.subgroup_broadcast/lane", Error;
    /// What crosses the border of the region keeps its type, or is a vector that is shared out evenly among all lanes.
    DISTRIBUTION = "gpu.warp_execute_on_lane_0/distribution", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["all_reduce"], reduce_workgroup);
    dialect.rule(&["subgroup_reduce"], reduce_subgroup);
    dialect.rule(&["rotate"], rotate);
    dialect.rule(&["subgroup_broadcast"], |op, cx| {
        let fits = (op.case("broadcast_type")? == "specific_lane") == op.operand("lane").is_some();
        require!(cx, BROADCAST, fits, op.attr_span("broadcast_type"), "`specific_lane`, and only that, takes a lane")
    });
    dialect.rule(&["warp_execute_on_lane_0"], on_first_lane);
}

fn require_operation(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (operation, ty) = (op.case("op")?, op.operands.first()?.element());
    let (is_barred, kind) = match operation {
        "add" | "mul" => return Some(()),
        _ if operation.ends_with('f') => (ty.int_width().is_some(), "floats"),
        _ => (ty.is_float(), "integers"),
    };
    require!(cx, REDUCTION, !is_barred, op.attr_span("op"), "`{operation}` works on {kind}, not on {ty}")
}

fn reduce_workgroup(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (body, value) = (op.region(0)?, op.operands.first()?);
    let has_body = body.block_count != Some(0);
    require!(
        cx,
        REDUCTION,
        has_body != op.attr("op").is_some(),
        op.span,
        "a reduction has either an operation or a body"
    )?;
    if !has_body {
        return require_operation(op, cx);
    }
    require!(cx, REDUCTION, body.args.len() == 2, op.span, "the body takes 2 arguments, not {}", body.args.len())?;
    body.args.iter().try_for_each(|argument| cx.require_type(REDUCTION, argument, &value.ty, "the reduction is of"))?;
    let mut yields = body.exits.iter().filter(|exit| exit.name == "gpu.yield").peekable();
    require!(cx, REDUCTION, yields.peek().is_some(), op.span, "the body needs a gpu.yield")?;
    yields.try_for_each(|exit| {
        cx.require_passes(REDUCTION, exit.operands.as_ref()?, exit.span, &op.results, "the result")
    })
}

fn require_power_of_two(op: &Op<'_>, cx: &mut Cx<'_>, name: &str) -> Option<()> {
    let Some(number) = op.int(name) else { return Some(()) };
    require!(
        cx,
        LANES,
        (number as u32).is_power_of_two(),
        op.attr_span(name),
        "`{name}` must be a power of 2, not {number}"
    )
}

fn reduce_subgroup(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let value = op.operands.first()?;
    require!(cx, REDUCTION, !is_scalable(&value.ty), value.at(), "a scalable vector cannot be reduced")?;
    require_operation(op, cx)?;
    require_power_of_two(op, cx, "cluster_size")?;
    let is_needless = op.int("cluster_stride")? != 1 && op.attr("cluster_size").is_none();
    require!(cx, LANES, !is_needless, op.attr_span("cluster_stride"), "a stride needs a `cluster_size`")?;
    require_power_of_two(op, cx, "cluster_stride")
}

fn rotate(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_power_of_two(op, cx, "width")?;
    let (offset, width) = (op.int("offset")?, op.int("width")?);
    require!(
        cx,
        LANES,
        offset < width,
        op.attr_span("offset"),
        "the offset must be below the width {width}, not {offset}"
    )
}

fn on_first_lane(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (body, passed, lanes) = (op.region(0)?, op.operands_of("args"), op.int("warp_size")?);
    let fits = passed.len() == body.args.len();
    require!(
        cx,
        DISTRIBUTION,
        fits,
        op.span,
        "this passes {}, but the body takes {}",
        counted(passed.len(), "value"),
        body.args.len()
    )?;
    body.args.iter().zip(passed).try_for_each(|(whole, share)| require_share(cx, whole, share, lanes))?;
    let yielded = match body.exit() {
        Some(exit) if exit.is_terminator != Some(false) => body.yielded()?,
        _ => &[],
    };
    let fits = yielded.len() == op.results.len();
    require!(
        cx,
        DISTRIBUTION,
        fits,
        op.span,
        "the body yields {}, but there are {}",
        counted(yielded.len(), "value"),
        counted(op.results.len(), "result")
    )?;
    yielded.iter().zip(&op.results).try_for_each(|(whole, share)| require_share(cx, whole, share, lanes))
}

fn require_share(cx: &mut Cx<'_>, whole: &Value, share: &Value, lanes: i64) -> Option<()> {
    let (all, own) = (&whole.ty, &share.ty);
    if !all.differs(own) {
        return Some(());
    }
    let is_alike =
        is_vector(all) && is_vector(own) && all.rank() == own.rank() && !all.element().differs(own.element());
    require!(
        cx,
        DISTRIBUTION,
        is_alike,
        share.at(),
        "{own} is no share of {all}: they must be vectors of one rank and element type"
    )?;
    let mut parts = 1i64;
    for (size, part) in static_sizes(all)?.into_iter().zip(static_sizes(own)?) {
        require!(
            cx,
            DISTRIBUTION,
            size.checked_rem(part)? == 0,
            share.at(),
            "{own} is no share of {all}: {part} does not divide {size}"
        )?;
        parts = parts.checked_mul(size / part)?;
    }
    require!(
        cx,
        DISTRIBUTION,
        parts == lanes,
        share.at(),
        "{own} shares {all} among {parts} lanes, but the warp has {lanes}"
    )
}
