//! Linalg. Each structured op is a nest of loops, with a map from the loops to the axes of each operand.

mod axes;
mod body;
mod contractions;
mod costs;
mod elements;
mod loops;
mod named;
mod operands;
mod short_body;
mod snippets;
mod structured;
mod syntax;
mod winograd;

use ods::{Arity, OpDef, Predicate, TypeClass};
use reader::{Behaviour, DialectSpec};
use rules::Op;

use crate::shared::{index_list, pack};

pub const DIALECT: DialectSpec = DialectSpec {
    name: "linalg",
    tables: &[include_str!("table.json"), include_str!("table.llvm19.json"), include_str!("table.llvm24.json")],
    install,
};

rules::constraints! {
    /// A structured op has as many inputs and outputs as it takes, and they are all tensors or all memrefs.
    OPERANDS = "linalg/operands", Error;
    /// Each operand has an indexing map from all the loops to all its axes, and each loop indexes some axis alone.
    MAPS = "linalg/indexing-maps", Error;
    /// All the axes that one loop runs over have one size.
    LOOP_SIZE = "linalg/loop-size", Error;
    /// An index that a map computes from the loops stays within its axis.
    BOUNDS = "linalg/bounds", Error;
    /// Each tensor in `outs` gives a result of its type.
    RESULT = "linalg/result", Error;
    /// The body takes one element of each operand.
    ARGUMENTS = "linalg/body-arguments", Error;
    /// The body ends with a `linalg.yield` of one element for each output.
    YIELD = "linalg/yield", Error;
    /// The arithmetic of a named op is defined on its element types.
    ELEMENT = "linalg/element-type", Error;
    /// `strides` and `dilations` have one entry for each spatial axis, and none is 0.
    WINDOW = "linalg/window", Error;
    /// The maps of a contraction only reorder and leave out loops, and keep the part that each loop plays.
    CONTRACTION = "linalg/contraction", Error;
    /// `dimensions`, `permutation` and `dimension` name axes that exist, each once.
    AXES = "linalg/axes", Error;
    /// The output has the shape that follows from the input.
    SHAPE = "linalg/shape", Error;
    /// `linalg.index` stands directly in a structured op, and names one of its loops.
    INDEX = "linalg.index/loop", Error;
    /// The operands of a Winograd transform fit its tile and kernel sizes.
    WINOGRAD = "linalg/winograd", Error;
}

/// The rule says why `strides` and `dilations` have so many entries.
fn leave_step_counts_to_rule(def: &mut OpDef) {
    for attribute in def.attributes.iter_mut().filter(|own| ["strides", "dilations"].contains(&&*own.name)) {
        if let Predicate::All(parts) = std::sync::Arc::make_mut(&mut attribute.predicate) {
            parts.retain(|part| !matches!(part, Predicate::TypeOf(inner) if matches!(**inner, Predicate::Sizes(_))));
        }
    }
}

fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.release_of(release_of);
    dialect.cast(crate::arith::write_cast);

    let with_body = dialect.ops_where(|def| !def.regions.is_empty());
    let with_body: Vec<_> = with_body.iter().map(|name| name.as_str()).collect();
    // Where the body is written, so is its terminator.
    dialect.amend(&with_body, |def| def.implicit_terminator = None);
    dialect.on_region(&with_body, body::note_loops);

    let named = dialect.ops_where(|def| def.operand_slot("outputs").is_some() && def.name != "linalg.generic");
    let named: Vec<_> = named.iter().map(|name| name.as_str()).collect();
    dialect.amend(&named, leave_step_counts_to_rule);
    dialect.syntax(&named, syntax::named);
    dialect.rule(&named, structured::named);
    dialect.syntax(&["generic"], syntax::generic);
    dialect.rule(&["generic"], structured::generic);
    dialect.amend(&["elementwise"], add_newer_kinds);

    dialect.syntax(&["map", "reduce", "transpose", "broadcast"], syntax::over_axes);
    dialect.rule(&["map"], axes::map);
    dialect.rule(&["reduce"], axes::reduce);
    dialect.rule(&["transpose"], axes::transpose);
    dialect.rule(&["broadcast"], axes::broadcast);
    dialect.rule(&["softmax"], axes::softmax);

    dialect.syntax(&["yield"], syntax::yielded);
    dialect.rule(&["yield"], body::yield_parent);
    dialect.rule(&["index"], body::index);

    dialect.rule(&["winograd_filter_transform"], winograd::filter);
    dialect.rule(&["winograd_input_transform"], winograd::input);
    dialect.rule(&["winograd_output_transform"], winograd::output);

    dialect.directive("DynamicIndexList", index_list::directive);
    dialect.amend(&["pack", "unpack"], admit_memrefs);
    dialect.syntax(&["pack", "unpack"], syntax::pack);
    pack::install(dialect);
    costs::install(dialect);
    snippets::install(dialect);
}

fn release_of(op: &Op<'_>) -> Option<u32> {
    let has = |attribute| op.written(attribute).is_some();
    match op.entry?.forms.as_slice() {
        [only] if only.release == Some(19) => Some(19),
        [_] => {
            matches!(op.name, "linalg.contract" | "linalg.elementwise" | "linalg.pack" | "linalg.unpack").then_some(22)
        }
        _ if has("m") && has("r") => Some(19),
        _ => (has("fmr") || has("indexing_maps")).then_some(22),
    }
}

/// Releases after LLVM 22 have more functions.
fn add_newer_kinds(def: &mut OpDef) {
    let newer = ["sin", "cos", "tan", "acos", "acosh", "asin", "asinh", "atan", "atanh", "log10", "log1p", "log2"];
    for kind in def.attributes.iter_mut().filter(|attribute| attribute.name == "kind") {
        kind.cases.extend(newer.map(|name| (name.into(), -1)));
    }
}

/// Releases after LLVM 22 also pack memrefs, which gives no result.
fn admit_memrefs(def: &mut OpDef) {
    let container = Predicate::Any([TypeClass::Tensor, TypeClass::MemRef].map(Predicate::Is).into());
    let ranked = Predicate::All(vec![container, Predicate::Is(TypeClass::Ranked)]);
    def.operands.iter_mut().take(2).for_each(|operand| operand.predicate = ranked.clone().into());
    def.results.iter_mut().for_each(|result| result.arity = Arity::Optional);
    def.elements = None;
}
