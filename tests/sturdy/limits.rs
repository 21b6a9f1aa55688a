use std::fmt::Write;
use std::sync::Arc;

use ide::{File, Severity, WindowSize};
use reader::{DialectSpec, Registry};
use rules::limits;

fn assert_refused(text: &str, limit: usize) {
    let found = File::checked(text).diagnostics();
    let names_it = |found: &ide::Diagnostic| found.code == "limit" && found.message.contains(&limit.to_string());
    assert!(found.iter().any(names_it), "{:?}", found.first());
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn deep_types_and_attributes_are_refused() {
    let brackets = [("[", "1", "]"), ("{a = ", "1", "}"), ("tuple<", "i1", ">"), ("(", "", ") -> ()")];
    let attributes = |depth| {
        let plain = brackets.into_iter().map(move |(open, core, close)| nested(open, core, close, depth));
        plain.chain([
            format!("dense<{}> : tensor<{}i1>", nested("[", "true", "]", depth), "1x".repeat(depth)),
            format!("affine_map<(d) -> ({})>", nested("(", "d", ")", depth)),
            format!("affine_map<(d) -> ({}d)>", "- ".repeat(depth)),
        ])
    };
    let op = |attribute: String| format!("\"acme.op\"() {{a = {attribute}}} : () -> ()");
    attributes(limits::NESTING / 2).for_each(|attribute| assert_eq!(File::checked(&op(attribute)).diagnostics(), []));
    attributes(3000).for_each(|attribute| assert_refused(&op(attribute), limits::NESTING));
}

#[test]
fn deep_regions_are_refused() {
    let modules = |depth| nested("module {\n", "", "}\n", depth);
    assert_eq!(File::checked(&modules(limits::REGION_DEPTH - 1)).diagnostics(), []);
    assert_refused(&modules(limits::REGION_DEPTH * 4), limits::REGION_DEPTH);
}

#[test]
fn an_alias_that_doubles_is_refused() {
    let mut text = "#a0 = 1\n".to_owned();
    (0..70).for_each(|level| writeln!(text, "#a{} = [#a{level}, #a{level}]", level + 1).unwrap());
    assert_refused(&text, limits::ALIAS_EXPANSION);
}

#[test]
fn diagnostics_stop_at_their_limit() {
    let text =
        (0..limits::DIAGNOSTICS + 50).map(|name| format!("\"acme.use\"(%{name}) : (i1) -> ()\n")).collect::<String>();
    assert_eq!(File::checked(&text).diagnostics().len(), limits::DIAGNOSTICS);
    assert_refused(&text, limits::DIAGNOSTICS);
    let warnings = "\"math.no_such_op\"() : () -> ()\n".repeat(limits::DIAGNOSTICS + 50);
    let last_severity = |text: &str| File::checked(text).diagnostics().pop().unwrap().severity;
    assert_eq!([last_severity(&warnings), last_severity(&(warnings + "}"))], [Severity::Warning, Severity::Error]);
}

#[test]
fn a_huge_file_is_refused_until_it_shrinks() {
    // Zeroed pages that are only read take no memory.
    let text = String::from_utf8(vec![0; limits::FILE_BYTES + 1]).unwrap();
    assert_refused(&text, limits::FILE_BYTES);
    let mut file = File::checked(&text);
    file.edit(0..text.len(), "}", &"}");
    file.finish();
    assert_eq!(file.diagnostics(), File::checked("}").diagnostics());
}

#[test]
fn sizes_do_not_wrap_and_splats_do_not_expand() {
    let (huge, many) = ("tensor<9223372036854775807xi64>", "tensor<1000000000000xi64>");
    let text = format!(
        "func.func @f(%x: {huge}) {{
  %twice = tensor.concat dim(0) %x, %x : ({huge}, {huge}) -> tensor<?xi64>
  %ones = arith.constant dense<1> : {many}
  %twos = arith.addi %ones, %ones : {many}
  return
}}"
    );
    let file = File::checked(&text);
    let hover = |name| file.hover(text.find(name).unwrap()).unwrap().markdown;
    assert_eq!(file.diagnostics(), []);
    assert!(hover("%twice").contains("tensor<?xi64>"));
    assert!(hover("%twos").contains(many));
}

#[test]
fn a_bug_in_a_rule_costs_one_op() {
    let math = dialects::BUNDLED.iter().find(|spec| spec.name == "math").unwrap();
    let buggy = DialectSpec { install: |dialect| dialect.rule(&["exp"], |_, _| panic!("on purpose")), ..*math };
    let text = "%x = \"acme.input\"() : () -> f32\n%0 = math.exp %x : f32\n%1 = math.sin %0 : f16\n";
    let mut file = File::open_with(Arc::new(Registry::new(&[buggy])), text, WindowSize::default());
    file.finish();
    assert_eq!(file.diagnostics().iter().map(|found| found.code).collect::<Vec<_>>(), ["internal", "use-type"]);
}
