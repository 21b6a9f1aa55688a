//! What each part of a dialect file gives.

use serde_json::json;

use crate::folder::Folder;

const CLEAN: &[&str] = &[];

fn project(settings: &str) -> Folder {
    let (list, number) =
        (|name| json!([{"name": name, "arity": "variadic"}]), json!([{"name": "n", "constraint": "int"}]));
    let dialect = json!({
        "format": 1,
        "name": "toy",
        "constraints": {"int": {"named": "toy.int"}, "text": {"attr": "string"}, "mask": {"flags": 3}},
        "types": {"toy.int": {}, "toy.bool": {}, "toy.array": {"has_parameters": true}},
        "ops": [
            {"name": "toy.one", "results": number, "format": "attr-dict"},
            {"name": "toy.relu", "operands": [{"name": "x"}], "results": [{"name": "y"}], "custom_syntax": true},
            {"name": "toy.size", "operands": [{"name": "x"}], "results": number, "custom_syntax": true},
            {
                "name": "toy.add", "operands": [{"name": "a"}, {"name": "b"}], "results": [{"name": "sum"}],
                "traits": ["SameOperandsAndResultType"], "format": "operands attr-dict `:` type($a)",
            },
            {
                "name": "toy.copy", "operands": list("ins"), "results": list("outs"),
                "relations": [{"pairwise": ["ins", "outs"]}], "format": "$ins attr-dict `:` type($ins)",
            },
            {
                "name": "toy.global", "format": "($visibility^)? $sym_name ($wrap^)? attr-dict",
                "attributes": [
                    {"name": "visibility", "optional": true, "syntax": {"untyped": "none"}, "constraint": "text"},
                    {"name": "sym_name", "syntax": "symbol_name"},
                    {
                        "name": "wrap", "optional": true, "syntax": {"case": ["wrap<", ">"]},
                        "cases": [["up", 1], ["down", 2]], "flags": true, "constraint": "mask",
                    },
                ],
            },
            {"name": "toy.wait", "operands": list("on"), "traits": ["AttrSizedOperandSegments"]},
            {"name": "toy.scope", "regions": [{"name": "body"}], "traits": ["HasDefaultDialect"], "format": "$body"},
            {"name": "toy.loop", "regions": [{"name": "body"}], "implicit_terminator": "toy.next", "format": "$body"},
            {"name": "toy.next", "traits": ["IsTerminator"], "format": "attr-dict"},
            {"name": "toy.stop", "traits": ["IsTerminator"], "format": "attr-dict"},
        ],
    });
    let settings = format!("dialects = ['toy.json']\n{settings}");
    Folder::with(&[("mlir-analyzer.toml", &settings), ("toy.json", &dialect.to_string())])
}

/// The ops start on line 2.
#[track_caller]
fn assert_faults(folder: &Folder, cases: &[(&str, &[&str])]) {
    for (ops, expected) in cases {
        let text = format!("func.func @f(%a: !toy.array<[2,3],f32>, %b: !toy.bool, %f: f32) {{\n{ops}\nreturn\n}}");
        assert_eq!(folder.faults(&text), *expected, "{ops}");
    }
}

#[test]
fn declared_types_are_told_apart_by_name_and_by_sizes() {
    let cases: &[(_, &[_])] = &[
        ("%0 = toy.add %a, %a : !toy.array<[2, 3], f32>", CLEAN),
        ("%0 = toy.add %a, %a : !toy.array<[2,3],f32,dense>", CLEAN),
        ("%0 = toy.add %b, %b : !toy.flag", CLEAN),
        ("%0 = toy.add %a, %a : !toy.array<[3,2],f32>", &["2:use-type"]),
        ("%0 = toy.one\n%1 = toy.add %0, %0 : !toy.int", CLEAN),
        ("%0 = toy.one\n%1 = toy.add %0, %0 : !toy.bool", &["3:use-type"]),
        ("%0 = \"toy.one\"() : () -> !toy.bool", &["2:type-constraint"]),
        ("%0 = \"toy.add\"(%b, %b) : (!toy.bool, !toy.bool) -> !toy.int", &["2:mismatch"]),
    ];
    assert_faults(&project(""), cases);
}

#[test]
fn formats_are_read_as_the_generated_parsers_read_them() {
    let cases: &[(_, &[_])] = &[
        ("%0 = toy.add %f : f32", &["2:count"]),
        ("%0 = toy.add : f32", &["2:syntax"]),
        ("%0 = toy.add %f, %f : f23x", &["2:syntax"]),
        ("toy.global @x\ntoy.global \"private\" @y wrap<up, down>", CLEAN),
        ("\"toy.global\"() <{sym_name = \"x\", wrap = 4}> : () -> ()", &["2:attribute"]),
        ("\"toy.wait\"() : () -> ()", CLEAN),
        ("\"toy.wait\"(%f) : (f32) -> ()", &["2:count"]),
    ];
    assert_faults(&project(""), cases);
}

#[test]
fn variadic_groups_match_member_by_member() {
    let cases: &[(_, &[_])] = &[
        ("%0:2 = toy.copy %b, %f : !toy.bool, f32\n%1 = math.exp %0#1 : f32", CLEAN),
        ("%0:2 = toy.copy %b, %f : !toy.bool, f32\n%1 = math.exp %0#0 : f32", &["3:use-type"]),
        ("%0:2 = \"toy.copy\"(%b, %f) : (!toy.bool, f32) -> (!toy.bool, f64)", &["2:mismatch"]),
    ];
    assert_faults(&project(""), cases);
}

#[test]
fn regions_have_their_default_dialect_and_their_terminator() {
    let cases: &[(_, &[_])] = &[
        ("toy.scope {\n%0 = one\n%1 = toy.one\nfor %i = %0 {\nnext\n}\n%2 = toy.one\nnext\n}", CLEAN),
        ("toy.loop {\n%0 = one\n}", &["3:syntax"]),
        ("toy.loop {\n%0 = toy.one\n}\ntoy.loop {\ntoy.next\n}", CLEAN),
        ("toy.loop {\ntoy.stop\n}", &["3:terminator"]),
    ];
    assert_faults(&project(""), cases);
}

#[test]
fn a_format_in_the_settings_stands_in_for_a_parser_in_cpp() {
    let stale = "%0 = toy.relu %f : f64 -> f64";
    assert_faults(&project(""), &[(stale, CLEAN)]);
    let formats =
        "[formats]\n'toy.*' = 'operands `:` type(operands) `->` type(results)'\n'toy.size' = '$x `:` type($x)'";
    assert_faults(&project(formats), &[(stale, &["2:use-type"]), ("%0 = toy.size %f : f32", CLEAN)]);
    let unfit = project("[formats]\n'toy.*' = '$y'");
    unfit.run("check -").gives(2, &["mlir-analyzer.toml:3:11", "not an assemblyFormat for the parts of toy.size"]);
}
