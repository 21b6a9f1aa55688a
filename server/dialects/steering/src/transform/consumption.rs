//! A transformation that consumes a handle leaves it invalid, so a sequence says which of its arguments it consumes.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Finding, Op, Severity, SymbolLookup, Value};
use smol_str::ToSmolStr;

rules::constraints! {
    /// An argument that is marked `transform.readonly` is not consumed by an op of the sequence.
    READONLY = "transform/consumes-readonly", Error;
    /// An argument is not both `transform.readonly` and `transform.consumed`. It is one of them where its sequence has no
    /// body, or is called. A matcher consumes none.
    MARKS = "transform/argument-marks", Error;
    /// One op at most consumes a handle. In a named sequence it is a warning: the interpreter fails, not the verifier.
    CONSUMED_TWICE = "transform/consumed-twice", Error;
}

/// They consume their first operand, and read the others.
const CONSUMERS: &str = "affine.simplify_bounded_affine_ops affine.simplify_min_max_affine_ops apply_registered_pass \
    bufferization.empty_tensor_to_alloc_tensor bufferization.one_shot_bufferize foreach_match \
    func.deduplicate_func_args func.replace_func_signature gpu.map_forall_to_blocks gpu.map_nested_forall_to_threads \
    loop.coalesce loop.forall_to_for loop.forall_to_parallel loop.outline loop.parallel_for_to_nested_fors loop.peel \
    loop.pipeline loop.promote_if_one_iteration loop.unroll loop.unroll_and_jam memref.alloca_to_global \
    memref.make_loop_independent memref.multibuffer nvgpu.create_async_groups nvgpu.pipeline_shared_memory_copies \
    nvgpu.rewrite_copy_as_tma nvgpu.rewrite_matmul_as_mma_sync tensor.make_loop_independent xegpu.set_desc_layout \
    alternatives";

/// The other ops that start with `structured.` consume their first operand.
const STRUCTURED_READERS: [&str; 6] = [
    "continuous_tile_sizes",
    "eliminate_empty_tensors",
    "hoist_pad.build_packing_loop_nest",
    "match",
    "multitile_sizes",
    "promote_tensor",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Missing,
    Readonly,
    Consumed,
    Both,
}

impl Mark {
    /// Of the nth argument, given the `arg_attrs` of its sequence.
    pub fn of(attributes: Option<&Attr>, argument: usize) -> Mark {
        let own = attributes.and_then(Attr::as_array).and_then(|all| all.get(argument));
        match ["transform.readonly", "transform.consumed"].map(|name| own.and_then(|own| own.field(name))) {
            [None, None] => Mark::Missing,
            [Some(_), None] => Mark::Readonly,
            [None, Some(_)] => Mark::Consumed,
            [Some(_), Some(_)] => Mark::Both,
        }
    }
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.on_region(&["named_sequence"], note_readonly);
}

/// Tells the ops in a sequence the names of the arguments that they may only read.
fn note_readonly(op: &Op<'_>, _: usize, args: &mut [Value]) -> Option<Attr> {
    let readonly = args.iter().enumerate().filter(|(at, _)| Mark::of(op.attr("arg_attrs"), *at) == Mark::Readonly);
    Some(Attr::Array(readonly.map(|(_, arg)| Attr::String(arg.name.clone())).collect()))
}

fn consumes(op: &Op<'_>, cx: &mut Cx<'_>, operand: usize) -> bool {
    match op.name.trim_start_matches("transform.") {
        "loop.fuse_sibling" | "structured.pack_transpose" => true,
        "include" => callee_mark(op, cx, operand) == Some(Mark::Consumed),
        _ if operand > 0 => false,
        "apply_conversion_patterns" => !op.flag("preserve_handles"),
        "structured.bufferize_to_allocation" => !op.flag("bufferize_destination_only"),
        name => match name.strip_prefix("structured.") {
            // A project's own ops may be imported under this name.
            Some(own) => !STRUCTURED_READERS.contains(&own) && op.dialect.is_some_and(|dialect| dialect.is_bundled),
            None => CONSUMERS.split(' ').any(|consumer| consumer == name),
        },
    }
}

fn callee_mark(op: &Op<'_>, cx: &mut Cx<'_>, argument: usize) -> Option<Mark> {
    let Attr::SymbolRef(path) = op.attr("target")? else { return None };
    let SymbolLookup::Found(callee) = cx.symbol(path.first()?) else { return None };
    Some(Mark::of(callee.attr("arg_attrs"), argument))
}

pub(super) fn claim_consumed(op: &Op<'_>, cx: &mut Cx<'_>) {
    let severity = match cx.parent().name.as_str() {
        "transform.sequence" => Severity::Error,
        "transform.named_sequence" => Severity::Warning,
        _ => return,
    };
    let depth = cx.parents_from(1).count();
    for (index, operand) in op.operands.iter().enumerate() {
        // The verifier of a sequence looks only at the handles that it defines.
        if let Some(definition) = operand.definition.as_ref().filter(|own| usize::from(own.depth) == depth)
            && consumes(op, cx, index)
        {
            let message = format!("{} consumes {operand}, which is consumed already", op.name);
            let finding = Finding { severity, ..Finding::new(CONSUMED_TWICE, operand.span, message) };
            cx.claim_alone(definition.span, operand.number.unwrap_or(0).to_smolstr(), finding);
        }
    }
}

pub(super) fn require_consumable(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let note = cx.parent().note.clone().filter(|_| cx.parent().name == "transform.named_sequence")?;
    let readonly = note.as_array()?;
    for (index, operand) in op.operands.iter().enumerate() {
        if readonly.iter().any(|name| name.as_str() == Some(&operand.name)) && consumes(op, cx, index) {
            let message = format!("{} consumes {operand}, which is marked `transform.readonly`", op.name);
            let definition = operand.definition.as_ref()?.span;
            return cx
                .report(READONLY, operand.span, message)
                .link(definition, "mark this `transform.consumed`")
                .stop();
        }
    }
    Some(())
}

/// Checks the marks on the arguments of a named sequence.
pub(super) fn require_marks(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let ((inputs, _), is_declaration) = (op.signature()?, op.region(0).is_some_and(|body| body.block_count == Some(0)));
    for (index, input) in inputs.iter().enumerate() {
        let fault = match Mark::of(op.attr("arg_attrs"), index) {
            Mark::Both => "cannot be both `transform.readonly` and `transform.consumed`",
            Mark::Missing if is_declaration => "of a declaration must be `transform.readonly` or `transform.consumed`",
            _ => continue,
        };
        return cx.fail(MARKS, input.at(), format!("argument {index} {fault}"));
    }
    Some(())
}
