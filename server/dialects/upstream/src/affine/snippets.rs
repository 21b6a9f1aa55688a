//! What completion writes for the ops whose syntax no table describes.

use reader::Behaviour;

pub fn install(dialect: &mut Behaviour) {
    dialect.snippet(&["apply"], " ‹#map›(‹%dims›)");
    dialect.snippet(&["for"], " ‹%i› = ‹0› to ‹bound› {\n\t‹›\n}");
    dialect.snippet(&["load"], " ‹%memref›[‹%indices›] : ‹type›");
    dialect.snippet(&["store"], " ‹%value›, ‹%memref›[‹%indices›] : ‹type›");
}
