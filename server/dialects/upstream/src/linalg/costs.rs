//! What ops cost: a contraction or a convolution takes one multiply-accumulate in each step of its loops.

use ir::{Attr, Dim};
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cost, Op, Producers};

use super::named::Layout;
use crate::shared::costs::{indexed_steps, loop_steps};

pub(super) fn install(dialect: &mut Behaviour) {
    let words = ["dot", "matvec", "vecmat", "matmul", "mmt4d", "contract", "conv_"];
    let products = dialect.ops_where(|def| words.iter().any(|word| def.name.contains(word)));
    dialect.macs(&products.iter().map(AsRef::as_ref).collect_vec(), named);
    dialect.cost(&["generic"], generic);
}

fn named(op: &Op<'_>) -> Option<Dim> {
    if op.written("indexing_maps").is_some() {
        return indexed_steps(op);
    }
    let layout = Layout::of(op.name.strip_prefix("linalg.")?, "")?;
    // Strides and dilations change what the loops read, and not how long they are.
    let maps = layout.maps(&vec![(1, 1); layout.spatial_rank()]);
    loop_steps(&op.operands, &maps.iter().collect_vec())
}

fn generic(op: &Op<'_>, producers: &dyn Producers) -> Option<Cost> {
    let is_summed = op.attr("iterator_types")?.as_array()?.iter().map(Attr::case).contains(&Some("reduction"));
    if !is_summed {
        return Some(Cost::Macs(0.into()));
    }
    let is = |op: &Op<'_>, stem: &str| op.name.split_once('.').is_some_and(|(_, name)| name.starts_with(stem));
    // A product may be widened before it is added.
    let is_product = |term| {
        let term = producers.of(term);
        let narrow = term.filter(|cast| is(cast, "ext")).and_then(|cast| producers.of(cast.operands.first()?));
        narrow.or(term).is_some_and(|product| is(product, "mul"))
    };
    let sums = op.region(0)?.yielded()?.iter().filter_map(|value| producers.of(value));
    let count = sums.filter(|sum| is(sum, "fma") || is(sum, "add") && sum.operands.iter().any(is_product)).count();
    Some(Cost::Macs(indexed_steps(op)? * count as i64))
}
