//! StableHLO. A code such as `stablehlo.pad/c4` names the constraint of that number in its specification.

mod batch_norm;
pub mod bounds;
mod broadcast;
mod codes;
mod collectives;
pub mod contents;
mod control_flow;
mod conversion;
mod convolution;
mod costs;
mod custom_call;
pub mod dot;
mod einsum;
pub mod elements;
pub mod elementwise;
mod fft;
mod futures;
mod gather_scatter;
mod generators;
pub mod jax;
mod layouts;
pub mod lists;
mod matrices;
mod pad;
mod quantized;
mod rearrange;
mod record_faults;
pub mod records;
mod reduce;
mod reducer;
mod refit;
mod reshape;
pub mod results;
mod slices;
mod snippets;
mod sort_map;
pub mod syntax;
mod transfers;
mod tuples;
pub mod types;
mod windows;

use std::sync::Arc;

use ods::{AttrClass, Measure, OpDef, Predicate};
use reader::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec { name: "stablehlo", tables: &[include_str!("table.json")], install };

fn install(dialect: &mut Behaviour) {
    let parts = [
        batch_norm::install,
        broadcast::install,
        collectives::install,
        control_flow::install,
        conversion::install,
        convolution::install,
        costs::install,
        custom_call::install,
        dot::install,
        einsum::install,
        elementwise::install,
        fft::install,
        futures::install,
        gather_scatter::install,
        generators::install,
        layouts::install,
        matrices::install,
        pad::install,
        quantized::install,
        rearrange::install,
        bounds::install,
        record_faults::install,
        reduce::install,
        refit::install,
        reshape::install,
        slices::install,
        sort_map::install,
        syntax::install,
        transfers::install,
        tuples::install,
        types::install,
        windows::install,
    ];
    for install in parts {
        install(dialect);
    }
    amend_all(dialect, leave_ranges_to_rules);
    amend_all(dialect, admit_older_lists);
    snippets::install(dialect);
}

pub fn amend_all(dialect: &mut Behaviour, change: fn(&mut OpDef)) {
    for name in dialect.ops_where(|_| true) {
        dialect.amend(&[&name], change);
    }
}

/// The range of each integer attribute is a numbered constraint.
fn leave_ranges_to_rules(def: &mut OpDef) {
    fn is_range(predicate: &Predicate) -> bool {
        match predicate {
            Predicate::Not(inner) => is_range(inner),
            other => matches!(other, Predicate::Within(Measure::Value, ..)),
        }
    }
    for attribute in &mut def.attributes {
        if let Predicate::All(parts) = Arc::make_mut(&mut attribute.predicate) {
            parts.retain(|part| !is_range(part));
        }
    }
}

/// Releases before 2024 print `array<i64: 1, 2>` as `dense<[1, 2]> : tensor<2xi64>`.
pub fn admit_older_lists(def: &mut OpDef) {
    for attribute in &mut def.attributes {
        if let Predicate::All(parts) = &*attribute.predicate
            && let [Predicate::Attr(AttrClass::DenseArray), Predicate::TypeOf(member)] = parts.as_slice()
        {
            let ty = vec![Predicate::Within(Measure::Rank, Some(1), Some(1)), Predicate::Element(member.clone())];
            let older = vec![Predicate::Attr(AttrClass::Elements), Predicate::TypeOf(Predicate::All(ty).into())];
            attribute.predicate = Predicate::Any(vec![Predicate::All(parts.clone()), Predicate::All(older)]).into();
        }
    }
}
