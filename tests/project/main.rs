//! Runs the program on folders of files: the command line, settings, and a project's own dialects.

mod check;
mod debug;
mod declarations;
mod dialects;
mod editor;
mod fix;
mod folder;
mod format;
mod formats;
mod import;
mod reload;
mod settings;
mod shapes;
mod specialize;
mod unchecked;

/// Its signature is stale, which has a safe fix.
const STALE: &str = "\
func.func @f(%x: tensor<2xf32>) -> tensor<9xf32> {
  return %x : tensor<2xf32>
}
";
const CLEAN: &str = "\
func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}
";
/// It has one warning, whose fix is a guess.
const MISSPELT: &str = "\
func.func @f(%x: f32) {
  %0 = arith.adf %x, %x : f32
  return
}
";

/// The dialect of `docs/examples/acme`, as the first release wrote it. It is never regenerated.
const ACME: &str = include_str!("fixtures/acme.format-1.json");
