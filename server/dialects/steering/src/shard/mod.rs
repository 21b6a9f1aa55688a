mod collectives;
mod grid;
mod sharding;
mod syntax;

use reader::{Behaviour, DialectSpec};
use upstream_dialects::shared::index_list;

pub const DIALECT: DialectSpec = DialectSpec { name: "shard", tables: &[include_str!("table.json")], install };

fn install(dialect: &mut Behaviour) {
    dialect.directive("DynamicIndexList", index_list::directive);
    dialect.directive("DimensionList", syntax::grid_shape);
    dialect.attribute_syntax(&["axisarray"], syntax::split_axes);
    grid::install(dialect);
    sharding::install(dialect);
    collectives::install(dialect);
}
