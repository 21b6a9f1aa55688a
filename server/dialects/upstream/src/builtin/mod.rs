use ir::Attr;
use reader::{Behaviour, DialectSpec};
use rules::{Op, Value};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "builtin", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

fn install(dialect: &mut Behaviour) {
    // Only its C++ says what kind of region it has.
    dialect.amend(&["module"], |def| def.traits.push(ods::Trait::HasOnlyGraphRegion));
    dialect.on_region(&["module"], note_marks);
}

/// Tells the ops in a module the names of its attributes, as a dictionary: some need a mark there.
fn note_marks(op: &Op<'_>, _: usize, _: &mut [Value]) -> Option<Attr> {
    Some(Attr::Dictionary(op.attrs.iter().map(|attr| (attr.name.clone(), Attr::Unit)).collect()))
}
