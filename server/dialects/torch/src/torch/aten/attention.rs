//! Scaled dot-product attention.

use ir::{Dim, Shape};
use rules::Value;

use super::call::{Call, Family};
use crate::torch::dtype::{self, FLOATS};
use crate::torch::{BROADCAST, CHANNELS, DTYPE, INNER_SIZE};

pub const FAMILIES: &[Family] =
    &[("scaled_dot_product_attention _scaled_dot_product_flash_attention_for_cpu", attention)];

fn attention(c: &mut Call<'_, '_>) -> Option<()> {
    let [query, key, value] = [c.tensor("query")?, c.tensor("key")?, c.tensor("value")?];
    let own = c.same_dtype(&[query, key, value])?;
    c.dtype(&own);
    c.dtype_of(1, &dtype::promote(&own, &dtype::named("f32")));
    c.require_dtype(query, FLOATS)?;
    if let Some(mask) =
        c.tensor("attn_mask").filter(|mask| dtype::kind(mask.element()).and(dtype::kind(&own)).is_some())
    {
        c.require_of(
            DTYPE,
            [dtype::boolean(), dtype::named("f32"), own.clone()].contains(mask.element()),
            mask,
            || format!("the mask must have the dtype i1, f32 or that of the query, {own}, not {}", mask.element()),
        )?;
    }
    let (mut batch, [queries, width]) = matrices(c, query)?;
    let ((key_batch, [keys, key_width]), (value_batch, [values, value_width])) =
        (matrices(c, key)?, matrices(c, value)?);
    c.same_size(INNER_SIZE, [&width, &key_width], key, "the features of the query and the key")?;
    let keys = c.same_size(INNER_SIZE, [&keys, &values], value, "the lengths of the key and the value")?;
    let heads = batch.last().cloned();
    for (tensor, mut own) in [(key, key_batch), (value, value_batch)] {
        let is_grouped = c.flag("enable_gqa")? || c.name.starts_with('_');
        if let Some((heads, shared)) = heads.as_ref().zip(own.last_mut()).filter(|_| is_grouped) {
            c.require_of(CHANNELS, !heads.modulo(&*shared).differs(0), tensor, || {
                format!("the {heads} heads of the query cannot be shared among the {shared} of {tensor}")
            })?;
            *shared = heads.clone();
        }
        batch = c.cx.broadcast_shapes(BROADCAST, &batch, &own, tensor.at())?;
    }
    c.require_stretches(c.tensor("attn_mask"), &[&batch[..], &[queries.clone(), keys]].concat())?;
    batch.push(queries);
    c.shape_of(1, &batch);
    batch.push(value_width);
    c.shape(&batch)
}

/// The batch of a tensor, and its last two sizes.
pub fn matrices(c: &mut Call<'_, '_>, tensor: &Value) -> Option<(Shape, [Dim; 2])> {
    let mut batch = c.shape_from(tensor, 2)?;
    let (columns, rows) = (batch.pop()?, batch.pop()?);
    Some((batch, [rows, columns]))
}
