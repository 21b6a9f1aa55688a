use ir::Dim;
use reader::Behaviour;
use rules::{Cx, Op, Value};

use super::attributes::{int_within, positive};
use super::operands::{given, keeps_element, named, optional_result, require_stretches};
use super::{ATTRIBUTE, BROADCAST, OPERAND_SHAPE, OPTIONAL, RESULT_SHAPE};
use crate::shared::operands::{rank_within, require_shape, sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["Attention"], attention);
}

fn check_form(op: &Op<'_>, cx: &mut Cx<'_>, query: &Value) -> Option<()> {
    rank_within(cx, OPERAND_SHAPE, query, 3..=4)?;
    if let Some(rank) = query.rank() {
        named(op, &["K", "V"]).try_for_each(|value| cx.require_rank(OPERAND_SHAPE, value, rank))?;
    }
    cx.require(OPTIONAL, named(op, &["past_key", "past_value"]).count() != 1, op.span, || {
        "`past_key` and `past_value` are given together or not at all".to_owned()
    })?;
    named(op, &["past_key", "past_value"]).try_for_each(|past| cx.require_rank(OPERAND_SHAPE, past, 4))?;
    cx.require(OPTIONAL, op.results.get(1)?.ty.is_none() == op.results.get(2)?.ty.is_none(), op.span, || {
        "`present_key` and `present_value` are returned together or not at all".to_owned()
    })?;
    let cap = op.attr("softcap")?.as_scalar()?.float();
    if cap < 0.0 {
        return cx.fail(ATTRIBUTE, op.attr_span("softcap"), format!("`softcap` must be 0 or more, not {cap}"));
    }
    int_within(op, cx, ATTRIBUTE, "qk_matmul_output_mode", 0..=3).map(drop)
}

/// The batch, heads, length and head size of an operand. At rank 3, an attribute says how many heads its last axis holds.
fn by_head(op: &Op<'_>, cx: &mut Cx<'_>, value: &Value, rank: usize, heads: &str) -> Option<[Dim; 4]> {
    if rank == 4 {
        return sizes(cx, OPERAND_SHAPE.warning(), value);
    }
    let [batch, length, hidden] = sizes(cx, OPERAND_SHAPE.warning(), value)?;
    cx.require(ATTRIBUTE.warning(), op.written(heads).is_some(), op.span, || {
        format!("inputs of rank 3 need `{heads}`")
    })?;
    let count = positive(op, cx, ATTRIBUTE.warning(), heads)?;
    cx.require(OPERAND_SHAPE.warning(), !hidden.modulo(count).differs(0), value.at(), || {
        format!("axis 2 of {value} is {hidden}, which does not divide into {count} heads")
    })?;
    Some([batch, count.into(), length, hidden.floor_div(count)])
}

fn attention(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (query, key, value) = (op.operand("Q")?, op.operand("K")?, op.operand("V")?);
    check_form(op, cx, query)?;
    keeps_element(op, cx, named(op, &["Q", "K", "past_key"]));
    let constraint = OPERAND_SHAPE.warning();
    let ranked = [query, key, value].into_iter().find(|value| value.rank().is_some())?;
    rank_within(cx, constraint, ranked, 3..=4)?;
    let rank = ranked.rank()?;
    let [batch, heads, length, head_size] = by_head(op, cx, query, rank, "q_num_heads")?;
    let keys = by_head(op, cx, key, rank, "kv_num_heads")?;
    let values = by_head(op, cx, value, rank, "kv_num_heads")?;
    let mut agree = |what: &str, (a, first): (&Dim, &Value), (b, second): (&Dim, &Value)| {
        cx.same_size(constraint, a, b, second.at(), || format!("the {what} of {first} and {second}"))
    };
    let batch = agree("batch sizes", (&batch, query), (&keys[0], key))?;
    let batch = agree("batch sizes", (&batch, query), (&values[0], value))?.named("batch");
    let head_size = agree("head sizes", (&head_size, query), (&keys[3], key))?.named("head size");
    let key_heads = agree("heads", (&keys[1], key), (&values[1], value))?.named("key heads");
    let mut total = agree("lengths", (&keys[2], key), (&values[2], value))?.named("keys");
    cx.require(constraint, !heads.modulo(&key_heads).differs(0), key.at(), || {
        format!("the {heads} heads of {query} are no multiple of the {key_heads} heads of {key}")
    })?;
    let (heads, length, value_size) = (heads.named("heads"), length.named("queries"), values[3].named("value size"));
    let cache = |length: &Dim, size: &Dim| [&batch, &key_heads, length, size].map(Dim::clone);
    if let Some(past) = given(op, "past_key") {
        let earlier = past.dim(2).named("past");
        require_shape(cx, constraint, Some(past), &cache(&earlier, &head_size))?;
        require_shape(cx, constraint, given(op, "past_value"), &cache(&earlier, &value_size))?;
        total = earlier + total;
    }
    match rank {
        4 => cx.result_shape(RESULT_SHAPE, 0, [&batch, &heads, &length, &value_size]),
        _ => cx.result_shape(RESULT_SHAPE, 0, [&batch, &length, &(&heads * &value_size)]),
    };
    optional_result(op, cx, 1, Some(&cache(&total, &head_size)), Some(key.element()));
    optional_result(op, cx, 2, Some(&cache(&total, &value_size)), Some(value.element()));
    let mut scores = [batch, heads, length, total];
    optional_result(op, cx, 3, Some(&scores), Some(query.element()));
    require_shape(cx, constraint, given(op, "nonpad_kv_seqlen"), &scores[..1])?;
    // A mask may be shorter than the keys.
    scores[3] = Dim::UNKNOWN;
    require_stretches(cx, BROADCAST.warning(), given(op, "attn_mask"), &scores)
}
