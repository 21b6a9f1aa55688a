//! Intel's tile registers.

use reader::Behaviour;

use crate::shared::tiles::tile;

pub fn install(dialect: &mut Behaviour) {
    dialect.type_syntax(&["tile"], |r| {
        r.expect("<")?;
        let structure = tile(r)?;
        r.expect(">").map(|()| structure)
    });
}
