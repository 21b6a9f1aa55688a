//! `passes`, `extract`, `reduce`, `stats` and `check --compiler`. Shell scripts stand for compilers and tests.

use serde_json::json;

use crate::folder::{Folder, Run};
use crate::{CLEAN, STALE};

const MODEL: &str = "\
func.func @main(%x: tensor<2x3xf32>, %w: tensor<3x5xf32>) -> tensor<2x5xf32> {
  %0 = stablehlo.abs %x : tensor<2x3xf32>
  %1 = stablehlo.dot %0, %w : (tensor<2x3xf32>, tensor<3x5xf32>) -> tensor<2x5xf32> loc(\"model.py\":12:4)
  %2 = stablehlo.tanh %1 : tensor<2x5xf32>
  return %2 : tensor<2x5xf32>
}
";

fn log() -> Folder {
    let dump = |(pass, text): (&str, &str)| format!("// -----// IR Dump After Pass ({pass}) //----- //\n{text}\n");
    Folder::with(&[("all.log", &[("a", CLEAN), ("b", CLEAN), ("c", STALE), ("d", STALE)].map(dump).concat())])
}

#[test]
fn passes_are_listed_filtered_and_compared() {
    let folder = log();
    let changed = folder.run("passes all.log --changed --format json").json();
    let short =
        |dump: &serde_json::Value| json!([dump["number"], dump["pass"], dump["line"], dump["faults"][0]["line"]]);
    assert_eq!(
        Vec::from_iter(changed.as_array().unwrap().iter().map(short)),
        [json!([1, "a", 1, null]), json!([3, "c", 11, 13])]
    );
    folder.run("passes all.log").gives(0, &["changed; 1 new fault", "4 dumps, 2 with a change."]);
    folder
        .run("passes all.log --diff 3")
        .gives(0, &["@@ -1,3 +1,3 @@", "+func.func @f(%x: tensor<2xf32>) -> tensor<9xf32>"]);
    folder.run("passes all.log --diff 5").gives(2, &["there is no dump 5"]);
    Run::of(&mut folder.command("passes -"), CLEAN).gives(2, &["has no dump"]);
}

#[test]
fn check_reports_a_fault_of_a_log_once() {
    let run = log().run("check all.log --format json");
    run.gives(1, &["(brought by `c`: in dump 3, and in 1 later dump)", "1 error"]);
    assert_eq!(run.json()[0]["pass"], "c");
}

#[test]
fn a_diagnostic_names_its_source_line() {
    let folder = Folder::with(&[("a.mlir", &MODEL.replace("3x5", "4x5"))]);
    folder.run("check a.mlir").gives(1, &["note: from model.py:12"]);
    let expected = json!([{"path": "model.py", "line": 12, "column": 4, "name": null}]);
    assert_eq!(folder.run("check a.mlir --format json").json()[0]["source"], expected);
}

#[test]
fn extract_takes_a_line_as_diagnostics_print_it() {
    let folder = Folder::with(&[("a.mlir", &format!("\u{feff}{}\r\n// Done.\r\n", MODEL.replace('\n', "\r\n")))]);
    let expected = "func.func @main(%1: tensor<2x5xf32>) -> tensor<2x5xf32> {
  %2 = stablehlo.tanh %1 : tensor<2x5xf32>
  return %2 : tensor<2x5xf32>
}
";
    assert_eq!([folder.run("extract a.mlir:4").stdout, folder.run("extract a.mlir:4:9").stdout], [expected; 2]);
    folder.run("extract a.mlir:4 --depth 1").gives(0, &["stablehlo.dot"]);
    folder.run("extract a.mlir:7").gives(2, &["there is no op on line 7"]);
    folder.run("extract a.mlir:8").gives(2, &["there is no op on line 8"]);
    folder.run("extract a.mlir:99").gives(2, &["has no line 99"]);
    folder.run("extract a.mlir").gives(2, &["expected a file and a line"]);
}

#[test]
fn stats_are_numbers_or_expressions() {
    let folder = Folder::with(&[("a.mlir", MODEL), ("open.mlir", &MODEL.replace("<2x", "<?x"))]);
    let expected = json!({
        "macs": 30, "weight_bytes": 0, "argument_bytes": 84, "peak_live_bytes": 124, "uncounted": [],
        "groups": [{"name": "model.py:12", "macs": 30, "weight_bytes": 0}],
    });
    assert_eq!(folder.run("stats a.mlir --by source --format json").json(), expected);
    assert_eq!(folder.run("stats open.mlir --format json").json()["macs"], "15 * dim(%x, 0)");
    assert_eq!(folder.run("stats open.mlir --shape x=4x3 --format json").json()["macs"], 60);
    folder.run("stats a.mlir --by op").gives(0, &["100.0%", "stablehlo.dot"]);
}

#[test]
fn each_binary_format_gets_its_tool() {
    let folder = Folder::with(&[]);
    for (name, bytes, tool) in [
        ("a.mlirbc", &b"ML\xefR\x0dMLIR22.0\0"[..], "mlir-opt"),
        ("b.mlirbc", b"ML\xefR\x0dStableHLO_v1.9.0\0", "stablehlo-translate --deserialize"),
        ("c.onnx", b"\x08\x0a\x12\x07pytorch", "onnx-mlir"),
        ("d.tflite", b"\x1c\0\0\0TFL3", "flatbuffer_translate"),
    ] {
        folder.write(name, bytes);
        folder.run(&format!("check {name}")).gives(2, &[tool]);
        folder.run(&format!("stats {name}")).gives(2, &[tool]);
    }
}

#[cfg(unix)]
mod with_programs {
    use super::*;

    /// `arguments` end with the option that takes the script.
    fn with_script(folder: &Folder, arguments: &str, script: &str) -> std::process::Command {
        folder.write("the script.sh", script);
        let mut command = folder.command(arguments);
        command.arg("sh 'the script.sh'");
        command
    }

    fn run(text: &str, arguments: &str, script: &str) -> Run {
        Run::of(&mut with_script(&Folder::with(&[("a.mlir", text)]), arguments, script), "")
    }

    #[test]
    fn reduce_prints_what_the_test_still_accepts() {
        let reduced = run(MODEL, "reduce a.mlir --test", "grep -q tanh \"$1\"");
        reduced.gives(0, &["stablehlo.tanh %1 : tensor<1x1xf32>", "Reduced 6 lines to 4"]);
        run(MODEL, "reduce a.mlir --test", "echo no >&2; exit 3").gives(2, &["on a.mlir itself", "exited with 3: no"]);
        run(MODEL, "reduce a.mlir --timeout 0.1 --test", "sleep 100").gives(2, &["did not end within 0.1 s"]);
    }

    #[test]
    fn an_interrupted_reduce_prints_its_best_so_far() {
        let script = "grep -q abs \"$1\" && exit; kill -INT $PPID; sleep 100";
        let stopped = run(MODEL, "reduce a.mlir --test", script);
        stopped.gives(130, &["stablehlo.abs", "Interrupted"]);
        assert!(!stopped.stdout.contains("loc("), "{}", stopped.stdout);
    }

    #[test]
    fn errors_and_notes_of_the_compiler_are_merged() {
        let script = r#"cat >&2 <<END
$1:2:8: error: 'stablehlo.abs' op is not wanted
  %0 = stablehlo.abs %x // a.mlir:1:1: error: quoted
       ^
$1:2:8: note: see current operation: %0
$1:1:17: note: the argument
model.py:12:4: warning: 'stablehlo.dot' op is slow
END
exit 1"#;
        let found = run(MODEL, "check a.mlir --format json --compiler", script).gives(1, &[]).json();
        let short =
            |own: &serde_json::Value| json!([own["code"], own["severity"], own["start"], own["links"][0]["message"]]);
        let expected = [
            json!(["compiler", "error", {"line": 2, "column": 8}, "the argument"]),
            json!(["compiler", "warning", {"line": 3, "column": 8}, null]),
        ];
        assert_eq!(Vec::from_iter(found.as_array().unwrap().iter().map(short)), expected);
    }

    #[test]
    fn what_we_said_or_the_file_expects_is_no_new_error() {
        let script = "echo \"$1:2:3: error: wrong\" >&2; exit 1";
        run(STALE, "check a.mlir --compiler", script).gives(1, &["1 error and"]);
        let foreseen = CLEAN.replace("%x : tensor<2xf32>\n", "%x : tensor<2xf32> // expected-error {{wrong}}\n");
        run(&foreseen, "check a.mlir --compiler", script).gives(0, &["0 errors"]);
    }

    #[test]
    fn a_crash_or_a_hang_is_a_message() {
        let crash = "echo 'opt: Assertion `x` failed' >&2; kill -KILL $$";
        run(CLEAN, "check a.mlir --compiler", crash)
            .gives(1, &["error[compiler]: `sh` crashed", "Assertion `x` failed"]);
        run(CLEAN, "check a.mlir --compiler-timeout 0.1 --compiler", "sleep 100").gives(1, &["did not end within"]);
        Folder::with(&[("a.mlir", CLEAN)]).run("check a.mlir --compiler ./absent").gives(2, &["cannot run `./absent`"]);
    }

    #[test]
    fn no_shell_reads_the_command() {
        let folder = Folder::with(&[("a.mlir", CLEAN)]);
        Run::of(folder.command("check a.mlir --compiler").arg("true ; touch ran $(touch ran)"), "").gives(0, &[]);
        assert!(!folder.path("ran").exists());
    }

    #[test]
    fn bytecode_is_checked_as_the_compiler_prints_it() {
        let folder = Folder::with(&[("printed.txt", STALE)]);
        folder.write("a.mlirbc", b"ML\xefR\x0d");
        let check = |script| Run::of(&mut with_script(&folder, "check . --compiler", script), "");
        check("cat printed.txt").gives(1, &["a.mlirbc:2:", "func.return/signature"]);
        check("echo 'error: too new' >&2; exit 1").gives(1, &["error[compiler]", "too new"]);
    }
}
