//! Signature help, the `expected-error` action, and every question on half-typed text.

use ide::{File, Severity, WindowSize, apply_edits};
use tests::dice::{for_seeds, pick};

use crate::{Fixture, ask, in_function};

/// The label, with the active parameter marked.
#[track_caller]
fn signature(marked: &str) -> Option<String> {
    ask(marked, |own| {
        let mut signature = own.file.signature(own.cursor)?;
        if let Some(active) = signature.active.map(|index| &signature.parameters[index].range) {
            signature.label.insert(active.end, '»');
            signature.label.insert(active.start, '«');
        }
        Some(signature.label)
    })
}

#[test]
fn signature_help_follows_operands_and_attributes() {
    for (line, label) in [
        ("%y = tosa.add %‸", "tosa.add(«%input1», %input2) -> output"),
        ("%y = tosa.add %x, ‸", "tosa.add(%input1, «%input2») -> output"),
        ("%y = \"tosa.add\"(%x, %‸x) : (f32, f32) -> f32", "tosa.add(%input1, «%input2») -> output"),
        ("%y = tosa.concat %x, %x, %‸", "tosa.concat(«%input1...») {axis} -> output"),
        ("%y = tosa.argmax %x {axis = 1 : i32, nan_mode = ‸", "tosa.argmax(%input) {axis, «nan_mode?»} -> output"),
    ] {
        assert_eq!(signature(&in_function(line)).as_deref(), Some(label));
    }
    for line in ["%y = acme.op %‸", "%y = tosa.ad‸", "%y = tosa.abs %x : (‸"] {
        assert_eq!(signature(&in_function(line)), None, "{line}");
    }
}

#[test]
fn signature_help_on_a_call_shows_the_function() {
    let text = in_function("%y = call @g(%f, ‸") + "func.func @g(%a: f32, %b: index) -> f32 {\n  return %a : f32\n}";
    assert_eq!(signature(&text).as_deref(), Some("@g(%a: f32, «%b: index») -> f32"));
}

#[test]
fn comments_point_at_the_lines_on_which_the_compiler_reports() {
    for commented in [
        "  // expected-note@-1 {{}}\n  // expected-error@+1 {{}}\n  %0 = math.exp %x : f16\n  return\n",
        "  // expected-error@+1 {{}}\n  %0 = math.exp %x : f32\n",
        "  // expected-note@+3 {{}}\n  // expected-error@+1 {{}}\n  %0 = scf.execute_region -> f16 {\n    scf.yield %x : f32\n  }\n  return\n",
    ] {
        let expected = format!("// RUN: mlir-opt --verify-diagnostics\nfunc.func @f(%x: f32) {{\n{commented}}}\n");
        let text: String = expected.split_inclusive('\n').filter(|line| !line.contains("expected-")).collect();
        let (_, edits): (Vec<_>, Vec<_>) = File::checked(&text).expect_error_edits(0..text.len()).into_iter().unzip();
        assert_eq!(apply_edits(&text, &edits), expected);
        assert!(File::checked(&expected).diagnostics().iter().all(|found| found.severity == Severity::Hint));
    }
}

#[test]
fn an_added_comment_makes_the_error_expected() {
    let text =
        "func.func @f(%x: tensor<2xf32>) {\n\t%0 = tosa.abs %x\n\t\t: (tensor<2xf32>) -> tensor<‸3xf32>\n\treturn\n}";
    assert_eq!(File::checked(&text.replace('‸', "")).expect_error_edits(0..text.len()), []);
    let text = &format!("// RUN: mlir-opt %s -verify-diagnostics\n{text}");
    let commented = ask(text, |Fixture { file, text, cursor, .. }| {
        let (_, edits): (Vec<_>, Vec<_>) = file.expect_error_edits(*cursor..*cursor).into_iter().unzip();
        let commented = apply_edits(text, &edits);
        assert!(!text.contains('\r') || commented.matches('\n').count() == commented.matches("\r\n").count());
        commented.replace('\r', "")
    });
    assert_eq!(commented, text.replace('‸', "").replace("\t%0", "\t// expected-error@+1 {{}}\n\t%0"));
    let file = File::checked(&commented);
    assert_eq!(file.diagnostics().iter().map(|found| found.severity).collect::<Vec<_>>(), [Severity::Hint]);
    assert_eq!(file.expect_error_edits(0..commented.len()), []);
}

fn assert_answers_fit(file: &File, text: &str, at: usize) {
    let completions = file.completions(at);
    let is_at_cursor = completions.range.start <= at && at <= completions.range.end;
    assert!(completions.items.is_empty() || is_at_cursor && !text[completions.range].contains('\n'));
    let tokens = file.semantic_tokens(0..text.len());
    assert!(tokens.is_sorted_by(|a, b| a.range.end <= b.range.start));
    assert!(tokens.iter().all(|token| !text[token.range.clone()].contains('\n')));
    let selections = file.selection_ranges(at);
    assert!(selections.is_sorted_by(|inner, outer| outer.start <= inner.start && inner.end <= outer.end));
    let symbols = file.find_symbols("").into_iter().map(|(symbol, _)| symbol).collect::<Vec<_>>();
    assert!(symbols.iter().all(|own| own.range.start <= own.name_range.start && own.name_range.end <= own.range.end));
    assert!(file.signature(at).is_none_or(|own| own.active.is_none_or(|index| index < own.parameters.len())));
    let mut ranges = (selections.into_iter())
        .chain(symbols.into_iter().map(|symbol| symbol.range))
        .chain(file.hover(at).map(|hover| hover.range))
        .chain(file.references(at).into_iter().map(|reference| reference.range))
        .chain(file.rename(at, "fresh").into_iter().flatten().map(|edit| edit.range))
        .chain(file.folds(100).into_iter().map(|fold| fold.range))
        .chain(file.source_links().into_iter().map(|link| link.range))
        .chain(file.inlay_hints(0..text.len()).into_iter().map(|hint| hint.offset..hint.offset))
        .chain(file.expect_error_edits(0..text.len()).into_iter().map(|(_, edit)| edit.range))
        .chain(file.shape_flow(at).nodes.into_iter().map(|node| node.range));
    assert!(ranges.all(|range| text.get(range).is_some()));
}

#[test]
fn every_question_has_a_sound_answer_while_a_line_is_typed() {
    const KEYS: [&str; 18] =
        ["", "", "", "%", "^", "@", "#", "!", "\"", "{", "}", "(", "<", " : ", " -> ", "é", "@\"", "\n// -----\n"];
    let examples = tests::examples::all_examples();
    for_seeds(400, |dice| {
        let mut text = pick(dice, &examples).source();
        let at = dice.choice(text.char_indices().collect::<Vec<_>>()).unwrap().0;
        let end = if dice.bool() { at } else { at + text[at..].find('\n').unwrap() };
        let key = pick(dice, &KEYS);
        text.replace_range(at..end, key);
        let mut file =
            File::open_with(ide::bundled_registry(), &text, *pick(dice, &[WindowSize(1), WindowSize::default()]));
        file.finish();
        eprintln!("{}‸{}", &text[..at + key.len()], &text[at + key.len()..]);
        assert_answers_fit(&file, &text, at + key.len());
    });
}

#[test]
fn an_empty_file_has_sound_answers() {
    for text in ["", "\n", "\u{feff}", "}", "{-#"] {
        assert_answers_fit(&File::checked(text), text, text.len());
    }
}
