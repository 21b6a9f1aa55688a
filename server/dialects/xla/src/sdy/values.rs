//! The shardings of arguments and results: on an op of any dialect, and on those that only mark a value.

use ir::Attr;
use reader::Behaviour;
use rules::{Cx, Op, Surroundings, Value};

use super::placement::{self, Site};
use super::sharding::{self, members};
use super::{computations, factors};
use crate::shared::contents;

rules::constraints! {
    /// `sdy.sharding` is a `#sdy.sharding_per_value` on an op, and a `#sdy.sharding` on an argument or a result.
    KIND = "sdy.sharding/kind", Error;
    /// An edge has a static shape, and is the only use of an argument, or of a result that may have an edge.
    EDGE = "sdy.data_flow_edge/operand", Error;
    /// A barrier stops propagation in at least one direction.
    BARRIER = "sdy.propagation_barrier/direction", Error;
}

const KEY: &str = "sdy.sharding";

pub(super) fn install(dialect: &mut Behaviour) {
    dialect.constraints(CONSTRAINTS);
    dialect.guest_rule(guest_rule);
    dialect.guest_arguments(note_arguments);
    dialect.rule(&["sharding_constraint", "reshard"], mark);
    dialect.rule(&["data_flow_edge", "func_data_flow_edge"], edge);
    dialect.rule(&["propagation_barrier"], barrier);
    dialect.rule(&["constant"], |op, cx| {
        cx.result_constant(0, op.attr("value")?);
        Some(())
    });
}

/// Says the shardings of the first results. Later ops go by them even where they are at fault.
pub fn note_results(cx: &mut Cx<'_>, shardings: &[Attr]) {
    for (index, attr) in shardings.iter().enumerate() {
        let mesh = sharding::mesh_attr(attr, |name| cx.symbol(name));
        cx.result_note(index, sharding::note(attr, mesh, None));
    }
}

fn guest_rule(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    if let Some(site) = Site::of(op, KEY) {
        require_kind(cx, site, "sdy.sharding_per_value")?;
        note_results(cx, members(site.attr)?);
        placement::check_each(cx, site, op.results.iter().map(|result| &result.ty))?;
    }
    if let Some(site) = Site::of(op, "sdy.sharding_rule") {
        factors::check(op, cx, site)?;
    }
    let (inputs, results) = op.signature().filter(|_| op.name == "func.func")?;
    for (values, name) in [(inputs, "arg_attrs"), (results, "res_attrs")] {
        let dictionaries = op.attr(name).and_then(Attr::as_array).unwrap_or_default();
        for (value, attr) in values.iter().zip(dictionaries).filter_map(|(value, own)| Some((value, own.field(KEY)?))) {
            let site = Site { attr: &Attr::Unit, at: value.at() };
            if require_kind(cx, Site { attr, ..site }, "sdy.sharding").is_some() {
                placement::check(cx, site, attr, Some(&value.ty));
            }
        }
    }
    Some(())
}

fn require_kind(cx: &mut Cx<'_>, site: Site<'_>, name: &str) -> Option<()> {
    let Attr::Dialect(own) = site.attr else { return None };
    cx.require(KIND, own.name == name || own.name == "sdy", site.at, || {
        format!("`{KEY}` is a #{name} here, not a #{}", own.name)
    })
}

fn note_arguments(op: &Op<'_>, arguments: &mut [Value], around: &mut dyn Surroundings) -> Option<()> {
    let shardings: Vec<Option<&Attr>> = match op.attr("arg_attrs").and_then(Attr::as_array) {
        Some(dictionaries) => dictionaries.iter().map(|own| own.field(KEY)).collect(),
        None => {
            let list = op.attr("in_shardings").or_else(|| op.attr(KEY).filter(|_| op.name.ends_with("hlo.while")));
            list.and_then(members).unwrap_or_default().iter().map(Some).collect()
        }
    };
    let manual = computations::manual_axes(op);
    for (argument, attr) in arguments.iter_mut().zip(shardings).filter_map(|(argument, attr)| Some((argument, attr?))) {
        argument.set_note(sharding::note(attr, sharding::mesh_attr(attr, |name| around.symbol(name)), manual));
    }
    computations::pass_sizes_in(op, arguments, around)
}

fn mark(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    contents::pass_on(cx, op.operands.first()?);
    let site = Site::of(op, "sharding")?;
    note_results(cx, std::slice::from_ref(site.attr));
    placement::check(cx, site, site.attr, Some(&op.result()?.ty)).map(drop)
}

fn edge(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    let (input, result) = (op.operands.first()?, op.result()?);
    let is_of_function = op.name == "sdy.func_data_flow_edge";
    if let Some(note) = input.note().filter(|_| is_of_function) {
        cx.result_note(0, note.clone());
    }
    mark(op, cx);
    cx.require(EDGE, result.ty.shaped().is_none() || result.ty.has_static_shape(), result.at(), || {
        format!("an edge has a static shape, not {}", result.ty)
    })?;
    cx.require_sole_use(EDGE, input, format!("{} must be the only use of {input}: other ops use its result", op.name));
    let producer = input.producer().filter(|producer| !producer.is_empty())?;
    let may_have_edge = match is_of_function {
        true => producer == "func.call",
        false => !producer.starts_with("sdy.") || producer.ends_with("_computation"),
    };
    cx.require(EDGE, may_have_edge, input.span, || format!("a result of {producer} has no {}", op.name))
}

fn barrier(op: &Op<'_>, cx: &mut Cx<'_>) -> Option<()> {
    contents::pass_on(cx, op.operands.first()?);
    cx.require(BARRIER, op.case("allowed_direction")? != "BOTH", op.attr_span("allowed_direction"), || {
        "a barrier that allows both directions stops nothing".to_owned()
    })
}
