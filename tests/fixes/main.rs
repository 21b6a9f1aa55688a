//! Fixes and refactorings that reach through a file.

mod front_ends;
mod numbers;
mod sizes;
mod terminators;
mod unasked;
mod withheld;

use ide::{Action, File, Severity, WindowSize, apply_edits};
use itertools::Itertools;
use tests::examples::SAMPLES;

fn checked(text: &str, size: WindowSize) -> File {
    let mut file = File::open_with(ide::bundled_registry(), text, size);
    file.finish();
    file
}

fn offered(file: &File, text: &str, place: &str) -> Vec<Action> {
    let at = text.find(place).unwrap();
    [file.quick_fixes(at..at + place.len()), file.refactorings(at..at)].concat()
}

/// The text after the action, and the lines at which it stopped.
fn applied(text: &str, place: &str, title: &str) -> (String, Vec<usize>) {
    let [coarse, fine] = [WindowSize::default(), WindowSize(1)].map(|size| {
        let file = checked(text, size);
        let actions = offered(&file, text, place);
        let action = actions.iter().find(|action| action.title.contains(title));
        let action = action.unwrap_or_else(|| panic!("{actions:#?}"));
        let stops = file.stopped_at(action).into_iter().map(|stop| text[..stop.range.start].lines().count());
        (apply_edits(text, &file.edits(action)), stops.collect())
    });
    assert_eq!(coarse, fine);
    coarse
}

fn titles(text: &str, place: &str) -> Vec<String> {
    offered(&File::checked(text), text, place).into_iter().map(|action| action.title).collect()
}

const MODEL: &str = "\
func.func private @layer(%x: tensor<Bx4xf32>, %mask: tensor<Bx4xf32>, %bias: tensor<1x4xf32>) -> tensor<Bx1xf32> {
  %0 = tosa.add %x, %bias : (tensor<Bx4xf32>, tensor<1x4xf32>) -> tensor<Bx4xf32>
  %1 = arith.mulf %0, %mask : tensor<Bx4xf32>
  %2 = tosa.reduce_sum %1 {axis = 1 : i32} : (tensor<Bx4xf32>) -> tensor<Bx1xf32>
  return %2 : tensor<Bx1xf32>
}
func.func @main(%x: tensor<Bx4xf32>, %bias: tensor<1x4xf32>) -> tensor<Bx1xf32> {
  %mask = math.absf %x : tensor<Bx4xf32>
  %0 = call @layer(%x, %mask, %bias) : (tensor<Bx4xf32>, tensor<Bx4xf32>, tensor<1x4xf32>) -> tensor<Bx1xf32>
  return %0 : tensor<Bx1xf32>
}
";

#[test]
fn an_edited_argument_is_carried_through_body_and_callers() {
    for batch in ["8", "?"] {
        let edited = MODEL.replacen('B', batch, 2).replace('B', "1");
        for place in ["@layer", "tosa.add"] {
            assert_eq!(applied(&edited, place, "Carry"), (MODEL.replace('B', batch), vec![]));
        }
    }
}

#[test]
fn an_edited_argument_is_carried_into_callees() {
    let edited = MODEL.replace("@main(%x: tensor<B", "@main(%x: tensor<8").replace('B', "1");
    assert_eq!(applied(&edited, "@main", "Carry"), (MODEL.replace('B', "8"), vec![]));
}

#[test]
fn nothing_is_to_carry_in_a_clean_file() {
    assert_eq!(titles(&MODEL.replace('B', "1"), "@layer"), Vec::<String>::new());
}

#[test]
fn carrying_says_where_it_stopped() {
    let text = "\
func.func @f(%x: tensor<8x4xf32>, %y: tensor<2x4xf32>) {
  %0 = tosa.abs %x : (tensor<2x4xf32>) -> tensor<2x4xf32>
  %1 = tosa.add %0, %y : (tensor<2x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>
  return
}
";
    let (fixed, stops) = applied(text, "@f", "Carry");
    assert!(fixed.contains("%y : (tensor<8x4xf32>, tensor<2x4xf32>) -> tensor<2x4xf32>"), "{fixed}");
    assert_eq!(stops, [3]);
}

#[test]
fn broadcasts_and_filled_tensors_keep_up_with_an_argument() {
    let text = "\
func.func @f(%x: tensor<Bx4xf32>, %bias: tensor<4xf32>) -> tensor<Bx7xf32> {
  %row = stablehlo.broadcast_in_dim %bias, dims = [1] : (tensor<4xf32>) -> tensor<1x4xf32>
  %rows = stablehlo.broadcast_in_dim %row, dims = [0, 1] : (tensor<1x4xf32>) -> tensor<Bx4xf32>
  %0 = stablehlo.add %x, %rows : tensor<Bx4xf32>
  %counts = stablehlo.iota dim = 1 : tensor<Bx4xi32>
  %limits = stablehlo.convert %counts : (tensor<Bx4xi32>) -> tensor<Bx4xf32>
  %1 = stablehlo.minimum %limits, %0 : tensor<Bx4xf32>
  %ones = stablehlo.constant dense<1.0> : tensor<Bx3xf32>
  %2 = stablehlo.concatenate %ones, %1, dim = 1 : (tensor<Bx3xf32>, tensor<Bx4xf32>) -> tensor<Bx7xf32>
  return %2 : tensor<Bx7xf32>
}
";
    for old in ["1", "4"] {
        let edited = text.replacen('B', "8", 1).replace('B', old);
        assert_eq!(applied(&edited, "@f", "Carry"), (text.replace('B', "8"), vec![]));
    }
}

#[test]
fn a_reshape_follows_an_axis_that_it_keeps_or_merges() {
    let text = "\
func.func @f(%x: tensor<Bx6xf32>) -> tensor<Mx3xf32> {
  %0 = stablehlo.reshape %x : (tensor<Bx6xf32>) -> tensor<Bx2x3xf32>
  %1 = stablehlo.reshape %0 : (tensor<Bx2x3xf32>) -> tensor<Mx3xf32>
  return %1 : tensor<Mx3xf32>
}
";
    let edited = text.replacen('B', "8", 1).replace('B', "1").replace('M', "2");
    assert_eq!(applied(&edited, "@f", "Carry"), (text.replace('B', "8").replace('M', "16"), vec![]));
}

#[test]
fn a_slice_that_took_a_whole_axis_still_does() {
    let text = "\
func.func @f(%x: tensor<Bx4xf32>) {
  %0 = stablehlo.slice %x [0:1, 0:4] : (tensor<Bx4xf32>) -> tensor<1x4xf32>
  %1 = stablehlo.slice %x [0:B, 1:3] : (tensor<Bx4xf32>) -> tensor<Bx2xf32>
  return
}
";
    assert_eq!(applied(&text.replacen('B', "8", 1).replace('B', "2"), "@f", "Carry"), (text.replace('B', "8"), vec![]));
}

#[test]
fn weights_and_other_arguments_keep_their_sizes() {
    let text = "\
func.func @f(%x: tensor<8xf32>, %y: tensor<2xf32>) {
  %weights = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %minus = stablehlo.negate %y : tensor<2xf32>
  %0 = stablehlo.add %x, %weights : tensor<2xf32>
  %1 = stablehlo.add %x, %minus : tensor<2xf32>
  return
}
";
    let (fixed, stops) = applied(text, "@f", "Carry");
    assert!(fixed.lines().take(3).eq(text.lines().take(3)), "{fixed}");
    assert_eq!(stops, [4, 5]);
}

#[test]
fn carrying_passes_through_regions() {
    let text = "\
func.func @f(%x: tensor<Nxf32>, %i: index, %c: i1) -> tensor<Mxf32> {
  %0 = scf.for %n = %i to %i step %i iter_args(%sum = %x) -> (tensor<Nxf32>) {
    %next = arith.addf %sum, %x : tensor<Nxf32>
    scf.yield %next : tensor<Nxf32>
  }
  %1 = scf.if %c -> (tensor<Nxf32>) {
    scf.yield %0 : tensor<Nxf32>
  } else {
    scf.yield %x : tensor<Nxf32>
  }
  %2 = tensor.concat dim(0) %x, %1 : (tensor<Nxf32>, tensor<Nxf32>) -> tensor<Mxf32>
  return %2 : tensor<Mxf32>
}
";
    let edited = text.replacen('N', "8", 1).replace('N', "1").replace('M', "2");
    assert_eq!(applied(&edited, "@f", "Carry"), (text.replace('N', "8").replace('M', "16"), vec![]));
}

const VAGUE: &str = "\
func.func @f(%x: tensor<2x?xf32>) -> tensor<*xf32> {
  %two = arith.constant 2 : index
  %0 = tosa.abs %x : (tensor<2x?xf32>) -> tensor<?x?xf32>
  %empty = tensor.empty(%two) : tensor<?xf32>
  %1 = tosa.exp %0 : (tensor<?x?xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
";

#[test]
fn one_type_is_refined() {
    assert_eq!(applied(VAGUE, "%0", "Refine the type of %0").0, VAGUE.replace("?x?", "2x?"));
}

#[test]
fn refining_all_leaves_a_size_that_an_operand_gives() {
    assert_eq!(applied(VAGUE, "%0", "Refine all").0, VAGUE.replace("?x?", "2x?").replace('*', "2x?"));
    let alone = VAGUE.replace("empty(%two) : tensor<?x", "empty() : tensor<2x");
    assert_eq!(applied(VAGUE, "%empty", "Refine the type of %empty").0, alone);
}

#[test]
fn only_a_static_size_folds() {
    let text = "\
func.func @f(%x: tensor<2x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<2x?xf32> loc(unknown) // kept
  %columns = tensor.dim %x, %c1 : tensor<2x?xf32>
  return
}
";
    assert!(applied(text, "%rows", "Fold").0.contains("%rows = arith.constant 2 : index loc(unknown) // kept"));
    assert_eq!(titles(text, "%columns"), Vec::<String>::new());
}

#[test]
fn a_shared_constant_is_cloned_with_the_line_ends_of_the_file() {
    let text = "\
func.func @f(%x: tensor<2xf32>, %z: tensor<1xf32>) {
\t%p = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
\t%0 = tosa.pad %x, %p, %z : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<4xf32>
\t%1 = tosa.pad %x, %p, %z : (tensor<2xf32>, !tosa.shape<2>, tensor<1xf32>) -> tensor<7xf32>
\treturn
}
"
    .replace('\n', "\r\n");
    let copy = "%p_1 = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>\r\n\t";
    let expected = text.replace("%1 = tosa.pad %x, %p", &format!("{copy}%1 = tosa.pad %x, %p_1"));
    assert_eq!(applied(&text, "tensor<7xf32>", "ad").0, expected);
    let alone = text.replace("%0 = tosa.pad", "//");
    assert_eq!(applied(&alone, "tensor<7xf32>", "ad").0, alone.replace("dense<1>", "dense<[1, 4]>"));
}

#[test]
fn fix_all_takes_what_is_safe_and_leaves_no_conflict() {
    let text = "\
func.func @f(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<9xf32> {
  %one = arith.constant 1 : f32
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<9xf32>
  %1 = tosa.exp %0 : (tensor<9xf32>) -> tensor<9xf32>
  %2 = tosa.abs %x : (tensor<2xf32>) -> tensor<3xf32>
  %3 = tosa.add %2, %y : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  // expected-error@+1 {{on purpose}}
  %4 = tosa.abs %x : (tensor<2xf32>) -> tensor<5xf32>
  %5 = tosa.abz %x : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<9xf32>
}
";
    let fixed = apply_edits(text, &File::checked(text).fix_all());
    assert_eq!(fixed, text.replace("<9x", "<2x").replace("1 : f32", "1.0 : f32"));
}

#[test]
fn the_signature_of_a_declaration_does_not_change_by_itself() {
    let text = "func.func private @g(f16)\nfunc.func @f(%x: f32) {\n  call @g(%x) : (f32) -> ()\n  return\n}\n";
    assert_eq!(File::checked(text).diagnostics().len(), 1);
    assert_eq!(File::checked(text).fix_all(), []);
}

#[test]
fn a_size_that_cannot_be_met_is_not_hidden_by_itself() {
    let text = "func.func @f(%x: tensor<?xf32>) {
  %0 = tensor.concat dim(0) %x, %x : (tensor<?xf32>, tensor<?xf32>) -> tensor<7xf32>
  return
}";
    assert_eq!(titles(text, "tensor<7xf32>"), ["Change the type of %0 to tensor<?xf32>"]);
    assert_eq!(File::checked(text).fix_all(), []);
}

#[test]
fn a_long_selection_gets_the_fixes_of_its_first_faults() {
    let text: String = (0..100).map(|index| format!("%c{index} = arith.constant 1 : f32\n")).collect();
    assert_eq!(File::checked(&text).quick_fixes(0..text.len()).len(), 32);
}

const LAYER: &str = "\
func.func @f(%x: tensor<Ax4xf32>, %w: tensor<4x5xf32>, %zero: f32) -> tensor<5xBxf32> {
  %empty = tensor.empty() : tensor<Bx5xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<Bx5xf32>) -> tensor<Bx5xf32>
  %0 = linalg.matmul ins(%x, %w : tensor<Ux4xf32>, tensor<4x5xf32>) outs(%init : tensor<Bx5xf32>) -> tensor<Bx5xf32>
  %turned = tensor.empty() : tensor<5xBxf32>
  %1 = linalg.transpose ins(%0 : tensor<Bx5xf32>) outs(%turned : tensor<5xBxf32>) permutation = [1, 0]
  return %1 : tensor<5xBxf32>
}
";

#[test]
fn a_change_reaches_the_tensors_that_ops_write_into() {
    let carried = LAYER.replace(['A', 'U', 'B'], "8");
    let edited = LAYER.replace('A', "8").replace(['U', 'B'], "1");
    assert_eq!(applied(&edited, "@f", "Carry"), (carried.clone(), vec![]));
    let stale_outputs = LAYER.replace(['A', 'U'], "8").replace('B', "1");
    assert_eq!(apply_edits(&stale_outputs, &File::checked(&stale_outputs).fix_all()), carried);
}

#[test]
fn no_action_adds_an_error_or_touches_a_comment() {
    let errors = |file: &File| file.diagnostics().iter().filter(|found| found.severity == Severity::Error).count();
    let comments =
        |text: &str| text.lines().filter_map(|line| Some(line.split_once("//")?.1.to_owned())).collect::<Vec<_>>();
    let faults = SAMPLES.iter().flat_map(|text| {
        let file = File::checked(text);
        let refactorings = text.match_indices(" = ").take(8).flat_map(|(at, _)| file.refactorings(at..at));
        let actions =
            file.quick_fixes(0..text.len()).into_iter().chain(refactorings.unique_by(|own| own.title.clone()));
        // The directives of a lit test are comments.
        let actions = actions.filter(|own| own.diagnostic.as_ref().is_none_or(|found| !found.code.starts_with("lit/")));
        let changes = actions.map(|action| (file.edits(&action), file.stopped_at(&action).len(), action.title));
        let all = changes.chain([(file.fix_all(), 0, "Fix all".to_owned())]).filter(|(edits, ..)| !edits.is_empty());
        let harmful = all.filter(|(edits, stops, _)| {
            let fixed = apply_edits(text, edits);
            errors(&File::checked(&fixed)) > errors(&file) + stops || comments(&fixed) != comments(text)
        });
        harmful.map(|(edits, _, title)| format!("{title} gives:\n{}", apply_edits(text, &edits))).collect_vec()
    });
    assert_eq!(faults.inspect(|fault| println!("{fault}")).count(), 0);
}

fn offers_cast(op: &str, cast: &str, element: &str) -> bool {
    let text = format!(
        "func.func @f(%x: tensor<2xf32>) -> tensor<2x{element}> {{
  %0 = {op} %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}}"
    );
    let file = File::checked(&text);
    file.quick_fixes(0..text.len()).iter().any(|action| apply_edits(&text, &file.edits(action)).contains(cast))
}

#[test]
fn no_cast_is_offered_to_a_type_that_the_dialect_lacks() {
    let stablehlo = ["i32", "si32", "i24"].map(|element| offers_cast("stablehlo.negate", "stablehlo.convert", element));
    assert_eq!(stablehlo, [true, false, false]);
    let tosa = ["i32", "si32", "index", "complex<f32>"].map(|element| offers_cast("tosa.abs", "tosa.cast", element));
    assert_eq!(tosa, [true, false, false, false]);
}

#[test]
fn a_name_with_another_number_is_no_slip() {
    let text = "func.func @f(%arg0: f32) {\n  %0 = math.exp %arg1 : f32\n  return\n}\n";
    assert_eq!(titles(text, "%arg1"), [""; 0]);
    assert_eq!(titles(&text.replace("%arg1", "%agr0"), "%agr0"), ["Change to %arg0"]);
}
