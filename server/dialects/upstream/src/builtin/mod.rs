use ir::Attr;
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op, Value};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "builtin", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

rules::constraints! {
    /// Each further attribute of a module has the name of a dialect before its own.
    ATTRIBUTE_NAME = "builtin.module/attribute-name", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["module"], module);
    // Only its C++ says what kind of region it has.
    dialect.amend(&["module"], |def| def.traits.push(ods::Trait::HasOnlyGraphRegion));
    dialect.on_region(&["module"], note_marks);
}

/// Tells the ops in a module the names of its attributes, as a dictionary: some need a mark there.
fn note_marks(op: &Op<'_>, _: usize, _: &mut [Value]) -> Option<Attr> {
    Some(Attr::Dictionary(op.attrs.iter().map(|attr| (attr.name.clone(), Attr::Unit)).collect()))
}

fn module(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let plain = op
        .attrs
        .iter()
        .find(|attr| !attr.name.contains('.') && !["sym_name", "sym_visibility"].contains(&&*attr.name))?;
    cx.fail(
        ATTRIBUTE_NAME,
        plain.name_span,
        format!("an attribute of a module needs a dialect, as in `acme.{}`", plain.name),
    )
}
