use crate::folder::{Folder, Run};
use crate::{MISSPELT, STALE};

pub fn configured(settings: &str) -> Folder {
    Folder::with(&[("mlir-analyzer.toml", settings), ("acme.json", crate::ACME)])
}

#[test]
fn the_most_specific_severity_applies() {
    let severity = |settings: &str| {
        let folder = configured(&format!("[severity]\n{settings}"));
        Run::of(&mut folder.command("check --format json -"), STALE).json()[0]["severity"].clone()
    };
    assert_eq!(severity(""), "error");
    assert_eq!(severity("'func.return/signature' = 'warning'"), "warning");
    assert_eq!(severity("'*' = 'warning'\n'func.*' = 'hint'"), "hint");
    assert_eq!(severity("'func.return/signature' = 'warning'\n'func.return/signature*' = 'off'"), "warning");
    assert!(severity("'func.*' = 'off'").is_null());
}

#[test]
fn the_nearest_settings_above_a_file_apply() {
    let folder = Folder::with(&[
        ("mlir-analyzer.toml", "\u{feff}[severity]\r\nunknown-op = \"error\"\r\n"),
        ("strict/deep/a.mlir", MISSPELT),
        ("lax/mlir-analyzer.toml", ""),
        ("lax/a.mlir", MISSPELT),
    ]);
    folder.run("check strict").gives(1, &["error[unknown-op]"]);
    folder.run("check lax").gives(0, &["warning[unknown-op]"]);
    folder.run("check lax/../strict/deep/a.mlir").gives(1, &[]);
    Run::of(folder.command("check a.mlir").current_dir(folder.path("strict/deep")), "").gives(1, &[]);
}

#[test]
fn excluded_paths_are_skipped_even_by_name() {
    let folder = configured("exclude = ['build/', '*.dump.mlir', 'test/*.mlir', '/top.mlir']");
    let skipped = ["build/a.mlir", "lib/build/x/a.mlir", "lib/a.dump.mlir", "test/a.mlir", "top.mlir"];
    let checked = ["builder/a.mlir", "lib/test/a.mlir", "lib/top.mlir", "test/more/a.mlir"];
    skipped.iter().chain(&checked).for_each(|name| folder.write(name, STALE));
    folder.run("check .").gives(1, &["Checked 4 files"]);
    folder.run(&format!("check {}", checked.join(" "))).gives(1, &["4 errors"]);
    folder.run(&format!("check {}", skipped.join(" "))).gives(0, &["Checked 0 files (5 excluded)"]);
}

#[test]
fn the_tosa_release_decides_where_the_spelling_does_not() {
    let ranks_differ = "func.func @f(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
      %0 = tosa.add %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
      return
    }";
    let code =
        |release| Run::of(&mut configured(&format!("tosa-release = {release}")).command("check -"), ranks_differ).code;
    assert_eq!([19, 22, 24].map(code), [0, 1, 1]);
}

#[test]
fn a_comment_silences_the_findings_that_it_names_on_one_op() {
    let text = r#"// mlir-analyzer: ignore[undefined-value] made by a later pass
// CHECK: math.exp
%0 = math.exp
    %a : f32
%1 = math.exp %b : f32
%2 = math.exp %c : f32 // mlir-analyzer: ignore[use-type, undefined-*]
%3 = math.exp %d : f32
%4 = math.exp %e : f32 // mlir-analyzer: ignore[use-type]
%5 = math.exp %f : f32 // mlir-analyzer: ignore
%6 = math.exp %g {note = "\" // mlir-analyzer: ignore "} : f32
"#;
    let expected = [5, 7, 8, 10].map(|line| format!("{line}:undefined-value"));
    for line_end in ["\n", "\r\n"] {
        assert_eq!(Folder::with(&[]).faults(&text.replace('\n', line_end)), expected);
    }
}

#[test]
fn a_comment_holds_wherever_it_falls_in_a_long_file() {
    let op = |n| format!("// mlir-analyzer: ignore\n// because\n%{n} = math.exp %missing{n} : f32\n");
    assert_eq!(Folder::with(&[]).faults(&(0..2000).map(op).collect::<String>()), [""; 0]);
}

#[test]
fn a_bad_setting_gets_a_message_with_its_line() {
    let cases = [
        ("\nexclude = [", "2:12", "expected `]`"),
        ("\n\ndialect = []", "3:1", "unknown field `dialect`, expected one of `dialects`"),
        ("exclude = 'build'", "1:11", "expected a sequence"),
        ("exclude = ['ok', 'a[']", "1:18", "not a valid pattern"),
        ("tosa-release = 20", "1:16", "one of 19, 22, 24"),
        ("[severity]\nuse-typ = 'off'", "2:1", "did you mean `use-type`?"),
        ("[severity]\nuse-type = 'fatal'", "2:12", "error, warning, hint or off, not `fatal`"),
        ("[severity]\nuse-type = false", "2:12", "expected a string"),
        ("dialects = ['missing.json']", "1:13", "cannot load missing.json"),
        ("dialects = ['Ops.td']", "1:13", "run `mlir-analyzer dialect import`"),
        ("dialects = ['acme.json', 'acme.json']", "1:26", "an earlier file defines `acme` too"),
        ("dialects = ['acme.json']\n[formats]\n'acme.*' = ''", "3:1", "has a parser in C++"),
        ("dialects = ['acme.json']\n[rules]\nacme.plus = 'tosa.add'", "3:1", "needs quotes"),
        ("dialects = ['acme.json']\n[rules]\n'acme.pluss' = 'tosa.add'", "3:1", "did you mean `acme.plus`?"),
        ("dialects = ['acme.json']\n[rules]\n'acme.plus' = 'tosa.ad'", "3:15", "did you mean `tosa.add`?"),
        ("dialects = ['acme.json']\n[rules]\n'acme.plus' = 'tosa.abs'", "3:15", "but acme.plus is (lhs, rhs) -> (sum)"),
        ("dialects = ['acme.json']\n[rules]\n'acme.plus' = 'tosa.concat'", "3:15", "needs the attribute `axis`"),
    ];
    for (settings, place, words) in cases {
        let folder = configured(settings);
        folder.write("a.mlir", STALE);
        let run = folder.run("check a.mlir");
        assert_eq!(run.gives(2, &[&format!("mlir-analyzer.toml:{place}\n"), words]).stdout, "");
    }
}
