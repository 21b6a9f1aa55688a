//! Arm's scalable vectors.

use ir::{Sizes, Type};
use reader::Behaviour;

use crate::shared::derived::derive;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["convert_to_svbool"], |op, cx| derive(op, cx, "source", &["result"], full_predicate));
    dialect.rule(&["convert_from_svbool"], |op, cx| derive(op, cx, "result", &["source"], full_predicate));
}

/// A predicate register has 16 bits for each unit of scale.
fn full_predicate(mask: &Type) -> Option<Type> {
    let mut sizes = Sizes::from(mask.sizes()?);
    *sizes.last_mut()? = Some(16);
    Some(mask.with_sizes(Some(sizes)))
}
