//! What completion writes for the ops whose syntax no table describes.

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    dialect.snippet(&["concatenate"], " ‹%inputs›, dim = ‹axis› : (‹types›) -> ‹type›");
    dialect.snippet(&["constant"], " dense<‹values›> : ‹type›");
    dialect.snippet(&["dot_general"], " ‹%lhs›, ‹%rhs›, contracting_dims = [‹axes›] x [‹axes›] : (‹types›) -> ‹type›");
    dialect.snippet(&["dynamic_slice"], " ‹%operand›, ‹%start_indices›, sizes = [‹sizes›] : (‹types›) -> ‹type›");
    dialect.snippet(
        &["reduce"],
        "(‹%input› init: ‹%init›) applies ‹stablehlo.add› across dimensions = [‹axes›] : (‹types›) -> ‹type›",
    );
    dialect.snippet(&["slice"], " ‹%operand› [‹start›:‹limit›] : (‹type›) -> ‹type›");
}
