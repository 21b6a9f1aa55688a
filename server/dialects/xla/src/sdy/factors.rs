//! Sharding rules: `#sdy.op_sharding_rule<([i, k], [k, j])->([i, j]) {i=8, j=16, k=32}>`.

use ir::Attr;
use itertools::Itertools;
use reader::{Fields, Read, Reader, Stop};
use rules::{Cx, Op, counted};

use super::placement::Site;

rules::constraints! {
    /// A sharding rule maps each dimension of each operand and result, all of which have static shapes.
    MAPPINGS = "sdy.op_sharding_rule/mappings", Error;
}

/// Keeps the rank of each mapping.
pub fn read(r: &mut Reader<'_>) -> Read<Fields> {
    let rank = |r: &mut Reader<'_>| Ok(r.delimited("[", "]", |r| r.word().ok_or(Stop::Unknown))?.len() as i64);
    r.expect("<")?;
    let operands = r.delimited("(", ")", rank)?;
    r.expect("->")?;
    let results = r.delimited("(", ")", rank)?;
    r.skip_rest();
    Ok([("operand", Attr::i64_array(operands)), ("result", Attr::i64_array(results))].into())
}

pub fn check(op: &Op<'_>, cx: &mut Cx<'_>, site: Site<'_>) -> Option<()> {
    for (noun, values) in [("operand", &op.operands), ("result", &op.results)] {
        let ranks = site.attr.field(noun)?.ints()?;
        cx.require(MAPPINGS, ranks.len() == values.len(), site.at, || {
            format!("the rule maps {}, but the op has {}", counted(ranks.len(), noun), values.len())
        })?;
        for (value, rank) in values.iter().zip_eq(ranks).filter(|(value, _)| value.ty.is_tensor()) {
            cx.require(
                MAPPINGS,
                value.ty.has_static_shape() && value.ty.rank() == Some(rank as usize),
                site.at,
                || format!("the rule maps {value} as a static shape of rank {rank}, but it is {}", value.ty),
            )?;
        }
    }
    Some(())
}
