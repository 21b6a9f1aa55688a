//! Calls, of functions, intrinsics and inline assembly.

use ir::Type;
use reader::Behaviour;
use rules::{Constraint, Cx, Op, SymbolInfo, Value, counted};
use upstream_dialects::func::passing::Passing;

use super::control::branch_to_both;
use super::symbols::{ALIAS, FUNCTION, INDIRECT_FUNCTION, named};
use super::types::{Signature, is_pointer};

rules::constraints! {
    /// A call names a function or goes through a pointer, and passes and takes the types of its signature.
    SIGNATURE = "llvm.call/signature", Error;
    /// A call of a variadic function, and only that, states the function's type as `vararg(...)`.
    VARIADIC = "llvm.call/variadic", Error;
    /// Each operand bundle has a tag, which is a string.
    BUNDLES = "llvm/bundles", Error;
    /// The name of an intrinsic starts with `llvm.`.
    INTRINSIC = "llvm.call_intrinsic/name", Error;
    /// Inline assembly cannot be forced into a tail call.
    ASSEMBLY = "llvm.inline_asm/tail-call", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["call"], call);
    dialect.rule(&["invoke"], invoke);
    dialect.rule(&["intr.assume"], require_bundles);
    dialect.rule(&["call_intrinsic"], |op, cx| {
        let (name, at) = (op.case("intrin")?, op.attr_span("intrin"));
        require!(cx, INTRINSIC, name.starts_with("llvm."), at, "the name of an intrinsic starts with `llvm.`")?;
        require_bundles(op, cx)
    });
    dialect.rule(&["inline_asm"], |op, cx| {
        let at = op.attr_span("tail_call_kind");
        require!(cx, ASSEMBLY, op.case("tail_call_kind")? != "musttail", at, "inline assembly cannot be `musttail`")
    });
}

fn require_bundles(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let count = op.ints("op_bundle_sizes").map_or(0, |sizes| sizes.len());
    let tags = op.attr("op_bundle_tags").and_then(|tags| tags.as_array()).unwrap_or_default();
    let fits = tags.len() == count && tags.iter().all(|tag| tag.as_str().is_some());
    require!(
        cx,
        BUNDLES,
        fits,
        op.attr_span("op_bundle_tags"),
        "there must be a string for each of {}",
        counted(count, "bundle")
    )
}

fn call(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_bundles(op, cx)?;
    let arguments = arguments(op, cx)?;
    let callee = named(op, cx, "callee", &[FUNCTION, INDIRECT_FUNCTION, ALIAS])?;
    require_callee(op, cx, SIGNATURE, arguments, &callee)
}

fn invoke(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    branch_to_both(op, cx, ["normalDestOperands", "unwindDestOperands"])?;
    require_bundles(op, cx)?;
    let arguments = arguments(op, cx)?;
    // LLVM 22 does not look at the callee.
    let callee = named(op, cx, "callee", &[FUNCTION, INDIRECT_FUNCTION, ALIAS]);
    if let (None, Some(finding)) = (&callee, cx.last_finding()) {
        finding.severity = rules::Severity::Warning;
    }
    require_callee(op, cx, SIGNATURE.warning(), arguments, &*callee?)
}

/// The operands without the pointer of an indirect call, checked against the type that the call itself states.
fn arguments<'o>(op: &'o Op<'_>, cx: &mut Cx<'_>) -> Option<&'o [Value]> {
    let mut arguments = op.operands_of("callee_operands");
    if op.attr("callee").is_none() {
        let Some(pointer) = arguments.split_off_first() else {
            return cx.fail(SIGNATURE, op.span, "a call needs a `callee` or a pointer");
        };
        let constraint = SIGNATURE.error_if(op.name == "llvm.call");
        let fits = is_pointer(&pointer.ty) != Some(false);
        require!(cx, constraint, fits, pointer.at(), "a call goes through a pointer, not {}", pointer.ty)?;
    }
    if let Some(signature) = op.type_attr("var_callee_type").and_then(Signature::of) {
        let at = op.attr_span("var_callee_type");
        require!(cx, VARIADIC, signature.is_variadic, at, "the type in `vararg` must end with `...`")?;
        let inputs = unwritten(signature.inputs);
        let fixed = &arguments[..arguments.len().min(inputs.len())];
        cx.require_passes(VARIADIC, fixed, op.span, &inputs, "the type in `vararg`")?;
        require_results(op, cx, VARIADIC, signature.results, "the type in `vararg`")?;
    }
    Some(arguments)
}

fn unwritten(types: &[Type]) -> Vec<Value> {
    types.iter().map(|ty| Value { ty: ty.clone(), ..Value::default() }).collect()
}

fn require_callee(
    op: &Op<'_>,
    cx: &mut Cx<'_>,
    constraint: Constraint,
    arguments: &[Value],
    callee: &SymbolInfo,
) -> Option<()> {
    let ty = ["function_type", "i_func_type", "alias_type"].iter().find_map(|name| callee.attr(name))?;
    let (signature, name) = (Signature::of(ty.as_type()?)?, op.attr("callee")?.to_string());
    let is_stated = !signature.is_variadic || op.attr("var_callee_type").is_some();
    let variadic = Constraint { severity: constraint.severity, ..VARIADIC };
    require!(cx, variadic, is_stated, op.attr_span("callee"), "{name} is variadic, so the call needs `vararg({ty})`")?;
    let inputs = callee.signature.as_ref().map_or_else(|| unwritten(signature.inputs), |(inputs, _)| inputs.clone());
    let fixed = if signature.is_variadic { &arguments[..arguments.len().min(inputs.len())] } else { arguments };
    Passing::by(op, fixed).require(constraint, (&inputs, &format!("the signature of {name}")), callee.has_body, cx)?;
    require_results(op, cx, constraint, signature.results, &name)
}

fn require_results(op: &Op<'_>, cx: &mut Cx<'_>, constraint: Constraint, results: &[Type], name: &str) -> Option<()> {
    let count = op.results.len();
    require!(
        cx,
        constraint,
        count == results.len(),
        op.span,
        "{name} returns {}, not {count}",
        counted(results.len(), "value")
    )?;
    results.iter().for_each(|result| _ = cx.result_type(constraint, 0, result));
    Some(())
}
