mod calls;
mod consumption;
mod control;
mod handles;
mod matching;
mod options;
mod placement;
mod structured;
mod syntax;

use ods::{Arity, ValueDef};
use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec {
    name: "transform",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

fn install(dialect: &mut Behaviour) {
    dialect.extensible();
    dialect.common_rule(|op, cx| {
        handles::require_admitted(op, cx)?;
        placement::require_fitting_parent(op, cx)?;
        consumption::claim_consumed(op, cx);
        consumption::require_consumable(op, cx)
    });
    // LLVM 24 also gives the copy that it makes.
    dialect.amend(&["structured.lower_unpack"], |def| {
        def.results.push(ValueDef { name: "copy_op".into(), arity: Arity::Optional, ..ValueDef::default() });
    });
    syntax::install(dialect);
    handles::install(dialect);
    placement::install(dialect);
    consumption::install(dialect);
    control::install(dialect);
    calls::install(dialect);
    matching::install(dialect);
    structured::install(dialect);
    options::install(dialect);
}
