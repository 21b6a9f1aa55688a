use crate::folder::{Folder, Run};
use crate::{CLEAN, MISSPELT, STALE};

#[test]
fn only_safe_fixes_are_applied_and_the_rest_is_reported() {
    let folder =
        Folder::with(&[("a.mlir", &format!("{STALE}// -----\n{MISSPELT}// -----\n{STALE}")), ("b.mlir", CLEAN)]);
    folder
        .run("check --fix .")
        .gives(0, &["warning[unknown-op]", "Checked 2 files, fixed 1: 0 errors and 1 warning left."]);
    assert_eq!(folder.read("a.mlir"), format!("{CLEAN}// -----\n{MISSPELT}// -----\n{CLEAN}"));
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn line_ends_and_the_byte_order_mark_are_kept() {
    let as_on_windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let folder = Folder::with(&[("a.mlir", &as_on_windows(STALE))]);
    folder.run("check --fix a.mlir").gives(0, &[]);
    assert_eq!(folder.read("a.mlir"), as_on_windows(CLEAN));
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_behind_its_link_and_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with(&[("real/a.mlir", STALE)]);
    std::fs::set_permissions(folder.path("real/a.mlir"), PermissionsExt::from_mode(0o750)).unwrap();
    symlink("real/a.mlir", folder.path("link.mlir")).unwrap();
    let opened_before = std::fs::File::open(folder.path("real/a.mlir")).unwrap();
    folder.run("check --fix link.mlir").gives(0, &[]);
    assert!(folder.path("link.mlir").is_symlink());
    assert_eq!(folder.read("real/a.mlir"), CLEAN);
    assert_eq!(folder.path("real/a.mlir").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(std::io::read_to_string(opened_before).unwrap(), STALE);
}

#[cfg(unix)]
#[test]
fn a_read_only_file_is_left_alone() {
    let folder = Folder::with(&[("a.mlir", STALE)]);
    std::fs::set_permissions(folder.path("a.mlir"), std::os::unix::fs::PermissionsExt::from_mode(0o444)).unwrap();
    folder.run("check --fix a.mlir").gives(2, &["cannot fix a.mlir: it is read-only"]);
    assert_eq!(folder.read("a.mlir"), STALE);
}

#[test]
fn a_diff_changes_nothing_and_fails_if_there_is_one() {
    let folder = Folder::with(&[("a.mlir", STALE), ("b.mlir", CLEAN)]);
    let expected = "\
--- a.mlir
+++ a.mlir
@@ -1,3 +1,3 @@
-func.func @f(%x: tensor<2xf32>) -> tensor<9xf32> {
+func.func @f(%x: tensor<2xf32>) -> tensor<2xf32> {
   return %x : tensor<2xf32>
 }
";
    assert_eq!(folder.run("check --diff .").gives(1, &["would fix 1"]).stdout, expected);
    assert_eq!(folder.read("a.mlir"), STALE);
    assert_eq!(folder.run("check --diff b.mlir").gives(0, &[]).stdout, "");
}

#[test]
fn fixed_standard_input_is_all_of_standard_output() {
    let fixed = |text| Run::of(&mut Folder::with(&[]).command("check --fix -"), text);
    assert_eq!(fixed(STALE).gives(0, &[]).stdout, CLEAN);
    assert_eq!(fixed(MISSPELT).gives(0, &["warning[unknown-op]"]).stdout, MISSPELT);
}

#[test]
fn a_silenced_fault_is_not_fixed() {
    let text = STALE.replace("  return", "  // mlir-analyzer: ignore[func.return/signature]\n  return");
    let folder = Folder::with(&[("a.mlir", &text)]);
    folder.run("check --fix a.mlir").gives(0, &["fixed 0"]);
    assert_eq!(folder.read("a.mlir"), text);
}

const WRONG_AXIS: &str = "\
func.func @f(%x: tensor<2x5xf32>) -> tensor<2x1xf32> {
  %0 = tosa.reduce_max %x {axis = 0 : i32} : (tensor<2x5xf32>) -> tensor<2x1xf32>
  return %0 : tensor<2x1xf32>
}
";

#[test]
fn a_fix_that_ripples_is_reported_and_is_not_local() {
    let folder = Folder::with(&[("a.mlir", WRONG_AXIS), ("b.mlir", STALE)]);
    folder.run("check --fix=local .").gives(1, &["fixed 1: 1 error"]);
    assert_eq!([folder.read("a.mlir"), folder.read("b.mlir")], [WRONG_AXIS, CLEAN]);
    let said = ["a.mlir:2: this fix changes 3 types, and the signature of @f", "instead: Change `axis` to 1"];
    folder.run("check --fix a.mlir").gives(0, &said);
}

#[test]
fn the_summary_counts_no_fix_that_would_not_be_made() {
    let text = WRONG_AXIS.replace("  return", "  acme.use %0\n  return");
    let run = Folder::with(&[("a.mlir", &text)]).run("check a.mlir");
    assert!(!run.gives(1, &["1 error"]).stderr.contains("--fix"), "{}", run.stderr);
}
