//! Cutting an op out, and reducing a module.

use ide::{File, Judge, Verdict};
use tests::dice;

use crate::ask;

fn extracted(marked: &str, depth: usize) -> String {
    ask(marked, |at| at.file.extract(at.cursor, depth).unwrap())
}

fn codes(text: &str) -> Vec<&'static str> {
    File::checked(text).diagnostics().iter().map(|diagnostic| diagnostic.code).collect()
}

const MODEL: &str = r#"#id = affine_map<(d0) -> (d0)>
#unused = affine_map<() -> ()>
!row = tensor<4xf32>
module @model attributes {acme.target = "npu"} {
  func.func private @twice(%v: !row) -> (!row, !row) {
    return %v, %v : !row, !row
  }
  func.func @main(%x: !row {acme.name = "x"}, %y: !row) -> !row {
    %one = arith.constant 1.0 : f32
    %a = math.exp %x : !row // the first
    %pair:2 = call @twice(%a) : (!row) -> (!row, !row)
    %b = arith.addf %pair#1, %y : !row loc(#here)
    %c = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]} ins(%b : !row) outs(%y : !row) {
    ^bb0(%in: f32, %out: f32):
      %i = linalg.index 0 : index
      %t = math.tanh %in : f32
      %s = arith.addf %t, %one : f32
      linalg.yield %s : f32
    } -> !row
    %d = math.log %c : !row
    return %d : !row
  }
}
#here = loc("model.py":3:1)
"#;

fn at(op: &str) -> String {
    MODEL.replacen(op, &format!("‸{op}"), 1)
}

#[test]
fn operands_become_arguments_and_only_what_is_named_comes_along() {
    let expected = r#"!row = tensor<4xf32>
module @model attributes {acme.target = "npu"} {
  func.func @main(%pair_1: !row, %y: !row) -> !row {
    %b = arith.addf %pair_1, %y : !row loc(#here)
    return %b : !row
  }
}
#here = loc("model.py":3:1)
"#;
    assert_eq!(extracted(&at("%b ="), 0), expected);
}

#[test]
fn depth_brings_producers_with_their_callees() {
    let [one, two] = [1, 2].map(|depth| extracted(&at("%b ="), depth));
    assert!(one.contains("func.func private @twice") && !one.contains("math.exp"), "{one}");
    assert!(one.contains("return %pair#0, %b : !row, !row"), "{one}");
    assert!(two.contains(r#"@main(%x: !row {acme.name = "x"}, %y: !row)"#), "{two}");
}

#[test]
fn an_op_leaves_its_region_unless_it_needs_that() {
    let free = extracted(&at("%s ="), 0);
    assert!(free.contains("@main(%t: f32) -> f32 {\n    %one = arith.constant") && !free.contains("linalg"), "{free}");
    for bound in ["%i =", "linalg.yield"] {
        assert!(extracted(&at(bound), 0).contains("%c = linalg.generic"), "{bound}");
    }
}

#[test]
fn each_op_at_each_depth_gives_a_sound_module() {
    let file = File::checked(MODEL);
    let starts = MODEL.match_indices("\n  ").map(|(at, _)| MODEL.len() - MODEL[at..].trim_start().len());
    for (offset, depth) in itertools::iproduct!(starts, 0..4) {
        let module = file.extract(offset, depth).unwrap();
        assert!(codes(&module).is_empty() && module.len() < MODEL.len(), "{module}");
    }
}

#[test]
fn a_fault_that_only_producers_show_survives() {
    let marked = "func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) {
  %a = tensor.cast %x : tensor<2xf32> to tensor<?xf32>
  %b = tensor.cast %y : tensor<3xf32> to tensor<?xf32>
  %other = math.exp %x : tensor<2xf32>
  ‸%c = arith.addf %a, %b : tensor<?xf32>
  return
}";
    let module = extracted(marked, 0);
    assert!(codes(&module) == ["mismatch"] && !module.contains("math.exp"), "{module}");
}

#[test]
fn a_return_keeps_the_results_that_it_contradicts() {
    let module = extracted("func.func @f(%x: f32) -> i8 {\n  %0 = math.exp %x : f32\n  ‸return %0 : f32\n}", 0);
    assert_eq!(module, "func.func @f(%0: f32) -> i8 {\n  return %0 : f32\n}\n");
}

#[test]
fn weights_are_elided_and_small_resources_stay() {
    let weights = "AB".repeat(4 * 5000);
    let marked = format!(
        r#"func.func @f() {{
  %inline = arith.constant dense<"0x{weights}"> : tensor<5000xf32>
  %large = arith.constant dense_resource<large> : tensor<5000xf32>
  %small = arith.constant dense_resource<small> : tensor<1xi8>
  ‸"acme.use"(%inline, %large, %small) : (tensor<5000xf32>, tensor<5000xf32>, tensor<1xi8>) -> ()
  return
}}
{{-# dialect_resources: {{ builtin: {{ large: "0x04000000{weights}", small: "0x0100000007" }} }} #-}}"#
    );
    let module = extracted(&marked, 1);
    assert_eq!(module.matches("dense_resource<__elided__>").count(), 2, "{module}");
    assert!(module.contains(r#"builtin: { small: "0x0100000007" }"#), "{module}");
    assert!(extracted(&marked, 0).contains("@f(%inline: tensor<5000xf32>, %large: tensor<5000xf32>)"));
}

#[test]
fn an_unknown_producer_comes_along_where_its_type_is_a_guess() {
    let marked = "acme.func @f(%x: f32) {
  %a = acme.neg %x : f32
  %b = acme.is_nan %a : f32
  ‸acme.assert %b
  acme.return
}";
    let expected = "acme.func @f(%a: f32) {\n  %b = acme.is_nan %a : f32\n  acme.assert %b\n  acme.return\n}\n";
    assert_eq!(extracted(marked, 0), expected);
}

#[test]
fn an_argument_does_not_clash_with_a_name_in_a_region() {
    let marked = "func.func @f(%x: f32) {
  %a = scf.execute_region -> f32 {
    %late = math.exp %x : f32
    scf.yield %late : f32
  }
  %late = math.log %x : f32
  %b = math.sin %late : f32
  ‸%c = arith.addf %a, %b : f32
  return
}";
    let module = extracted(marked, 1);
    assert!(module.contains("math.sin %late_0") && codes(&module).is_empty(), "{module}");
}

/// Wants these words, and demands that each candidate be sound.
struct Wants<'a> {
    words: &'a [&'a str],
    runs: usize,
    most_runs: usize,
}

impl Judge for Wants<'_> {
    fn test(&mut self, candidate: &str) -> Verdict {
        assert!(codes(candidate).is_empty(), "{candidate}");
        self.runs += 1;
        if self.words.iter().all(|word| candidate.contains(word)) { Verdict::Interesting } else { Verdict::Boring }
    }

    fn goes_on(&self) -> bool {
        self.runs < self.most_runs
    }
}

fn reduced(text: &str, words: &[&str], most_runs: usize) -> String {
    File::checked(text).reduce(text, &mut Wants { words, runs: 0, most_runs })
}

#[test]
fn an_op_is_reduced_out_of_its_region() {
    let expected = "module @model {\n  func.func @main(%in: f32) -> f32 {\n    %t = math.tanh %in : f32\n    return %t : f32\n  }\n}\n";
    assert_eq!(reduced(MODEL, &["math.tanh"], 100), expected);
}

#[test]
fn a_callee_that_has_the_fault_loses_its_caller() {
    let text = MODEL.replace("return %v, %v", "%w = math.cos %v : !row\n    return %w, %v");
    let module = reduced(&text, &["math.cos"], 100);
    assert!(!module.contains("@main") && module.contains("tensor<1xf32>"), "{module}");
}

#[test]
fn of_several_sections_one_is_left() {
    let text = format!("{}// -----\n{MODEL}", MODEL.replace("tanh", "sin"));
    assert!(!reduced(&text, &["math.tanh"], 100).contains("math.sin"));
}

#[test]
fn sizes_that_depend_on_each_other_shrink_together() {
    let text = "func.func @f(%x: tensor<100xf32>) -> tensor<107xf32> {
  %y = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.pad %x, %y, low = [3], high = [4], interior = [0] : (tensor<100xf32>, tensor<f32>) -> tensor<107xf32>
  return %0 : tensor<107xf32>
}";
    assert!(reduced(text, &["stablehlo.pad"], 100).contains("(tensor<1xf32>, tensor<f32>) -> tensor<8xf32>"));
}

#[test]
fn a_long_chain_takes_few_runs_wherever_the_op_is() {
    dice::for_seeds(4, |dice| {
        let culprit = dice.usize(1..=200);
        let op = |at| format!("  %{at} = math.{} %{} : f32\n", if at == culprit { "tanh" } else { "exp" }, at - 1);
        let text = format!(
            "func.func @f(%0: f32) -> f32 {{\n{}  return %200 : f32\n}}\n",
            String::from_iter((1..=200).map(op))
        );
        assert_eq!(reduced(&text, &["math.tanh"], 20).lines().count(), 4);
    });
}

#[test]
fn a_search_that_is_stopped_gives_its_best_so_far() {
    let module = reduced(MODEL, &["math.tanh"], 1);
    assert!(module.len() < MODEL.len() && module.contains("math.exp"), "{module}");
}
