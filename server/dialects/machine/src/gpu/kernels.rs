//! Functions and launches.

use ir::{Attr, Container};
use reader::Behaviour;
use rules::{Cx, Op, Region, SymbolLookup, counted};
use upstream_dialects::func::passing::Passing;

use super::syntax::WORKGROUP_COUNT;
use crate::shared::memrefs::{PRIVATE, WORKGROUP, memory_space};

rules::constraints! {
    /// A function has a body, which takes and returns the types of its signature. A kernel returns nothing.
    SIGNATURE = "gpu.func/signature", Error;
    /// The buffers of a function or a launch are memrefs, in the memory that their clause names.
    ATTRIBUTION = "gpu/attribution", Error;
    /// The body of a launch takes the ids and the sizes, and ends with `gpu.terminator`.
    BODY = "gpu.launch/body", Error;
    /// A launch names a kernel in a GPU module, and passes the types that the kernel takes.
    KERNEL = "gpu.launch_func/kernel", Error;
}

pub fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    // The mark of a kernel is no attribute of the op's own, but its launches must see it.
    dialect.amend(&["func"], |def| {
        def.attributes.extend(["gpu.kernel", "kernel"].map(|name| ods::AttrDef {
            name: name.into(),
            optional: true,
            ..Default::default()
        }));
    });
    dialect.rule(&["func"], function);
    dialect.rule(&["launch"], launch);
    dialect.rule(&["launch_func"], launch_function);
}

fn function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (inputs, results) = op.signature()?;
    if let Some(result) = results.first().filter(|_| op.flag("gpu.kernel") || op.flag("kernel")) {
        return cx.fail(SIGNATURE, result.at(), "a kernel returns nothing");
    }
    let body = op.region(0)?;
    require!(cx, SIGNATURE, body.block_count != Some(0), op.span, "a gpu.func needs a body")?;
    cx.require_passes(SIGNATURE, &body.args[..inputs.len().min(body.args.len())], op.span, &inputs, "the signature")?;
    require_attributions(op, cx, body, inputs.len())?;
    for exit in body.exits.iter().filter(|exit| exit.name == "gpu.return") {
        if let Some(values) = &exit.operands {
            Passing { values, name: exit.span, head: exit.head }.require(
                SIGNATURE,
                (&results, "the signature"),
                true,
                cx,
            );
        }
    }
    Some(())
}

/// They follow the first `leading` arguments of the body.
fn require_attributions(op: &Op<'_>, cx: &mut Cx<'_>, body: &Region, leading: usize) -> Option<()> {
    let shared = usize::try_from(op.int(WORKGROUP_COUNT).unwrap_or(0)).ok()?;
    let count = leading.checked_add(shared)?;
    require!(
        cx,
        ATTRIBUTION,
        count <= body.args.len(),
        op.span,
        "the body takes at least {}",
        counted(count, "argument")
    )?;
    for (index, buffer) in body.args[leading..].iter().enumerate().filter(|(_, buffer)| !buffer.ty.is_unknown()) {
        let is_memref = buffer.ty.container() == Some(Container::MemRef) && buffer.ty.rank().is_some();
        require!(cx, ATTRIBUTION, is_memref, buffer.at(), "{buffer} must be a ranked memref, not {}", buffer.ty)?;
        // What a number means depends on the target.
        if memory_space(&buffer.ty).is_some_and(|space| space.named("gpu.address_space").is_some()) {
            (if index < shared { WORKGROUP } else { PRIVATE }).require(cx, ATTRIBUTION, buffer)?;
        }
    }
    Some(())
}

fn launch(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let body = op.region(0).filter(|body| body.block_count != Some(0))?;
    let leading = if op.operand("clusterSizeX").is_some() { 18 } else { 12 };
    require!(
        cx,
        BODY,
        body.args.len() >= leading,
        op.span,
        "the body takes {leading} ids and sizes, not {}",
        body.args.len()
    )?;
    require_attributions(op, cx, body, leading)?;
    let mut ends = body.exits.iter().filter(|exit| exit.is_terminator == Some(true) && exit.successors.is_empty());
    let other = ends.find(|exit| exit.name != "gpu.terminator")?;
    cx.fail(BODY, other.span, format!("the body of a launch ends with gpu.terminator, not {}", other.name))
}

fn launch_function(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (name @ Attr::SymbolRef(path), at) = (op.attr("kernel")?, op.attr_span("kernel")) else { return None };
    // The verifier looks only at the launches that stand directly in a function.
    let (container, constraint) =
        (path.first()?, KERNEL.error_if(cx.parent().is_isolated && !cx.parent().is_symbol_table));
    match cx.symbol(container) {
        SymbolLookup::Found(module) if module.op == "gpu.module" => {}
        // A binary shows nothing of its kernels.
        SymbolLookup::Found(other) => {
            return require!(
                cx,
                constraint,
                other.op == "gpu.binary",
                at,
                "@{container} is a {}, not a gpu.module",
                other.op
            );
        }
        SymbolLookup::Missing => return cx.fail(constraint, at, format!("there is no gpu.module @{container}")),
        SymbolLookup::Unknown => return None,
    }
    let kernel = match cx.nested_symbol(path) {
        SymbolLookup::Found(kernel) => kernel,
        SymbolLookup::Missing => return cx.fail(constraint, at, format!("there is no kernel {name}")),
        SymbolLookup::Unknown => return None,
    };
    // Once lowered, a kernel may take other types than its launch passes.
    let inputs = &kernel.signature.as_ref().filter(|_| kernel.op == "gpu.func")?.0;
    if kernel.attr("gpu.kernel").or(kernel.attr("kernel")).is_none() {
        return cx
            .report(constraint, at, format!("{name} is not marked `kernel`"))
            .link(kernel.span, "defined here")
            .stop();
    }
    Passing::by(op, op.operands_of("kernelOperands")).require(
        constraint,
        (inputs, &format!("the signature of {name}")),
        true,
        cx,
    )
}
