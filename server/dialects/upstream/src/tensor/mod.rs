mod construct;
mod elements;
mod gather;
mod pad;
mod refit;
mod reshape;
mod slices;

use ir::{Dim, Size};
use reader::{Behaviour, DialectSpec};
use rules::{Claim, Constraint, Cx, Value};

use crate::arith;
use crate::shared::index_list;

pub const DIALECT: DialectSpec =
    DialectSpec { name: "tensor", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

fn install(dialect: &mut Behaviour) {
    dialect.directive("DynamicIndexList", index_list::directive);
    dialect.cast(arith::write_cast);
    for install in [
        construct::install,
        elements::install,
        gather::install,
        pad::install,
        refit::install,
        reshape::install,
        slices::install,
        crate::shared::pack::install,
    ] {
        install(dialect);
    }
}

/// Says the shape of the one result. The verifier demands exactly the sizes `demanded`; `known` may say more.
fn result_sizes<'c>(
    cx: &'c mut Cx<'_>,
    constraint: Constraint,
    result: &Value,
    demanded: &[Size],
    known: impl IntoIterator<Item = Dim>,
) -> &'c mut Claim {
    if result.ty.sizes().is_none_or(|declared| declared == demanded) {
        return cx.result_shape(constraint.warning(), 0, known);
    }
    // The derivation is kept wherever it leads to the demanded size.
    let shown =
        known.into_iter().zip(demanded).map(|(dim, size)| if dim.value() == *size { dim } else { (*size).into() });
    cx.result_shape(constraint, 0, shown).exact()
}
