use ide::{Completion, TextEdit, apply_edits};

use crate::{Fixture, ask, in_function};

#[track_caller]
fn items(marked: &str) -> Vec<Completion> {
    ask(marked, |own| own.file.completions(own.cursor).items)
}

#[track_caller]
fn labels(marked: &str) -> Vec<String> {
    items(marked).into_iter().map(|item| item.label).collect()
}

#[track_caller]
fn snippet(line: &str, label: &str) -> String {
    let found = items(&in_function(line)).into_iter().find(|item| item.label == label);
    found.expect("it is offered").snippet.expect("it has a snippet")
}

/// The cursor's line once the first item is taken.
#[track_caller]
fn completed(line: &str) -> String {
    ask(&in_function(line), |own @ Fixture { file, text, cursor, .. }| {
        let found = file.completions(*cursor);
        let edit =
            TextEdit { range: found.range, text: found.items.first().map_or("<none>", |own| &own.text).to_owned() };
        apply_edits(text, &[edit]).lines().nth(own.line(*cursor)).unwrap().trim().to_owned()
    })
}

#[test]
fn op_names_come_by_prefix_then_by_letters() {
    let found = labels(&in_function("%y = tosa.con‸"));
    assert_eq!(found[..3], ["tosa.concat", "tosa.concat_shape", "tosa.cond_if"]);
    assert!(found.contains(&"tosa.depthwise_conv2d".to_owned()) && !found.contains(&"tosa.abs".to_owned()));
    assert_eq!(labels(&in_function("%y = stab‸"))[0], "stablehlo");
    assert_eq!(completed("ret‸"), "return");
}

#[test]
fn ops_of_unknown_dialects_come_from_the_file() {
    assert_eq!(labels(&in_function("%y = acme.‸")), ["acme.fuse"]);
}

#[test]
fn an_op_comes_with_its_syntax() {
    assert_eq!(snippet("%y = arith.add‸", "arith.addf"), "arith.addf ${1:%lhs}, ${2:%rhs} : ${3:type}");
    assert_eq!(
        snippet("%y = tosa.rev‸", "tosa.reverse"),
        "tosa.reverse ${1:%input1} {axis = ${2:value} : i32} : (${3:types}) -> ${4:type}"
    );
    assert_eq!(snippet("%y = \"onnx.Rel‸\"", "onnx.Relu"), "\"onnx.Relu\"(${1:%X}) : (${2:types}) -> ${3:type}");
    assert!(snippet("%y = arith.cmp‸", "arith.cmpi").starts_with("arith.cmpi ${1|eq,ne,slt,"));
}

#[test]
fn an_op_that_has_operands_already_changes_only_its_name() {
    assert!(items(&in_function("%y = arith.ad‸ %f, %f : f32")).iter().all(|item| item.snippet.is_none()));
}

#[test]
fn values_of_a_fitting_type_come_first() {
    assert_eq!(labels(&in_function("%y = tosa.abs %‸")), ["%ours", "%wrong", "%x", "%open"]);
    assert_eq!(labels(&in_function("%y = arith.addf %f, %‸"))[0], "%f");
    assert_eq!(labels(&in_function("%y = tensor.dim %x, %‸"))[0], "%n");
    assert_eq!(labels(&in_function("%y = tosa.abs %‸ : (tensor<?x3xf32>) -> tensor<?x3xf32>"))[0], "%open");
    assert_eq!(labels(&in_function("").replace("return %x : tensor<2x3xf32>", "return %‸"))[0], "%x");
    assert_eq!(labels(&(in_function("call @g(%x, %‸") + "func.func private @g(tensor<2x3xf32>, index)"))[0], "%n");
}

#[test]
fn only_values_in_scope_are_offered() {
    let body = "scf.for %v_gone = %n to %n step %n {
    %v_closed = arith.negf %f : f32
  }
  %v_own = scf.for %v_index = %n to %n step %n iter_args(%v_sum = %f) -> f32 {
    %v_pair:2 = \"acme.two\"() : () -> (f32, f32)
    acme.use %v_‸
    %v_later = arith.negf %f : f32
    scf.yield %f : f32
  }";
    let text = format!("%v_outside = arith.constant 1 : i32\n{}", in_function(body));
    assert_eq!(labels(&text), ["%v_pair#0", "%v_pair#1", "%v_index", "%v_sum"]);
    assert_eq!(labels(&in_function("%‸")), [""; 0]);
}

#[test]
fn attributes_come_required_first_and_once() {
    assert_eq!(labels(&in_function("%y = tosa.argmax %x {‸")), ["axis", "nan_mode"]);
    assert_eq!(
        labels(&in_function("%y = tosa.argmax %x {axis = 0 : i32, ‸} : (tensor<2x3xf32>) -> tensor<3xi32>")),
        ["nan_mode"]
    );
    assert_eq!(labels(&in_function("%y = tosa.argmax %x {axis = 0 : i32, ‸")), ["nan_mode"]);
    assert_eq!(labels(&in_function("%y = linalg.generic {‸}"))[..2], ["indexing_maps", "iterator_types"]);
    assert_eq!(snippet("%y = \"tosa.transpose\"(%x) <{p‸}>", "perms"), "perms = array<i32: ${1:values}>");
}

#[test]
fn enum_cases_come_in_the_spelling_of_their_place() {
    assert_eq!(
        completed("%y = \"arith.cmpi\"(%n, %n) <{predicate = sl‸}>"),
        "%y = \"arith.cmpi\"(%n, %n) <{predicate = 2}>"
    );
    assert_eq!(completed("%y = arith.cmpi sl‸"), "%y = arith.cmpi slt");
    assert_eq!(completed("%y = arith.addf %f, %f fastmath<nn‸"), "%y = arith.addf %f, %f fastmath<nnan");
    assert_eq!(
        completed("%y = \"tosa.argmax\"(%x) {nan_mode = IG‸"),
        "%y = \"tosa.argmax\"(%x) {nan_mode = #tosa.nan_mode<IGNORE>"
    );
}

#[test]
fn the_inferred_type_comes_behind_the_arrow() {
    let sum = "%y = tosa.reduce_sum %x {axis = 0 : i32} :";
    for typed in [" (tensor<2x3xf32>) -> ‸", " (tensor<2x3xf32>) ->‸", " (tensor<2x3xf32>) -> tensor<‸>", " ‸"]
    {
        assert_eq!(completed(&format!("{sum}{typed}")), format!("{sum} (tensor<2x3xf32>) -> tensor<1x3xf32>"));
    }
    assert_eq!(completed("%y = arith.addf %f, %f : ‸"), "%y = arith.addf %f, %f : f32");
    assert_eq!(labels(&in_function("%y = acme.op %x : (tensor<2x3xf32>) -> ‸")), [""; 0]);
}

#[test]
fn the_inferred_type_has_the_element_type_of_the_op() {
    for (op, result) in [
        ("%y = tosa.equal %x, %x : (tensor<2x3xf32>, tensor<2x3xf32>) -> ", "tensor<2x3xi1>"),
        ("%y = \"onnx.Shape\"(%x) : (tensor<2x3xf32>) -> ", "tensor<2xi64>"),
        ("%y = tosa.argmax %x {axis = 0 : i32} : (tensor<2x3xf32>) -> ", "tensor<3xi32>"),
        ("%y = tensor.extract_slice %x[0, 0] [2, 2] [1, 1] : tensor<2x3xf32> to ", "tensor<2x2xf32>"),
        ("%y = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x3xf32>) -> ", "tensor<3x2xf32>"),
    ] {
        assert_eq!(completed(&format!("{op}‸")), format!("{op}{result}"));
    }
}

#[test]
fn what_the_op_leaves_open_is_not_called_inferred() {
    assert_eq!(snippet("%y = tosa.cast %x : (tensor<2x3xf32>) -> ‸", "tensor<2x3xf32>"), "tensor<2x3x${1:f32}>");
    assert_eq!(items(&in_function("%y = tosa.abs %x : (tensor<2x3xf32>) -> ‸"))[0].snippet, None);
    assert_eq!(labels(&in_function("%y = stablehlo.reshape %x : (tensor<2x3xf32>) -> ‸")), [""; 0]);
}

#[test]
fn the_first_item_leaves_a_finished_line_as_it_is() {
    for line in [
        "%short = arith.constant 1 : i16\n  %y = arith.addi %short, %short : i1",
        "%y = arith.constant true",
        "%y = arith.negf %f : f32",
        "%xx = arith.addi %n, %n : index\n  acme.use %x",
        "return",
        "scf.yield",
        "scf.if %f {",
    ] {
        let first = items(&in_function(&format!("{line}‸"))).into_iter().next();
        let typed = line.rsplit(' ').next().unwrap();
        assert!(first.as_ref().is_none_or(|own| own.text == typed && own.snippet.is_none()), "{line}: {first:?}");
    }
}

#[test]
fn only_types_that_the_op_can_have_are_offered() {
    let memory = "%m = memref.alloc() : memref<4xf32>\n  %c = arith.constant true\n  ";
    for (op, types) in [
        ("%y = tensor.empty(%n) : ", "<none>"),
        ("%y = memref.alloc(%n) : ", "<none>"),
        ("%y = arith.select %c, %f, %f : ", "f32"),
        ("memref.store %f, %m[%n] : ", "memref<4xf32>"),
        ("%y = linalg.add ins(%x, %open : ", "tensor<2x3xf32>, tensor<?x3xf32>"),
    ] {
        assert_eq!(completed(&format!("{memory}{op}‸")), format!("{op}{types}"));
    }
}

#[test]
fn a_name_that_is_being_defined_is_not_completed() {
    assert_eq!(labels(&in_function("scf.for %x‸ = %n to %n step %n {\n  }")), [""; 0]);
    assert_eq!(labels(&(in_function("") + "func.func @m‸")), [""; 0]);
}

#[test]
fn the_placeholders_of_a_snippet_take_the_inferred_types() {
    let abs = "%y = tosa.abs %x : (tensor<2x3xf32>) -> tensor<2x3xf32>";
    assert_eq!(completed("%y = tosa.abs %x : (types‸) -> type"), abs);
    assert_eq!(completed("%y = tosa.abs %x : (tensor<2x3xf32>) -> type‸"), abs);
    assert_eq!(completed("%y = arith.addf %f, %f : type‸"), "%y = arith.addf %f, %f : f32");
    assert_eq!(
        completed("%y = linalg.abs ins(%x : types‸) outs(%x : types) -> type"),
        "%y = linalg.abs ins(%x : tensor<2x3xf32>) outs(%x : types) -> type"
    );
}

#[test]
fn a_dialect_gives_the_snippets_that_no_format_tells() {
    assert_eq!(
        snippet("func.fu‸", "func.func"),
        "func.func @${1:name}(${2:%x}: ${3:type}) -> ${4:type} {\n\t${5}\n\treturn ${6:%result} : ${4:type}\n}"
    );
    assert_eq!(
        snippet("%y = linalg.matm‸", "linalg.matmul"),
        "linalg.matmul ins(${1:%inputs} : ${2:types}) outs(${3:%outputs} : ${4:types}) -> ${5:type}"
    );
}

#[test]
fn a_space_brings_only_what_the_op_leaves_no_choice_about() {
    let count = |line| ask(&in_function(line), |own| own.file.completions_after_space(own.cursor).items.len());
    assert_eq!(["%y = ‸", "%y = tosa.abs %x : ‸", "%y = arith.cmpi ‸"].map(count), [0, 1, 10]);
}

#[test]
fn a_type_that_a_space_brings_is_asked_for_again_with_each_key() {
    let is_incomplete =
        |line| ask(&in_function(line), |own| own.file.completions_after_space(own.cursor).is_incomplete);
    assert_eq!(["%y = arith.negf %f : ‸", "%y = ‸"].map(is_incomplete), [true, false]);
}

#[test]
fn blocks_symbols_and_aliases_are_offered() {
    assert_eq!(labels("func.func @f() {\n^entry:\n  cf.br ^‸\n^exit:\n  return\n}"), ["^exit"]);
    assert_eq!(labels("module @m {\n  func.func private @in()\n}\nfunc.func @f() {\n  call @‸\n}"), ["@m", "@f"]);
    assert_eq!(labels("module @m {\n  func.func private @in()\n}\nacme.launch @m::@‸"), ["@in"]);
    let aliases = "#map = affine_map<(i) -> (i)>\n!t = f32\n#at = loc(unknown)\n";
    assert_eq!(
        ["acme.op #‸", "acme.op : !‸", "acme.op loc(#‸"].map(|op| labels(&format!("{aliases}{op}"))),
        [["#map"], ["!t"], ["#at"]]
    );
}

#[test]
fn nothing_is_offered_in_comments_and_strings() {
    for line in ["// tosa.‸", "%y = tosa.abs %x // %‸", "%y = tosa.abs %x {note = \"%‸"] {
        assert_eq!(labels(&in_function(line)), [""; 0], "{line}");
    }
}
