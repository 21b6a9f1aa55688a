use crate::{ask, in_function};

#[track_caller]
fn hover(marked: &str) -> String {
    ask(marked, |own| own.file.hover(own.cursor).map(|hover| hover.markdown)).expect("there is a hover")
}

#[track_caller]
fn assert_shows(marked: &str, parts: &[&str]) {
    let markdown = hover(marked);
    parts.iter().fold(markdown.as_str(), |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("`{part}` is not next in:\n{markdown}")).1
    });
}

const CONCAT: &str = "%c = tosa.concat %x, %x {axis = 0 : i32} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<*xf32>";

#[test]
fn a_result_its_use_and_its_op_lead_with_the_inferred_type() {
    let text = in_function(&format!("{CONCAT}\n  acme.use %c"));
    for place in ["%c =", "tosa.concat", "%c\n"] {
        assert_shows(
            &text.replace(place, &format!("‸{place}")),
            &[
                "```mlir\n%c: tensor<4x3xf32>\n```",
                "Declared as `tensor<*xf32>`",
                "- axis 0: `2 (%x) + 2 (%x) = 4`",
                "12 elements, 48 bytes",
                "- `input1` = `%x: tensor<2x3xf32>`",
            ],
        );
    }
}

#[test]
fn a_wrong_type_shows_the_right_one_first() {
    assert_shows(&in_function("").replace("%wrong", "%‸wrong"), &["tensor<2x3xf32>", "Declared as `tensor<2x9xf32>`"]);
}

#[test]
fn dynamic_sizes_are_shown_by_name() {
    assert_shows(
        r#"func.func @main(%x: tensor<?x?x768xf32> {onnx.dim_params = "0:batch,1:seq"}, %t: tensor<?x1x768xf32>) {
  %‸0 = "onnx.Concat"(%x, %t) {axis = 1 : si64} : (tensor<?x?x768xf32>, tensor<?x1x768xf32>) -> tensor<*xf32>
  return
}"#,
        &["tensor<?x?x768xf32>", "Shape: `batch x (seq + 1) x 768`"],
    );
}

#[test]
fn small_constants_and_splats_show_their_values() {
    assert_shows(&in_function("%‸c = arith.constant dense<[1, 2, 3]> : tensor<3xi32>"), &["Value: `[1, 2, 3]`"]);
    assert_shows(&in_function("%‸c = arith.constant 7 : index"), &["Value: `7`"]);
    assert_shows(
        &in_function("%‸c = arith.constant dense<0.5> : tensor<1000000000xf32>"),
        &["4000000000 bytes (3.7 GiB)", "Value: `0.5 throughout`"],
    );
}

#[test]
fn a_group_lists_each_result_and_a_member_only_itself() {
    let text = in_function("%p:2 = \"acme.two\"() : () -> (f16, tensor<5xi8>)\n  acme.use %p#1");
    assert_shows(&text.replace("%p:", "‸%p:"), &["%p#0: f16\n%p#1: tensor<5xi8>", "`%p#1`", "5 elements"]);
    assert!(!hover(&text.replace("#1", "#‸1")).contains("f16"));
}

#[test]
fn an_unknown_op_shows_its_last_type_as_written_only() {
    assert_shows(&in_function("acme.use %‸ours"), &["%ours\n", "written there is `tensor<7xf32>`", "acme.fuse"]);
}

#[test]
fn an_op_with_regions_shows_what_they_yield() {
    let body = "%‸r = scf.execute_region -> tensor<?x3xf32> {
    %t = tensor.cast %x : tensor<2x3xf32> to tensor<?x3xf32>
    scf.yield %t : tensor<?x3xf32>
  }";
    assert_shows(&in_function(body), &["%r: tensor<2x3xf32>"]);
}

#[test]
fn op_names_link_to_their_reference() {
    for (op, page) in [
        ("tosa.cond_if", "https://mlir.llvm.org/docs/Dialects/TOSA/#tosacond_if-mlirtosaifop"),
        ("arith.addf", "https://mlir.llvm.org/docs/Dialects/ArithOps/#arithaddf-arithaddfop"),
        ("stablehlo.dot_general", "https://openxla.org/stablehlo/spec#dot_general"),
        ("onnx.Conv", "https://onnx.ai/onnx-mlir/Dialects/onnx.html#onnxconv-onnxconvop"),
    ] {
        assert_shows(&format!("\"‸{op}\"() : () -> ()"), &[&format!("[Reference]({page})")]);
    }
    assert!(!hover("ac‸me.op").contains("Reference"));
}

#[test]
fn attributes_show_what_they_take() {
    assert_shows(
        &in_function(
            "%m = tosa.maximum %x, %x {nan_‸mode = IGNORE} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>",
        ),
        &["`nan_mode`: one of `PROPAGATE`, `IGNORE`"],
    );
}

#[test]
fn aliases_symbols_and_blocks_show_their_definition() {
    assert_shows(
        "!e = f16\n!t = tensor<4x!e>\nfunc.func private @f(!‸t)",
        &["!t = tensor<4x!e>", "That is `tensor<4xf16>`", "4 elements, 8 bytes"],
    );
    assert_shows("#id = affine_map<(i) -> (i)>\nacme.op #‸id", &["#id = affine_map<(i) -> (i)>"]);
    assert_shows("func.func private @f(f32) -> i1\nacme.launch @‸f", &["func.func private @f(f32) -> i1"]);
    assert_shows("func.func @f(%x: f32) {\n  cf.br ^‸a(%x : f32)\n^a(%y: f32):\n  return\n}", &["^a(%y: f32):"]);
}

#[test]
fn text_from_the_file_stays_inside_its_fences() {
    let trap = "``` [x](command:evil) <img src=x>";
    assert_eq!(hover(&format!("#‸a = \"{trap}\"")), format!("````mlir\n#a = \"{trap}\"\n````"));
    assert_eq!(hover(&format!("\"‸a.{trap}\"() : () -> ()")), format!("```` a.{trap} ````"));
}

#[test]
fn comments_have_no_hover() {
    assert!(ask(&in_function("// %‸x"), |own| own.file.hover(own.cursor).is_none()));
}
