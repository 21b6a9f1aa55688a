use sema::{Behaviour, DialectSpec};

pub const DIALECT: DialectSpec =
    DialectSpec { name: "scf", tables: &[include_str!("table.json"), include_str!("table.llvm19.json")], install };

fn install(_: &mut Behaviour) {}
