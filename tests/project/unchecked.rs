use crate::folder::Folder;
use crate::{ACME, CLEAN, MISSPELT};

const FOREIGN: &str = "\
func.func @f(%x: f32) {
  %0 = zeta.neg %x : f32
  %1 = zeta.neg %0 : f32
  %2 = beta.abs %1 : f32
  return
}
";

#[test]
fn the_summary_counts_unchecked_ops_by_dialect_over_all_files() {
    let folder = Folder::with(&[("a.mlir", FOREIGN), ("b.mlir", FOREIGN), ("c.mlir", MISSPELT)]);
    let run = folder.run("check .");
    let expected = "\
Checked 3 files: 0 errors and 1 warning.
7 of 13 ops went unchecked:
  4 of zeta, 2 of beta. To make a dialect known, run `mlir-analyzer dialect import` on its .td files.
  1 of arith. The op or its custom form is not known: import the .td files that define it, or print it with \
`--mlir-print-op-generic`.
";
    assert_eq!(run.gives(0, &[]).stderr, expected);
}

#[test]
fn only_the_dialects_with_most_ops_are_named() {
    let text: String = (0..11).map(|number| format!("\"d{number:02}.op\"() : () -> ()\n")).collect();
    Folder::with(&[("a.mlir", &text)]).run("check .").gives(0, &["1 of d07, 3 of 3 other dialects."]);
}

#[test]
fn unchecked_ops_fail_the_run_on_request_until_their_dialect_is_imported() {
    let folder =
        Folder::with(&[("clean.mlir", CLEAN), ("own.mlir", "\"acme.done\"() : () -> ()\n"), ("acme.json", ACME)]);
    let clean = folder.run("check --deny-unchecked clean.mlir");
    assert_eq!(clean.gives(0, &[]).stderr, "Checked 1 file: 0 errors and 0 warnings.\n");
    folder.run("check --deny-warnings own.mlir").gives(0, &["1 of acme"]);
    folder
        .run("check --deny-unchecked own.mlir")
        .gives(1, &["1 of 1 op went unchecked, which `--deny-unchecked` forbids"]);
    folder.write("mlir-analyzer.toml", "dialects = ['acme.json']");
    assert!(!folder.run("check --deny-unchecked own.mlir").stderr.contains("unchecked"));
}

#[test]
fn a_slip_in_the_name_of_an_imported_dialect_is_found() {
    let folder = Folder::with(&[("mlir-analyzer.toml", "dialects = ['acme.json']"), ("acme.json", ACME)]);
    assert_eq!(folder.faults("\"amce.done\"() : () -> ()\n"), ["1:unknown-dialect"]);
}
