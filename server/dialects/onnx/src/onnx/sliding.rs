//! The attributes of a sliding window, which convolutions and pools share.

use ir::{Dim, Shape, Size};
use rules::{Constraint, Cx, Fix, Op, Safety, counted};

use super::WINDOW;
use super::attributes::one_of;
use super::operands::channels_first;
use crate::shared::operands::{axis_label, declared_sizes};
use crate::shared::window::Window;

pub struct Sliding {
    /// One for each spatial axis.
    pub windows: Vec<Window>,
    /// `auto_pad` is `SAME_UPPER` or `SAME_LOWER`.
    pub pads_to_fit: bool,
}

/// A list attribute with `length` entries, none below `least`, which is also their default.
pub fn list(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    name: &str,
    length: usize,
    least: i64,
) -> Option<Vec<i64>> {
    let Some(attr) = op.written(name) else { return Some(vec![least; length]) };
    let values = attr.value.ints()?;
    cx.require(constraint, values.len() == length, attr.span, || {
        let each = if name == "pads" { "two" } else { "one" };
        format!("`{name}` must have {}, {each} for each spatial axis, not {}", counted(length, "entry"), values.len())
    })?;
    match values.iter().find(|value| **value < least) {
        Some(low) => {
            cx.fail(constraint, attr.span, format!("the entries of `{name}` must be {least} or more, not {low}"))
        }
        None => Some(values),
    }
}

impl Sliding {
    pub fn read(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, kernel: &[Dim]) -> Option<Sliding> {
        let rank = kernel.len();
        let strides = list(op, cx, constraint, "strides", rank, 1)?;
        let dilations = list(op, cx, constraint, "dilations", rank, 1)?;
        let auto_pad = match op.attr("auto_pad") {
            Some(_) => one_of(op, cx, constraint, "auto_pad", &["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"])?,
            None => "NOTSET",
        };
        let pads_constraint =
            if op.name == "onnx.Im2Col" && auto_pad != "NOTSET" { WINDOW.warning() } else { constraint };
        let pads = list(op, cx, pads_constraint, "pads", 2 * rank, 0)?;
        cx.require(
            pads_constraint,
            auto_pad == "NOTSET" || pads.iter().all(|pad| *pad == 0),
            op.attr_span("pads"),
            || format!("`pads` must be all 0 where `auto_pad` is {auto_pad}"),
        )?;
        let window = |axis: usize| Window {
            kernel: kernel[axis].clone(),
            stride: strides[axis],
            dilation: dilations[axis],
            padding: (pads[axis].into(), pads[rank + axis].into()),
        };
        Some(Sliding { windows: (0..rank).map(window).collect(), pads_to_fit: auto_pad.starts_with("SAME") })
    }

    /// The number of positions on each spatial axis.
    pub fn output(&self, op: &Op<'_>, cx: &mut Cx<'_>, spatial: &[Dim]) -> Option<Shape> {
        let positions = |(axis, (window, input)): (usize, (&Window, &Dim))| {
            let size = match (self.pads_to_fit, op.flag("ceil_mode")) {
                (true, _) => return Some(window.output_padded_to_fit(input)),
                (false, true) => rounded_up(window, input),
                (false, false) => window.output(input),
            };
            cx.require(WINDOW.warning(), !size.is_below(1) || input.is(0), op.attr_span("kernel_shape"), || {
                let padded = input + &window.padding.0 + &window.padding.1;
                let axis = axis_label(axis + 2, channels_first(spatial.len() + 2).get(axis + 2).copied());
                format!("the kernel covers {} elements, but {axis} has {padded} with its pads", window.extent())
            })?;
            Some(size)
        };
        self.windows.iter().zip(spatial).enumerate().map(positions).collect()
    }

    /// The fix that pads the input so that the result has its declared sizes.
    pub fn padding_fix(&self, op: &Op<'_>, spatial: &[Dim]) -> Option<Fix> {
        let declared = declared_sizes(op, spatial.len() + 2)?;
        (op.case("auto_pad").is_none_or(|mode| mode == "NOTSET") && !op.flag("ceil_mode")).then_some(())?;
        let amounts = |((window, input), wanted): ((&Window, &Dim), &Size)| {
            if !window.output(input).differs(*wanted) {
                return window.padding.0.value().zip(window.padding.1.value());
            }
            let (extent, missing) =
                (window.extent().value()?, (Dim::from(*wanted) - 1) * window.stride + window.extent() - input);
            // An even split is the usual one, and a stride leaves room for it.
            let total = missing.value().filter(|total| *total > -window.stride)?.max(0);
            let total = if window.stride > 1 { total.checked_add(total % 2)? } else { total };
            Some((total / 2, total - total / 2)).filter(|(_, after)| *after < extent)
        };
        let pairs: Vec<_> = self.windows.iter().zip(spatial).zip(&declared[2..]).map(amounts).collect::<Option<_>>()?;
        let pads: Vec<_> = pairs.iter().map(|pair| pair.0).chain(pairs.iter().map(|pair| pair.1)).collect();
        (op.ints("pads").unwrap_or_else(|| vec![0; pads.len()]) != pads).then_some(())?;
        let edit = match op.written("pads") {
            Some(attr) => (attr.span, format!("{pads:?}")),
            None => (op.attrs.first()?.name_span.at_start(), format!("pads = {pads:?}, ")),
        };
        Some(Fix::edit(Safety::Suggestion, format!("Change the pads to {pads:?}"), vec![edit]))
    }
}

/// ONNX drops a last window that starts behind the input.
fn rounded_up(window: &Window, input: &Dim) -> Dim {
    let all = window.output_rounded_up(input);
    let (last_start, end) = ((&all - 1) * window.stride, input + &window.padding.0);
    if window.extent().at_least(&window.padding.1 + window.stride) || last_start.is_below(&end) {
        return all;
    }
    if last_start.at_least(&end) { all - Dim::from(1).named("starts in the pad") } else { Dim::UNKNOWN }
}
