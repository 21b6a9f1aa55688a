use serde_json::{Value, json};

use crate::folder::{Folder, Run};

/// The records that the import reads, as `llvm-tblgen --dump-json` gives them.
fn dump() -> Value {
    let reference = |name: &str| json!({"kind": "def", "def": name});
    let op = |dialect: &str, name: &str, location: &str, format: &str| {
        json!({
            "!locs": [location], "opDialect": reference(dialect), "opName": name, "assemblyFormat": format,
            "summary": "Waits", "description": "\n    For:\n\n      - a while\n  ",
            "arguments": {"args": [[reference("Ticks"), "ticks"]]},
        })
    };
    json!({
        "!instanceof": {"Op": ["Wait", "Sleep", "Other"]},
        "Clock": {"name": "clock"},
        "Base": {"name": "base"},
        "IsIndex": {"!superclasses": ["CPred"], "predExpr": "$_self.isIndex()"},
        "Ticks": {"!superclasses": ["TypeConstraint"], "predicate": reference("IsIndex")},
        "Wait": op("Clock", "wait", "Ops.td:2", "$ticks attr-dict `:` type($ticks)"),
        "Sleep": op("Clock", "sleep", "Ops.td:3", "custom<Ticks>($ticks) attr-dict"),
        "Other": op("Base", "other", "Base.td:1", ""),
    })
}

fn project() -> Folder {
    let definitions = "include \"Base.td\"\ndef Wait;\ndef Sleep;\n";
    Folder::with(&[("dump.json", &dump().to_string()), ("td/Ops.td", definitions), ("a/Ops.td", "// another\n")])
}

#[test]
fn a_dump_becomes_a_dialect_file_that_checks_ops() {
    let folder = project();
    folder.run("dialect import dump.json").gives(2, &["ops of base, clock: choose one of these with --name"]);
    let report = ["Wrote 2 ops of `clock` to td/clock.json: 1 fully understood", "custom<Ticks>: clock.sleep"];
    folder.run("dialect import dump.json --name clock -o td/clock.json").gives(0, &report);
    let file: Value = serde_json::from_str(&folder.read("td/clock.json")).unwrap();
    let docs =
        json!({"summary": "Waits", "description": "For:\n\n  - a while", "source": {"file": "Ops.td", "line": 2}});
    assert_eq!((&file["format"], &file["ops"][1]["docs"]), (&json!(2), &docs));
    folder.write("mlir-analyzer.toml", "dialects = ['td/clock.json']");
    assert_eq!(folder.faults("%0 = arith.constant 1.0 : f32\nclock.wait %0 : f32"), ["2:type-constraint"]);
}

#[test]
fn classes_are_known_by_the_records_of_any_input() {
    let reference = |name: &str| json!({"kind": "def", "def": name});
    let condition = |code: &str| json!({"!superclasses": ["CPred"], "predExpr": code});
    let mut ops = dump();
    ops["IsIndex"] = condition("::llvm::isa<::clock::TimeType>($_self)");
    ops["IsMode"] = condition("::llvm::isa<::clock::ModeAttr>($_self)");
    ops["Mode"] = json!({"predicate": reference("IsMode"), "isOptional": 1});
    ops["Wait"]["arguments"]["args"].as_array_mut().unwrap().push(json!([reference("Mode"), "mode"]));
    let ty = |class: &str, base: &str, mnemonic: &str| json!({"dialect": reference("Clock"), "cppClassName": class, "cppBaseClassName": base, "mnemonic": mnemonic});
    let types = json!({
        "!instanceof": {"AttrOrTypeDef": ["Day", "Hour", "Bell"], "EnumAttrInfo": ["Mode"]},
        "Clock": {"name": "clock", "cppNamespace": "::clock"},
        "Day": ty("DayType", "::clock::TimeType", "day"),
        "Hour": ty("HourType", "::clock::TimeType", "hour"),
        "Bell": ty("BellType", "::mlir::Type", "bell"),
        "Mode": {"cppNamespace": "::clock", "specializedAttrClassName": "ModeAttr", "baseAttrClass": reference("Base")},
        "Base": {"predicate": reference("IsOne")},
        "IsOne": condition("::llvm::cast<::mlir::IntegerAttr>($_self).getValue().eq(::llvm::APInt(32, 1))"),
    });
    let folder = Folder::with(&[("ops.json", &ops.to_string()), ("types.json", &types.to_string())]);
    folder.write("mlir-analyzer.toml", "dialects = ['clock.json']");
    let faults =
        |ty, mode| folder.faults(&format!("%0 = \"x.y\"() : () -> {ty}\nclock.wait %0 {{mode = {mode}}} : {ty}"));

    folder
        .run("dialect import ops.json --name clock")
        .gives(0, &["No input declares clock::ModeAttr, clock::TimeType"]);
    assert_eq!(faults("!clock.bell", 2), [""; 0]);
    folder.run("dialect import ops.json types.json --name clock").gives(0, &["1 fully understood"]);
    assert_eq!([faults("!clock.day", 1), faults("!clock.hour", 1)].concat(), [""; 0]);
    assert_eq!([faults("!clock.bell", 1), faults("!clock.day", 2)], [["2:type-constraint"], ["2:attribute"]]);
}

#[test]
fn what_is_wrong_with_a_call_is_named() {
    let folder = project();
    let without_tools = |arguments| Run::of(folder.command(arguments).env("PATH", folder.path("td")), "");
    without_tools("dialect import td/Ops.td").gives(2, &["found no llvm-tblgen on PATH", "--tblgen"]);
    without_tools("dialect import td/Ops.td --tblgen ./missing").gives(2, &["cannot run ./missing"]);
    without_tools("dialect import Missing.td").gives(2, &["cannot read Missing.td"]);
    without_tools("dialect import dump.json --name clock -o dump.json").gives(2, &["dump.json is an input"]);
    folder.write("empty.json", "{}");
    without_tools("dialect import empty.json").gives(2, &["the input defines no op"]);
}

#[cfg(unix)]
#[test]
fn the_newest_tblgen_on_the_path_is_run() {
    let folder = project();
    let needs_include = "echo \"Ops.td:1:9: error: could not find include file 'mlir/IR/OpBase.td'\" >&2; exit 1";
    let scripts = [
        ("llvm-tblgen", "echo LLVM version 14.0.6".to_owned()),
        ("llvm-tblgen-9", "exit 1".to_owned()),
        ("llvm-tblgen-21", format!("case \"$*\" in *'-I mlir'*) /bin/cat dump.json;; *) {needs_include};; esac")),
    ];
    for (name, script) in scripts {
        folder.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(folder.path("bin").join(name), std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }
    let run = |arguments| Run::of(folder.command(arguments).env("PATH", folder.path("bin")), "");
    run("dialect import td/Ops.td")
        .gives(2, &["mlir/IR/OpBase.td was not found: add the include folder of MLIR with -I"]);
    run("dialect import td/Ops.td -I mlir").gives(0, &["2 ops of `clock` to clock.json"]);
    assert!(folder.read("clock.json").contains(r#""source":{"file":"td/Ops.td","line":3}"#));
}

#[test]
#[ignore = "needs llvm-tblgen on PATH, and the include folder of MLIR 22 in MLIR_INCLUDE"]
fn the_example_of_the_manual_is_what_the_import_writes() {
    let folder = Folder::with(&[("AcmeOps.td", include_str!("../../docs/examples/acme/AcmeOps.td"))]);
    let include = std::env::var_os("MLIR_INCLUDE").unwrap();
    Run::of(folder.command("dialect import AcmeOps.td -I").arg(include), "").gives(0, &["4 fully understood"]);
    assert_eq!(folder.read("acme.json"), include_str!("../../docs/examples/acme/acme.json"));
}

/// A project of two dialects, of which `broken` does not compile, and a TableGen that demands the right folders.
#[cfg(unix)]
fn whole_project() -> Folder {
    let script = "#!/bin/sh\ncase \"$*\" in\n\
        *Broken.td*) echo 'Included from x\nBroken.td:1:5: error: no such class' >&2; exit 1;;\n\
        *Ops.td*/include\\ -I\\ *headers*) /bin/cat dump.json;;\n*) exit 1;;\nesac\n";
    let folder = Folder::with(&[
        ("dump.json", &dump().to_string()),
        ("include/clock/Ops.td", "include \"shared/Types.td\"\ndef Wait : Op<>;\ndef Sleep;\n"),
        ("include/shared/Types.td", "def Tick : TypeDef<>;\n"),
        ("include/broken/Broken.td", "def Odd : Op<>;\n"),
        ("python/Bindings.td", "include \"clock/Ops.td\"\n"),
        ("headers/mlir/IR/OpBase.td", ""),
        ("mlir-analyzer.toml", "# Ours.\ndialects = [] # None yet.\n\n[severity]\n"),
        ("tblgen", script),
    ]);
    let package = folder.path("build/mlir");
    folder.write("build/CMakeCache.txt", format!("MLIR_DIR:PATH={}\n", package.display()));
    let headers = format!("set(MLIR_INCLUDE_DIRS \"{}\")\n", folder.path("headers").display());
    folder.write("build/mlir/MLIRConfig.cmake", headers);
    std::fs::set_permissions(folder.path("tblgen"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    folder
}

#[cfg(unix)]
#[test]
fn a_folder_is_imported_whole_and_loaded() {
    let folder = whole_project();
    let settings = "# Ours.\ndialects = [\"mlir-dialects/clock.json\"] # None yet.\n\n[severity]\n";
    for _ in 0..2 {
        let said = ["Broken.td is left out: Broken.td:1:5: error: no such class", "Fully understood", "clock.json"];
        folder.run("dialect import . --tblgen ./tblgen").gives(1, &said);
        assert_eq!(folder.read("mlir-analyzer.toml"), settings);
    }
    assert!(!folder.path("mlir-dialects/base.json").exists());
    assert_eq!(folder.faults("%0 = arith.constant 1.0 : f32\nclock.wait %0 : f32"), ["2:type-constraint"]);
}

#[cfg(unix)]
#[test]
fn a_dialect_file_knows_when_its_sources_have_changed() {
    let folder = whole_project();
    folder.run("dialect import . --tblgen ./tblgen").gives(1, &[]);
    folder.write("include/shared/Types.td", "\u{feff}def Tick : TypeDef<>;\r\n");
    folder.run("dialect import --check").gives(0, &["current"]);
    folder.write("include/shared/Types.td", "def Tock : TypeDef<>;\n");
    folder.run("dialect import --check").gives(1, &["clock.json must be imported again", "Types.td has changed"]);
    folder.write("case.mlir", "\"clock.ring\"() : () -> ()\n");
    folder.run("check case.mlir").gives(0, &["run `mlir-analyzer dialect import` again"]);
}

#[test]
fn only_a_dialect_file_is_overwritten() {
    let folder = project();
    folder.run("dialect import dump.json --name clock -o td/Ops.td").gives(2, &["is not a dialect file"]);
    assert!(folder.read("td/Ops.td").starts_with("include"));
    for _ in 0..2 {
        folder.run("dialect import dump.json --name clock -o new/folder/clock.json").gives(0, &[]);
    }
}

#[test]
fn a_base_class_may_have_others_below_it() {
    let ty = |base: &str, mnemonic: &str| json!({"dialect": {"kind": "def", "def": "Clock"}, "cppBaseClassName": base, "mnemonic": mnemonic});
    let mut all = dump();
    all["IsIndex"]["predExpr"] = json!("::llvm::isa<::clock::TimeType>($_self)");
    all["!instanceof"]["AttrOrTypeDef"] = json!(["Day", "Week", "Bell"]);
    (all["Day"], all["Week"]) = (ty("::clock::TimeType", "day"), ty("::clock::LongTimeType", "week"));
    all["Bell"] = ty("::mlir::Type", "bell");
    let folder = Folder::with(&[("all.json", &all.to_string()), ("mlir-analyzer.toml", "dialects = ['clock.json']")]);
    folder.run("dialect import all.json --name clock").gives(0, &[]);
    let faults = |ty| folder.faults(&format!("%0 = \"x.y\"() : () -> {ty}\nclock.wait %0 : {ty}")).len();
    assert_eq!(["!clock.day", "!clock.week", "!clock.bell"].map(faults), [0, 0, 1]);
}

#[test]
fn what_only_cpp_can_tell_raises_nothing() {
    let dialect = json!({"format": 2, "name": "d", "constraints": {"s": {"attr": "symbol"}}, "ops": [
        {"name": "d.braces", "operands": [{"name": "x"}], "format": "`{` custom<X>($x, type($x)) `}` attr-dict"},
        {"name": "d.either", "format": "($sym^)? ($list^)? attr-dict",
         "attributes": [{"name": "sym", "optional": true, "constraint": "s"}, {"name": "list", "optional": true}]},
        {"name": "d.typed", "results": [{"name": "r"}], "attributes": [{"name": "vectors", "optional": true}],
         "format": "attr-dict type($r)"},
        {"name": "d.use", "operands": [{"name": "x", "stripped": true}], "format": "$x attr-dict `:` type($x)"},
        {"name": "d.keep", "operands": [{"name": "ins", "arity": "variadic"}], "results": [{"name": "outs", "arity": "variadic"}],
         "relations": [{"pairwise": ["ins", "outs"]}], "format": "$ins attr-dict `:` type($ins)"},
        {"name": "d.outer", "regions": [{"name": "body"}], "custom_syntax": true},
        {"name": "d.inner", "parents": ["d.built"], "format": "attr-dict"},
    ]});
    let folder = Folder::with(&[("d.json", &dialect.to_string()), ("mlir-analyzer.toml", "dialects = ['d.json']")]);
    let text = "%0 = d.typed vector<2xf32>\nd.either [1] d.use %0 : i32\nd.keep %0 : vector<2xf32>\nd.braces {\n  ro %0 : vector<2xf32>\n}\nd.outer {\n  d.inner\n}\n";
    assert_eq!(folder.faults(&format!("{text}d.inner\n")), ["10:parent"]);
}

#[test]
fn a_broadcast_with_more_axes_than_its_operands_is_only_a_warning() {
    let op = json!({"name": "d.add", "operands": [{"name": "x"}], "results": [{"name": "r"}], "traits": ["ResultsBroadcastableShape"]});
    let dialect = json!({"format": 2, "name": "d", "ops": [op]});
    let folder = Folder::with(&[("d.json", &dialect.to_string()), ("mlir-analyzer.toml", "dialects = ['d.json']")]);
    for (shape, code) in [("4x2", 0), ("3", 1)] {
        let text =
            format!("%0 = tensor.empty() : tensor<2xf32>\n%1 = \"d.add\"(%0) : (tensor<2xf32>) -> tensor<{shape}xf32>");
        assert_eq!(folder.faults(&text), ["2:mismatch"]);
        folder.run("check case.mlir").gives(code, &[]);
    }
}

#[test]
fn regions_keep_the_bounds_on_their_blocks() {
    let reference = |name: &str| json!({"kind": "def", "def": name});
    let mut records = dump();
    for (region, test) in [("Long", "hasNItemsOrMore($_self, 2)"), ("Short", "hasNItemsOrLess($_self, 1)")] {
        let condition = format!("Is{region}");
        records[region] = json!({"predicate": reference(&condition)});
        records[condition] = json!({"!superclasses": ["CPred"], "predExpr": format!("::llvm::{test}")});
    }
    records["Sleep"]["regions"] = json!({"args": [[reference("Long"), "night"], [reference("Short"), "nap"]]});
    let folder = Folder::with(&[("dump.json", &records.to_string()), ("mlir-analyzer.toml", "dialects = ['c.json']")]);
    folder.run("dialect import dump.json --name clock -o c.json").gives(0, &[]);
    let faults = |night: usize, nap: usize| {
        let blocks = |count| (0..count).map(|at| format!("^b{at}: \"x.end\"() : () -> () ")).collect::<String>();
        let (night, nap) = (blocks(night), blocks(nap));
        folder.faults(&format!(
            "%0 = arith.constant 1 : index\n\"clock.sleep\"(%0) ({{{night}}}, {{{nap}}}) : (index) -> ()"
        ))
    };
    assert_eq!([faults(2, 0), faults(3, 1)].concat(), [""; 0]);
    assert_eq!([faults(1, 1), faults(2, 2)].concat(), ["2:count"; 2]);
}
