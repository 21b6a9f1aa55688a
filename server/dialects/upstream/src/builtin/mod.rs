use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "builtin", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

fn install(dialect: &mut Behaviour) {
    // Only its C++ says what kind of region it has.
    dialect.amend(&["module"], |def| def.traits.push(ods::Trait::HasOnlyGraphRegion));
}
