use serde_json::json;

use crate::folder::{Folder, Run};
use crate::{CLEAN, MISSPELT, STALE};

#[test]
fn a_fault_is_shown_with_its_source_its_link_and_its_fix() {
    let run = Folder::with(&[("a.mlir", STALE)]).run("check a.mlir");
    let expected = "\
error[func.return/signature]: %x is tensor<2xf32>, but the signature has tensor<9xf32>
 --> a.mlir:2:15
  |
2 |   return %x : tensor<2xf32>
  |               ^^^^^^^^^^^^^
  |
 ::: a.mlir:1:36
  |
1 | func.func @f(%x: tensor<2xf32>) -> tensor<9xf32> {
  |                                    ------------- the signature has tensor<9xf32>
  |
  = help: Change the signature to tensor<2xf32>

";
    assert_eq!(run.stdout, expected);
    assert_eq!(run.stderr, "Checked 1 file: 1 error and 0 warnings. `--fix` has a safe fix for 1.\n");
}

#[test]
fn exit_codes_tell_clean_from_faulty_from_a_wrong_call() {
    let folder = Folder::with(&[("clean.mlir", CLEAN), ("stale.mlir", STALE), ("misspelt.mlir", MISSPELT)]);
    folder.run("check --deny-warnings clean.mlir").gives(0, &["0 errors"]);
    folder.run("check misspelt.mlir").gives(0, &["warning[unknown-op]"]);
    folder.run("check --deny-warnings misspelt.mlir").gives(1, &[]);
    folder.run("check clean.mlir stale.mlir").gives(1, &["2 files"]);
    folder.run("check missing.mlir stale.mlir").gives(2, &["cannot read missing.mlir", "stale.mlir:2:15"]);
    folder.run("check").gives(2, &["PATH"]);
    folder.run("check --format yaml clean.mlir").gives(2, &["sarif"]);
}

#[test]
fn folders_give_each_of_their_mlir_files_once_in_order() {
    let names = ["b/z.mlir", "a.mlir", "b/c/d.mlir", "notes.txt", ".cache/hidden.mlir"];
    let folder = Folder::with(&names.map(|name| (name, STALE)));
    let found = folder.run("check --format json . b a.mlir").json();
    let paths: Vec<_> =
        found.as_array().unwrap().iter().map(|own| own["path"].as_str().unwrap().replace('\\', "/")).collect();
    assert_eq!(paths, ["a.mlir", "b/c/d.mlir", "b/z.mlir"]);
    folder.run("check notes.txt").gives(1, &["notes.txt:2:15"]);
    Folder::with(&[]).run("check .").gives(0, &["no .mlir file"]);
}

#[test]
fn a_dash_is_standard_input() {
    Run::of(&mut Folder::with(&[]).command("check -"), STALE).gives(1, &["<stdin>:2:15"]);
}

#[test]
fn a_fault_that_a_test_file_expects_does_not_fail() {
    let text = STALE.replace("  return", "  // expected-error @+1 {{type of return operand}}\n  return");
    for line_end in ["\n", "\r\n", "\r"] {
        let folder = Folder::with(&[("a.mlir", &text.replace('\n', line_end))]);
        assert_eq!(folder.run("check --deny-warnings a.mlir").gives(0, &[]).stdout, "");
        assert_eq!(folder.run("check --format json a.mlir").json()[0]["severity"], "hint");
    }
}

#[test]
fn colour_codes_in_saved_output_are_named() {
    for text in [format!("\u{1b}[32m// saved\u{1b}[0m\n{CLEAN}"), CLEAN.replace("%x :", "%x \u{1b}[0m:")] {
        Folder::with(&[("a.mlir", &text)]).run("check a.mlir").gives(1, &["a terminal's colour code"]);
    }
}

#[test]
fn bytecode_and_other_encodings_get_one_message() {
    let folder = Folder::with(&[]);
    folder.write("code.mlirbc", b"ML\xefR\x0dMLIR22\0\x01");
    folder.write("latin.mlir", b"// fine\n// caf\xe9\n");
    let run = folder.run("check code.mlirbc");
    assert_eq!(
        (run.code, &*run.stderr),
        (2, "error: code.mlirbc is MLIR bytecode, not text: convert it with mlir-opt\n")
    );
    let run = folder.run("check latin.mlir");
    assert_eq!(
        (run.code, &*run.stderr),
        (2, "error: latin.mlir is not UTF-8 text (byte 0xe9 on line 2): save it as UTF-8\n")
    );
}

/// The file is sparse.
#[cfg(unix)]
#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let folder = Folder::with(&[]);
    std::fs::File::create(folder.path("huge.mlir")).unwrap().set_len(ide::FILE_BYTES as u64 + 1).unwrap();
    folder.run("check huge.mlir").gives(1, &["error[limit]", &ide::FILE_BYTES.to_string()]);
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let stale_at_start = format!("%0 = math.exp %missing : f32\n{STALE}");
    let output = |text: &str| Folder::with(&[("a.mlir", text)]).run("check a.mlir").stdout;
    let plain = output(&stale_at_start);
    assert!(plain.contains("a.mlir:1:15") && plain.contains("a.mlir:3:15"), "{plain}");
    let variants = [
        stale_at_start.replace('\n', "\r\n"),
        stale_at_start.replace('\n', "\r"),
        format!("\u{feff}{stale_at_start}"),
        stale_at_start.trim_end().to_owned(),
    ];
    variants.iter().for_each(|variant| assert_eq!(output(variant), plain, "{variant:?}"));
}

#[test]
fn a_snippet_of_a_long_line_is_short_and_has_the_true_column() {
    let lead =
        format!("%0 = arith.constant dense<\"0x{}\"> : tensor<500000xi16> %1 = math.exp ", "AB".repeat(1_000_000));
    let run = Folder::with(&[("a.mlir", &format!("{lead}%missing : f32\n"))]).run("check a.mlir");
    run.gives(1, &[&format!("a.mlir:1:{}\n", lead.len() + 1), "math.exp %missing : f32", " ^^^^^^^^\n"]);
    assert!(run.stdout.len() < 1000, "{}", run.stdout);
}

#[test]
fn control_characters_of_a_file_do_not_reach_the_terminal() {
    let folder = Folder::with(&[("a.mlir", "%0 = math.exp %missing : f32 // \u{1b}[2J\n")]);
    let run = Run::of(folder.command("check a.mlir").env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"), "");
    assert!(run.stdout.contains("\u{1b}[1m") && !run.stdout.contains("\u{1b}[2J"), "{:?}", run.stdout);
}

#[test]
fn json_counts_columns_in_characters() {
    let run = Folder::with(&[("a.mlir", "\"x.y\"() {a = \"é😀\"} : () -> () %0 = math.exp %no : f32")])
        .run("check --format json a.mlir");
    let found = &run.gives(1, &[]).json()[0];
    assert_eq!(
        (&found["start"], &found["end"]),
        (&json!({"line": 1, "column": 45}), &json!({"line": 1, "column": 48}))
    );
    let stale = Folder::with(&[("a.mlir", STALE)]).run("check --format json a.mlir").json();
    assert_eq!(stale[0]["fixes"][0], json!({"title": "Change the signature to tensor<2xf32>", "safe": true}));
    assert_eq!(stale[0]["links"][0]["start"], json!({"line": 1, "column": 36}));
    assert_eq!(Folder::with(&[("a.mlir", CLEAN)]).run("check --format json a.mlir").json(), json!([]));
}

#[test]
fn github_commands_escape_their_text() {
    let run = Folder::with(&[("a,b.mlir", STALE)]).run("check --format github .");
    let expected = "::error file=a%2Cb.mlir,line=2,endLine=2,col=15,endColumn=27,title=func.return/signature::\
                    %25x is tensor<2xf32>, but the signature has tensor<9xf32>\n";
    assert_eq!(run.gives(1, &[]).stdout, expected);
}

#[test]
fn sarif_has_rules_results_and_what_could_not_be_read() {
    let log =
        Folder::with(&[("my models/a.mlir", STALE)]).run("check --format sarif . missing.mlir").gives(2, &[]).json();
    let run = &log["runs"][0];
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], "func.return/signature");
    assert_eq!(
        (&run["results"][0]["ruleId"], &run["results"][0]["level"]),
        (&json!("func.return/signature"), &json!("error"))
    );
    let expected = json!({
        "artifactLocation": {"uri": "my%20models/a.mlir"},
        "region": {"startLine": 2, "startColumn": 15, "endLine": 2, "endColumn": 28},
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], expected);
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn explain_gives_the_rule_and_runs_an_example() {
    let folder = Folder::with(&[]);
    let phrases =
        ["A function without a body is not public.", "This breaks the rule", "error[func.func/declaration]: "];
    folder.run("explain func.func/declaration").gives(0, &phrases);
    folder.run("explain use-typ").gives(2, &["did you mean `use-type`?"]);
    folder.run("explain func.call").gives(2, &["func.call/callee"]);
}

#[test]
fn a_bare_op_behind_a_region_does_not_take_its_default_dialect() {
    let text = "transform.with_pdl_patterns {
        ^bb0(%root: !transform.any_op):
          pdl.pattern @any : benefit(1) {
            %op = operation
            rewrite %op with \"transform.dialect\"
          }
          sequence %root : !transform.any_op failures(propagate) {
          ^bb0(%top: !transform.any_op):
            %found = pdl_match @any in %top : (!transform.any_op) -> !transform.any_op
          }
        }";
    assert_eq!(Folder::with(&[]).faults(text), [""; 0]);
}
