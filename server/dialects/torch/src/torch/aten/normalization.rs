//! Normalizations. The result is like the input; further ones are its statistics.

use ir::{Dim, Shape};
use rules::Value;

use super::call::{Call, Family, listed};
use super::rearranging::divided;
use crate::shared::axes;
use crate::shared::operands::ANY_RANK;
use crate::torch::dtype::{FLOATS, INEXACT};
use crate::torch::{ARGUMENT, CHANNELS, ELEMENT_COUNT, SIZE};

pub const FAMILIES: &[Family] = &[
    (
        "batch_norm instance_norm native_batch_norm _native_batch_norm_legit _native_batch_norm_legit.no_stats \
         _native_batch_norm_legit_functional _native_batch_norm_legit_no_training",
        by_channel,
    ),
    ("layer_norm native_layer_norm rms_norm", by_layer),
    ("group_norm", |c| by_group(c, "num_groups").map(drop)),
    ("native_group_norm", by_stated_group),
    ("_weight_norm_interface", |c| {
        c.like_input()?;
        let scale = c.tensor("g")?;
        c.statistic_dtype(1, scale.element(), scale);
        c.shape_of(1, &scale.shape()?);
        Some(())
    }),
];

fn normalized<'c>(c: &mut Call<'c, '_>) -> Option<&'c Value> {
    let input = c.like_input()?;
    c.require_dtype(input, if c.name == "rms_norm" { INEXACT } else { FLOATS })?;
    Some(input)
}

/// The second and third results.
fn statistics(c: &mut Call<'_, '_>, shape: &[Dim]) -> Option<()> {
    let input = c.input()?;
    let usual = c.tensor("weight").unwrap_or(input).element();
    for result in [1, 2] {
        c.statistic_dtype(result, usual, input);
        c.shape_of(result, shape);
    }
    Some(())
}

fn by_channel(c: &mut Call<'_, '_>) -> Option<()> {
    let input = normalized(c)?;
    let channels = input.dim(1).named(input);
    if !input.element_count().is(0) {
        c.rank_within(input, 2..=ANY_RANK)?;
        let parameters = ["weight", "bias", "running_mean", "running_var"];
        parameters.into_iter().try_for_each(|name| c.require_count(CHANNELS, name, &channels, "channel"))?;
    }
    for (result, name) in [(3, "running_mean"), (4, "running_var")] {
        c.tensor(name).into_iter().for_each(|running| c.result_like(result, running));
    }
    // In inference they are empty on some devices only.
    statistics(c, &[if c.flag("training")? { channels } else { Dim::UNKNOWN }])
}

pub fn by_layer(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, layer) = (normalized(c)?, c.list("normalized_shape")?);
    c.require(ARGUMENT, !layer.is_empty(), "normalized_shape", || "`normalized_shape` is empty".to_owned())?;
    c.require_shape("weight", &layer)?;
    c.require_shape("bias", &layer)?;
    let shape = input.shape()?;
    let ends_so =
        layer.len() <= shape.len() && shape.iter().rev().zip(layer.iter().rev()).all(|(a, b)| c.cx.unify(a, b));
    c.require(SIZE, ends_so, "normalized_shape", || {
        format!("the shape of {input} must end with {}, but is {}", listed(&layer), listed(&shape))
    })?;
    let reduced: Vec<_> = (shape.len() - layer.len()..shape.len()).collect();
    let kept: Shape = axes::reduce(&shape, &reduced, true);
    statistics(c, &kept)
}

/// Returns the number of groups.
fn by_group(c: &mut Call<'_, '_>, name: &str) -> Option<Dim> {
    let (input, groups) = (normalized(c)?, c.at_least(name, 1)?);
    c.rank_within(input, 2..=ANY_RANK)?;
    let channels = c.int_or("C", input.dim(1));
    divided(c, CHANNELS, &channels, &groups, "the channels")?;
    for name in ["weight", "bias"] {
        c.tensor(name).map_or(Some(()), |parameter| c.rank_within(parameter, 1..=1))?;
        c.require_count(CHANNELS, name, &channels, "channel")?;
    }
    Some(groups)
}

pub fn by_stated_group(c: &mut Call<'_, '_>) -> Option<()> {
    let (input, groups) = (c.input()?, by_group(c, "group")?);
    let stated = [c.at_least("N", 0)?, c.at_least("C", 0)?, c.at_least("HxW", 0)?];
    let counts = [&input.element_count(), &stated.iter().product()];
    c.same_size(ELEMENT_COUNT, counts, input, "the elements of the input and N * C * HxW")?;
    statistics(c, &[stated[0].clone(), groups])
}
