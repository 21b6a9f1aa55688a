use serde_json::{Value, json};

use crate::ACME;
use crate::folder::Folder;
use crate::settings::configured;

const LOADED: &str = "dialects = ['acme.json']\n";

fn function(ops: &str) -> String {
    format!("func.func @f(%x: tensor<4x1xf32>, %y: tensor<1x8xf32>, %n: tensor<4xi32>) {{\n{ops}\nreturn\n}}\n")
}

#[test]
fn a_file_of_each_format_gives_all_its_checks() {
    [ACME, include_str!("fixtures/acme.format-2.json")].into_iter().for_each(gives_all_checks);
}

fn gives_all_checks(dialect_file: &str) {
    let folder = configured(LOADED);
    folder.write("acme.json", dialect_file);
    let valid = "%0 = acme.round down %x exact digits 2 : tensor<4x1xf32> -> tensor<4x1xf32>
        %1 = \"acme.round\"(%x) <{mode = 1 : i32}> : (tensor<4x1xf32>) -> tensor<4x1xf32>
        acme.trace as only C++ knows
        acme.kernel {
          acme.done
        }";
    assert_eq!(folder.faults(&function(valid)), [""; 0]);
    let cases = [
        ("%0 = acme.rund down %x : tensor<4x1xf32> -> tensor<4x1xf32>", "2:unknown-op"),
        ("%0 = acme.round down %x : tensor<4x1xf32>, tensor<4x1xf32>", "2:syntax"),
        ("%0 = acme.round up %x : tensor<4x1xf32> -> tensor<4x1xf32>", "2:attribute"),
        ("%0 = acme.round down %x digits 1.5 : tensor<4x1xf32> -> tensor<4x1xf32>", "2:literal"),
        ("%0 = acme.round down %n : tensor<4xi32> -> tensor<4xi32>", "2:type-constraint"),
        ("%0 = acme.round down %x : tensor<4x1xf32> -> tensor<5x1xf32>", "2:mismatch"),
        ("%0 = \"acme.round\"(%x) : (tensor<4x1xf32>) -> tensor<4x1xf32>", "2:missing-attribute"),
        ("%0 = acme.plus %x : (tensor<4x1xf32>) -> tensor<4x1xf32>", "2:count"),
        ("\"acme.kernel\"() : () -> ()", "2:count"),
        ("scf.execute_region {\nacme.done\n}", "3:parent"),
        ("acme.kernel {\n%0 = math.exp %x : tensor<4x1xf32>\nacme.done\n}", "3:undefined-value"),
        ("acme.kernel {\n%0 = arith.constant 0 : i32\n}", "4:terminator"),
    ];
    for (op, fault) in cases {
        assert_eq!(folder.faults(&function(op)), [fault], "{op}");
        assert_eq!(Folder::with(&[]).faults(&function(op)), [""; 0], "{op}");
    }
}

#[test]
fn a_lent_rule_checks_and_fixes_shapes() {
    let example = include_str!("../../docs/examples/acme/model.mlir");
    assert_eq!(configured(LOADED).faults(example), [""; 0]);
    let folder = configured(include_str!("../../docs/examples/acme/mlir-analyzer.toml"));
    folder.write("model.mlir", example);
    folder.run("check model.mlir").gives(1, &["model.mlir:2:", "the result is tensor<4x8xf32>", "1 error"]);
    folder.run("check --fix model.mlir").gives(0, &[]);
    assert!(folder.read("model.mlir").contains("digits 2 : tensor<4x8xf32> -> tensor<4x8xf32>"));
}

#[test]
fn a_lender_does_not_lend_its_type_constraints() {
    let folder = configured(&format!("{LOADED}[rules]\n'acme.plus' = 'arith.addf'"));
    let plus =
        |result| function(&format!("%0 = acme.plus %n, %n : (tensor<4xi32>, tensor<4xi32>) -> tensor<{result}xi32>"));
    assert_eq!(folder.faults(&plus(4)), [""; 0]);
    assert_eq!(folder.faults(&plus(5)), ["2:mismatch"]);
}

/// A dialect file for `tosa` whose one op is `transpose`, with these operands and a spelling of its own.
fn with_own_tosa(operands: Value) -> Folder {
    let format = "operands `by` $perms attr-dict `:` functional-type(operands, results)";
    let attributes = json!([{"name": "perms", "syntax": {"list": "i32"}}]);
    let op = json!({"name": "tosa.transpose", "operands": operands, "results": [{"name": "output"}], "attributes": attributes, "format": format});
    let table = json!({"format": 1, "name": "tosa", "ops": [op]}).to_string();
    Folder::with(&[("mlir-analyzer.toml", "dialects = ['tosa.json']"), ("tosa.json", &table)])
}

#[test]
fn a_replaced_table_keeps_the_rules_whose_operands_match() {
    let transpose =
        |shape| function(&format!("%0 = tosa.transpose %x by [1, 0] : (tensor<4x1xf32>) -> tensor<{shape}xf32>"));
    for name in ["input1", "renamed"] {
        let folder = with_own_tosa(json!([{"name": name}]));
        assert_eq!(folder.faults(&transpose("1x4")), [""; 0]);
        folder.write("a.mlir", transpose("4x1"));
        folder.run("check a.mlir").gives(1, &["tensor<1x4xf32>"]);
        assert_eq!(
            folder.faults(&function("%0 = tosa.abs %x : (tensor<4x1xf32>) -> tensor<4x1xf32>")),
            ["2:unknown-op"]
        );
    }
    let three = "%0 = tosa.transpose %x, %x, %x by [1, 0] : (tensor<4x1xf32>, tensor<4x1xf32>, tensor<4x1xf32>) -> tensor<9xf32>";
    assert_eq!(
        with_own_tosa(json!([{"name": "input1"}, {"name": "b"}, {"name": "c"}])).faults(&function(three)),
        [""; 0]
    );
}

/// A dialect file that has one op, written `name %x by 3 : type`.
fn with_own_op(dialect: &str, op: &str) -> Folder {
    let attributes = json!([{"name": "amount", "syntax": {"untyped": "i64"}}]);
    let format = "$input `by` $amount attr-dict `:` type($input)";
    let op = json!({"name": op, "operands": [{"name": "input"}], "attributes": attributes, "format": format});
    let table = json!({"format": 1, "name": dialect, "ops": [op]}).to_string();
    Folder::with(&[("mlir-analyzer.toml", "dialects = ['own.json']"), ("own.json", &table)])
}

#[test]
fn a_file_that_was_imported_before_its_name_was_bundled_keeps_its_place() {
    for dialect in ["shard", "pdl", "sparse_tensor", "ml_program", "smt", "irdl", "pdl_interp"] {
        let folder = with_own_op(dialect, &format!("{dialect}.shift"));
        assert_eq!(folder.faults(&function(&format!("{dialect}.shift %x by 3 : tensor<4x1xf32>"))), [""; 0]);
        assert_eq!(folder.faults(&function(&format!("{dialect}.shift %x : tensor<4x1xf32>"))), ["2:syntax"]);
    }
    assert_eq!(with_own_op("shard", "shard.shift").faults("shard.grid @g(shape = [])\n"), ["1:unknown-op"]);
}

#[test]
fn an_extension_of_transform_takes_the_place_only_of_its_own_ops() {
    let script =
        |op: &str| format!("transform.sequence failures(propagate) {{\n^bb0(%x: !transform.any_op):\n  {op}\n}}\n");
    for name in ["transform.acme.tile", "transform.loop.unroll"] {
        let folder = with_own_op("transform", name);
        folder.write("a.mlir", script(&format!("{name} %x by 3 : !transform.any_op")));
        folder.run("check --deny-unchecked --deny-warnings a.mlir").gives(0, &[]);
        let unordered = "%0 = transform.structured.interchange %x iterator_interchange = [1] : (!transform.any_op) -> !transform.any_op";
        assert_eq!(folder.faults(&script(unordered)), ["3:transform.structured/permutation"]);
    }
}

#[test]
fn a_damaged_or_newer_file_gets_a_message() {
    let cases = [
        (ACME[..ACME.len() / 2].to_owned(), "not a valid dialect file: EOF while parsing"),
        (ACME.replace("\"format\": 1", "\"format\": 99"), "has format 99, and this mlir-analyzer reads up to 2"),
        (ACME.replace("\"acme.done\"", "\"done\""), "`done` is repeated, or not of its dialect"),
        (ACME.replace("\"constraint\":\"", "\"constraint\":\"x"), "which it does not define"),
        (r#"{"!tablegen_json_version": 1}"#.to_owned(), "make one with `mlir-analyzer dialect import`"),
    ];
    for (text, words) in cases {
        let folder = configured(&format!("{LOADED}[rules]\n'acme.plus' = 'tosa.add'"));
        folder.write("acme.json", text);
        folder.write("a.mlir", "");
        let run = folder.run("check a.mlir");
        run.gives(2, &["cannot load acme.json", words, "mlir-analyzer.toml:1:13"]);
        assert_eq!(run.stderr.matches("error").count(), 1, "{}", run.stderr);
    }
}
