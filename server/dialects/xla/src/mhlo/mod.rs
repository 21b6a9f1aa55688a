//! MHLO, from which StableHLO descends. An op takes the rule of its namesake where the two agree.

use ods::{AttrClass, Predicate};
use reader::{Behaviour, DialectSpec};

use crate::stablehlo;

pub const DIALECT: DialectSpec = DialectSpec { name: "mhlo", tables: &[include_str!("table.json")], install };

/// The ops whose rules differ, or speak of StableHLO's own types.
const DIFFERENT: &[&str] = &[
    "after_all",
    "async_done",
    "async_start",
    "create_token",
    "custom_call",
    "dynamic_conv",
    "infeed",
    "outfeed",
    "recv",
    "send",
];

fn install(dialect: &mut Behaviour) {
    dialect.follows(&stablehlo::DIALECT, DIFFERENT);
    // StableHLO's spelling gives these as arrays.
    const ARRAYS: &[&str] = &["dimensions", "lhs_dilation", "rhs_dilation", "window_reversal", "window_strides"];
    dialect.amend(&["convolution", "reduce"], |def| {
        for axes in def.attributes.iter_mut().filter(|own| ARRAYS.contains(&own.name.as_str())) {
            let either = vec![Predicate::clone(&axes.predicate), Predicate::Attr(AttrClass::DenseArray)];
            axes.predicate = Predicate::Any(either).into();
        }
    });
}
