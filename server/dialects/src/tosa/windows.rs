//! What convolutions and pools demand of the window that they slide.

use ir::Dim;
use sema::{Cx, Op, Value};

use super::releases::is_current;
use super::{declared_size, has_ranked_result};
use crate::shared::window::Window;

sema::constraints! {
    /// Kernel sizes, strides and dilations are positive, and padding is within its range.
    ATTRIBUTE = "tosa.window/attribute", Error;
    /// The kernel fits into the padded input.
    FIT = "tosa.window/fit", Error;
    /// Since TOSA 1.0, the last position of the kernel ends where the padded input does.
    STRIDE = "tosa.window/stride", Error;
}

/// The entries of an attribute, of which none may be below `least`.
pub(super) fn at_least(op: &Op<'_>, cx: &mut Cx<'_>, name: &str, least: i64) -> Option<Vec<i64>> {
    let values = op.ints(name)?;
    let Some(low) = values.iter().find(|value| **value < least) else { return Some(values) };
    let constraint = ATTRIBUTE.error_if(is_current(cx));
    cx.fail(constraint, op.attr_span(name), format!("each entry of `{name}` must be at least {least}, not {low}"))
}

/// The padding before and after the nth spatial axis.
pub(super) fn padding(amounts: &[i64], index: usize) -> Option<(Dim, Dim)> {
    let [before, after] = amounts.get(2 * index..)?.first_chunk()?;
    Some(((*before).into(), (*after).into()))
}

/// The size of the result on one axis. `names` are those of all axes.
pub(super) fn slide(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    input: &Value,
    axis: usize,
    names: &[&str],
    window: &Window,
) -> Option<Dim> {
    let (size, name) = (input.dim(axis), names.get(axis)?);
    let travel = window.travel(&size);
    let is_current = is_current(cx);
    let is_verified = is_current && has_ranked_result(op);
    let is_inexact = is_current && travel.modulo(window.stride).differs(0);
    if travel.is_below(0) {
        let is_verified = is_verified && (is_inexact || declared_size(op, axis).is_some());
        let padded = (&travel + window.extent()).plain();
        let message = format!(
            "on axis {axis} ({name}) the kernel covers {}, but the padded input has {padded}",
            window.extent().explained()
        );
        return cx.fail(FIT.error_if(is_verified), input.at(), message);
    }
    cx.require(STRIDE.error_if(is_verified), !is_inexact, op.attr_span("stride"), || {
        format!(
            "on axis {axis} ({name}) the kernel travels {}, which is no multiple of the stride {}",
            travel.explained(),
            window.stride
        )
    })?;
    Some(window.output(&size))
}
