//! The rarer parts of an `assemblyFormat`, and the C++ from which the import takes types.

use serde_json::{Value, json};

use crate::folder::Folder;

fn project() -> Folder {
    let unit = |name| json!({"name": name, "optional": true, "syntax": "unit"});
    let dialect = json!({
        "format": 2,
        "name": "toy",
        "constraints": {"ref": {"named": "toy.ref"}},
        "types": {"toy.ref": {"has_parameters": true, "parameters": [{"name": "held", "kind": {"type": null}}], "format": "`to` $held"}},
        "ops": [
            {
                "name": "toy.rows", "operands": [{"name": "rows", "arity": "nested", "segments": "lengths"}],
                "attributes": [{"name": "lengths"}], "format": "$rows `:` type($rows) attr-dict",
            },
            {
                "name": "toy.run", "attributes": [unit("fast"), unit("late")],
                "format": "oilist(`fast` $fast | `late` $late) attr-dict",
            },
            {"name": "toy.door", "attributes": [unit("shut")], "format": "(`open`) : (`shut` $shut^)? attr-dict"},
            {
                "name": "toy.wait", "operands": [{"name": "on", "arity": "optional"}],
                "format": "$on attr-dict (`:` type($on)^)?",
            },
            {
                "name": "toy.mode", "format": "$mode attr-dict",
                "attributes": [{"name": "mode", "syntax": {"case": ["kind=(", ")"]}, "cases": [["up", 1], ["down", 2]], "flags": true}],
            },
            {
                "name": "toy.get", "operands": [{"name": "from", "constraint": "ref"}], "results": [{"name": "value"}],
                "relations": [{"derived": {"from": "from", "to": "value", "transform": {"parameter": "held"}}}],
                "format": "$from `:` type($from) attr-dict",
            },
            {"name": "toy.new", "results": [{"name": "ref", "constraint": "ref"}], "format": "`:` type($ref) attr-dict"},
        ],
    });
    Folder::with(&[("mlir-analyzer.toml", "dialects = ['toy.json']"), ("toy.json", &dialect.to_string())])
}

/// The ops start on line 2.
fn faults(folder: &Folder, ops: &str) -> Vec<String> {
    folder.faults(&format!("func.func @f(%f: f32, %i: i32) {{\n{ops}\nreturn\n}}"))
}

#[test]
fn each_part_of_a_format_is_read_and_can_fail() {
    let folder = project();
    for (right, wrong, fault) in [
        ("toy.rows (%f, %i), (), (%f) : (f32, i32), (), (f32)", "toy.rows (%f), (%i) : (f32), (f32)", "2:use-type"),
        ("toy.run late fast", "toy.run fast late fast", "2:syntax"),
        ("toy.door shut", "toy.door 1", "2:syntax"),
        ("toy.wait %f : f32\ntoy.wait", "toy.wait %f", "2:syntax"),
        ("toy.mode kind = (up | down)", "toy.mode kind = (up | left)", "2:attribute"),
        (
            "%r = toy.new : to f32\n%0 = toy.get %r : to f32\ntoy.wait %0 : f32",
            "%r = toy.new : to f32\n%0 = toy.get %r : to f32\ntoy.wait %0 : i32",
            "4:use-type",
        ),
    ] {
        assert_eq!(faults(&folder, right), [""; 0], "{right}");
        assert_eq!(faults(&folder, wrong), [fault], "{wrong}");
    }
}

#[test]
fn the_import_builds_types_and_decodes_their_shapes() {
    let reference = |name: &str| json!({"kind": "def", "def": name});
    let op = |name: &str, side: &str, format: &str| -> Value {
        json!({"opDialect": reference("Toy"), "opName": name, "assemblyFormat": format, side: {"args": [[reference("Pair"), "pair"]]}})
    };
    let dump = json!({
        "!instanceof": {"Op": ["Make", "Take"]},
        "Toy": {"name": "toy"},
        "IsPair": {
            "!superclasses": ["CPred"],
            "predExpr": "::llvm::cast<::mlir::ShapedType>($_self).getShape() == ::llvm::ArrayRef<int64_t>({2})",
        },
        "Pair": {
            "!superclasses": ["TypeConstraint"], "predicate": reference("IsPair"),
            "builderCall": "::mlir::VectorType::get({2}, $_builder.getIntegerType(32))",
        },
        "Make": op("make", "results", "attr-dict"),
        "Take": op("take", "arguments", "$pair attr-dict `:` type($pair)"),
    });
    let folder = Folder::with(&[("dump.json", &dump.to_string())]);
    folder.run("dialect import dump.json -o toy.json").gives(0, &["2 fully understood"]);
    folder.write("mlir-analyzer.toml", "dialects = ['toy.json']");
    assert_eq!(faults(&folder, "%0 = toy.make\ntoy.take %0 : vector<2xi32>"), [""; 0]);
    assert_eq!(faults(&folder, "%0 = toy.make\ntoy.take %0 : vector<2xi64>"), ["3:use-type"]);
    assert_eq!(
        faults(&folder, "%0 = arith.constant dense<1> : vector<3xi32>\ntoy.take %0 : vector<3xi32>"),
        ["3:type-constraint"]
    );
}
