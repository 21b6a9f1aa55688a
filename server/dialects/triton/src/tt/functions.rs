//! Kernels, the functions that they call, and calls.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op, SymbolLookup, counted};
use upstream_dialects::func::{self, passing::Passing};

rules::constraints! {
    /// A function returns values of the types that its signature says.
    RETURN = "tt.return/signature", Error;
    /// A call names a `tt.func` of its module.
    CALLEE = "tt.call/callee", Error;
    /// A call passes and takes the types that the callee's signature says.
    SIGNATURE = "tt.call/signature", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["func"], func::syntax::function);
    dialect.rule(&["func"], function);
    dialect.rule(&["call"], call);
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (body, (_, results)) = (func::checked_body(op, cx)?, op.signature()?);
    for exit in body.exits.iter().filter(|exit| exit.name == "tt.return") {
        if let Some(values) = &exit.operands {
            Passing { values, name: exit.span, head: exit.head }.require(RETURN, (&results, "the signature"), true, cx);
        }
    }
    Some(())
}

fn call(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let Attr::SymbolRef(path) = op.attr("callee")? else { return None };
    let (name, at) = (path.first()?, op.attr_span("callee"));
    let callee = match cx.symbol(name) {
        SymbolLookup::Found(info) if info.op == "tt.func" => info,
        SymbolLookup::Found(info) => return cx.fail(CALLEE, at, format!("@{name} is a {}, not a tt.func", info.op)),
        SymbolLookup::Missing => return cx.fail(CALLEE, at, format!("there is no function @{name}")),
        SymbolLookup::Unknown => return None,
    };
    let (inputs, results) = callee.signature.as_ref()?;
    let signature = format!("the signature of @{name}");
    Passing::by(op, &op.operands).require(SIGNATURE, (inputs, &signature), callee.has_body, cx)?;
    cx.require(SIGNATURE, op.results.len() == results.len(), op.span, || {
        format!("@{name} returns {}, not {}", counted(results.len(), "value"), op.results.len())
    })?;
    for (index, result) in results.iter().enumerate() {
        cx.result_type(SIGNATURE, index, &result.ty);
    }
    Some(())
}
