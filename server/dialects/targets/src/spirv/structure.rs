//! Modules, functions and graphs, and where each op may stand.

use ir::{Attr, Type};
use reader::Behaviour;
use rules::{Cx, Finding, Op, Value, counted};

use super::types::{ARRAY, POINTER, TENSOR, component, pointee, storage_class};
use crate::shared::symbols;

rules::constraints! {
    /// Definitions stand directly in a module, control flow within a function, and the ops of a graph in a graph.
    /// A module and its functions hold no op of another dialect.
    PLACE = "spirv/place", Error;
    /// A function returns at most one value, says how its physical pointers alias, and in a module has a body or is
    /// imported. A graph takes tensors and gives at least one.
    FUNCTION = "spirv.func/signature", Error;
    /// A function or a graph returns what its signature says.
    RETURN = "spirv/return", Error;
    /// A call names a `spirv.func`, and passes and takes the types of its signature.
    CALL = "spirv.FunctionCall/signature", Error;
    /// An entry point names a function and global variables of its module, once for each execution model.
    ENTRY_POINT = "spirv.EntryPoint/symbols", Error;
}

#[rustfmt::skip]
const IN_MODULES: [&str; 9] = [
    "func", "GlobalVariable", "EntryPoint", "ExecutionMode", "SpecConstant", "SpecConstantComposite",
    "EXT.SpecConstantCompositeReplicate", "ARM.Graph", "ARM.GraphEntryPoint",
];
#[rustfmt::skip]
const IN_FUNCTIONS: [&str; 11] = [
    "Branch", "BranchConditional", "Switch", "FunctionCall", "Return", "ReturnValue", "Unreachable", "mlir.addressof",
    "mlir.loop", "mlir.selection", "SpecConstantOperation",
];

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.common_rule(place);
    dialect.host_rule(stranger);
    dialect.on_region(&["func"], |op, _, _| op.attr("function_type").cloned());
    dialect.rule(&["func"], function);
    dialect.rule(&["ARM.Graph"], graph);
    dialect.rule(&["Return", "ReturnValue"], nested_return);
    dialect.rule(&["FunctionCall"], |op, cx| symbols::call(op, cx, CALL, "spirv.func"));
    dialect.rule(&["EntryPoint"], entry_point);
}

fn place(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let name = op.name.strip_prefix("spirv.")?;
    let is_known = || cx.parents_from(1).all(|parent| !parent.is_opaque);
    // Each function is isolated, so the outermost op of the scope is the function if there is one.
    let scope = cx.parents_from(1).next()?;
    let demand = match name {
        _ if IN_MODULES.contains(&name) && !cx.parent().is_symbol_table => "directly in a module",
        _ if IN_FUNCTIONS.contains(&name) && scope.is_symbol_table => "in a function",
        "ARM.GraphConstant" | "ARM.GraphOutputs" if scope.name != "spirv.ARM.Graph" => "in a spirv.ARM.Graph",
        _ => return None,
    };
    is_known().then_some(())?;
    cx.fail(PLACE, op.span, format!("{} must stand {demand}", op.name))
}

fn stranger(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let host = cx.ancestors().find(|parent| parent.name != "spirv.func")?;
    cx.require(PLACE, host.name != "spirv.module", op.span, || {
        format!("a spirv.module and its functions hold only ops of spirv, not {}", op.name)
    })
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, results) = op.signature()?;
    if let Some(second) = results.get(1) {
        return cx.fail(FUNCTION, second.at(), format!("a function returns at most one value, not {}", results.len()));
    }
    for (index, input) in inputs.iter().enumerate() {
        aliasing(op, cx, index, input);
    }
    if op.region(0)?.block_count == Some(0) && cx.parent().name == "spirv.module" {
        let is_imported = op
            .attr("linkage_attributes")
            .is_some_and(|linkage| linkage.to_string().contains("Import") || *linkage == Attr::Opaque);
        return cx.require(FUNCTION, is_imported, op.span, || {
            "a function without a body needs the linkage `Import`".to_owned()
        });
    }
    symbols::entry_block(op, cx, FUNCTION)?;
    symbols::returns(op, cx, RETURN, &["spirv.Return", "spirv.ReturnValue"], &results)
}

/// A pointer into `PhysicalStorageBuffer` says whether it aliases.
fn aliasing(op: &Op<'_>, cx: &mut Cx<'_>, index: usize, input: &Value) -> Option<()> {
    let held = pointee(&input.ty)?;
    let (physical, choices) = match held.dialect_name() {
        Some(POINTER) => (held, ["AliasedPointer", "RestrictPointer"]),
        Some(ARRAY) => (component(held), ["Aliased", "Restrict"]),
        _ => (&input.ty, ["Aliased", "Restrict"]),
    };
    (storage_class(physical)? == "PhysicalStorageBuffer").then_some(())?;
    let decoration = op.attr("arg_attrs").and_then(|attrs| attrs.as_array()?.get(index)?.field("spirv.decoration"));
    let is_said = decoration.is_some_and(|decoration| decoration.case().is_none_or(|case| choices.contains(&case)));
    cx.require(FUNCTION, is_said, input.at(), || {
        format!("a pointer into PhysicalStorageBuffer needs the decoration {}", choices.join(" or "))
    })
}

/// The function checks the returns of its own blocks.
fn nested_return(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    cx.parents_from(2).next()?;
    let signature: Type =
        cx.parents_from(1).next().filter(|scope| scope.name == "spirv.func")?.note.as_ref()?.as_type()?.clone();
    let (_, results) = signature.signature()?;
    cx.require(RETURN, results.len() == op.operands.len(), op.span, || {
        format!("the function returns {}, not {}", counted(results.len(), "value"), op.operands.len())
    })?;
    cx.require_type(RETURN, op.operands.first()?, results.first()?, "the function returns")
}

fn graph(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, results) = op.signature()?;
    cx.require(FUNCTION, !results.is_empty(), op.span, || "a graph has at least one result".to_owned())?;
    if let Some(other) =
        inputs.iter().chain(&results).find(|value| !value.ty.is_named(TENSOR) && !value.ty.is_unknown())
    {
        return cx.fail(FUNCTION, other.at(), format!("a graph takes and gives !{TENSOR}, not {}", other.ty));
    }
    symbols::entry_block(op, cx, FUNCTION)?;
    symbols::returns(op, cx, RETURN, &["spirv.ARM.GraphOutputs"], &results)
}

fn entry_point(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    (cx.parent().name == "spirv.module").then_some(())?;
    let function = symbols::named_by(op, cx, ENTRY_POINT, "fn", &["spirv.func"])?;
    if let Some(model) = op.case("execution_model") {
        let message = format!("{} is an entry point for {model} already", op.attr("fn")?);
        cx.claim_alone(function.span, model.into(), Finding::new(ENTRY_POINT, op.span, message));
    }
    let mut variables = op.attr("interface")?.as_array()?.iter();
    variables.try_for_each(|variable| {
        symbols::resolve(cx, ENTRY_POINT, variable, op.attr_span("interface"), &["spirv.GlobalVariable"]).map(drop)
    })
}
