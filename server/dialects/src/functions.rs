//! `func.func`, with what exporters add to it: names for dynamic sizes, and returns of their own.

use onnx_dialects::onnx;
use reader::{Behaviour, DialectSpec};
use rules::{Cx, Op};
use torch_dialects::torch;
use upstream_dialects::func::{self, passing::Passing};
use xla_dialects::stablehlo::jax;

pub const DIALECT: DialectSpec = DialectSpec { install, ..func::DIALECT };

fn install(dialect: &mut Behaviour) {
    func::install(dialect);
    dialect.rule(&["func"], function);
    dialect.on_region(&["func"], |function, region, arguments| {
        jax::name_arguments(function, arguments);
        onnx::function::name_sizes(function, region, arguments).or_else(|| torch::onnx::note_opset(function))
    });
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (body, (_, results)) = (func::checked_body(op, cx)?, op.signature()?);
    for (exit, returned) in body.exits.iter().filter_map(|exit| Some((exit, exit.operands.as_ref()?))) {
        let (constraint, values) = match exit.name.as_str() {
            "func.return" => (func::RETURN, returned),
            "onnx.Return" => (onnx::RETURN, &onnx::function::generalized(returned, &results)),
            _ => continue,
        };
        let passing = Passing { values, name: exit.span, head: exit.head };
        if passing.require(constraint, (&results, "the signature"), true, cx).is_some() {
            onnx::function::check_result_names(op, returned, cx);
        }
    }
    Some(())
}
