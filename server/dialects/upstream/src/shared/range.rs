//! Tensors that count from a start up to a limit.

use rules::{Constraint, Cx, Value};

use super::contents::fill;
use super::slice;

pub fn only_float(value: &Value) -> Option<f64> {
    value.const_floats().filter(|floats| floats.len() == 1)?.pop()
}

/// Says the length and the contents of the result, and demands a step other than 0.
pub fn range(cx: &mut Cx<'_>, [step, length]: [Constraint; 2], [start, limit, delta]: &[Value; 3]) -> Option<()> {
    cx.require(step, only_float(delta) != Some(0.0), delta.span, || format!("the step {delta} is 0"))?;
    if start.element().is_float() {
        cx.result_shape(length, 0, [float_steps(start, limit, delta)]);
        return Some(());
    }
    let (first, delta) = (start.int(), delta.int());
    let shape = [delta.value().map(|delta| slice::length(&first, &limit.int(), delta).max(0)).unwrap_or_default()];
    cx.result_shape(length, 0, &shape);
    fill(cx, 0, &shape, |position| Some(&first + &delta * position[0] as i64))
}

/// Unknown where the precision of the division decides.
fn float_steps(start: &Value, limit: &Value, delta: &Value) -> Option<i64> {
    let (start, limit, delta) = (only_float(start)?, only_float(limit)?, only_float(delta)?);
    let double = ((limit - start) / delta).ceil();
    let single = ((limit as f32 - start as f32) / delta as f32).ceil();
    (double == f64::from(single) && double.is_finite()).then_some((double as i64).max(0))
}
