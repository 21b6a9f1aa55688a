//! The vector instructions of x86.

use ir::Type;
use reader::Behaviour;

use crate::shared::choices::scalar;
use crate::shared::derived::derive;
use crate::shared::vectors::vector;

pub fn install(dialect: &mut Behaviour) {
    dialect.rule(&["avx512.dot"], |op, cx| derive(op, cx, "src", &["a", "b"], |ty| widened(ty, 2, scalar("bf16"))));
    dialect.rule(&["avx.dot.i8"], |op, cx| derive(op, cx, "w", &["a", "b"], |ty| widened(ty, 4, Type::int(8))));
    dialect.rule(&["avx512.mask.compress"], |op, cx| derive(op, cx, "dst", &["k"], mask));
    dialect.rule(&["avx512.vp2intersect"], |op, cx| derive(op, cx, "a", &["k1", "k2"], mask));
    dialect.rule(&["avx512.mask.rndscale"], |op, cx| derive(op, cx, "dst", &["imm"], bit_mask));
    dialect.rule(&["avx512.mask.scalef"], |op, cx| derive(op, cx, "dst", &["k"], bit_mask));
}

fn widened(ty: &Type, factor: i64, element: Type) -> Option<Type> {
    Some(vector(&[ty.element_count()?.checked_mul(factor)?], element))
}

fn mask(ty: &Type) -> Option<Type> {
    widened(ty, 1, Type::int(1))
}

/// An integer with a bit for each element.
fn bit_mask(ty: &Type) -> Option<Type> {
    Some(Type::int(ty.element_count()?.try_into().ok()?))
}
