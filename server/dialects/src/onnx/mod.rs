use sema::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec = DialectSpec { name: "onnx", tables: &[include_str!("table.json")], install };

fn install(_: &mut Behaviour) {}
