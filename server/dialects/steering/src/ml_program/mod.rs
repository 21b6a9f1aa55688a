mod syntax;

use std::sync::Arc;

use reader::{Behaviour, DialectSpec};
use rules::{Constraint, Cx, Op, SymbolInfo};
use upstream_dialects::func;

use crate::shared::regions::require_signature;
use crate::shared::symbols;

pub const DIALECT: DialectSpec = DialectSpec { name: "ml_program", tables: &[include_str!("table.json")], install };

rules::constraints! {
    /// A load or a store names a global, and has its type.
    GLOBAL = "ml_program/global", Error;
    /// Only a mutable global is stored to or lacks an initial value, and only an immutable one is loaded as a constant.
    MUTABILITY = "ml_program/mutability", Error;
    /// The body of a function or a subgraph takes and returns the types that its signature says.
    SIGNATURE = "ml_program/signature", Error;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["func", "subgraph"], func::syntax::function);
    dialect.directive("SymbolVisibility", syntax::visibility);
    dialect.directive("TypedInitialValue", syntax::initial_value);
    dialect.directive("TokenOrdering", syntax::ordering);
    dialect.rule(&["func"], |op, cx| function(op, cx, "ml_program.return"));
    dialect.rule(&["subgraph"], |op, cx| function(op, cx, "ml_program.output"));
    dialect.rule(&["global"], |op, cx| {
        cx.require(MUTABILITY, op.flag("is_mutable") || op.written("value").is_some(), op.attr_span("sym_name"), || {
            "a global that is not `mutable` must have an initial value".to_owned()
        })
    });
    dialect.rule(&["global_load", "global_load_const", "global_load_graph"], load);
    dialect.rule(&["global_store", "global_store_graph"], store);
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>, terminator: &str) -> Option<()> {
    let is_public = op.case("sym_visibility").is_none_or(|visibility| visibility == "public");
    cx.require(SIGNATURE, !is_public || op.region(0)?.block_count != Some(0), op.attr_span("sym_name"), || {
        "a function without a body must be `private`".to_owned()
    })?;
    require_signature(op, cx, SIGNATURE, terminator)
}

fn global(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<Arc<SymbolInfo>> {
    // These two also look in the modules further out, which a rule cannot see.
    let looks_further = matches!(op.name, "ml_program.global_load" | "ml_program.global_store");
    let constraint: Constraint = GLOBAL.error_if(!looks_further);
    symbols::resolve(cx, constraint, op.attr("global")?, op.attr_span("global"), "ml_program.global")
}

fn load(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let info = global(op, cx)?;
    if op.name == "ml_program.global_load_const" && info.attr("is_mutable").is_some() {
        let message = "a mutable global is no constant: load it with ml_program.global_load";
        return cx.report(MUTABILITY, op.attr_span("global"), message).link(info.span, "defined here").stop();
    }
    cx.result_type(GLOBAL, 0, info.ty.as_ref()?);
    Some(())
}

fn store(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let info = global(op, cx)?;
    if info.attr("is_mutable").is_none() {
        let message = "only a `mutable` global can be stored to";
        return cx.report(MUTABILITY, op.attr_span("global"), message).link(info.span, "defined here").stop();
    }
    cx.require_type(GLOBAL, op.operand("value")?, info.ty.as_ref()?, "the global is")
}
