//! Ops that sum up, search or sort along axes.

use ir::{Dim, Shape, Type};

use super::call::{Call, Family};
use crate::shared::axes;
use crate::shared::operands::{named_shape, unknown_sizes};
use crate::torch::dtype::{self, INEXACT, Kind, NUMBERS, REALS};
use crate::torch::{ARGUMENT, DTYPE, INDEX, SIZE};

pub const FAMILIES: &[Family] = &[
    ("sum sum.dim_IntList nansum prod prod.dim_int", |c| {
        accumulates(c)?;
        reduce(c)
    }),
    ("mean mean.dim", |c| {
        in_inexact_dtype(c, Type::clone)?;
        reduce(c)
    }),
    (
        "std std.dim std.correction var var.dim var.correction frobenius_norm.dim norm.ScalarOpt_dim linalg_vector_norm",
        |c| {
            c.require_dtype(c.input()?, INEXACT)?;
            in_inexact_dtype(c, dtype::real)?;
            reduce(c)
        },
    ),
    ("norm.Scalar", |c| {
        c.is_verified = true;
        in_inexact_dtype(c, dtype::real)?;
        c.is_verified = false;
        reduce(c)
    }),
    ("var_mean var_mean.dim var_mean.correction std_mean.correction", |c| {
        in_inexact_dtype(c, dtype::real)?;
        c.dtype_of(1, c.input()?.element());
        reduce(c)
    }),
    ("logsumexp", |c| {
        c.dtype(&c.inexact(c.input()?.element()));
        reduce(c)
    }),
    ("all all.dim any any.dim any.dims", |c| {
        let own = c.input()?.element();
        c.dtype(&if own.is_unknown() || *own == dtype::named("ui8") { own.clone() } else { dtype::boolean() });
        reduce(c)
    }),
    ("count_nonzero count_nonzero.dim_IntList", |c| {
        c.dtype(&dtype::long());
        let input = c.input()?;
        if let Some(rank) = input.rank().filter(|_| !input.element().is_unknown() && c.numbers("dim").is_some()) {
            c.is_verified = true;
            c.each_dim("dim", rank)?;
            c.is_verified = false;
        }
        reduce(c)
    }),
    ("max min amax amin median nanmedian", |c| search(c, &[c.input()?.element()])),
    ("aminmax", |c| search(c, &[c.input()?.element(); 2])),
    ("max.dim min.dim median.dim nanmedian.dim mode", |c| search(c, &[c.input()?.element(), &dtype::long()])),
    ("argmax argmin", |c| {
        c.require_dtype(c.input()?, NUMBERS)?;
        search(c, &[&dtype::long()])
    }),
    ("kthvalue", kth_value),
    ("topk", |c| {
        let mut shape = with_indices(c)?;
        let (axis, count) = (c.dim("dim", shape.len())?, c.at_least("k", 0)?);
        require_among(c, &count, shape.get(axis).unwrap_or(&1.into()))?;
        shape.get_mut(axis).into_iter().for_each(|size| *size = count.clone());
        c.shapes(&shape)
    }),
    ("sort sort.stable cummax cummin", |c| with_indices(c).and_then(|_| along_axis(c))),
    ("argsort", |c| {
        c.dtype(&dtype::long());
        along_axis(c)
    }),
    ("cumsum cumprod", |c| accumulates(c).and_then(|()| along_axis(c))),
    ("softmax.int log_softmax.int _safe_softmax logcumsumexp", |c| {
        in_inexact_dtype(c, Type::clone)?;
        along_axis(c)
    }),
    ("_softmax _log_softmax", |c| {
        c.require_dtype(c.input()?, INEXACT)?;
        let own = c.input()?.element();
        c.dtype(
            &c.flag("half_to_float")
                .map(|widens| if widens { dtype::named("f32") } else { own.clone() })
                .unwrap_or_default(),
        );
        along_axis(c)
    }),
    ("prims.sum prims.prod prims.var", |c| {
        let shape = c.input()?.shape()?;
        let reduced = c.dims("dims", shape.len()).filter(|axes| !axes.is_empty())?;
        c.shape(&axes::reduce(&shape, &reduced, false))
    }),
];

/// Integers are summed in 64 bits.
fn accumulates(c: &mut Call<'_, '_>) -> Option<()> {
    let own = c.input()?.element();
    let is_widened = dtype::kind(own).is_some_and(|kind| kind <= Kind::Integer);
    c.dtype(&c.dtype_or(&if is_widened { dtype::long() } else { own.clone() }));
    Some(())
}

pub fn in_inexact_dtype(c: &mut Call<'_, '_>, outcome: fn(&Type) -> Type) -> Option<()> {
    let (input, name) = (c.input()?, c.name);
    let own = c.dtype_or(input.element());
    let is_skipped = c.name.contains("softmax") && input.element_count().is(0);
    c.require_of(DTYPE, is_skipped || dtype::kind(&own).is_none_or(|kind| kind >= Kind::Float), input, || {
        format!("{name} needs {}, not {own}", INEXACT.description)
    })?;
    c.dtype(&outcome(&own));
    Some(())
}

/// The axes that `dim` names: all of them where it is `none` or an empty list.
fn reduced_axes(c: &mut Call<'_, '_>, rank: usize) -> Option<Vec<usize>> {
    let listed = match c.arg("dim") {
        Some(dim) if dim.ty.is_named("torch.int") => vec![c.dim("dim", rank)?],
        Some(_) => c.dims("dim", rank)?,
        None => Vec::new(),
    };
    let means_all = listed.is_empty() && !(c.name == "any.dims" && c.has("dim"));
    Some(if means_all { (0..rank).collect() } else { listed })
}

pub fn reduce(c: &mut Call<'_, '_>) -> Option<()> {
    let keeps_axes = c.flag("keepdim")?;
    if !c.has("dim") && !keeps_axes {
        return c.shapes(&[]);
    }
    let shape = c.input()?.shape()?;
    match reduced_axes(c, shape.len()) {
        Some(reduced) => c.shapes(&axes::reduce(&shape, &reduced, keeps_axes)),
        None if c.cx.has_findings() => None,
        None if keeps_axes => c.shapes(&unknown_sizes(shape.len())),
        None if c.arg("dim")?.ty.is_named("torch.int") => c.shapes(&unknown_sizes(shape.len().saturating_sub(1))),
        None => None,
    }
}

/// A reduction that picks an element, so that there must be one.
fn search(c: &mut Call<'_, '_>, dtypes: &[&Type]) -> Option<()> {
    let input = c.input()?;
    c.require_dtype(input, REALS)?;
    dtypes.iter().enumerate().for_each(|(result, dtype)| c.dtype_of(result, dtype));
    reduce(c)?;
    let searched = reduced_axes(c, input.rank()?).filter(|_| !c.name.ends_with("median"))?;
    let (empty, name) = (searched.into_iter().find(|axis| input.dim(*axis).is(0)), c.name);
    c.require_of(SIZE, empty.is_none(), input, || {
        format!("{name} has no element to pick: axis {} of {input} is 0", empty.unwrap_or(0))
    })
}

/// The results are elements of the input and their indices. Returns the shape of the input.
fn with_indices(c: &mut Call<'_, '_>) -> Option<Shape> {
    let input = c.keeps_dtype()?;
    c.dtype_of(1, &dtype::long());
    c.require_dtype(input, REALS)?;
    named_shape(input)
}

fn along_axis(c: &mut Call<'_, '_>) -> Option<()> {
    let shape = named_shape(c.input()?)?;
    c.shapes(&shape)?;
    c.dim("dim", shape.len()).map(drop)
}

fn require_among(c: &mut Call<'_, '_>, count: &Dim, size: &Dim) -> Option<()> {
    c.require(INDEX, !count.exceeds(size), "k", || format!("`k` is {count}, but the axis has {size} elements"))
}

fn kth_value(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, shape) = (c.input()?, with_indices(c)?);
    c.is_verified = !input.element().is_unknown();
    c.require_dtype(input, NUMBERS)?;
    if c.number("dim").is_some() {
        let size = shape.get(c.dim("dim", shape.len())?).cloned().unwrap_or(1.into());
        c.is_verified &= size.value().is_some();
        let place = c.int("k");
        c.require(ARGUMENT, !place.is_below(1), "k", || format!("`k` counts from 1, so it cannot be {place}"))?;
        require_among(c, &place, &size)?;
    }
    c.is_verified = false;
    reduce(c)
}
