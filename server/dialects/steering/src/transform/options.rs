//! Attributes that choose how a transformation works.

use ir::Attr;
use itertools::Itertools;
use reader::Behaviour;
use rules::{Cx, Op, counted};

use super::control::YIELD;
use crate::shared::regions::require_results;

rules::constraints! {
    /// An option has one of the values that its op supports, and comes with the options that it needs.
    OPTION = "transform/option", Error;
}

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.rule(&["bufferization.one_shot_bufferize"], one_shot_bufferize);
    dialect.rule(&["structured.bufferize_to_allocation"], |op, cx| {
        let copies = ["bufferization.materialize_in_destination", "memref.copy", "linalg.copy"];
        require_one_of(op, cx, "memcpy_op", &copies)?;
        require_one_of(op, cx, "alloc_op", &["memref.alloc", "memref.alloca"])
    });
    dialect.rule(&["func.cast_and_call"], |op, cx| {
        let has_one = op.operand("function").is_some() != op.written("function_name").is_some();
        cx.require(OPTION, has_one, op.span, || "the function is given either by its name or by a handle".to_owned())
    });
    dialect.rule(&["apply_registered_pass"], pass_options);
    dialect.rule(&["tune.knob"], knob);
    dialect.rule(&["tune.alternatives"], alternatives);
}

pub(super) fn require_one_of(op: &Op<'_>, cx: &mut Cx<'_>, name: &str, values: &[&str]) -> Option<()> {
    let written = op.written(name).and_then(|attr| attr.value.as_str());
    let Some(other) = written.filter(|text| !values.contains(text)) else { return Some(()) };
    cx.fail(OPTION, op.attr_span(name), format!("`{name}` is one of {}, not \"{other}\"", values.join(", ")))
}

fn one_shot_bufferize(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    require_one_of(op, cx, "memcpy_op", &["memref.copy", "linalg.copy"])?;
    let name = ["print_conflicts", "dump_alias_sets"].into_iter().find(|name| op.flag(name))?;
    cx.require(OPTION, op.flag("test_analysis_only"), op.attr_span(name), || {
        format!("`{name}` needs `test_analysis_only`")
    })
}

/// The numbers of the operands that stand for options.
fn operand_numbers(option: &Attr) -> Vec<Option<i64>> {
    match option {
        Attr::Array(members) => members.iter().flat_map(operand_numbers).collect(),
        Attr::Dictionary(entries) => entries.iter().flat_map(|(_, value)| operand_numbers(value)).collect(),
        Attr::Opaque => vec![None],
        _ if option.named("transform.param_operand").is_some() => vec![option.field("index").and_then(Attr::as_int)],
        _ => Vec::new(),
    }
}

fn pass_options(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let numbers: Vec<_> = op.attr("options").into_iter().flat_map(operand_numbers).collect::<Option<_>>()?;
    let count = op.operands_of("dynamic_options").len();
    cx.require(OPTION, numbers.iter().copied().sorted().eq(0..count as i64), op.attr_span("options"), || {
        format!("the options must name each of {} once, but name {numbers:?}", counted(count, "parameter"))
    })
}

fn knob(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (selected, options) = (op.attr("selected")?, op.attr("options")?.as_array()?);
    cx.require(
        OPTION,
        options.iter().any(|option| option.same(selected) != Some(false)),
        op.attr_span("selected"),
        || format!("{selected} is not among the options"),
    )
}

fn alternatives(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(index) = op.int("selected_region_attr").filter(|index| !(0..op.regions.len() as i64).contains(index)) {
        let message = format!("region {index} is selected, but the op has {}", counted(op.regions.len(), "region"));
        return cx.fail(OPTION, op.attr_span("selected_region_attr"), message);
    }
    require_results(op, cx, YIELD, "transform.yield")
}
