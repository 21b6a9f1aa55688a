pub mod calls;
pub mod passing;
pub mod syntax;

use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op, Region};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "func", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

rules::constraints! {
    /// A function returns values of the types that its signature says.
    RETURN = "func.return/signature", Error;
    /// The entry block of a function takes the arguments that its signature says.
    ENTRY_BLOCK = "func.func/entry-block", Error;
    /// Each attribute of an argument or a result has the name of a dialect before its own.
    ATTRIBUTE_NAME = "func.func/attribute-name", Error;
    /// A function is `public`, `private` or `nested`.
    VISIBILITY = "func.func/visibility", Error;
    /// A function without a body is not public.
    DECLARATION = "func.func/declaration", Error;
    /// A call or a function constant names a function of the nearest symbol table.
    CALLEE = "func.call/callee", Error;
    /// A call passes and takes the types that the callee's signature says.
    CALL_SIGNATURE = "func.call/signature", Error;
    /// The sizes that a call passes can be as the body of the callee needs them.
    CALL_SIZES = "func.call/sizes", Warning;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["func"], syntax::function);
    dialect.rule(&["call"], calls::call);
    dialect.rule(&["call_indirect"], calls::call_indirect);
    dialect.rule(&["constant"], calls::constant);
    // Its format leaves the operand and result types to C++.
    dialect.amend(&["call_indirect"], |def| def.elements = None);
    dialect.syntax(&["call_indirect"], syntax::call_indirect);
    dialect.snippet(&["func"], " @‹name›(‹%x›: ‹type›) -> ‹type› {\n\t‹›\n\treturn ‹%result› : ‹=4›\n}");
}

/// Checks the head of a function against its body. Returns the body, if it has one.
pub fn checked_body<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o Region> {
    let (inputs, _) = op.signature()?;
    check_attributes(op, cx)?;
    let body = op.region(0)?;
    if body.block_count == Some(0) {
        let is_public = op.case("sym_visibility").is_none_or(|visibility| visibility == "public");
        cx.require(DECLARATION, !is_public, op.attr_span("sym_name"), || {
            "a function without a body must be `private`".to_owned()
        });
        return None;
    }
    cx.require_passes(ENTRY_BLOCK, &body.args, op.span, &inputs, "the signature").map(|()| body)
}

fn check_attributes(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(other) = op.case("sym_visibility").filter(|own| !["public", "private", "nested"].contains(own)) {
        let message = format!("a function is public, private or nested, not {other}");
        return cx.fail(VISIBILITY, op.attr_span("sym_visibility"), message);
    }
    for list in ["arg_attrs", "res_attrs"] {
        let dictionaries = op.attr(list).and_then(ir::Attr::as_array).unwrap_or_default();
        let entries = dictionaries
            .iter()
            .filter_map(|own| if let ir::Attr::Dictionary(entries) = own { Some(entries.iter()) } else { None });
        if let Some((name, _)) = entries.flatten().find(|(name, _)| !name.contains('.')) {
            let message = format!("an attribute of an argument or a result needs a dialect, as in `acme.{name}`");
            return cx.fail(ATTRIBUTE_NAME, op.attr_span(list), message);
        }
    }
    Some(())
}
