mod arithmetic;
mod casts;
mod composites;
mod constants;
mod control;
mod definitions;
mod groups;
mod images;
mod matrices;
mod memory;
mod structure;
mod syntax;
mod type_syntax;
mod types;

use reader::{Behaviour, DialectSpec};
use rules::Op;

use crate::shared::definitions::admit_properties;

/// `newer.json` is written by hand: the ops that LLVM 24 adds, whose custom forms go unchecked, or has changed.
pub const DIALECT: DialectSpec =
    DialectSpec { name: "spirv", tables: &[include_str!("table.json"), include_str!("newer.json")], install };

fn install(dialect: &mut Behaviour) {
    admit_properties(dialect);
    definitions::install(dialect);
    type_syntax::install(dialect);
    syntax::install(dialect);
    arithmetic::install(dialect);
    casts::install(dialect);
    composites::install(dialect);
    constants::install(dialect);
    control::install(dialect);
    groups::install(dialect);
    images::install(dialect);
    matrices::install(dialect);
    memory::install(dialect);
    structure::install(dialect);
}

/// The flags that an attribute sets, such as `Volatile|Aligned`.
fn flags<'o>(op: &'o Op<'_>, attribute: &str) -> impl Iterator<Item = &'o str> + use<'o> {
    op.case(attribute).into_iter().flat_map(|text| text.split('|')).map(str::trim).filter(|flag| *flag != "None")
}

fn has_flag(op: &Op<'_>, attribute: &str, wanted: &str) -> bool {
    flags(op, attribute).any(|flag| flag == wanted)
}
