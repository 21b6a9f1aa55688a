//! Arm's fixed vectors.

use ir::Type;
use reader::Behaviour;

use crate::shared::derived::derive;
use crate::shared::vectors::vector;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["intr.smull"], |op, cx| {
        derive(op, cx, "a", &["res"], |ty| Some(ty.with_element(Type::int(ty.element().int_width()? * 2))))
    });
    dialect.rule(&["intr.sdot"], |op, cx| {
        derive(op, cx, "b", &["res"], |ty| Some(vector(&[ty.element_count()? / 4], Type::int(32))))
    });
}
