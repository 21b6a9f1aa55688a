//! The bundled dialects: a crate for each family, and in that a folder for each dialect, with its table, its custom
//! syntax and its rules.
//!
//! Rules never see tokens, and nothing here knows the store or editing. Arithmetic that dialects have in common exists
//! once, in `upstream_dialects::shared`.

mod functions;

use std::sync::LazyLock;

use reader::DialectSpec;

const FAMILIES: &[&[DialectSpec]] = &[
    &[functions::DIALECT],
    lite_dialects::DIALECTS,
    machine_dialects::DIALECTS,
    onnx_dialects::DIALECTS,
    steering_dialects::DIALECTS,
    targets_dialects::DIALECTS,
    torch_dialects::DIALECTS,
    triton_dialects::DIALECTS,
    upstream_dialects::DIALECTS,
    xla_dialects::DIALECTS,
];

pub static BUNDLED: LazyLock<Vec<DialectSpec>> = LazyLock::new(|| FAMILIES.concat());
