//! What convolutions and pools demand of the window that they slide.

use ir::{Dim, Shape};
use rules::{Cx, Fix, Op, Span};
use smallvec::SmallVec;

use super::releases::is_current;
use super::{declared_size, has_ranked_result, window_fixes};
use crate::shared::window::Window;

rules::constraints! {
    /// Kernel sizes, strides and dilations are positive, and padding is within its range.
    ATTRIBUTE = "tosa.window/attribute", Error;
    /// The kernel fits into the padded input.
    FIT = "tosa.window/fit", Error;
    /// Since TOSA 1.0, the last position of the kernel ends where the padded input does.
    STRIDE = "tosa.window/stride", Error;
}

/// One for each spatial axis.
pub(super) type Windows = SmallVec<[Window; 3]>;

/// The spatial sizes of a result, and the fix of the stride or the padding that gives the declared ones.
pub(super) type Slid = (Shape, Option<Fix>);

/// Where a list is given, as an attribute or as an operand.
pub(super) fn span_of(op: &Op<'_>, name: &str) -> Span {
    op.operand(name).map_or_else(|| op.attr_span(name), |operand| operand.span)
}

/// The entries of a list, of which none may be below `least`.
pub(super) fn at_least(op: &Op<'_>, cx: &mut Cx<'_>, name: &str, least: i64) -> Option<Vec<i64>> {
    let values = op.operand(name).map_or_else(|| op.ints(name), rules::Value::const_ints)?;
    let Some(low) = values.iter().find(|value| **value < least) else { return Some(values) };
    let constraint = ATTRIBUTE.error_if(is_current(cx));
    cx.fail(constraint, span_of(op, name), format!("each entry of `{name}` must be at least {least}, not {low}"))
}

/// The padding before and after the nth spatial axis.
pub(super) fn padding(amounts: &[i64], index: usize) -> Option<(Dim, Dim)> {
    let [before, after] = amounts.get(2 * index..)?.first_chunk()?;
    Some(((*before).into(), (*after).into()))
}

/// `names` are those of all axes, and `admits` says whether the op takes a padding.
pub(super) fn slide(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    names: &[&str],
    windows: &[Window],
    admits: impl Fn(&[i64]) -> bool,
) -> Option<Slid> {
    let fixes = if ir::is_explaining() { window_fixes::fixes(op, windows, admits) } else { Vec::new() };
    let sizes = (1..).zip(windows).map(|(axis, window)| slide_along(op, cx, axis, names, window));
    match sizes.collect() {
        Some(sizes) => Some((sizes, fixes.into_iter().find(|fix| fix.retypes.is_empty()))),
        None => {
            fixes.into_iter().for_each(|fix| cx.offer(Some(fix)));
            None
        }
    }
}

fn slide_along(op: &Op<'_>, cx: &mut Cx<'_>, axis: usize, names: &[&str], window: &Window) -> Option<Dim> {
    let input = op.operands.first()?;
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
    cx.require(STRIDE.error_if(is_verified), !is_inexact, span_of(op, "stride"), || {
        format!(
            "on axis {axis} ({name}) the kernel travels {}, which is no multiple of the stride {}",
            travel.explained(),
            window.stride
        )
    })?;
    Some(window.output(&size))
}
