//! What completion writes for the ops whose syntax no table describes.

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    dialect.snippet(&["execute_region"], " -> ‹type› {\n\t‹›\n}");
    dialect.snippet(&["for"], " ‹%i› = ‹%lower› to ‹%upper› step ‹%step› {\n\t‹›\n}");
    dialect.snippet(&["forall"], " (‹%i›) in (‹bounds›) {\n\t‹›\n}");
    dialect.snippet(&["forall.in_parallel"], " {\n\t‹›\n}");
    dialect.snippet(&["if"], " ‹%condition› {\n\t‹›\n}");
    dialect.snippet(&["parallel"], " (‹%i›) = (‹%lower›) to (‹%upper›) step (‹%step›) {\n\t‹›\n}");
    dialect.snippet(
        &["while"],
        " (‹%current› = ‹%init›) : (‹type›) -> ‹type› {\n\tscf.condition(‹%goes_on›) ‹%current› : ‹type›\n} do {\n\
         ^bb0(‹%passed›: ‹type›):\n\tscf.yield ‹%next› : ‹type›\n}",
    );
}
