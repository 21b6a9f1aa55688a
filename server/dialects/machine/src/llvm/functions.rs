//! Functions.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op};
use upstream_dialects::func::passing::Passing;

use super::globals::require_comdat;
use super::parameters;
use super::symbols::FUNCTION;
use super::types::is_compatible;
use crate::shared::choices::require_case;

rules::constraints! {
    /// A function takes types that LLVM has, and returns one at most. Its entry block takes the same.
    SIGNATURE = "llvm.func/signature", Error;
    /// A function without a body is `external` or `extern_weak`, and no function is `common`.
    LINKAGE = "llvm.func/linkage", Error;
    /// `no_inline` excludes `always_inline`, and `optimize_none` needs it.
    INLINING = "llvm.func/inlining", Error;
    /// A function returns a value of the type that its signature says.
    RETURN = "llvm.return/signature", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["func"], function);
    dialect.on_region(&["func"], |function, _, _| {
        let noted = ["sym_name", "personality"]
            .into_iter()
            .filter_map(|name| Some((name.into(), function.attr(name)?.clone())));
        Some(Attr::Dictionary(noted.collect()))
    });
}

/// The `sym_name` and the `personality` of the function around an op.
pub fn enclosing(cx: &Cx<'_>) -> Option<Attr> {
    cx.parents_from(1).find(|parent| parent.name == FUNCTION)?.note.clone()
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, results) = op.signature()?;
    let at = op.attr_span("linkage");
    require!(cx, LINKAGE, op.case("linkage") != Some("common"), at, "a function cannot be `common`")?;
    require_comdat(op, cx)?;
    parameters::check(op, cx, &inputs, &results)?;
    let body = op.region(0)?;
    if body.block_count == Some(0) {
        return require_case(
            op,
            cx,
            LINKAGE,
            "linkage",
            &["external", "extern_weak"],
            " for a function without a body",
        );
    }
    let (never, at) = (op.flag("no_inline"), op.attr_span("sym_name"));
    require!(cx, INLINING, !(never && op.flag("always_inline")), at, "`no_inline` excludes `always_inline`")?;
    require!(cx, INLINING, never || !op.flag("optimize_none"), at, "`optimize_none` needs `no_inline`")?;
    cx.require_passes(SIGNATURE, &body.args, op.span, &inputs, "the signature")?;
    if let Some(foreign) = body.args.iter().find(|argument| is_compatible(&argument.ty) == Some(false)) {
        return cx.fail(SIGNATURE, foreign.at(), format!("LLVM has no type {}", foreign.ty));
    }
    for exit in body.exits.iter().filter(|exit| exit.name == "llvm.return") {
        if let Some(values) = &exit.operands {
            Passing { values, name: exit.span, head: exit.head }.require(RETURN, (&results, "the signature"), true, cx);
        }
    }
    Some(())
}
