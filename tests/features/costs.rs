//! What ops and models cost, and where they come from.

use ide::{File, Grouping, Target};
use itertools::Itertools;

use crate::ask;

fn macs(text: &str) -> String {
    ask(text, |at| {
        assert_eq!(at.file.diagnostics(), []);
        let stats = at.file.stats(Grouping::Op);
        let gaps = stats.uncounted.iter().map(|own| format!(" without {}", own.op));
        format!("{}{}", stats.macs, gaps.collect::<String>())
    })
}

/// One op in generic form, on arguments of these sizes. The last sizes are those of the result.
fn of_op(name: &str, attributes: &str, sizes: &str) -> String {
    let ty = |sizes: &str| if sizes == "none" { sizes.to_owned() } else { format!("tensor<{sizes}xf32>") };
    let mut types = sizes.split(' ').map(ty).collect_vec();
    let result = types.pop().unwrap();
    let arguments = types.iter().enumerate().map(|(at, ty)| format!("%a{at}: {ty}")).join(", ");
    let (operands, types) = ((0..types.len()).map(|at| format!("%a{at}")).join(", "), types.join(", "));
    macs(&format!(
        "func.func @f({arguments}) {{\n  %0 = \"{name}\"({operands}) {{{attributes}}} : ({types}) -> {result}\n  return\n}}"
    ))
}

#[test]
fn each_dialect_counts_its_products() {
    let tosa = "acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>";
    let spread = "acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>";
    let hlo = "batch_group_count = 1 : i64, feature_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>";
    let dilated = format!("{hlo}, lhs_dilation = array<i64: 2>");
    let dot =
        "dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [1]>";
    for (name, attributes, sizes, expected) in [
        ("tosa.conv2d", tosa, "1x5x5x2 7x3x3x2 7 1 1 1x3x3x7", 63 * 18),
        ("tosa.depthwise_conv2d", tosa, "1x5x5x2 3x3x2x4 8 1 1 1x3x3x8", 72 * 9),
        ("tosa.transpose_conv2d", spread, "1x3x3x2 7x2x2x2 7 1 1 1x6x6x7", 18 * 28),
        ("tosa.matmul", "", "2x3x5 2x5x7 1 1 2x3x7", 210),
        ("stablehlo.dot", "", "3x5 5x7 3x7", 105),
        ("stablehlo.dot_general", dot, "5x3 7x5 3x7", 105),
        ("stablehlo.convolution", hlo, "1x5x2 3x2x7 1x3x7", 21 * 6),
        ("stablehlo.convolution", &dilated, "1x5x2 3x2x7 1x7x7", 10 * 21),
        ("stablehlo.einsum", r#"einsum_config = "ab,cb->ac""#, "3x5 7x5 3x7", 105),
        ("onnx.Conv", "group = 2 : si64", "1x4x5 6x2x3 none 1x6x3", 18 * 6),
        ("onnx.ConvTranspose", "", "1x4x5 4x6x3 none 1x6x7", 20 * 18),
        ("onnx.Gemm", "transB = 1 : si64", "3x5 7x5 none 3x7", 105),
        ("onnx.MatMul", "", "2x3x5 5x7 2x3x7", 210),
        ("onnx.Einsum", r#"equation = "...ij,...jk->...ik""#, "2x3x5 2x5x7 2x3x7", 210),
        ("Circle.batch_matmul", "adjoint_lhs = true", "5x3 5x7 3x7", 105),
    ] {
        assert_eq!(of_op(name, attributes, sizes), expected.to_string(), "{name}");
    }
}

const PRODUCT: &str =
    "%p = linalg.matmul ins(%m, %m : tensor<2x2xf32>, tensor<2x2xf32>) outs(%m : tensor<2x2xf32>) -> tensor<2x2xf32>";

fn around_product(before: &str, after: &str) -> String {
    macs(&format!(
        "func.func @f(%m: tensor<2x2xf32>, %n: index, %flag: i1) {{
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c10 = arith.constant 10 : index
  {before}
    {PRODUCT}
  {after}
  return
}}"
    ))
}

#[test]
fn loops_multiply_and_branches_take_the_costlier() {
    assert_eq!(around_product("scf.for %i = %c0 to %c10 step %c3 {", "}"), "32");
    assert_eq!(around_product("scf.forall (%i, %j) in (5, %c3) {", "}"), "120");
    assert_eq!(around_product("affine.for %i = 0 to %n {", "}"), "8 * max(%n, 0)");
    assert_eq!(around_product("scf.if %flag {", &format!("}} else {{\n{PRODUCT}\n}}")), "8");
    let open = "scf.while : () -> () {\n scf.condition(%flag)\n} do {";
    assert_eq!(around_product(open, "scf.yield\n}"), "8 without scf.while");
    assert_eq!(around_product("%u = \"acme.mm\"(%m) : (tensor<2x2xf32>) -> f32", ""), "8 without acme.mm");
}

#[test]
fn a_while_loop_with_a_counter_multiplies() {
    let start = "%from = stablehlo.constant dense<1> : tensor<i32>
  %limit = stablehlo.constant dense<6> : tensor<i32>
  %end = stablehlo.while(%i = %from) : tensor<i32>
  cond {
    %go = stablehlo.compare LT, %i, %limit, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {";
    let end = |step: &str| {
        format!("%next = stablehlo.add %i, {step} : tensor<i32>\nstablehlo.return %next : tensor<i32>\n}}")
    };
    assert_eq!(around_product(start, &end("%from")), "40");
    assert_eq!(around_product(start, &end("%i")), "8 without stablehlo.while");
}

#[test]
fn a_generic_op_counts_if_it_sums_products() {
    let generic = |op: &str| {
        macs(&format!(
            "func.func @f(%v: tensor<5xf32>, %s: tensor<f32>) {{
  %0 = linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = [\"reduction\"]}}
      ins(%v : tensor<5xf32>) outs(%s : tensor<f32>) {{
  ^bb0(%in: f32, %out: f32):
    %term = arith.{op} %in, %in : f32
    %sum = arith.addf %out, %term : f32
    linalg.yield %sum : f32
  }} -> tensor<f32>
  return
}}"
        ))
    };
    assert_eq!([generic("mulf"), generic("subf")], ["5", "0"]);
}

const MODEL: &str = r#"#layer = loc("layer"("model.py":12:4))
#main = loc("main"("run.py":3:1))
func.func private @layer(%v: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %w = stablehlo.constant dense<1.0> : tensor<4x4xf32>
  %0 = stablehlo.dot %v, %w : (tensor<?x4xf32>, tensor<4x4xf32>) -> tensor<?x4xf32> loc(#dot)
  return %0 : tensor<?x4xf32>
}
func.func @main(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = call @layer(%x) : (tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = call @layer(%0) : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %1 : tensor<?x4xf32>
}
#dot = loc("encoder/mlp/dot"(callsite(#layer at #main)))
"#;

#[test]
fn calls_multiply_in_the_sizes_of_the_caller() {
    let file = File::checked(MODEL);
    for (grouping, name) in [
        (Grouping::Op, "stablehlo.dot"),
        (Grouping::Function, "@layer"),
        (Grouping::Scope, "encoder/mlp"),
        (Grouping::Source, "model.py:12"),
    ] {
        let group = file.stats(grouping).groups.remove(0);
        assert_eq!((group.name.as_deref(), &*group.macs.to_string()), (Some(name), "32 * dim(%x, 0)"));
    }
    let lines = File::checked(&MODEL.replace('?', "2")).function_stats().into_iter().map(|(_, line)| line);
    let expected = [32, 64].map(|macs| format!("{macs} MACs, 64 B of weights, 64 B live at the peak"));
    assert_eq!(lines.collect_vec(), expected);
}

#[test]
fn recursion_and_declarations_are_named() {
    let text = "func.func private @g()\nfunc.func @f() {\n  call @f() : () -> ()\n  call @g() : () -> ()\n  return\n}";
    let reasons = File::checked(text).stats(Grouping::Op).uncounted.into_iter().map(|own| own.reason);
    assert_eq!(reasons.collect_vec(), ["it recurses", "the callee has no body here"]);
}

#[test]
fn a_value_is_live_up_to_its_last_use() {
    let peak = |last: &str| {
        let op = |result: &str, operand: &str| format!("  {result} = math.exp {operand} : tensor<10xf32>\n");
        let body = op("%a", "%x") + &op("%b", "%a") + &op("%c", last);
        let text = format!("func.func @f(%x: tensor<10xf32>) {{\n{body}  return\n}}");
        File::checked(&text).stats(Grouping::Op).peak_live_bytes.number()
    };
    assert_eq!([peak("%b"), peak("%x")], [Some(80), Some(120)]);
}

fn hover(marked: &str) -> String {
    ask(marked, |at| {
        let link = |target: Target<'_>| match target {
            Target::Source(source) => Some(format!("file:{}#{}", source.path, source.line)),
            Target::Offset(offset) => Some(format!("here#{}", at.line(offset))),
        };
        at.file.linked_hover(at.cursor, &link).unwrap().markdown
    })
}

#[track_caller]
fn shows(marked: &str, words: &str) {
    let shown = hover(marked);
    assert!(shown.contains(words), "`{words}` is not in:\n{shown}");
}

#[test]
fn hover_links_the_stack_and_the_sizes_and_gives_the_cost() {
    let on_dot = MODEL.replace("stablehlo.dot", "‸stablehlo.dot");
    let stack = "- [`model.py:12`](file:model.py#12) in `layer`\n- [`run.py:3`](file:run.py#3) in `main`";
    shows(&on_dot, &format!("From `encoder/mlp/dot`\n{stack}"));
    shows(&on_dot, "Sizes from [`dim(%v, 0)`](here#2)");
    shows(&on_dot, "`16 * dim(%v, 0)` MACs");
    shows(&MODEL.replace('?', "2").replace("@main", "‸@main"), "64 MACs");
}

#[test]
fn arguments_show_their_symbolic_shapes() {
    let text = r#"func.func @f(%x: tensor<?x3xf32> {onnx.dim_params = "0:batch"}, %y: tensor<?xf32>, %n: index) {
  %0 = scf.for %i = %n to %n step %n iter_args(%acc = %x) -> tensor<?x3xf32> {
    %1 = math.exp %acc : tensor<?x3xf32>
    scf.yield %1 : tensor<?x3xf32>
  }
  return
}"#;
    let text =
        text.replace("%n to %n step %n", "%n to %m step %s").replace("%n: index", "%n: index, %m: index, %s: index");
    shows(&text.replace("(%acc", "(‸%acc"), "Shape: `batch x 3`\n\nSizes from [`batch`](here#0)");
    shows(&text.replace("%y", "‸%y"), "Shape: `dim(%y, 0)`");
}

#[test]
fn locations_that_name_each_other_end_and_stay_text() {
    let text = "#a = loc(fused<\"x.py\">[#a, #a, \"`](evil) <b>\"(\"m.py\":1:1)])\n‸\"acme.op\"() : () -> () loc(#a)";
    let stack = ask(text, |at| at.file.source_stack(at.cursor).iter().map(ToString::to_string).collect_vec());
    assert_eq!(stack, ["m.py:1 in `](evil) <b>"]);
    shows(&text.replace("‸\"", "\"‸"), "in `` `](evil) <b> ``");
}
