//! What completion writes for the ops whose syntax no table describes.

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    let has_own_syntax =
        |def: &ods::OpDef| def.custom_syntax && def.operands.iter().map(|own| &own.name).eq(["inputs", "outputs"]);
    for name in dialect.ops_where(has_own_syntax) {
        dialect.snippet(&[&name], " {…} ins(‹%inputs› : ‹types›) outs(‹%outputs› : ‹types›) -> ‹type›");
    }
    dialect.snippet(&["broadcast"], " ins(‹%input› : ‹type›) outs(‹%init› : ‹type›) dimensions = [‹axes›]");
    dialect.snippet(
        &["generic"],
        " {indexing_maps = [‹maps›], iterator_types = [\"‹parallel|reduction›\"]} ins(‹%inputs› : ‹types›) \
         outs(‹%outputs› : ‹types›) {\n^bb0(%in: ‹f32›, %out: ‹f32›):\n\tlinalg.yield ‹%in› : ‹f32›\n} -> ‹type›",
    );
    dialect.snippet(&["map"], " { ‹arith.addf› } ins(‹%inputs› : ‹types›) outs(‹%init› : ‹type›)");
    dialect.snippet(
        &["pack"],
        " ‹%source› inner_dims_pos = [‹axes›] inner_tiles = [‹sizes›] into ‹%dest› : ‹type› -> ‹type›",
    );
    dialect
        .snippet(&["reduce"], " { ‹arith.addf› } ins(‹%input› : ‹type›) outs(‹%init› : ‹type›) dimensions = [‹axes›]");
    dialect.snippet(&["transpose"], " ins(‹%input› : ‹type›) outs(‹%init› : ‹type›) permutation = [‹axes›]");
    dialect.snippet(
        &["unpack"],
        " ‹%source› inner_dims_pos = [‹axes›] inner_tiles = [‹sizes›] into ‹%dest› : ‹type› -> ‹type›",
    );
    dialect.snippet(&["yield"], " ‹%values› : ‹types›");
}
