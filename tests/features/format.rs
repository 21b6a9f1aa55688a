//! The formatter.

use ide::{File, apply_edits};
use tests::dice::for_seeds;

use crate::ask;

fn formatted(text: &str) -> String {
    let once = ask(text, |own| apply_edits(&own.text, &own.file.format().edits).replace('\r', ""));
    assert_eq!(File::open(&once).format().edits, [], "it changes again:\n{once}");
    once
}

const PRINTED: &str = r#"#map = affine_map<(d0) -> (d0)>
func.func @f(%x: tensor<4xf32>, %sum: tensor<f32>, %t: !acme.tile<[1,2] ,x>) -> tensor<f32> {
  // Adds up.
  %0 = linalg.generic {indexing_maps = [#map], iterator_types = ["parallel"], n = 1 : i32} outs(%x : tensor<4xf32>) {
  ^bb0(%out: f32):  // as  it  was
    linalg.yield %out : f32
  } -> tensor<4xf32>
  %1:2 = acme.loop "a  ,b" dense<[1,  2]> : (tensor<4xf32>) -> (i1, i1)
  cond {
    acme.yield
  } do {
  }
  return %sum : tensor<f32>
}
"#;

#[test]
fn ragged_text_becomes_what_a_printer_writes() {
    assert_eq!(formatted(PRINTED), PRINTED);
    for_seeds(5, |dice| {
        let lines = PRINTED
            .lines()
            .map(|line| format!("{}{}\n", [" ", "\t"][dice.usize(..2)].repeat(dice.usize(..7)), line.trim_start()));
        let ragged = lines.collect::<String>().replace(", %", " ,%").replace(" = ", "=").replace(") -> ", ")->");
        let ragged = ragged
            .replace("%x: ", "%x :")
            .replace("%sum : ", "%sum:")
            .replace(">) {", "> ){ ")
            .replace("1 : i32", "1:i32");
        assert_eq!(formatted(&ragged), PRINTED);
    });
}

#[test]
fn the_later_lines_of_an_op_move_with_its_first() {
    let text = "func.func @f(%x: f32) {\n      %0 = arith.addf %x,\n                      %x : f32\n return\n}\n";
    assert_eq!(
        formatted(text),
        "func.func @f(%x: f32) {\n  %0 = arith.addf %x,\n                  %x : f32\n  return\n}\n"
    );
}

#[test]
fn directives_and_fenced_lines_stay() {
    let kept = "//       CHECK: a\n     // CHECK-NEXT: b\n  acme.a\n// mlir-analyzer: fmt off\n      acme.b   %0 ,%1\n// mlir-analyzer: fmt on\n";
    assert_eq!(formatted(&format!("module {{\n{kept}acme.c\n}}")), format!("module {{\n{kept}  acme.c\n}}"));
}

#[test]
fn a_section_with_a_syntax_error_is_left_and_named() {
    for broken in ["module {\n acme.a\n", "  %0 = arith.addf  %a %b\n", "  acme.a  (%0\n"] {
        let text = format!("{broken}// -----\n   acme.b\n");
        assert_eq!(formatted(&text), format!("{broken}// -----\nacme.b\n"));
        assert_eq!(File::open(&text).format().refusals.len(), 1);
    }
}

#[test]
fn a_range_and_a_typed_brace_format_only_their_lines() {
    let text = "module {\nacme.a\nacme.b {\nacme.c\n   }‸\nacme.d\n}";
    let typed = ask(text, |own| apply_edits(&own.text, &own.file.format_closed_op(own.cursor)).replace('\r', ""));
    assert_eq!(typed, "module {\nacme.a\n  acme.b {\n    acme.c\n  }\nacme.d\n}");
    let ranged = ask("module {\n«acme.a\n»acme.d\n}", |own| {
        apply_edits(&own.text, &own.file.format_range(own.marks[0].clone())).replace('\r', "")
    });
    assert_eq!(ranged, "module {\n  acme.a\nacme.d\n}");
}

#[test]
fn formatting_an_example_changes_only_white_space_and_no_verdict() {
    let codes = |text: &str| File::checked(text).diagnostics().into_iter().map(|found| found.code).collect::<Vec<_>>();
    for text in tests::examples::all_examples().iter().map(|example| example.source()) {
        let after = apply_edits(&text, &File::open(&text).format().edits);
        assert_eq!(after.split_whitespace().collect::<String>(), text.split_whitespace().collect::<String>());
        assert_eq!(File::open(&after).format().edits, [], "it changes again:\n{after}");
        assert!(after == text || codes(&after) == codes(&text), "{after}");
    }
}
