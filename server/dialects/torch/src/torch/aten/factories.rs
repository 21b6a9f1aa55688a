//! Ops that make a tensor from numbers.

use ir::{Dim, Type};
use rules::Value;

use super::call::{Call, Family};
use crate::shared::contents::fill;
use crate::shared::slice;
use crate::torch::values::integer;
use crate::torch::{ARGUMENT, dtype};

pub const FAMILIES: &[Family] = &[
    ("zeros ones rand randn randn.generator empty.memory_format empty_strided", |c| sized(c, &c.default_float())),
    ("new_zeros new_ones new_empty new_empty_strided new_full", |c| sized(c, c.input()?.element())),
    ("full", |c| {
        sized(c, &c.promoted(&[c.arg("fill_value")?]))?;
        holds(c, &c.list("size")?, c.arg("fill_value")?)
    }),
    ("randint randint.low", |c| {
        let (low, high) = (c.int_or("low", 0), c.int("high"));
        c.require(ARGUMENT, !low.at_least(&high), "high", || format!("no integer is at least {low} and below {high}"))?;
        // The default of the schema is si64, but `none` stands for the default float.
        sized(c, &c.op.result().map(Value::element).filter(|own| own.is_float()).cloned().unwrap_or_else(dtype::long))
    }),
    ("scalar_tensor", |c| scalar(c, &c.default_float())),
    ("tensor.bool tensor.int tensor.float", |c| scalar(c, &c.promoted(&[c.op.operands.first()?]))),
    ("prim.NumToTensor.Scalar", |c| scalar(c, &Type::UNKNOWN)),
    ("tensor", |c| {
        let list = c.list("data").filter(|_| crate::torch::types::is_list_of(&c.op.operands[0].ty, "torch.int"))?;
        c.dtype(&c.dtype_or(&dtype::long()));
        c.shape(&[Dim::from(list.len() as i64)])
    }),
    ("eye eye.m", |c| {
        c.dtype(&c.dtype_or(&c.default_float()));
        let rows = c.at_least("n", 0)?;
        let columns = if c.has("m") { c.at_least("m", 0)? } else { rows.clone() };
        c.shape(&[rows, columns])
    }),
    ("arange arange.start arange.start_step arange.start_out", range),
    ("linspace", |c| line(c, "steps", &c.default_float())),
    ("hann_window.periodic", |c| line(c, "window_length", &c.default_float())),
    ("prims.iota", |c| line(c, "length", &dtype::long())),
    ("randperm", |c| line(c, "n", &Type::UNKNOWN)),
    ("tril_indices triu_indices", triangle),
];

fn sized(c: &mut Call<'_, '_>, default: &Type) -> Option<()> {
    c.dtype(&c.dtype_or(default));
    let shape = c.all_at_least("size", 0)?;
    c.require_length("stride", shape.len())?;
    c.shape(&shape)
}

/// Says that each element of a result of si64 is this integer.
fn holds(c: &mut Call<'_, '_>, shape: &[Dim], each: &Value) -> Option<()> {
    let result = c.op.result().filter(|result| result.ty.is_named("torch.vtensor"))?;
    let each = Some(integer(each)).filter(|each| !each.is_unknown() && *result.element() == dtype::long())?;
    fill(c.cx, 0, shape, |_| Some(each.clone()))
}

fn scalar(c: &mut Call<'_, '_>, default: &Type) -> Option<()> {
    c.dtype(&c.dtype_or(default));
    c.shape(&[])?;
    holds(c, &[], c.op.operands.first()?)
}

fn line(c: &mut Call<'_, '_>, length: &str, default: &Type) -> Option<()> {
    c.dtype(&c.dtype_or(default));
    let length = c.at_least(length, 0)?;
    c.shape(&[length])
}

fn range(c: &mut Call<'_, '_>) -> Option<()> {
    let bounds: Vec<_> = ["start", "end", "step"].into_iter().filter_map(|name| c.arg(name)).collect();
    let own = c.tensor("out").map_or_else(|| c.dtype_or(&c.promoted(&bounds)), |out| out.element().clone());
    c.dtype(&own);
    let [start, step] =
        [("start", 0.0), ("step", 1.0)].map(|(name, default)| if c.has(name) { c.scalar(name) } else { Some(default) });
    c.require(ARGUMENT, step != Some(0.0), "step", || "`step` cannot be 0".to_owned())?;
    let steps = start.zip(c.scalar("end")).zip(step).map(|((start, end), step)| (end - start) / step);
    c.require(ARGUMENT, steps.is_none_or(|steps| steps >= 0.0), "end", || {
        format!("a step of {} leads away from `end`", step.unwrap_or(1.0))
    })?;
    let length = match c.int_or("step", 1).value() {
        Some(step) if bounds.iter().all(|bound| bound.ty.is_named("torch.int")) => {
            slice::length(&c.int_or("start", 0), &c.int("end"), step)
        }
        // Releases differ in whether they cut off fractions first for si64.
        _ => steps.filter(|steps| own != dtype::long() && *steps < 1e15).map(|steps| steps.ceil() as i64).into(),
    };
    c.shape(&[length])
}

/// The number of places on and below a diagonal.
fn lower_places(rows: i64, columns: i64, offset: i128) -> i128 {
    let columns = i128::from(columns);
    // Row `i` has `i + offset + 1` places, within 0 and `columns`.
    let up_to = |last: i128| {
        let growing = last.clamp(0, columns);
        growing * (growing + 1) / 2 + (last - columns).max(0) * columns
    };
    up_to(i128::from(rows) + offset) - up_to(offset)
}

fn triangle(c: &mut Call<'_, '_>) -> Option<()> {
    c.dtype(&c.dtype_or(&dtype::long()));
    let numbers = ["row", "col", "offset"].map(|name| c.number(name));
    c.is_verified = numbers.iter().all(Option::is_some);
    c.at_least("row", 0)?;
    c.at_least("col", 0)?;
    c.is_verified = false;
    let count = match numbers.map(|number| number.filter(|number| i32::try_from(*number).is_ok())) {
        [Some(rows), Some(columns), Some(offset)] if c.name == "tril_indices" => {
            Some(lower_places(rows, columns, offset.into()))
        }
        [Some(rows), Some(columns), Some(offset)] => {
            Some(i128::from(rows * columns) - lower_places(rows, columns, i128::from(offset) - 1))
        }
        _ => None,
    };
    c.shape(&[2.into(), count.map(|count| count as i64).into()])
}
