//! Arm's scalable matrices.

use ir::Type;
use reader::Behaviour;

use crate::shared::derived::derive;
use crate::shared::vectors::{scalable_vector, static_sizes};

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["extract_tile_slice"], |op, cx| derive(op, cx, "tile", &["result"], slice));
    dialect.rule(&["insert_tile_slice"], |op, cx| derive(op, cx, "tile", &["vector"], slice));
    dialect.rule(&["load_tile_slice"], |op, cx| derive(op, cx, "result", &["mask"], slice_mask));
    dialect.rule(&["store_tile_slice"], |op, cx| derive(op, cx, "tile", &["mask"], slice_mask));
    dialect.rule(&["outerproduct"], |op, cx| {
        derive(op, cx, "lhs", &["result", "acc"], |ty| {
            Some(scalable_vector(&[ty.element_count()?; 2], ty.element().clone()))
        })
    });
}

fn slice(tile: &Type) -> Option<Type> {
    Some(scalable_vector(static_sizes(tile)?.get(1..)?, tile.element().clone()))
}

fn slice_mask(tile: &Type) -> Option<Type> {
    Some(slice(tile)?.with_element(Type::int(1)))
}
