use reader::DialectSpec;

/// TableGen says all that there is to it.
pub const DIALECT: DialectSpec = DialectSpec { name: "mpi", tables: &[include_str!("table.json")], install: |_| {} };
