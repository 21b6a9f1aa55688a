mod calls;
mod passing;
mod syntax;

use sema::{Behaviour, Cx, DialectSpec, Op};

use crate::onnx;

pub const DIALECT: DialectSpec =
    DialectSpec { name: "func", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

sema::constraints! {
    /// A function returns values of the types that its signature says.
    RETURN = "func.return/signature", Error;
    /// The entry block of a function takes the arguments that its signature says.
    ENTRY_BLOCK = "func.func/entry-block", Error;
    /// A function without a body is not public.
    DECLARATION = "func.func/declaration", Error;
    /// A call or a function constant names a function of the nearest symbol table.
    CALLEE = "func.call/callee", Error;
    /// A call passes and takes the types that the callee's signature says.
    CALL_SIGNATURE = "func.call/signature", Error;
    /// The sizes that a call passes can be as the body of the callee needs them.
    CALL_SIZES = "func.call/sizes", Warning;
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.syntax(&["func"], syntax::function);
    dialect.rule(&["func"], function);
    dialect.on_region(&["func"], |function, region, arguments| {
        crate::stablehlo::jax::name_arguments(function, arguments);
        onnx::function::name_sizes(function, region, arguments)
    });
    dialect.rule(&["call"], calls::call);
    dialect.rule(&["call_indirect"], calls::call_indirect);
    dialect.rule(&["constant"], calls::constant);
    // Its format leaves the operand and result types to C++.
    dialect.amend(&["call_indirect"], |def| def.elements = None);
    dialect.syntax(&["call_indirect"], syntax::call_indirect);
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, results) = op.signature()?;
    let body = op.region(0)?;
    if body.block_count == Some(0) {
        let is_public = op.case("sym_visibility").is_none_or(|visibility| visibility == "public");
        return cx.require(DECLARATION, !is_public, op.attr_span("sym_name"), || {
            "a function without a body must be `private`".to_owned()
        });
    }
    cx.require_passes(ENTRY_BLOCK, &body.args, op.span, &inputs, "the signature")?;
    for (exit, returned) in body.exits.iter().filter_map(|exit| Some((exit, exit.operands.as_ref()?))) {
        let (constraint, values) = match exit.name.as_str() {
            "func.return" => (RETURN, returned),
            "onnx.Return" => (onnx::RETURN, &onnx::function::generalized(returned, &results)),
            _ => continue,
        };
        let passing = passing::Passing { values, name: exit.span, head: exit.head };
        if passing.require(constraint, (&results, "the signature"), true, cx).is_some() {
            onnx::function::check_result_names(op, returned, cx);
        }
    }
    Some(())
}
