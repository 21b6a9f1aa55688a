//! LLVM IR, and the dialects of processors and GPUs.

/// [`rules::Cx::require`], with the message as `format!` takes it.
macro_rules! require {
    ($cx:expr, $constraint:expr, $holds:expr, $at:expr, $($message:tt)+) => {
        $cx.require($constraint, $holds, $at, || format!($($message)+))
    };
}

/// A dialect with the tables of its folder: `table.json`, and those of the other releases that are listed.
macro_rules! dialect {
    ($name:literal, $install:expr $(, $release:literal)*) => {
        reader::DialectSpec {
            name: $name,
            tables: &[
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $name, "/table.json")),
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $name, "/table.llvm", $release, ".json")),)*
            ],
            install: |dialect| {
                dialect.admit_later_forms();
                let install: fn(&mut reader::Behaviour) = $install;
                install(dialect);
            },
        }
    };
}

mod amdgpu;
mod amx;
mod arm_neon;
mod arm_sme;
mod arm_sve;
mod dlti;
mod gpu;
mod llvm;
mod nvgpu;
mod nvvm;
mod ptr;
mod rocdl;
mod shared;
mod x86vector;
mod xegpu;

use reader::DialectSpec;

pub const DIALECTS: &[DialectSpec] = &[
    dialect!("amdgpu", amdgpu::install, 24, 19),
    dialect!("amx", amx::install),
    dialect!("arm_neon", arm_neon::install, 24),
    dialect!("arm_sme", arm_sme::install, 24),
    dialect!("arm_sve", arm_sve::install, 24),
    dialect!("dlti", dlti::install),
    dialect!("gpu", gpu::install, 24, 19),
    dialect!("llvm", llvm::install, 24, 19),
    dialect!("nvgpu", nvgpu::install, 24, 19),
    dialect!("nvvm", nvvm::install, 24, 19),
    dialect!("ptr", ptr::install),
    dialect!("rocdl", rocdl::install, 24, 19),
    dialect!("ub", |_| {}),
    dialect!("x86vector", x86vector::install),
    dialect!("xegpu", xegpu::install),
    dialect!("xevm", |_| {}),
];
